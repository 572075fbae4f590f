package decimal

import (
	"math"
	"math/big"
)

// precisionFor is how many bits it takes to get so many significant digits right.
func precisionFor(digits int32) uint {
	return uint(float64(max(digits, 0)+guardDigits)*(math.Ln10/math.Ln2)) + 16
}

func newFloat(precision uint) *big.Float { return new(big.Float).SetPrec(precision) }

// bigFloat returns a finite d to so many bits.
func (d Decimal) bigFloat(precision uint) *big.Float {
	f := newFloat(precision).SetInt(d.Big())
	return f.Quo(f, newFloat(precision).SetInt(bigPow10(d.scale)))
}

// fromBigFloat rounds f to the given scale.
func fromBigFloat(f *big.Float, scale int32) Decimal {
	shifted := newFloat(f.Prec()).SetInt(bigPow10(scale + 1))
	coef, _ := shifted.Mul(shifted, f).Int(nil)
	return NewBig(coef, scale+1).Round(scale)
}

// reduction is how many leading zero bits to give the argument of a series. Each costs one step before or after it,
// and shortens it.
func reduction(precision uint) int { return int(math.Sqrt(float64(precision))) / 2 }

// negligible reports whether adding term cannot change sum.
func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// bigExp returns e^x to the precision of x, as the Taylor series of x/2^k squared k times.
func bigExp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+reduction(x.Prec()), 0)
	precision := x.Prec() + uint(halvings)
	x = newFloat(precision).SetMantExp(x, -halvings)
	sum, term, divisor := newFloat(precision).SetInt64(1), newFloat(precision).SetInt64(1), new(big.Float)
	for n := int64(1); !negligible(term, sum); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, x), divisor.SetInt64(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// bigLn returns the logarithm of a positive x to the precision of x. It takes k square roots to come near 1, where
// ln x = 2 atanh((x-1)/(x+1)) converges fast.
func bigLn(x *big.Float) *big.Float {
	zeros := reduction(x.Prec()) / 2
	precision := x.Prec() + uint(zeros) + 8
	x = newFloat(precision).Set(x)
	unit, z, roots := big.NewFloat(1), newFloat(precision), 0
	for ; z.Sub(x, unit).Sign() != 0 && z.MantExp(nil) > -max(zeros, 1); roots++ {
		x.Sqrt(x)
	}
	z.Quo(z, x.Add(x, unit))
	square, sum, term, divisor := newFloat(precision).Mul(z, z), newFloat(precision).Set(z), newFloat(precision), new(big.Float)
	for n := int64(3); !negligible(z, sum); n += 2 {
		sum.Add(sum, term.Quo(z.Mul(z, square), divisor.SetInt64(n)))
	}
	return sum.SetMantExp(sum, roots+1)
}
