package number

import (
	"math"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// A floatType is one precision of float. Both are held in a float64: it has enough bits that rounding the result of
// one arithmetic operation a second time gives what single precision would.
type floatType struct {
	name   string
	single bool
	digits int
}

var (
	float4     = floatType{"float4", true, types.Float4Digits}
	float8     = floatType{"float8", false, types.Float8Digits}
	floatTypes = []floatType{float4, float8}
)

var (
	errOverflow  = outOfRange("value out of range: overflow")
	errUnderflow = outOfRange("value out of range: underflow")
)

func floatFuncs() (funcs []builtin.Func) {
	for i, x := range floatTypes {
		for j, y := range floatTypes {
			funcs = append(funcs, floatTypes[max(i, j)].arithmeticFuncs(x.name, y.name)...)
		}
		funcs = append(funcs,
			fn(builtin.Pure1(math.Abs), "abs(%s) %[1]s", x.name),
			fn(builtin.Pure1(math.Abs), "%sabs(%[1]s) %[1]s", x.name).Operator("@"),
			fn(builtin.Pure1(func(x float64) float64 { return -x }), "%sum(%[1]s) %[1]s", x.name).Operator("-"),
			fn(builtin.Pure1(identity[float64]), "%sup(%[1]s) %[1]s", x.name).Operator("+"),
		)
	}
	return funcs
}

// arithmeticFuncs declares the operators on x and y, of which t is the more precise.
func (t floatType) arithmeticFuncs(x, y string) []builtin.Func {
	impl := func(run loop[float64], body func(x, y float64) (float64, error)) builtin.Impl {
		if t.single {
			return builtin.Try2(body)
		}
		return floatKernel(run).Before(builtin.Try2(body))
	}
	return []builtin.Func{
		binaryOperator("+", "pl", x, y, t.name, impl(addFloats, t.add)),
		binaryOperator("-", "mi", x, y, t.name, impl(subtractFloats, t.subtract)),
		binaryOperator("*", "mul", x, y, t.name, impl(multiplyFloats, t.multiply)),
		binaryOperator("/", "div", x, y, t.name, impl(divideFloats, t.divide)),
	}
}

func isInf(x float64) bool { return math.IsInf(x, 0) }

// check rounds a result to t, and refuses an infinity or a zero that its arguments do not account for.
func (t floatType) check(result float64, mayBeInf, mayBeZero bool) (float64, error) {
	if t.single {
		result = float64(float32(result))
	}
	switch {
	case isInf(result) && !mayBeInf:
		return 0, errOverflow
	case result == 0 && !mayBeZero:
		return 0, errUnderflow
	}
	return result, nil
}

func (t floatType) add(x, y float64) (float64, error) {
	return t.check(x+y, isInf(x) || isInf(y), true)
}

func (t floatType) subtract(x, y float64) (float64, error) { return t.add(x, -y) }

func (t floatType) multiply(x, y float64) (float64, error) {
	return t.check(x*y, isInf(x) || isInf(y), x == 0 || y == 0)
}

func (t floatType) divide(x, y float64) (float64, error) {
	if y == 0 && !math.IsNaN(x) {
		return 0, errDivisionByZero
	}
	return t.check(x/y, isInf(x), x == 0 || isInf(y))
}
