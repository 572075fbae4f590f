package number

import (
	"math"
	"math/bits"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

// A kernel fills out with n results, ignoring NULLs, or reports that it cannot vouch for them.
type kernel func(n int, args []*vector.Vector, out *vector.Vector) (ok bool)

// before returns a strict body that tries k first.
func (k kernel) before(scalar builtin.Impl) builtin.Impl {
	impl := scalar
	impl.Scalar = func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) error {
		if !k(c.Rows, args, out) {
			return scalar.Scalar(c, args, out)
		}
		for _, arg := range args {
			out.AddNulls(arg)
		}
		return nil
	}
	return impl
}

// A loop is the heart of a kernel of two arguments. Each is written out, because Go would not inline an operation
// passed to a shared one.
type loop[T any] func(out, xs, ys []T) (ok bool)

func (t intType) kernel(run loop[int64]) kernel {
	return func(n int, args []*vector.Vector, out *vector.Vector) bool {
		out.Reset(n)
		return run(out.Ints, args[0].Ints, args[1].Ints) && t.holdsAll(out.Ints)
	}
}

func (t intType) holdsAll(xs []int64) bool {
	if t.bits == 64 {
		return true
	}
	var biased uint64
	half := uint64(1) << (t.bits - 1)
	for _, x := range xs {
		biased |= uint64(x) + half
	}
	return biased>>t.bits == 0
}

func addInts(out, xs, ys []int64) bool {
	var overflow int64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		y := ys[i]
		sum := x + y
		out[i] = sum
		overflow |= (x ^ sum) & (y ^ sum)
	}
	return overflow >= 0
}

func subtractInts(out, xs, ys []int64) bool {
	var overflow int64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		y := ys[i]
		difference := x - y
		out[i] = difference
		overflow |= (x ^ y) & (x ^ difference)
	}
	return overflow >= 0
}

// magnitude has as many bits as x has beside its sign. ORed together, magnitudes bound a whole column.
func magnitude(x int64) uint64 { return uint64(x ^ x>>63) }

// productFits reports whether numbers of these magnitudes multiply to at most 2^62.
func productFits(a, b uint64) bool { return bits.Len64(a)+bits.Len64(b) <= 62 }

func multiplyInts(out, xs, ys []int64) bool {
	var xBound, yBound uint64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		y := ys[i]
		out[i] = x * y
		xBound |= magnitude(x)
		yBound |= magnitude(y)
	}
	return productFits(xBound, yBound)
}

func divideInts(out, xs, ys []int64) bool {
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, y := range ys {
		if y == 0 || y == -1 {
			return false
		}
		out[i] = xs[i] / y
	}
	return true
}

func moduloInts(out, xs, ys []int64) bool {
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, y := range ys {
		if y == 0 {
			return false
		}
		out[i] = xs[i] % y
	}
	return true
}

// combineInts computes x×xFactor + y×yFactor, for factors that are powers of ten or their negations.
func combineInts(out, xs, ys []int64, xFactor, yFactor int64) bool {
	var xBound, yBound uint64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		y := ys[i]
		out[i] = x*xFactor + y*yFactor
		xBound |= magnitude(x)
		yBound |= magnitude(y)
	}
	return productFits(xBound, uint64(xFactor)) && productFits(yBound, uint64(max(yFactor, -yFactor)))
}

func bothScaled(args []*vector.Vector) (xScale, yScale int32, ok bool) {
	xScale, xScaled := args[0].Scaled()
	yScale, yScaled := args[1].Scaled()
	return xScale, yScale, xScaled && yScaled
}

// scaledSum is the kernel for x + sign×y on coefficients. sameScale is its loop for those that need no aligning.
func scaledSum(sign int64, sameScale loop[int64]) kernel {
	return func(n int, args []*vector.Vector, out *vector.Vector) bool {
		xScale, yScale, ok := bothScaled(args)
		scale := max(xScale, yScale)
		if !ok || scale-min(xScale, yScale) > decimal.MaxSmallDigits {
			return false
		}
		coefs, xs, ys := out.ResetScaled(n, scale), args[0].Ints, args[1].Ints
		if xScale == yScale {
			return sameScale(coefs, xs, ys)
		}
		return combineInts(coefs, xs, ys, decimal.Pow10[scale-xScale], sign*decimal.Pow10[scale-yScale])
	}
}

func scaledProduct(n int, args []*vector.Vector, out *vector.Vector) bool {
	xScale, yScale, ok := bothScaled(args)
	return ok && xScale+yScale <= decimal.MaxScale && multiplyInts(out.ResetScaled(n, xScale+yScale), args[0].Ints, args[1].Ints)
}

func intsToScaled(n int, args []*vector.Vector, out *vector.Vector) bool {
	copy(out.ResetScaled(n, 0), args[0].Ints)
	return true
}

func intsToFloats(n int, args []*vector.Vector, out *vector.Vector) bool {
	out.Reset(n)
	floats := out.Floats
	for i, x := range args[0].Ints[:len(floats)] {
		floats[i] = float64(x)
	}
	return true
}

func scaledToFloats(n int, args []*vector.Vector, out *vector.Vector) bool {
	const exactBits = 53
	scale, ok := args[0].Scaled()
	if !ok || scale > decimal.MaxSmallDigits {
		return false
	}
	out.Reset(n)
	var bound uint64
	floats, unit := out.Floats, float64(decimal.Pow10[scale])
	for i, coef := range args[0].Ints[:len(floats)] {
		floats[i] = float64(coef) / unit
		bound |= magnitude(coef)
	}
	return bound>>exactBits == 0
}

func (t intType) narrowing(n int, args []*vector.Vector, out *vector.Vector) bool {
	out.Reset(n)
	copy(out.Ints, args[0].Ints)
	return t.holdsAll(out.Ints)
}

func floatKernel(run loop[float64]) kernel {
	return func(n int, args []*vector.Vector, out *vector.Vector) bool {
		out.Reset(n)
		return run(out.Floats, args[0].Floats, args[1].Floats)
	}
}

// unlessFinite is negative if f is infinite or NaN: only then does its exponent carry into the sign.
func unlessFinite(f float64) int64 { return int64(math.Float64bits(math.Abs(f)) + 1<<52) }

func addFloats(out, xs, ys []float64) bool {
	var doubt int64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		sum := x + ys[i]
		out[i] = sum
		doubt |= unlessFinite(sum)
	}
	return doubt >= 0
}

func subtractFloats(out, xs, ys []float64) bool {
	var doubt int64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		difference := x - ys[i]
		out[i] = difference
		doubt |= unlessFinite(difference)
	}
	return doubt >= 0
}

func multiplyFloats(out, xs, ys []float64) bool {
	var doubt int64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		y := ys[i]
		product := x * y
		out[i] = product
		underflow := vector.BoolInt(product == 0) & vector.BoolInt(x != 0) & vector.BoolInt(y != 0)
		doubt |= unlessFinite(product) | -underflow
	}
	return doubt >= 0
}

func divideFloats(out, xs, ys []float64) bool {
	var doubt int64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		quotient := x / ys[i]
		out[i] = quotient
		underflow := vector.BoolInt(quotient == 0) & vector.BoolInt(x != 0)
		doubt |= unlessFinite(quotient) | -underflow
	}
	return doubt >= 0
}
