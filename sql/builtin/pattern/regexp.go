package pattern

import (
	"iter"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/text"
	"github.com/tarn/tarn/sql/types/chars"
	"github.com/tarn/tarn/sql/types/regex"
)

func regexpFuncs() []builtin.Func {
	fn := func(name, params, result string) regexpFunc {
		return regexpFunc{name, strings.Fields("string pattern " + params), result, name == "regexp_matches" || name == "regexp_replace"}
	}
	return slices.Concat(
		fn("regexp_like", "flags", "bool").scalar(2, (*search).like),
		fn("regexp_count", "start flags", "int4").scalar(2, (*search).count),
		fn("regexp_instr", "start N endoption flags subexpr", "int4").scalar(2, (*search).position),
		fn("regexp_substr", "start N flags subexpr", "text").scalar(2, (*search).substring),
		fn("regexp_match", "flags", "text[]").scalar(2, (*search).nextGroups),
		fn("regexp_matches", "flags", "text[]").set((*search).allGroups),
		fn("regexp_replace", "replacement flags", "text").scalar(3, (*search).replace),
		fn("regexp_replace", "replacement start N flags", "text").scalar(4, (*search).replace),
		fn("regexp_split_to_array", "flags", "text[]").scalar(2, (*search).split),
		fn("regexp_split_to_table", "flags", "text").set((*search).fields),
		[]builtin.Func{
			builtin.Fn("substring(text, text) text", builtin.Strict(substringByPattern)),
			builtin.Fn("substring(text, text, text) text", builtin.Strict(substringByPattern)),
		})
}

// substringByPattern takes a regular expression or, with an escape character, a pattern of SIMILAR TO.
func substringByPattern(c *builtin.Call, args []builtin.Datum) (_ builtin.Datum, err error) {
	s, pattern := searchOf(c, args[0].Str), args[1].Str
	if len(args) > 2 {
		pattern, err = similarToRegex(pattern, args[2].Str)
	}
	if err == nil {
		err = s.compile(c, pattern, "")
	}
	if err != nil {
		return vector.Null, err
	}
	s.group = 1
	result := s.substring()
	return result, s.err
}

func (s *search) like() builtin.Datum {
	var matches bool
	matches, s.err = s.Match(s.text)
	return vector.BoolDatum(matches)
}

func (s *search) count() (n builtin.Datum) {
	for s.next() != nil {
		n.Int++
	}
	return n
}

func (s *search) position() builtin.Datum {
	switch span := s.chosenGroup(); {
	case span == regex.Unset:
		return vector.IntDatum(0)
	case s.wantEnd:
		return vector.IntDatum(chars.Count(s.text[:span.To]) + 1)
	default:
		return vector.IntDatum(chars.Count(s.text[:span.From]) + 1)
	}
}

func (s *search) substring() builtin.Datum { return s.textOf(s.chosenGroup()) }

func (s *search) array(values iter.Seq[builtin.Datum]) builtin.Datum {
	array, err := text.Array(values)
	if s.err == nil {
		s.err = err
	}
	return array
}

// nextGroups returns the groups of the next match as an array, or the whole match if the pattern has none.
func (s *search) nextGroups() builtin.Datum {
	groups := s.next()
	if groups == nil {
		return vector.Null
	}
	return s.array(func(yield func(builtin.Datum) bool) {
		for _, span := range groups[min(1, s.Groups()):] {
			if !yield(s.textOf(span)) {
				return
			}
		}
	})
}

func (s *search) allGroups() func() (builtin.Datum, bool) {
	return func() (builtin.Datum, bool) {
		array := s.nextGroups()
		if !s.global {
			s.stop()
		}
		return array, !array.Null
	}
}

// fields returns the texts between matches. An empty match parts nothing at either end or right after another.
func (s *search) fields() func() (builtin.Datum, bool) {
	start := 0
	return func() (builtin.Datum, bool) {
		if start < 0 {
			return vector.Null, false
		}
		field := regex.Span{From: start, To: len(s.text)}
		start = -1
		for groups := s.next(); groups != nil; groups = s.next() {
			if match := groups[0]; match.From < len(s.text) && match.To > field.From {
				field.To, start = match.From, match.To
				break
			}
		}
		return s.textOf(field), true
	}
}

func (s *search) split() builtin.Datum {
	next := s.fields()
	return s.array(func(yield func(builtin.Datum) bool) {
		for more := true; more; {
			field, ok := next()
			more = ok && yield(field)
		}
	})
}

func (s *search) replace() builtin.Datum {
	groups := s.chosen()
	if groups == nil {
		return builtin.Datum{Str: s.text}
	}
	if all := s.occurrence == 0 || s.occurrence < 0 && s.global; !all {
		s.stop()
	}
	out, copied := s.call.Buffer(), 0
	for ; groups != nil; groups = s.next() {
		out = s.appendReplacement(append(out, s.text[copied:groups[0].From]...), groups)
		copied = groups[0].To
	}
	return builtin.Datum{Str: s.call.Finish(append(out, s.text[copied:]...))}
}

// appendReplacement expands \1 to \9, \& and \\. Any other backslash stands for itself.
func (s *search) appendReplacement(out []byte, groups []regex.Span) []byte {
	for rest := s.replacement; rest != "" && s.err == nil; s.err = chars.CheckSize(len(out) + len(s.text) - groups[0].To) {
		plain, after, escaped := strings.Cut(rest, `\`)
		out, rest = append(out, plain...), after
		switch {
		case !escaped:
		case strings.HasPrefix(rest, "&"):
			out, rest = append(out, s.text[groups[0].From:groups[0].To]...), rest[1:]
		case rest != "" && '1' <= rest[0] && rest[0] <= '9':
			if group := int(rest[0] - '0'); group < len(groups) && groups[group] != regex.Unset {
				out = append(out, s.text[groups[group].From:groups[group].To]...)
			}
			rest = rest[1:]
		default:
			out, rest = append(out, '\\'), strings.TrimPrefix(rest, `\`)
		}
	}
	return out
}
