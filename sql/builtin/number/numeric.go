package number

import (
	"math/big"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

type numeric = decimal.Decimal

var one = decimal.New(1, 0)

func numericFuncs() []builtin.Func {
	var (
		add                = scaledSum(1, addInts).Before(exact2(numeric.Add))
		subtract           = scaledSum(-1, subtractInts).Before(exact2(numeric.Sub))
		multiply           = kernel(scaledProduct).Before(exact2(numeric.Mul))
		ceil               = leaning(upward).kernel().Before(exact1(numeric.Ceil))
		nearest, truncated = leaning(toNearest).kernel(), leaning(towardZero).kernel()
		log10              = fallible1(func(x numeric) (numeric, error) { return x.Log(decimal.New(10, 0)) })
	)
	return []builtin.Func{
		builtin.Fn("numeric_add(numeric, numeric) numeric", add).Operator("+"),
		builtin.Fn("numeric_sub(numeric, numeric) numeric", subtract).Operator("-"),
		builtin.Fn("numeric_mul(numeric, numeric) numeric", multiply).Operator("*"),
		builtin.Fn("numeric_div(numeric, numeric) numeric", fallible2(numeric.Div)).Operator("/"),
		builtin.Fn("numeric_mod(numeric, numeric) numeric", fallible2(numeric.Mod)).Operator("%"),
		builtin.Fn("numeric_power(numeric, numeric) numeric", fallible2(numeric.Pow)).Operator("^"),
		builtin.Fn("numeric_uminus(numeric) numeric", builtin.Pure1(numeric.Neg)).Operator("-"),
		builtin.Fn("numeric_uplus(numeric) numeric", builtin.Pure1(identity[numeric])).Operator("+"),
		builtin.Fn("numeric_abs(numeric) numeric", builtin.Pure1(numeric.Abs)).Operator("@"),
		builtin.Fn("numeric_inc(numeric) numeric", exact1(one.Add)),

		builtin.Fn("abs(numeric) numeric", builtin.Pure1(numeric.Abs)),
		builtin.Fn("sign(numeric) numeric", builtin.Pure1(numericSign)),
		builtin.Fn("ceil(numeric) numeric", ceil),
		builtin.Fn("ceiling(numeric) numeric", ceil),
		builtin.Fn("floor(numeric) numeric", leaning(downward).kernel().Before(exact1(numeric.Floor))),
		builtin.Fn("round(numeric) numeric", nearest.Before(exact1(func(x numeric) numeric { return x.Round(0) }))),
		builtin.Fn("trunc(numeric) numeric", truncated.Before(exact1(func(x numeric) numeric { return x.Trunc(0) }))),
		builtin.Fn("round(numeric, int4) numeric", nearest.Before(toScale(numeric.Round))),
		builtin.Fn("trunc(numeric, int4) numeric", truncated.Before(toScale(numeric.Trunc))),
		builtin.Fn("scale(numeric) int4", scaleOf(identity)),
		builtin.Fn("min_scale(numeric) int4", scaleOf(numeric.Trim)),
		builtin.Fn("trim_scale(numeric) numeric", builtin.Pure1(numeric.Trim)),

		builtin.Fn("div(numeric, numeric) numeric", fallible2(numeric.DivTrunc)),
		builtin.Fn("mod(numeric, numeric) numeric", fallible2(numeric.Mod)),
		builtin.Fn("gcd(numeric, numeric) numeric", builtin.Pure2(numeric.GCD)),
		builtin.Fn("lcm(numeric, numeric) numeric", fallible2(numericLCM)),
		builtin.Fn("factorial(int8) numeric", builtin.Try1(factorial)),

		builtin.Fn("pow(numeric, numeric) numeric", fallible2(numeric.Pow)),
		builtin.Fn("power(numeric, numeric) numeric", fallible2(numeric.Pow)),
		builtin.Fn("sqrt(numeric) numeric", fallible1(numeric.Sqrt)),
		builtin.Fn("exp(numeric) numeric", fallible1(numeric.Exp)),
		builtin.Fn("ln(numeric) numeric", fallible1(numeric.Ln)),
		builtin.Fn("log(numeric) numeric", log10),
		builtin.Fn("log10(numeric) numeric", log10),
		builtin.Fn("log(numeric, numeric) numeric", fallible2(func(base, x numeric) (numeric, error) { return x.Log(base) })),
	}
}

// exact1 lifts an operation that fails only if its result is too long.
func exact1(f func(numeric) numeric) builtin.Impl {
	return builtin.Try1(func(x numeric) (numeric, error) { return types.CheckNumeric(f(x)) })
}

func exact2(f func(x, y numeric) numeric) builtin.Impl {
	return builtin.Try2(func(x, y numeric) (numeric, error) { return types.CheckNumeric(f(x, y)) })
}

// fallible1 lifts an operation that returns the errors of package decimal.
func fallible1(f func(numeric) (numeric, error)) builtin.Impl {
	return builtin.With1(func(c *builtin.Call, x numeric) (numeric, error) {
		result, err := f(x)
		return result, failure(c, result, err)
	})
}

func fallible2(f func(x, y numeric) (numeric, error)) builtin.Impl {
	return builtin.With2(func(c *builtin.Call, x, y numeric) (numeric, error) {
		result, err := f(x, y)
		return result, failure(c, result, err)
	})
}

// failure translates err. After a long result, which may have taken milliseconds, it also looks for a cancellation.
func failure(c *builtin.Call, result numeric, err error) error {
	if _, small := result.Small(); err == nil && !small && c.Interrupted != nil {
		return c.Interrupted()
	}
	return types.NumericError(err)
}

func toScale(rescale func(numeric, int32) numeric) builtin.Impl {
	return builtin.Try2(func(x numeric, scale int64) (numeric, error) {
		return types.CheckNumeric(rescale(x, int32(min(max(scale, -decimal.MaxIntegerDigits-1), decimal.MaxScale))))
	})
}

func scaleOf(f func(numeric) numeric) builtin.Impl {
	return builtin.Strict(func(_ *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
		if args[0].Dec.Form() != decimal.Finite {
			return vector.Null, nil
		}
		return vector.IntDatum(int64(f(args[0].Dec).Scale())), nil
	})
}

func numericSign(x numeric) numeric {
	if x.Form() == decimal.NaN {
		return x
	}
	return decimal.New(int64(x.Sign()), 0)
}

func numericLCM(x, y numeric) (numeric, error) {
	divisor := x.GCD(y)
	if divisor.IsZero() {
		return divisor, nil
	}
	quotient, err := x.DivTrunc(divisor)
	multiple := quotient.Mul(y).Abs().Round(divisor.Scale())
	if multiple.Overflows() {
		err = decimal.ErrOverflow
	}
	return multiple, err
}

func factorial(n int64) (numeric, error) {
	const largest = 32177 // The last whose factorial has no more than decimal.MaxIntegerDigits.
	switch {
	case n < 0:
		return numeric{}, outOfRange("factorial of a negative number is undefined")
	case n > largest:
		return numeric{}, types.NumericError(decimal.ErrOverflow)
	}
	return decimal.NewBig(new(big.Int).MulRange(1, n), 0), nil
}

// requireFinite refuses the first argument that is NaN or infinite, by its name.
func requireFinite(names []string, args ...numeric) error {
	for i, arg := range args {
		switch {
		case arg.Form() == decimal.NaN:
			return invalidParameter("%s cannot be NaN", names[i])
		case arg.IsInf():
			return invalidParameter("%s cannot be infinity", names[i])
		}
	}
	return nil
}
