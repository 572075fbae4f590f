package text

import (
	"math"
	"strings"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/chars"
)

func casts() []builtin.Func {
	same := builtin.Pure1(func(s string) string { return s })
	unpad := builtin.Pure1(chars.TrimBlanks)
	toName := builtin.Pure1(func(s string) string { return chars.Clip(s, types.MaxNameBytes) })
	fromChar := builtin.With1(func(c *builtin.Call, s string) (string, error) {
		return types.Char.Text(c.Env, builtin.Datum{Str: s}), nil
	})
	toChar := builtin.With1(func(c *builtin.Call, s string) (string, error) {
		d, err := types.Char.Parse(c.Env, s)
		return d.Str, err
	})
	return []builtin.Func{
		builtin.Cast("text", "varchar", builtin.Implicit, builtin.Relabel),
		builtin.Cast("text", "bpchar", builtin.Implicit, builtin.Relabel),
		builtin.Cast("varchar", "text", builtin.Implicit, builtin.Relabel),
		builtin.Cast("varchar", "bpchar", builtin.Implicit, builtin.Relabel),
		builtin.Fn("text(bpchar) text", unpad).AsCast(builtin.Implicit),
		builtin.Cast("bpchar", "varchar", builtin.Implicit, unpad),

		builtin.Fn("text(name) text", same).AsCast(builtin.Implicit),
		builtin.Fn("varchar(name) varchar", same).AsCast(builtin.Assignment),
		builtin.Fn("bpchar(name) bpchar", same).AsCast(builtin.Assignment),
		builtin.Fn("name(text) name", toName).AsCast(builtin.Implicit),
		builtin.Fn("name(varchar) name", toName).AsCast(builtin.Implicit),
		builtin.Fn("name(bpchar) name", builtin.Pure1(func(s string) string {
			return chars.TrimBlanks(chars.Clip(s, types.MaxNameBytes))
		})).AsCast(builtin.Implicit),

		builtin.Fn("text(char) text", fromChar).AsCast(builtin.Implicit),
		builtin.Cast("char", "varchar", builtin.Assignment, fromChar),
		builtin.Fn("bpchar(char) bpchar", fromChar).AsCast(builtin.Assignment),
		builtin.Fn("char(text) char", toChar).AsCast(builtin.Assignment),
		builtin.Cast("varchar", "char", builtin.Assignment, toChar),
		builtin.Cast("bpchar", "char", builtin.Assignment, toChar),
		builtin.Fn("int4(char) int4", builtin.Pure1(charToInt)).AsCast(builtin.Explicit),
		builtin.Fn("char(int4) char", builtin.Try1(intToChar)).AsCast(builtin.Explicit),

		builtin.Fn("bytea(int2) bytea", intToBytes(2)).AsCast(builtin.Explicit),
		builtin.Fn("bytea(int4) bytea", intToBytes(4)).AsCast(builtin.Explicit),
		builtin.Fn("bytea(int8) bytea", intToBytes(8)).AsCast(builtin.Explicit),
		builtin.Fn("int2(bytea) int2", bytesToInt(types.Int2)).AsCast(builtin.Explicit),
		builtin.Fn("int4(bytea) int4", bytesToInt(types.Int4)).AsCast(builtin.Explicit),
		builtin.Fn("int8(bytea) int8", bytesToInt(types.Int8)).AsCast(builtin.Explicit),
	}
}

func charToInt(s string) int64 {
	if s == "" {
		return 0
	}
	return int64(int8(s[0]))
}

func intToChar(n int64) (string, error) {
	if n < math.MinInt8 || n > math.MaxInt8 {
		return "", pgerror.New(pgerror.NumericValueOutOfRange, `"char" out of range`)
	}
	return strings.TrimPrefix(string([]byte{byte(n)}), "\x00"), nil
}

func intToBytes(size int) builtin.Impl {
	return builtin.Pure1(func(n int64) string {
		var b [8]byte
		for i := range size {
			b[size-1-i] = byte(n >> (8 * i))
		}
		return string(b[:size])
	})
}

func bytesToInt(t *types.Type) builtin.Impl {
	return builtin.Try1(func(s string) (n int64, err error) {
		if len(s) > int(t.Len) {
			return 0, pgerror.New(pgerror.NumericValueOutOfRange, "%s out of range", t)
		}
		for _, b := range []byte(s) {
			n = n<<8 | int64(b)
		}
		spare := 64 - 8*t.Len
		return n << spare >> spare, nil
	})
}
