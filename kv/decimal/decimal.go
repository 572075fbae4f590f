// Package decimal is an exact decimal number of any precision, with NaN and the two infinities.
//
// Invariants:
//  1. A Decimal is immutable, and the zero value is 0.
//  2. A coefficient that fits an int64 is held in one, so everyday arithmetic does not allocate.
//  3. The scale is never negative and is part of the value: 1.50 prints as 1.50, and compares equal to 1.5.
//  4. Results have the scale that PostgreSQL's numeric gives them, and halves round away from zero.
package decimal

import (
	"cmp"
	"math/big"
)

// Form tells finite numbers from the special values. Forms are declared in sort order.
type Form int8

// The forms of a Decimal.
const (
	NegInf Form = iota - 1
	Finite
	PosInf
	NaN
)

// A Decimal is coefficient × 10^-scale, or a special value.
type Decimal struct {
	coef  int64
	wide  *big.Int // The coefficient, when coef cannot hold it.
	scale int32
	form  Form
}

// MaxSmallDigits is how many digits always fit an int64.
const MaxSmallDigits = 18

// Pow10 holds the powers of ten that fit an int64.
var Pow10 = func() (p [MaxSmallDigits + 1]int64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = p[i-1] * 10
	}
	return p
}()

// New returns coef × 10^-scale.
func New(coef int64, scale int32) Decimal { return Decimal{coef: coef, scale: scale} }

// NewBig returns coef × 10^-scale. It keeps coef, which the caller must not change afterwards.
func NewBig(coef *big.Int, scale int32) Decimal {
	if coef.IsInt64() {
		return New(coef.Int64(), scale)
	}
	return Decimal{wide: coef, scale: scale}
}

// Special returns NaN or an infinity.
func Special(form Form) Decimal { return Decimal{form: form} }

// Form reports whether d is finite, and otherwise which special value it is.
func (d Decimal) Form() Form { return d.form }

// Scale is the number of digits after the point.
func (d Decimal) Scale() int32 { return d.scale }

// Small returns the coefficient, if d is finite and an int64 holds it.
func (d Decimal) Small() (coef int64, ok bool) { return d.coef, d.wide == nil && d.form == Finite }

// Big returns the coefficient of a finite d. The caller must not change it.
func (d Decimal) Big() *big.Int {
	if d.wide != nil {
		return d.wide
	}
	return big.NewInt(d.coef)
}

// Sign is -1, 0 or 1. NaN counts as positive, since it sorts last.
func (d Decimal) Sign() int {
	switch {
	case d.form != Finite:
		return cmp.Compare(d.form, Finite)
	case d.wide != nil:
		return d.wide.Sign()
	}
	return cmp.Compare(d.coef, 0)
}

// IsZero reports whether d is 0, at any scale.
func (d Decimal) IsZero() bool { return d.coef == 0 && d.wide == nil && d.form == Finite }

// IsInf reports whether d is one of the infinities.
func (d Decimal) IsInf() bool { return d.form == NegInf || d.form == PosInf }

// Cmp orders numbers by value. NaN equals itself and sorts above everything else.
func (d Decimal) Cmp(e Decimal) int {
	if d.form != Finite || e.form != Finite {
		return cmp.Compare(d.form, e.form)
	}
	if d.scale == e.scale && d.wide == nil && e.wide == nil {
		return cmp.Compare(d.coef, e.coef)
	}
	scale := max(d.scale, e.scale)
	if a, ok := d.SmallAt(scale); ok {
		if b, ok := e.SmallAt(scale); ok {
			return cmp.Compare(a, b)
		}
	}
	if d.Sign() != e.Sign() {
		return cmp.Compare(d.Sign(), e.Sign())
	}
	if a, ok := d.sizeAt(scale); ok {
		if b, ok := e.sizeAt(scale); ok {
			return a.compare(b) * d.Sign()
		}
	}
	return d.BigAt(scale).Cmp(e.BigAt(scale))
}

// SmallAt returns the coefficient that d has at a scale no less than its own, if an int64 holds it.
func (d Decimal) SmallAt(scale int32) (coef int64, ok bool) {
	coef, ok = d.Small()
	shift := scale - d.scale
	if !ok || shift == 0 {
		return coef, ok
	}
	if shift < 0 || shift > MaxSmallDigits {
		return 0, false
	}
	limit := Pow10[MaxSmallDigits-shift]
	return coef * Pow10[shift], -limit <= coef && coef <= limit
}

// BigAt returns the coefficient that a finite d has at a scale no less than its own. The caller must not change it.
func (d Decimal) BigAt(scale int32) *big.Int {
	if scale == d.scale {
		return d.Big()
	}
	return new(big.Int).Mul(bigPow10(scale-d.scale), d.Big())
}
