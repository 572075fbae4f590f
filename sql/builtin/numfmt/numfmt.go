// Package numfmt declares to_char for numbers, and to_number.
//
// A call compiles its template once and keeps it until the template changes. The locale is C: the decimal point is
// a period, the group separator a comma, and the currency symbol a space.
package numfmt

import (
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

// The decimal digits that each floating-point type always holds.
const (
	float4Digits = 6
	float8Digits = 15
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	integer := toChar(func(t *template, n int64) (string, error) { return t.formatDecimal(decimal.New(n, 0)) })
	float := func(digits int) builtin.Impl {
		return toChar(func(t *template, f float64) (string, error) { return t.formatFloat(f, digits) })
	}
	return []builtin.Func{
		builtin.Fn("to_char(numeric, text) text", toChar((*template).formatDecimal)).Stable(),
		builtin.Fn("to_char(int4, text) text", integer).Stable(),
		builtin.Fn("to_char(int8, text) text", integer).Stable(),
		builtin.Fn("to_char(float4, text) text", float(float4Digits)).Stable(),
		builtin.Fn("to_char(float8, text) text", float(float8Digits)).Stable(),
		builtin.Fn("to_number(text, text) numeric", builtin.Strict(toNumber)).Stable(),
	}
}

func toChar[T builtin.Value](format func(*template, T) (string, error)) builtin.Impl {
	return builtin.With2(func(c *builtin.Call, value T, source string) (string, error) {
		t, err := templateOf(c, source)
		if err != nil {
			return "", err
		}
		return format(t, value)
	})
}

func toNumber(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
	t, err := templateOf(c, args[1].Str)
	if err != nil || t.source == "" {
		return vector.Null, err
	}
	return t.read(args[0].Str)
}

func templateOf(c *builtin.Call, source string) (*template, error) {
	if t, ok := c.State.(*template); ok && t.source == source {
		return t, nil
	}
	t, err := compile(source)
	if err == nil {
		c.State = t
	}
	return t, err
}
