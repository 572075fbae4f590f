package number

import (
	"math"
	"math/bits"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/number/libm"
)

type kernel = builtin.Kernel

// A loop is the heart of a kernel of two arguments. Each is written out, because Go would not inline an operation
// passed to a shared one.
type loop[T any] func(out, xs, ys []T) (ok bool)

func (t *intType) kernel(run loop[int64]) kernel {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		out.Reset(c.Rows)
		return run(out.Ints, args[0].Ints, args[1].Ints) && t.holdsAll(out.Ints)
	}
}

func (t *intType) holdsAll(xs []int64) bool {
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
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		xScale, yScale, ok := bothScaled(args)
		scale := max(xScale, yScale)
		if !ok || scale-min(xScale, yScale) > decimal.MaxSmallDigits {
			return false
		}
		coefs, xs, ys := out.ResetScaled(c.Rows, scale), args[0].Ints, args[1].Ints
		if xScale == yScale {
			return sameScale(coefs, xs, ys)
		}
		return combineInts(coefs, xs, ys, decimal.Pow10[scale-xScale], sign*decimal.Pow10[scale-yScale])
	}
}

func scaledProduct(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
	xScale, yScale, ok := bothScaled(args)
	return ok && xScale+yScale <= decimal.MaxScale && multiplyInts(out.ResetScaled(c.Rows, xScale+yScale), args[0].Ints, args[1].Ints)
}

func intsToScaled(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
	copy(out.ResetScaled(c.Rows, 0), args[0].Ints)
	return true
}

func intsToFloats(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
	out.Reset(c.Rows)
	floats := out.Floats
	for i, x := range args[0].Ints[:len(floats)] {
		floats[i] = float64(x)
	}
	return true
}

func scaledToFloats(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
	const exactBits = 53
	scale, ok := args[0].Scaled()
	if !ok || scale > decimal.MaxSmallDigits {
		return false
	}
	out.Reset(c.Rows)
	var bound uint64
	floats, unit := out.Floats, float64(decimal.Pow10[scale])
	for i, coef := range args[0].Ints[:len(floats)] {
		floats[i] = float64(coef) / unit
		bound |= magnitude(coef)
	}
	return bound>>exactBits == 0
}

func (t *intType) narrowing(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
	out.Reset(c.Rows)
	copy(out.Ints, args[0].Ints)
	return t.holdsAll(out.Ints)
}

func floatKernel(run loop[float64]) kernel {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		out.Reset(c.Rows)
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

// ordinary is less than unusual if f is finite and not zero.
func ordinary(f float64) uint64 { return math.Float64bits(f)<<1 - 1 }

const unusual = 0x7ff<<53 - 1

// excused looks again at a batch with an unusual product, quotient or power. A zero is right if an operand was one.
func excused(out, xs, ys []float64) bool {
	var doubt int64
	for i, result := range out {
		doubt |= unlessFinite(result) | -(vector.BoolInt(result == 0) & vector.BoolInt(xs[i] != 0) & vector.BoolInt(ys[i] != 0))
	}
	return doubt >= 0
}

func multiplyFloats(out, xs, ys []float64) bool {
	var worst uint64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		product := x * ys[i]
		out[i], worst = product, max(worst, ordinary(product))
	}
	return worst < unusual || excused(out, xs, ys)
}

func divideFloats(out, xs, ys []float64) bool {
	var worst uint64
	xs, ys = xs[:len(out)], ys[:len(out)]
	for i, x := range xs {
		quotient := x / ys[i]
		out[i], worst = quotient, max(worst, ordinary(quotient))
	}
	return worst < unusual || excused(out, xs, ys)
}

func powerFloats(out, xs, ys []float64) bool {
	libm.PowAll(out, xs, ys)
	return excused(out, xs, ys)
}

// mathKernel is for a function whose errors all show as a result that is not finite or, unless it may be, is zero.
func mathKernel(all func(out, xs []float64), mayBeZero bool) kernel {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		out.Reset(c.Rows)
		all(out.Floats, args[0].Floats)
		var doubt int64
		for _, result := range out.Floats {
			doubt |= unlessFinite(result) | -vector.BoolInt(!mayBeZero && result == 0)
		}
		return doubt >= 0
	}
}

func (t *intType) absolute(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
	out.Reset(c.Rows)
	var bound uint64
	sizes := out.Ints
	for i, x := range args[0].Ints[:len(sizes)] {
		sizes[i] = max(x, -x)
		bound |= uint64(sizes[i])
	}
	return bound>>(t.bits-1) == 0
}
