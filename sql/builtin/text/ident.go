package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
)

const sqlSpace = " \t\n\r\f\v"

// parseIdent splits a qualified name. Unless strict, it ignores whatever follows the last part.
func parseIdent(text string, strict bool) (string, error) {
	var parts []builtin.Datum
	invalid := func() *pgerror.Error {
		return pgerror.New(pgerror.InvalidParameterValue, `string is not a valid identifier: "%s"`, text)
	}
	rest := text
	for more := true; more; {
		rest = strings.TrimLeft(rest, sqlSpace)
		var part string
		switch {
		case strings.HasPrefix(rest, `"`):
			var closed bool
			if part, rest, closed = cutQuotedIdent(rest); !closed {
				return "", invalid().WithDetail("String has unclosed double quotes.")
			} else if part == "" {
				return "", invalid().WithDetail("Quoted identifier must not be empty.")
			}
		case rest != "" && startsIdent(rune(rest[0])):
			part, rest = cutPlainIdent(rest)
		case strings.HasPrefix(rest, "."):
			return "", invalid().WithDetail(`No valid identifier before ".".`)
		case len(parts) > 0:
			return "", invalid().WithDetail(`No valid identifier after ".".`)
		default:
			return "", invalid()
		}
		parts = append(parts, builtin.Datum{Str: part})
		rest, more = strings.CutPrefix(strings.TrimLeft(rest, sqlSpace), ".")
	}
	if strict && rest != "" {
		return "", invalid()
	}
	array, err := Array(slices.Values(parts))
	return array.Str, err
}

func startsIdent(r rune) bool { return r == '_' || r >= utf8.RuneSelf || chars.IsAlpha(r) }

func cutPlainIdent(s string) (name, rest string) {
	rest = strings.TrimLeftFunc(s, func(r rune) bool { return startsIdent(r) || chars.IsDigit(r) || r == '$' })
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, s[:len(s)-len(rest)]), rest
}

func cutQuotedIdent(s string) (name, rest string, closed bool) {
	for rest = s; strings.HasPrefix(rest, `"`); {
		if _, rest, closed = strings.Cut(rest[1:], `"`); !closed {
			return "", "", false
		}
	}
	return strings.ReplaceAll(s[1:len(s)-len(rest)-1], `""`, `"`), rest, true
}
