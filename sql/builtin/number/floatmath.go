package number

import (
	"cmp"
	"math"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/number/libm"
	"github.com/tarn/tarn/sql/types"
)

var errInputRange = outOfRange("input is out of range")

func floatMathFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("pi() float8", builtin.With0(func(*builtin.Call) (float64, error) { return math.Pi, nil })),
		builtin.Fn("sign(float8) float8", builtin.Pure1(floatSign)),
		builtin.Fn("ceil(float8) float8", builtin.Pure1(math.Ceil)),
		builtin.Fn("ceiling(float8) float8", builtin.Pure1(math.Ceil)),
		builtin.Fn("floor(float8) float8", builtin.Pure1(math.Floor)),
		builtin.Fn("round(float8) float8", builtin.Pure1(math.RoundToEven)),
		builtin.Fn("trunc(float8) float8", builtin.Pure1(math.Trunc)),

		builtin.Fn("dpow(float8, float8) float8", floatKernel(powerFloats).Before(builtin.Try2(power))).Operator("^"),
		builtin.Fn("dsqrt(float8) float8", builtin.Try1(squareRoot)).Operator("|/"),
		builtin.Fn("dcbrt(float8) float8", builtin.Pure1(libm.Cbrt)).Operator("||/"),
		builtin.Fn("pow(float8, float8) float8", floatKernel(powerFloats).Before(builtin.Try2(power))),
		builtin.Fn("power(float8, float8) float8", floatKernel(powerFloats).Before(builtin.Try2(power))),
		builtin.Fn("sqrt(float8) float8", builtin.Try1(squareRoot)),
		builtin.Fn("cbrt(float8) float8", builtin.Pure1(libm.Cbrt)),
		builtin.Fn("exp(float8) float8", mathKernel(libm.ExpAll, false).Before(builtin.Try1(exponential))),
		builtin.Fn("ln(float8) float8", mathKernel(libm.LogAll, true).Before(logarithm(libm.Log))),
		builtin.Fn("log(float8) float8", mathKernel(libm.Log10All, true).Before(logarithm(libm.Log10))),
		builtin.Fn("log10(float8) float8", mathKernel(libm.Log10All, true).Before(logarithm(libm.Log10))),

		builtin.Fn("sin(float8) float8", mathKernel(libm.SinAll, true).Before(ofAngle(libm.Sin))),
		builtin.Fn("cos(float8) float8", mathKernel(libm.CosAll, true).Before(ofAngle(libm.Cos))),
		builtin.Fn("tan(float8) float8", ofAngle(libm.Tan)),
		builtin.Fn("cot(float8) float8", ofAngle(func(x float64) float64 { return 1 / libm.Tan(x) })),
		builtin.Fn("asin(float8) float8", mathKernel(libm.AsinAll, true).Before(within(-1, 1, libm.Asin))),
		builtin.Fn("acos(float8) float8", mathKernel(libm.AcosAll, true).Before(within(-1, 1, libm.Acos))),
		builtin.Fn("atan(float8) float8", builtin.Pure1(libm.Atan)),
		builtin.Fn("atan2(float8, float8) float8", builtin.Pure2(libm.Atan2)),

		builtin.Fn("sinh(float8) float8", builtin.Pure1(libm.Sinh)),
		builtin.Fn("cosh(float8) float8", builtin.Pure1(libm.Cosh)),
		builtin.Fn("tanh(float8) float8", builtin.Pure1(libm.Tanh)),
		builtin.Fn("asinh(float8) float8", builtin.Pure1(libm.Asinh)),
		builtin.Fn("acosh(float8) float8", within(1, math.Inf(1), libm.Acosh)),
		builtin.Fn("atanh(float8) float8", within(-1, 1, libm.Atanh)),

		builtin.Fn("erf(float8) float8", builtin.Pure1(libm.Erf)),
		builtin.Fn("erfc(float8) float8", builtin.Pure1(libm.Erfc)),
		builtin.Fn("gamma(float8) float8", builtin.Try1(gamma)),
		builtin.Fn("lgamma(float8) float8", builtin.Try1(func(x float64) (float64, error) { return float8.check(libm.LogGamma(x), isInf(x), true) })),
	}
}

// within lifts a function that is defined between two bounds. NaN passes through.
func within(low, high float64, f func(float64) float64) builtin.Impl {
	return builtin.Try1(func(x float64) (float64, error) {
		if x < low || x > high {
			return 0, errInputRange
		}
		return f(x), nil
	})
}

func ofAngle(f func(float64) float64) builtin.Impl {
	return within(-math.MaxFloat64, math.MaxFloat64, f)
}

func floatSign(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return float64(cmp.Compare(x, 0))
}

func squareRoot(x float64) (float64, error) {
	if x < 0 {
		return 0, types.NumericError(decimal.ErrNegativeRoot)
	}
	return math.Sqrt(x), nil
}

func power(x, y float64) (float64, error) {
	switch {
	case x == 0 && y < 0:
		return 0, types.NumericError(decimal.ErrZeroToNegative)
	case x < 0 && math.Floor(y) < y:
		return 0, types.NumericError(decimal.ErrComplexExponent)
	}
	infinite := isInf(x) || isInf(y)
	return float8.check(libm.Pow(x, y), infinite, infinite || x == 0)
}

func exponential(x float64) (float64, error) { return float8.check(libm.Exp(x), isInf(x), isInf(x)) }

func logarithm(f func(float64) float64) builtin.Impl {
	return builtin.Try1(func(x float64) (float64, error) {
		switch {
		case x == 0:
			return 0, types.NumericError(decimal.ErrLogOfZero)
		case x < 0:
			return 0, types.NumericError(decimal.ErrLogOfNegative)
		}
		return f(x), nil
	})
}

func gamma(x float64) (float64, error) {
	if x < 0 && math.Floor(x) == x { // A pole.
		return 0, errOverflow
	}
	return float8.check(libm.Gamma(x), isInf(x), false)
}
