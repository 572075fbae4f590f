package syntax

import (
	"math"
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

func extreme(sign int) builtin.Impl {
	return extremeInteger(sign).Before(extremeFloat(sign).Before(builtin.Lenient(func(c *call, args []datum) (datum, error) {
		best := vector.Null
		for _, arg := range args {
			if !arg.Null && (best.Null || c.Result.Compare(arg, best) == sign) {
				best = arg
			}
		}
		return best, nil
	})))
}

// extremeInteger is extreme for integers, or coefficients at one scale, of which none is NULL.
func extremeInteger(sign int) builtin.Kernel {
	flip := -vector.BoolInt(sign < 0) // Flipping the bits reverses the order.
	return func(c *call, args []*vector.Vector, out *vector.Vector) bool {
		scale, _ := args[0].Scaled()
		for _, arg := range args {
			if own, scaled := arg.Scaled(); arg.HasNulls() || arg.Kind != vector.Int && (!scaled || own != scale) {
				return false
			}
		}
		if out.Kind == vector.Int {
			out.Reset(c.Rows)
		} else {
			out.ResetScaled(c.Rows, scale)
		}
		best := out.Ints
		copy(best, args[0].Ints)
		for _, arg := range args[1:] {
			for i, x := range arg.Ints[:len(best)] {
				best[i] = max(best[i]^flip, x^flip) ^ flip
			}
		}
		return true
	}
}

// extremeFloat is extreme for floats of which none is NULL or NaN.
func extremeFloat(sign int) builtin.Kernel {
	return func(c *call, args []*vector.Vector, out *vector.Vector) bool {
		if out.Kind != vector.Float || slices.ContainsFunc(args, (*vector.Vector).HasNulls) {
			return false
		}
		out.Reset(c.Rows)
		best, direction := out.Floats, float64(sign)
		copy(best, args[0].Floats)
		for _, arg := range args[1:] {
			for i, x := range arg.Floats[:len(best)] {
				if math.IsNaN(x) || math.IsNaN(best[i]) {
					return false
				}
				best[i] = [2]float64{best[i], x}[vector.BoolInt(x*direction > best[i]*direction)&1] // Without a branch.
			}
		}
		return true
	}
}
