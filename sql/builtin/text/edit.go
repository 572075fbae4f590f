package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types/chars"
)

func editFuncs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("lower(text) text", rewrite(chars.AppendLower)),
		builtin.Fn("casefold(text) text", rewrite(chars.AppendLower)),
		builtin.Fn("upper(text) text", rewrite(chars.AppendUpper)),
		builtin.Fn("initcap(text) text", rewrite(initcap)),
		builtin.Fn("reverse(text) text", builtin.Pure1(reverse)),
		builtin.Fn("repeat(text, int4) text", builtin.Try2(repeat)),
		builtin.Fn("replace(text, text, text) text", builtin.With3(replace)),
		builtin.Fn("translate(text, text, text) text", builtin.With3(translate)),
	}
	for _, f := range []struct {
		name string
		trim func(s, set string) string
	}{{"btrim", strings.Trim}, {"ltrim", strings.TrimLeft}, {"rtrim", strings.TrimRight}} {
		funcs = append(funcs,
			builtin.Fn(f.name+"(text, text) text", builtin.Pure2(f.trim)),
			builtin.Fn(f.name+"(text) text", builtin.Pure1(func(s string) string { return f.trim(s, " ") })))
	}
	for _, name := range []string{"lpad", "rpad"} {
		onLeft := name == "lpad"
		funcs = append(funcs,
			builtin.Fn(name+"(text, int4, text) text", builtin.With3(func(c *builtin.Call, s string, length int64, fill string) (string, error) {
				return pad(c, s, length, fill, onLeft)
			})),
			builtin.Fn(name+"(text, int4) text", builtin.With2(func(c *builtin.Call, s string, length int64) (string, error) {
				return pad(c, s, length, " ", onLeft)
			})))
	}
	return funcs
}

// rewrite lifts a function that appends its result.
func rewrite(f func(dst []byte, s string) []byte) builtin.Impl {
	return builtin.With1(func(c *builtin.Call, s string) (string, error) { return c.Finish(f(c.Buffer(), s)), nil })
}

func initcap(out []byte, s string) []byte {
	inWord := false
	for _, r := range s {
		if inWord {
			r = unicode.ToLower(r)
		} else {
			r = unicode.ToUpper(r)
		}
		out, inWord = utf8.AppendRune(out, r), chars.IsAlnum(r)
	}
	return out
}

func reverse(s string) string {
	out := make([]byte, len(s))
	for i, r := range s {
		utf8.EncodeRune(out[len(s)-i-utf8.RuneLen(r):], r)
	}
	return codec.String(out)
}

func repeat(s string, times int64) (string, error) {
	if err := chars.CheckSize(len(s) * int(times)); err != nil || times < 0 {
		return "", err
	}
	return strings.Repeat(s, int(times)), nil
}

func replace(c *builtin.Call, s, from, to string) (string, error) {
	at := chars.Index(s, from)
	if from == "" || at < 0 {
		return s, nil
	}
	if len(s)*len(to) > chars.MaxBytes {
		if err := chars.CheckSize(len(s) + strings.Count(s, from)*(len(to)-len(from))); err != nil {
			return "", err
		}
	}
	out := c.Buffer()
	for ; at >= 0; at = chars.Index(s, from) {
		out, s = append(append(out, s[:at]...), to...), s[at+len(from):]
	}
	return c.Finish(append(out, s...)), nil
}

// A translation maps characters to their replacements, or to -1 to drop them.
type translation struct {
	from, to string
	mapping  map[rune]rune
}

func translate(c *builtin.Call, s, from, to string) (string, error) {
	t, _ := c.State.(*translation)
	if t == nil || t.from != from || t.to != to {
		t = &translation{from, to, map[rune]rune{}}
		replacements := []rune(to)
		for i, r := range slices.Backward([]rune(from)) {
			t.mapping[r] = -1
			if i < len(replacements) {
				t.mapping[r] = replacements[i]
			}
		}
		c.State = t
	}
	s = strings.Map(func(r rune) rune {
		if replacement, ok := t.mapping[r]; ok {
			return replacement
		}
		return r
	}, s)
	return s, chars.CheckSize(len(s))
}

func pad(c *builtin.Call, s string, length int64, fill string, onLeft bool) (string, error) {
	missing := length - chars.Count(s)
	if missing <= 0 || fill == "" {
		return s[:chars.Offset(s, length)], nil
	}
	if err := chars.CheckSize(int(length) * utf8.UTFMax); err != nil {
		return "", err
	}
	period, out := chars.Count(fill), c.Buffer()
	if !onLeft {
		out = append(out, s...)
	}
	for ; missing >= period; missing -= period {
		out = append(out, fill...)
	}
	if out = append(out, fill[:chars.Offset(fill, missing)]...); onLeft {
		out = append(out, s...)
	}
	return c.Finish(out), nil
}
