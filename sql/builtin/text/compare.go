package text

import (
	"strings"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// compareFuncs declares the comparisons that do not follow from one type's order.
func compareFuncs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("starts_with(text, text) bool", builtin.Pure2(strings.HasPrefix)).Operator("^@"),
	}
	for _, op := range []struct {
		symbol     string
		comparison builtin.Comparison
	}{
		{"=", builtin.Equal}, {"<>", builtin.NotEqual},
		{"<", builtin.Less}, {"<=", builtin.LessEqual}, {">", builtin.Greater}, {">=", builtin.GreaterEqual},
	} {
		declare := func(left *types.Type, symbol string, right *types.Type) builtin.Func {
			return builtin.Op(left.Name+" "+symbol+" "+right.Name+" -> bool", builtin.Pure2(func(a, b string) bool {
				return op.comparison.Holds(left.Compare(builtin.Datum{Str: a}, builtin.Datum{Str: b}))
			}))
		}
		for _, f := range []builtin.Func{declare(types.Name, op.symbol, types.Text), declare(types.Text, op.symbol, types.Name)} {
			f.Comparison = op.comparison
			funcs = append(funcs, f)
		}
		if op.comparison != builtin.Equal && op.comparison != builtin.NotEqual {
			bytewise := "~" + op.symbol + "~"
			funcs = append(funcs, declare(types.Text, bytewise, types.Text), declare(types.Bpchar, bytewise, types.Bpchar))
		}
	}
	return funcs
}
