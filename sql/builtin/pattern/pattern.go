// Package pattern declares LIKE, SIMILAR TO and the regular expression operators and functions.
//
// A call compiles its pattern once and keeps it until the pattern changes.
package pattern

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types/like"
	"github.com/tarn/tarn/sql/types/regex"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func { return slices.Concat(operators(), escapeFuncs(), regexpFuncs()) }

func operators() (funcs []builtin.Func) {
	declare := func(operands, name, negatedName, symbol string, compile compiler) {
		funcs = append(funcs,
			builtin.Fn(name+operands+" bool", predicate(compile, false)).Operator(symbol),
			builtin.Fn(negatedName+operands+" bool", predicate(compile, true)).Operator("!"+symbol))
	}
	for _, typ := range []string{"text", "bpchar", "name"} {
		operands := "(" + typ + ", text)"
		declare(operands, typ+"like", typ+"nlike", "~~", likeCompiler(like.Text))
		declare(operands, typ+"iclike", typ+"icnlike", "~~*", likeCompiler(like.IgnoreCase))
		declare(operands, typ+"regexeq", typ+"regexne", "~", regexCompiler(regex.Options{}))
		declare(operands, typ+"icregexeq", typ+"icregexne", "~*", regexCompiler(regex.Options{IgnoreCase: true}))
	}
	declare("(bytea, bytea)", "bytealike", "byteanlike", "~~", likeCompiler(like.Bytes))
	return append(funcs,
		builtin.Fn("like(text, text) bool", predicate(likeCompiler(like.Text), false)),
		builtin.Fn("notlike(text, text) bool", predicate(likeCompiler(like.Text), true)))
}

// A matcher tests strings against one pattern, and a compiler makes one.
type (
	matcher  func(s string) (bool, error)
	compiler func(c *builtin.Call, pattern string) (matcher, error)
)

func likeCompiler(mode like.Mode) compiler {
	return func(c *builtin.Call, pattern string) (matcher, error) {
		p := like.Compile(pattern, mode)
		p.Interrupted = poller(c)
		return p.Match, nil
	}
}

// poller looks c.Interrupted up each time, since a compiled pattern outlives the statement that made it.
func poller(c *builtin.Call) func() error {
	return func() error {
		if c.Interrupted == nil {
			return nil
		}
		return c.Interrupted()
	}
}

func regexCompiler(options regex.Options) compiler {
	return func(c *builtin.Call, pattern string) (matcher, error) {
		re, err := compileRegex(c, pattern, options)
		return re.Match, err
	}
}

// A filter is the state of one use of a matching operator.
type filter struct {
	pattern string
	match   matcher
	// verdicts has an entry for each string of dict: 0 until tested, and then 1 plus whether it matches.
	verdicts []int8
	dict     *vector.Dict
}

// dictEntriesPerRow bounds the dictionaries that are worth remembering verdicts for: each new one costs a clear.
const dictEntriesPerRow = 256

func predicate(compile compiler, negated bool) builtin.Impl {
	kinds := []vector.Kind{vector.Bytes, vector.Bytes, vector.Int}
	return builtin.Impl{Strict: true, Kinds: kinds, Scalar: func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) error {
		builtin.BeginStrict(c, args, out)
		if c.State == nil {
			c.State = &filter{}
		}
		f, subjects, patterns := c.State.(*filter), args[0], args[1]
		test := f.testStrings
		if dict := subjects.Coded(); dict != nil && patterns.Const && len(dict.Values) <= dictEntriesPerRow*c.Rows {
			test = f.testCodes
		}
		for from := 0; from < c.Rows; {
			if out.IsNull(from) {
				from++
				continue
			}
			to := from + 1
			if patterns.Const {
				to = c.Rows
			}
			if err := f.use(c, compile, patterns.Get(from).Str); err != nil {
				return err
			}
			if err := test(subjects, out, from, to, vector.BoolInt(negated)); err != nil {
				return err
			}
			from = to
		}
		return nil
	}}
}

func (f *filter) use(c *builtin.Call, compile compiler, pattern string) error {
	if f.match != nil && f.pattern == pattern {
		return nil
	}
	match, err := compile(c, pattern)
	if err == nil {
		f.pattern, f.match, f.dict = pattern, match, nil
	}
	return err
}

// testStrings fills the rows [from, to) of out with whether each subject matches, flipped if flip is 1.
func (f *filter) testStrings(subjects, out *vector.Vector, from, to int, flip int64) error {
	values := subjects.Strings()
	for i := from; i < to; i++ {
		if !out.IsNull(i) {
			matches, err := f.match(values[i])
			if err != nil {
				return err
			}
			out.Ints[i] = vector.BoolInt(matches) ^ flip
		}
	}
	return nil
}

// testCodes is testStrings for coded subjects. It tests each entry of their dictionary once at most.
func (f *filter) testCodes(subjects, out *vector.Vector, from, to int, flip int64) error {
	if dict := subjects.Coded(); dict != f.dict {
		f.dict, f.verdicts = dict, vector.Resize(f.verdicts, len(dict.Values))
		clear(f.verdicts)
	}
	for i := from; i < to; i++ {
		if out.IsNull(i) {
			continue
		}
		code := subjects.Ints[i]
		if f.verdicts[code] == 0 {
			matches, err := f.match(f.dict.Values[code])
			if err != nil {
				return err
			}
			f.verdicts[code] = 1 + int8(vector.BoolInt(matches))
		}
		out.Ints[i] = int64(f.verdicts[code]-1) ^ flip
	}
	return nil
}
