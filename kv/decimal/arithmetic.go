package decimal

import (
	"math"
	"math/big"
	"math/bits"
)

var (
	one = New(1, 0)
	nan = Special(NaN)
)

// infinity returns the infinity of the given sign, or NaN for sign 0.
func infinity(sign int) Decimal {
	if sign == 0 {
		return nan
	}
	return Special(Form(sign))
}

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	switch {
	case d.form == NaN:
		return d
	case d.form != Finite:
		return Special(-d.form)
	case d.wide == nil && d.coef != math.MinInt64:
		return New(-d.coef, d.scale)
	}
	return NewBig(new(big.Int).Neg(d.Big()), d.scale)
}

// Abs returns |d|.
func (d Decimal) Abs() Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// Add returns d + e, at the greater of their scales.
func (d Decimal) Add(e Decimal) Decimal {
	switch {
	case d.form == NaN || e.form == NaN:
		return nan
	case d.form != Finite || e.form != Finite:
		return infinity(int(min(max(d.form+e.form, NegInf), PosInf)))
	}
	scale := max(d.scale, e.scale)
	if a, ok := d.SmallAt(scale); ok {
		if b, ok := e.SmallAt(scale); ok {
			if sum := a + b; (a^sum)&(b^sum) >= 0 {
				return New(sum, scale)
			}
		}
	}
	if sum, ok := add128(d, e, scale); ok {
		return sum
	}
	return NewBig(new(big.Int).Add(d.BigAt(scale), e.BigAt(scale)), scale)
}

// Sub returns d - e, at the greater of their scales.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Mul returns d × e, at the sum of their scales up to MaxScale.
func (d Decimal) Mul(e Decimal) Decimal {
	product := d.MulExact(e)
	if product.scale > MaxScale {
		return product.Round(MaxScale)
	}
	return product
}

// MulExact is Mul without the bound on the scale, for intermediate results.
func (d Decimal) MulExact(e Decimal) Decimal {
	switch {
	case d.form == NaN || e.form == NaN:
		return nan
	case d.form != Finite || e.form != Finite:
		return infinity(d.Sign() * e.Sign())
	case d.wide == nil && e.wide == nil:
		if hi, lo := bits.Mul64(abs64(d.coef), abs64(e.coef)); hi == 0 && lo <= math.MaxInt64 {
			return New(d.coef*e.coef, d.scale+e.scale)
		}
	}
	if product, ok := multiply128(d, e); ok {
		return product
	}
	return NewBig(new(big.Int).Mul(d.Big(), e.Big()), d.scale+e.scale)
}

// Shift returns d × 10^n. It moves the point, and adds digits only once the point has passed the last one.
func (d Decimal) Shift(n int32) Decimal {
	if d.form != Finite {
		return d
	}
	if n > d.scale {
		d = d.pad(n)
	}
	d.scale -= n
	return d
}

// The bounds on the scale of a result that cannot be exact.
const (
	minSignificantDigits = 16
	maxInexactScale      = 1000
)

// inexactScale is the scale that keeps enough digits of a result near 10^magnitude, and all that its operands show.
func inexactScale(magnitude, operandScale int32) int32 {
	return min(max(minSignificantDigits-magnitude, operandScale), maxInexactScale)
}

// Div returns d / e, to at least 16 significant digits.
func (d Decimal) Div(e Decimal) (Decimal, error) {
	if d.form != Finite || e.form != Finite {
		return d.divSpecial(e)
	}
	dGroup, dWeight := d.leadingGroup()
	eGroup, eWeight := e.leadingGroup()
	weight := dWeight - eWeight
	if dGroup <= eGroup {
		weight--
	}
	return d.divide(e, inexactScale(weight*groupDigits, max(d.scale, e.scale)), halfAwayFromZero)
}

// DivTrunc returns the integer part of d / e.
func (d Decimal) DivTrunc(e Decimal) (Decimal, error) {
	if d.form != Finite || e.form != Finite {
		return d.divSpecial(e)
	}
	return d.divide(e, 0, towardZero)
}

// Mod returns what DivTrunc leaves over, which has the sign of d.
func (d Decimal) Mod(e Decimal) (Decimal, error) {
	switch {
	case d.form == NaN || e.form == NaN:
		return nan, nil
	case e.IsZero():
		return Decimal{}, ErrDivisionByZero
	case d.form != Finite:
		return nan, nil
	case e.form != Finite:
		return d, nil
	}
	scale := max(d.scale, e.scale)
	if a, ok := d.SmallAt(scale); ok {
		if b, ok := e.SmallAt(scale); ok {
			return New(a%b, scale), nil
		}
	}
	return NewBig(new(big.Int).Rem(d.BigAt(scale), e.BigAt(scale)), scale), nil
}

// GCD returns the greatest number of which both d and e are whole multiples, or NaN unless both are finite.
func (d Decimal) GCD(e Decimal) Decimal {
	if d.form != Finite || e.form != Finite {
		return nan
	}
	scale := max(d.scale, e.scale)
	return NewBig(new(big.Int).GCD(nil, nil, d.BigAt(scale), e.BigAt(scale)), scale)
}

func (d Decimal) divSpecial(e Decimal) (Decimal, error) {
	switch {
	case d.form == NaN || e.form == NaN || d.IsInf() && e.IsInf():
		return nan, nil
	case e.IsZero():
		return Decimal{}, ErrDivisionByZero
	case d.IsInf():
		return infinity(d.Sign() * e.Sign()), nil
	}
	return Decimal{}, nil
}

// divide returns the quotient of two finite numbers at the given scale.
func (d Decimal) divide(e Decimal, scale int32, mode rounding) (Decimal, error) {
	if e.IsZero() {
		return Decimal{}, ErrDivisionByZero
	}
	shift := scale + e.scale - d.scale
	if size, ok := d.sizeAt(d.scale + shift); ok && e.wide == nil && shift >= 0 {
		return size.over(abs64(e.coef), mode).decimal(d.negative() != e.negative(), scale), nil
	}
	dividend, divisor := d.BigAt(d.scale+max(shift, 0)), e.BigAt(e.scale+max(-shift, 0))
	return checked(NewBig(divideBig(dividend, divisor, mode), scale))
}

func divideBig(a, b *big.Int, mode rounding) *big.Int {
	q, r := new(big.Int).QuoRem(a, b, new(big.Int))
	if mode == halfAwayFromZero && r.Lsh(r, 1).CmpAbs(b) >= 0 {
		q.Add(q, r.SetInt64(int64(a.Sign()*b.Sign())))
	}
	return q
}
