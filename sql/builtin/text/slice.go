package text

import (
	"math"
	"slices"
	"strings"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
)

// A unit is what the positions in a string count.
type unit struct {
	count  func(s string) int64
	offset func(s string, n int64) int
}

var (
	characters = unit{chars.Count, chars.Offset}
	octets     = unit{octetLength, func(s string, n int64) int { return int(max(0, min(n, octetLength(s)))) }}
)

func sliceFuncs() []builtin.Func {
	funcs := slices.Concat(characters.funcs("text"), octets.funcs("bytea"), []builtin.Func{
		builtin.Fn("substr(text, int4) text", builtin.Pure2(characters.suffix)),
		builtin.Fn("substr(text, int4, int4) text", builtin.Try3(characters.substring)),
		builtin.Fn("substr(bytea, int4) bytea", builtin.Pure2(octets.suffix)),
		builtin.Fn("substr(bytea, int4, int4) bytea", builtin.Try3(octets.substring)),
		builtin.Fn("strpos(text, text) int4", builtin.Pure2(characters.position)),
		builtin.Fn("left(text, int4) text", builtin.Pure2(left)),
		builtin.Fn("right(text, int4) text", builtin.Pure2(right)),
		builtin.Fn("textlen(text) int4", builtin.Pure1(chars.Count)),
		builtin.Fn("char_length(text) int4", builtin.Pure1(chars.Count)),
		builtin.Fn("character_length(text) int4", builtin.Pure1(chars.Count)),
	})
	for _, name := range []string{"length", "char_length", "character_length"} {
		funcs = append(funcs, builtin.Fn(name+"(bpchar) int4", builtin.Pure1(func(s string) int64 {
			return chars.Count(chars.TrimBlanks(s))
		})))
	}
	for _, typ := range []string{"text", "bpchar", "bytea"} {
		funcs = append(funcs, builtin.Fn("octet_length("+typ+") int4", builtin.Pure1(octetLength)))
	}
	for _, typ := range []string{"text", "bytea"} {
		funcs = append(funcs, builtin.Fn("bit_length("+typ+") int4", builtin.Try1(bitLength)))
	}
	return funcs
}

// PositionalFuncs declares length, position, substring and overlay for a type that is held as one byte per position.
func PositionalFuncs(typeName string) []builtin.Func { return octets.funcs(typeName) }

func (u unit) funcs(typeName string) []builtin.Func {
	fn := func(signature string, impl builtin.Impl) builtin.Func {
		return builtin.Fn(strings.ReplaceAll(signature, "T", typeName), impl)
	}
	position := u.position
	if typeName == "bit" {
		// Unlike the other types, an empty bit string does not even contain itself.
		position = func(s, sub string) int64 { return min(u.position(s, sub), octetLength(s)) }
	}
	return []builtin.Func{
		fn("length(T) int4", builtin.Pure1(u.count)),
		fn("position(T, T) int4", builtin.Pure2(position)),
		fn("substring(T, int4) T", builtin.Pure2(u.suffix)),
		fn("substring(T, int4, int4) T", builtin.Try3(u.substring)),
		fn("overlay(T, T, int4) T", builtin.Try3(func(s, with string, start int64) (string, error) {
			return u.overlay(s, with, start, u.count(with))
		})),
		fn("overlay(T, T, int4, int4) T", builtin.Strict(func(_ *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
			s, err := u.overlay(args[0].Str, args[1].Str, args[2].Int, args[3].Int)
			return builtin.Datum{Str: s}, err
		})),
	}
}

var (
	errNegativeLength = pgerror.New(pgerror.SubstringError, "negative substring length not allowed")
	errIntegerRange   = pgerror.New(pgerror.NumericValueOutOfRange, "integer out of range")
)

func octetLength(s string) int64 { return int64(len(s)) }

func bitLength(s string) (int64, error) {
	if 8*len(s) > math.MaxInt32 {
		return 0, errIntegerRange
	}
	return 8 * octetLength(s), nil
}

func (u unit) position(s, sub string) int64 {
	i := chars.Index(s, sub)
	if i < 0 {
		return 0
	}
	return u.count(s[:i]) + 1
}

func (u unit) suffix(s string, start int64) string { return s[u.offset(s, start-1):] }

func (u unit) substring(s string, start, length int64) (string, error) {
	if length < 0 {
		return "", errNegativeLength
	}
	s = u.suffix(s, start)
	return s[:u.offset(s, length+min(start-1, 0))], nil
}

func (u unit) overlay(s, with string, start, length int64) (string, error) {
	switch {
	case start <= 0:
		return "", errNegativeLength
	case start+length > math.MaxInt32:
		return "", errIntegerRange
	}
	head, tail := s[:u.offset(s, start-1)], u.suffix(s, start+length)
	if err := chars.CheckSize(len(head) + len(with) + len(tail)); err != nil {
		return "", err
	}
	return head + with + tail, nil
}

func left(s string, n int64) string {
	if n < 0 {
		n += chars.Count(s)
	}
	return s[:chars.Offset(s, n)]
}

func right(s string, n int64) string {
	if n >= 0 {
		return s[chars.OffsetFromEnd(s, n):]
	}
	return s[chars.Offset(s, -n):]
}
