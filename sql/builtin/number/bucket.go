package number

import (
	"math"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

func bucketFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("width_bucket(float8, float8, float8, int4) int4", widthBucket(vector.Float, floatForm, floatBucket)),
		builtin.Fn("width_bucket(numeric, numeric, numeric, int4) int4", widthBucket(vector.Decimal, numericForm, numericBucket)),
	}
}

// widthBucket numbers equal buckets from 1, between bounds that may descend. inside counts the whole buckets that
// precede an x within the bounds.
func widthBucket(kind vector.Kind, form func(builtin.Datum) decimal.Form, inside func(x, from, to builtin.Datum, count int64) int64) builtin.Impl {
	invalid := func(message string) (builtin.Datum, error) {
		return builtin.Datum{}, pgerror.New(pgerror.InvalidArgumentForWidthBucketFunction, "%s", message)
	}
	return builtin.Strict(func(_ *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
		x, from, to, count := args[0], args[1], args[2], args[3].Int
		direction := vector.Compare(kind, to, from)
		switch {
		case count <= 0:
			return invalid("count must be greater than zero")
		case form(x) == decimal.NaN || form(from) == decimal.NaN || form(to) == decimal.NaN:
			return invalid("operand, lower bound, and upper bound cannot be NaN")
		case form(from) != decimal.Finite || form(to) != decimal.Finite:
			return invalid("lower and upper bounds must be finite")
		case direction == 0:
			return invalid("lower bound cannot equal upper bound")
		case vector.Compare(kind, x, from)*direction < 0:
			return vector.IntDatum(0), nil
		case vector.Compare(kind, x, to)*direction >= 0:
			bucket, err := integer.add(count, 1)
			return vector.IntDatum(bucket), err
		}
		return vector.IntDatum(inside(x, from, to, count) + 1), nil
	})
}

func numericForm(d builtin.Datum) decimal.Form { return d.Dec.Form() }

func floatForm(d builtin.Datum) decimal.Form {
	if math.IsNaN(d.Float) || isInf(d.Float) {
		return float8.toNumeric(d.Float).Form()
	}
	return decimal.Finite
}

func floatBucket(x, from, to builtin.Datum, count int64) int64 {
	share := (x.Float - from.Float) / (to.Float - from.Float)
	if isInf(to.Float - from.Float) {
		share = (x.Float/2 - from.Float/2) / (to.Float/2 - from.Float/2)
	}
	return min(int64(float64(count)*share), count-1) // The share may have been rounded up to 1.
}

func numericBucket(x, from, to builtin.Datum, count int64) int64 {
	// The bounds differ and the quotient is below count, so neither step can fail.
	quotient, _ := x.Dec.Sub(from.Dec).Mul(intToNumeric(count)).DivTrunc(to.Dec.Sub(from.Dec))
	bucket, _ := quotient.Int64()
	return bucket
}
