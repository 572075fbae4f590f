// Package bits declares the functions, operators, casts and aggregates of bit and varbit.
//
// A value is a string of the characters 0 and 1, with the most significant bit first.
package bits

import (
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/text"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	and := bitwise("AND", func(a, b byte) byte { return a & b })
	or := bitwise("OR", func(a, b byte) byte { return a | b })
	xor := bitwise("XOR", func(a, b byte) byte { return a ^ b })
	return append(text.PositionalFuncs("bit"),
		builtin.Cast("bit", "varbit", builtin.Implicit, builtin.Relabel),
		builtin.Cast("varbit", "bit", builtin.Implicit, builtin.Relabel),
		// These two casts keep an integer's rightmost bits, so their second argument is the result's typmod.
		builtin.Fn("bit(int4, int4) bit", builtin.Pure2(fromInt)).AsCast(builtin.Explicit),
		builtin.Fn("bit(int8, int4) bit", builtin.Pure2(fromInt)).AsCast(builtin.Explicit),
		builtin.Fn("int4(bit) int4", toInt(types.Int4)).AsCast(builtin.Explicit),
		builtin.Fn("int8(bit) int8", toInt(types.Int8)).AsCast(builtin.Explicit),

		builtin.Fn("bitand(bit, bit) bit", builtin.Try2(and)).Operator("&"),
		builtin.Fn("bitor(bit, bit) bit", builtin.Try2(or)).Operator("|"),
		builtin.Fn("bitxor(bit, bit) bit", builtin.Try2(xor)).Operator("#"),
		builtin.Fn("bitnot(bit) bit", builtin.Pure1(not)).Operator("~"),
		builtin.Fn("bitshiftleft(bit, int4) bit", builtin.Pure2(shiftLeft)).Operator("<<"),
		builtin.Fn("bitshiftright(bit, int4) bit", builtin.Pure2(func(s string, n int64) string { return shiftLeft(s, -n) })).Operator(">>"),
		builtin.Fn("bitcat(varbit, varbit) varbit", builtin.With2(text.Join)).Operator("||"),

		builtin.Fn("bit_length(bit) int4", builtin.Pure1(func(s string) int64 { return int64(len(s)) })),
		builtin.Fn("octet_length(bit) int4", builtin.Pure1(func(s string) int64 { return int64(len(s)+7) / 8 })),
		builtin.Fn("bit_count(bit) int8", builtin.Pure1(func(s string) int64 { return int64(strings.Count(s, "1")) })),
		builtin.Fn("get_bit(bit, int4) int4", builtin.Try2(getBit)),
		builtin.Fn("set_bit(bit, int4, int4) bit", builtin.Try3(setBit)),

		builtin.Fn("bit_and(bit) bit", aggregate(and)),
		builtin.Fn("bit_or(bit) bit", aggregate(or)),
		builtin.Fn("bit_xor(bit) bit", aggregate(xor)),
	)
}

func fromInt(n, length int64) string {
	if length <= 0 || length > types.MaxBitLength {
		length = 1
	}
	out := make([]byte, length)
	for i := range out {
		out[len(out)-1-i] = '0' + byte(n>>i&1)
	}
	return codec.String(out)
}

func toInt(t *types.Type) builtin.Impl {
	width := 8 * int(t.Len)
	return builtin.Try1(func(s string) (n int64, err error) {
		if len(s) > width {
			return 0, pgerror.New(pgerror.NumericValueOutOfRange, "%s out of range", t)
		}
		for _, bit := range []byte(s) {
			n = n<<1 | int64(bit&1)
		}
		return n << (64 - width) >> (64 - width), nil
	})
}

func bitwise(name string, op func(a, b byte) byte) func(a, b string) (string, error) {
	return func(a, b string) (string, error) {
		if len(a) != len(b) {
			return "", pgerror.New(pgerror.StringDataLengthMismatch, "cannot %s bit strings of different sizes", name)
		}
		out := make([]byte, len(a))
		for i := range out {
			out[i] = '0' | op(a[i], b[i])
		}
		return codec.String(out), nil
	}
}

func not(s string) string { return strings.Map(func(bit rune) rune { return bit ^ 1 }, s) }

func shiftLeft(s string, n int64) string {
	zeros := strings.Repeat("0", min(len(s), int(max(n, -n))))
	if n < 0 {
		return zeros + s[:len(s)-len(zeros)]
	}
	return s[len(zeros):] + zeros
}

func getBit(s string, i int64) (int64, error) {
	if i < 0 || i >= int64(len(s)) {
		return 0, pgerror.New(pgerror.ArraySubscriptError, "bit index %d out of valid range (0..%d)", i, len(s)-1)
	}
	return int64(s[i] & 1), nil
}

func setBit(s string, i, bit int64) (string, error) {
	if _, err := getBit(s, i); err != nil {
		return "", err
	}
	if bit != 0 && bit != 1 {
		return "", pgerror.New(pgerror.InvalidParameterValue, "new bit must be 0 or 1")
	}
	return s[:i] + fromInt(bit, 1) + s[i+1:], nil
}

func aggregate(op func(a, b string) (string, error)) builtin.Impl {
	type state struct {
		bits    string
		started bool
	}
	merge := func(_ *builtin.Call, s, other *state) (err error) {
		if !s.started {
			*s = *other
		} else if other.started {
			s.bits, err = op(s.bits, other.bits)
		}
		return err
	}
	return builtin.Fold[state]{
		Add: func(c *builtin.Call, s *state, args []builtin.Datum) error {
			return merge(c, s, &state{args[0].Str, true})
		},
		Merge: merge,
		Result: func(_ *builtin.Call, s *state) (builtin.Datum, error) {
			return builtin.Datum{Str: s.bits, Null: !s.started}, nil
		},
	}.Impl()
}
