package text

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
)

func unicodeFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("ascii(text) int4", builtin.Pure1(firstCodePoint)),
		builtin.Fn("chr(int4) text", builtin.Try1(chr)),
		builtin.Fn("unistr(text) text", builtin.Try1(unistr)),
		builtin.Fn("normalize(text, text = NFC) text", builtin.Try2(func(s, name string) (string, error) {
			form, err := normalForm(name)
			s = form.String(s)
			return s, cmp.Or(err, chars.CheckSize(len(s)))
		})),
		builtin.Fn("is_normalized(text, text = NFC) bool", builtin.Try2(func(s, name string) (bool, error) {
			form, err := normalForm(name)
			return form.IsNormalString(s), err
		})),
		builtin.Fn("unicode_assigned(text) bool", builtin.Pure1(func(s string) bool {
			return !strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Cn, r) })
		})),
		builtin.Fn("unicode_version() text", builtin.With0(func(*builtin.Call) (string, error) {
			return unicode.Version[:strings.LastIndexByte(unicode.Version, '.')], nil
		})),
	}
}

func firstCodePoint(s string) int64 {
	for _, r := range s {
		return int64(r)
	}
	return 0
}

func chr(code int64) (string, error) {
	switch {
	case code < 0:
		return "", pgerror.New(pgerror.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return "", pgerror.New(pgerror.ProgramLimitExceeded, "null character not permitted")
	case code > unicode.MaxRune:
		return "", pgerror.New(pgerror.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(rune(code)):
		return "", pgerror.New(pgerror.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	}
	return string(rune(code)), nil
}

func normalForm(name string) (norm.Form, error) {
	switch strings.ToUpper(name) {
	case "NFC":
		return norm.NFC, nil
	case "NFD":
		return norm.NFD, nil
	case "NFKC":
		return norm.NFKC, nil
	case "NFKD":
		return norm.NFKD, nil
	}
	return norm.NFC, pgerror.New(pgerror.InvalidParameterValue, "invalid normalization form: %s", name)
}

var errSurrogatePair = pgerror.New(pgerror.SyntaxError, "invalid Unicode surrogate pair")

func unistr(s string) (string, error) {
	out := make([]byte, 0, len(s))
	for {
		plain, rest, escaped := strings.Cut(s, `\`)
		out = append(out, plain...)
		if !escaped {
			return codec.String(out), nil
		}
		if strings.HasPrefix(rest, `\`) {
			out, s = append(out, '\\'), rest[1:]
			continue
		}
		r, rest, err := cutCharacterEscape(rest)
		if err != nil {
			return "", err
		}
		out, s = utf8.AppendRune(out, r), rest
	}
}

// cutCharacterEscape reads what follows a backslash: one code point, or the two halves of a surrogate pair.
func cutCharacterEscape(s string) (r rune, rest string, err error) {
	if r, rest, err = cutCodePoint(s); err != nil || !utf16.IsSurrogate(r) {
		return r, rest, err
	}
	if !strings.HasPrefix(rest, `\`) || strings.HasPrefix(rest, `\\`) {
		return 0, "", errSurrogatePair
	}
	low, rest, err := cutCodePoint(rest[1:])
	if r = utf16.DecodeRune(r, low); err == nil && r == unicode.ReplacementChar {
		err = errSurrogatePair
	}
	return r, rest, err
}

func cutCodePoint(s string) (r rune, rest string, err error) {
	digits := 4
	switch s[:min(1, len(s))] {
	case "u":
		s = s[1:]
	case "+":
		digits, s = 6, s[1:]
	case "U":
		digits, s = 8, s[1:]
	}
	code, err := strconv.ParseUint(s[:min(digits, len(s))], 16, 32)
	if err != nil || len(s) < digits {
		return 0, "", pgerror.New(pgerror.SyntaxError, "invalid Unicode escape").
			WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
	}
	if code == 0 || code > unicode.MaxRune {
		return 0, "", pgerror.New(pgerror.InvalidParameterValue, "invalid Unicode code point: %04X", code)
	}
	return rune(code), s[digits:], nil
}
