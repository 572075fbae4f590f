// Package number declares the operators, casts and functions of the boolean, integer, floating-point and numeric types.
//
// Invariants:
//  1. A result that its type cannot hold is an error. Nothing wraps around or turns infinite, except where bits are
//     shifted or reinterpreted.
//  2. A kernel only makes a body faster. It runs over every slot, those of NULL rows included, and when in doubt leaves
//     the batch to the scalar body, which alone raises errors.
package number

import (
	"fmt"
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	return slices.Concat(
		integerFuncs(), floatFuncs(), numericFuncs(), casts(), comparisonFuncs(),
		floatMathFuncs(), degreeFuncs(), bucketFuncs(), randomFuncs(), seriesFuncs(), sizeFuncs(),
	)
}

// fn is builtin.Fn for a signature with blanks to fill.
func fn(impl builtin.Impl, signature string, args ...any) builtin.Func {
	return builtin.Fn(fmt.Sprintf(signature, args...), impl)
}

func outOfRange(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.NumericValueOutOfRange, format, args...)
}

func invalidParameter(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, format, args...)
}

var errDivisionByZero = pgerror.New(pgerror.DivisionByZero, "division by zero")

func identity[T any](x T) T { return x }

// comparisonFuncs are the names by which the comparison operators can be called, such as booleq.
func comparisonFuncs() (funcs []builtin.Func) {
	for _, typ := range []struct{ prefix, name string }{
		{"bool", "bool"}, {"int2", "int2"}, {"int4", "int4"}, {"int8", "int8"}, {"oid", "oid"},
		{"float4", "float4"}, {"float8", "float8"}, {"numeric_", "numeric"},
	} {
		for _, op := range []struct {
			suffix string
			builtin.Comparison
		}{
			{"eq", builtin.Equal}, {"ne", builtin.NotEqual}, {"lt", builtin.Less},
			{"le", builtin.LessEqual}, {"gt", builtin.Greater}, {"ge", builtin.GreaterEqual},
		} {
			compare := builtin.Strict(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
				return vector.BoolDatum(op.Holds(vector.Compare(c.Args[0].Kind(), args[0], args[1]))), nil
			})
			funcs = append(funcs, fn(compare, "%s%s(%s, %[3]s) bool", typ.prefix, op.suffix, typ.name))
		}
	}
	return funcs
}
