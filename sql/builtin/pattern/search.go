package pattern

import (
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
	"github.com/tarn/tarn/sql/types/regex"
)

func compileRegex(c *builtin.Call, pattern string, options regex.Options) (*regex.Regexp, error) {
	re, err := regex.Compile(pattern, options)
	if err != nil {
		return nil, err
	}
	re.Interrupted = poller(c)
	return re, nil
}

// A program is a compiled pattern with its flags.
type program struct {
	*regex.Regexp
	pattern, flags string
	global         bool
}

// A search is one call of a regexp function: its arguments, or their defaults, and how far it has come.
type search struct {
	program
	call              *builtin.Call
	text, replacement string
	occurrence        int64 // Counted from 1; -1 if not given.
	group             int
	wantEnd           bool
	from              int // A byte offset, beyond the text when nothing is left.
	err               error
}

// A regexpFunc is a function whose overloads take ever more of its parameters.
type regexpFunc struct {
	name   string
	params []string
	result string
	// allowsGlobal functions take the flag g, and can visit every match.
	allowsGlobal bool
}

var paramTypes = map[string]string{
	"string": "text", "pattern": "text", "replacement": "text", "flags": "text",
	"start": "int4", "N": "int4", "endoption": "int4", "subexpr": "int4",
}

// overloads declares f with each number of parameters from the required ones up.
func (f regexpFunc) overloads(required int, impl builtin.Impl) (funcs []builtin.Func) {
	var params []string
	for _, name := range f.params {
		if params = append(params, name+" "+paramTypes[name]); len(params) >= required {
			funcs = append(funcs, builtin.Fn(f.name+"("+strings.Join(params, ", ")+") "+f.result, impl))
		}
	}
	return funcs
}

func (f regexpFunc) scalar(required int, body func(s *search) builtin.Datum) []builtin.Func {
	return f.overloads(required, builtin.Strict(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
		s, err := f.begin(c, args)
		if err != nil {
			return vector.Null, err
		}
		result := body(s)
		return result, s.err
	}))
}

// set declares a function whose rows come from calling the result of start until it reports false.
func (f regexpFunc) set(start func(s *search) func() (builtin.Datum, bool)) []builtin.Func {
	return f.overloads(2, builtin.Generate(func(c *builtin.Call, args []builtin.Datum) (builtin.RowSource, error) {
		shared, err := f.begin(c, args)
		if err != nil {
			return nil, err
		}
		s := *shared
		next := start(&s)
		return func(out *vector.Batch, limit int) error {
			for range limit {
				d, ok := next()
				if !ok {
					break
				}
				out.AppendRow([]builtin.Datum{d})
			}
			return s.err
		}, nil
	}))
}

// begin checks the arguments and compiles the pattern. The result lasts until the call begins again.
func (f regexpFunc) begin(c *builtin.Call, args []builtin.Datum) (*search, error) {
	s := searchOf(c, args[0].Str)
	var flags string
	for i := 2; i < len(args); i++ {
		n, valid := args[i].Int, true
		switch f.params[i] {
		case "replacement":
			s.replacement = args[i].Str
		case "flags":
			flags = args[i].Str
		case "start":
			s.from, valid = chars.Offset(s.text, n-1), n > 0
			if s.from == len(s.text) && n-1 > chars.Count(s.text) {
				s.from++
			}
		case "N":
			s.occurrence, valid = n, n > 0 || n == 0 && f.allowsGlobal
		case "endoption":
			s.wantEnd, valid = n == 1, n == 0 || n == 1
		case "subexpr":
			s.group, valid = int(n), n >= 0
		}
		if !valid {
			return nil, pgerror.New(pgerror.InvalidParameterValue, `invalid value for parameter "%s": %d`, strings.ToLower(f.params[i]), n)
		}
	}
	if !f.allowsGlobal && strings.Contains(flags, "g") {
		return nil, pgerror.New(pgerror.InvalidParameterValue, `%s() does not support the "global" option`, f.name)
	}
	return s, s.compile(c, args[1].Str, flags)
}

// searchOf returns the call's search, reset to the start of text but still holding its last program.
func searchOf(c *builtin.Call, text string) *search {
	if c.State == nil {
		c.State = &search{call: c}
	}
	s := c.State.(*search)
	s.text, s.replacement, s.occurrence, s.group, s.wantEnd, s.from, s.err = text, "", -1, 0, false, 0, nil
	return s
}

func (p *program) compile(c *builtin.Call, pattern, flags string) error {
	if p.Regexp != nil && p.pattern == pattern && p.flags == flags {
		return nil
	}
	var options regex.Options
	for _, flag := range flags {
		if flag != 'g' && !options.Set(flag) {
			return pgerror.New(pgerror.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	re, err := compileRegex(c, pattern, options)
	*p = program{re, pattern, flags, strings.Contains(flags, "g")}
	return err
}

// next returns the next match and its groups, or nil at the end and after an error.
func (s *search) next() (groups []regex.Span) {
	if s.err == nil {
		groups, s.err = s.FindNext(s.text, &s.from)
	}
	if groups == nil {
		s.stop()
	}
	return groups
}

func (s *search) stop() { s.from = len(s.text) + 1 }

// chosen returns the occurrence that was asked for, which is the first by default.
func (s *search) chosen() []regex.Span {
	groups := s.next()
	for n := int64(1); n < s.occurrence && groups != nil; n++ {
		groups = s.next()
	}
	return groups
}

// chosenGroup returns the group that was asked for. A pattern without groups is its own first.
func (s *search) chosenGroup() regex.Span {
	if s.group == 1 && s.Groups() == 0 {
		s.group = 0
	}
	if groups := s.chosen(); s.group < len(groups) {
		return groups[s.group]
	}
	return regex.Unset
}

func (s *search) textOf(span regex.Span) builtin.Datum {
	if span == regex.Unset {
		return vector.Null
	}
	return builtin.Datum{Str: s.text[span.From:span.To]}
}
