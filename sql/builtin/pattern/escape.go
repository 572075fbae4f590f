package pattern

import (
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

// escapeFuncs declares the functions through which the grammar passes a pattern with ESCAPE, or one of SIMILAR TO.
func escapeFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("like_escape(text, text) text", builtin.Try2(func(pattern, escape string) (string, error) {
			return likeEscape(pattern, escape, utf8.RuneCountInString(escape))
		})),
		builtin.Fn("like_escape(bytea, bytea) bytea", builtin.Try2(func(pattern, escape string) (string, error) {
			return likeEscape(pattern, escape, len(escape))
		})),
		builtin.Fn("similar_to_escape(text, text) text", builtin.Try2(similarToRegex)),
		builtin.Fn("similar_to_escape(text) text", builtin.Try1(func(pattern string) (string, error) {
			return similarToRegex(pattern, `\`)
		})),
	}
}

var errEscapeString = pgerror.New(pgerror.InvalidEscapeSequence, "invalid escape string").
	WithHint("Escape string must be empty or one character.")

// likeEscape rewrites a LIKE pattern so that its escape character is the backslash.
func likeEscape(pattern, escape string, escapeLength int) (string, error) {
	if escapeLength > 1 {
		return "", errEscapeString
	}
	var out strings.Builder
	for escaped := false; pattern != ""; {
		if !escaped && escape != "" && strings.HasPrefix(pattern, escape) {
			out.WriteByte('\\')
			pattern, escaped = pattern[len(escape):], true
			continue
		}
		if !escaped && pattern[0] == '\\' {
			out.WriteByte('\\')
		}
		out.WriteByte(pattern[0])
		pattern, escaped = pattern[1:], false
	}
	return out.String(), nil
}

var similarSpellings = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// similarToRegex rewrites a pattern of SIMILAR TO. What lies between two escaped double quotes becomes the one
// group, with the part before it as short as possible.
func similarToRegex(pattern, escape string) (string, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return "", errEscapeString
	}
	out := []byte("^(?:")
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	var brackets bracketTracker
	escaped := false
	for _, r := range pattern {
		wasEscaped := escaped
		switch escaped = !escaped && string(r) == escape; {
		case escaped:
		case wasEscaped && r == '"' && brackets.depth == 0:
			if len(separators) == 0 {
				return "", pgerror.New(pgerror.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			out, separators = append(out, separators[0]...), separators[1:]
		case wasEscaped || r == '\\':
			out = utf8.AppendRune(append(out, '\\'), r)
			brackets.read('\\')
		case brackets.depth == 0 && similarSpellings[r] != "":
			out = append(out, similarSpellings[r]...)
		default:
			out = utf8.AppendRune(out, r)
			brackets.read(r)
		}
	}
	return string(out) + ")$", nil
}

// A bracketTracker follows a pattern in and out of bracket expressions, where a leading ] does not close.
type bracketTracker struct {
	depth              int
	negated, hasMember bool
}

func (b *bracketTracker) read(r rune) {
	switch {
	case r == '[':
		*b = bracketTracker{depth: b.depth + 1, hasMember: b.depth > 0}
	case b.depth == 0:
	case r == ']' && b.hasMember:
		b.depth--
	case r == '^' && !b.negated:
		b.negated = true
	default:
		b.hasMember = true
	}
}
