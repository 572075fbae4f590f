package number

import (
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

// A leaning gives what to add to the size of a positive and of a negative coefficient, so that dividing by unit rounds it.
type leaning func(unit int64) (positive, negative int64)

func toNearest(unit int64) (positive, negative int64) { return unit / 2, unit / 2 }
func towardZero(int64) (positive, negative int64)     { return 0, 0 }
func downward(unit int64) (positive, negative int64)  { return 0, unit - 1 }
func upward(unit int64) (positive, negative int64)    { return unit - 1, 0 }

// dropDigits rounds away the last digits of coefficients.
func (lean leaning) dropDigits(out, coefs []int64, digits int64) bool {
	if digits < 0 || digits > decimal.MaxSmallDigits {
		return false
	}
	var bound uint64
	unit := decimal.Pow10[digits]
	positive, negative := lean(unit)
	for i, coef := range coefs[:len(out)] {
		out[i] = (coef + positive - (positive+negative)&(coef>>63)) / unit
		bound |= magnitude(coef)
	}
	return bound>>62 == 0
}

// kernel rounds coefficients to integers, or to the constant scale of a second argument.
func (lean leaning) kernel() kernel {
	return func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
		var to int64
		if len(args) > 1 {
			if !builtin.IsConstant(args[1]) {
				return false
			}
			to = args[1].Ints[0]
		}
		from, scaled := args[0].Scaled()
		return scaled && to >= 0 && lean.dropDigits(out.ResetScaled(c.Rows, int32(to)), args[0].Ints, int64(from)-to)
	}
}

func (t *intType) fromScaled(c *builtin.Call, args []*vector.Vector, out *vector.Vector) bool {
	out.Reset(c.Rows)
	scale, scaled := args[0].Scaled()
	return scaled && leaning(toNearest).dropDigits(out.Ints, args[0].Ints, int64(scale)) && t.holdsAll(out.Ints)
}
