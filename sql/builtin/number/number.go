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

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	return slices.Concat(
		integerFuncs(), floatFuncs(), numericFuncs(), casts(),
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
