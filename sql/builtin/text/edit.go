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
		builtin.Fn("lower(text) text", builtin.Pure1(strings.ToLower)),
		builtin.Fn("casefold(text) text", builtin.Pure1(strings.ToLower)),
		builtin.Fn("upper(text) text", builtin.Pure1(strings.ToUpper)),
		builtin.Fn("initcap(text) text", builtin.Pure1(initcap)),
		builtin.Fn("reverse(text) text", builtin.Pure1(reverse)),
		builtin.Fn("repeat(text, int4) text", builtin.Try2(repeat)),
		builtin.Fn("replace(text, text, text) text", builtin.Try3(replace)),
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
			builtin.Fn(name+"(text, int4, text) text", builtin.Try3(func(s string, length int64, fill string) (string, error) {
				return pad(s, length, fill, onLeft)
			})),
			builtin.Fn(name+"(text, int4) text", builtin.Try2(func(s string, length int64) (string, error) {
				return pad(s, length, " ", onLeft)
			})))
	}
	return funcs
}

func initcap(s string) string {
	out := make([]byte, 0, len(s))
	inWord := false
	for _, r := range s {
		if inWord {
			r = unicode.ToLower(r)
		} else {
			r = unicode.ToUpper(r)
		}
		out, inWord = utf8.AppendRune(out, r), chars.IsAlnum(r)
	}
	return codec.String(out)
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

func replace(s, from, to string) (string, error) {
	if from == "" {
		return s, nil
	}
	if len(s)*len(to) > chars.MaxBytes {
		if err := chars.CheckSize(len(s) + strings.Count(s, from)*(len(to)-len(from))); err != nil {
			return "", err
		}
	}
	return strings.ReplaceAll(s, from, to), nil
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

func pad(s string, length int64, fill string, onLeft bool) (string, error) {
	missing := length - chars.Count(s)
	if missing <= 0 || fill == "" {
		return s[:chars.Offset(s, length)], nil
	}
	if err := chars.CheckSize(int(length) * utf8.UTFMax); err != nil {
		return "", err
	}
	period := chars.Count(fill)
	whole, part := strings.Repeat(fill, int(missing/period)), fill[:chars.Offset(fill, missing%period)]
	if onLeft {
		return whole + part + s, nil
	}
	return s + whole + part, nil
}
