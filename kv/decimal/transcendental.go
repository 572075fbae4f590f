package decimal

import (
	"errors"
	"math"
	"math/big"
)

// The errors for arguments outside a function's domain.
var (
	ErrNegativeRoot    = errors.New("cannot take square root of a negative number")
	ErrLogOfZero       = errors.New("cannot take logarithm of zero")
	ErrLogOfNegative   = errors.New("cannot take logarithm of a negative number")
	ErrZeroToNegative  = errors.New("zero raised to a negative power is undefined")
	ErrComplexExponent = errors.New("a negative number raised to a non-integer power yields a complex result")
)

// maxExponent bounds the powers of e that are computed. Greater ones overflow, and their reciprocals are zero.
const maxExponent = 6000

// guardDigits are carried beyond those of the result, so that it is rounded correctly.
const guardDigits = 12

// Sqrt returns the square root of d.
func (d Decimal) Sqrt() (Decimal, error) {
	if d.Sign() < 0 {
		return Decimal{}, ErrNegativeRoot
	}
	_, weight := d.leadingGroup()
	return d.SqrtAt(inexactScale(weight*groupDigits/2+1, d.scale)), nil
}

// SqrtAt returns the square root of a d that is not negative, rounded to the given scale.
func (d Decimal) SqrtAt(scale int32) Decimal {
	if d.form != Finite {
		return d
	}
	return NewBig(new(big.Int).Sqrt(d.Trunc(2*(scale+1)).Big()), scale+1).Round(scale)
}

// Exp returns e^d.
func (d Decimal) Exp() (Decimal, error) {
	switch d.form {
	case NegInf:
		return Decimal{}, nil
	case PosInf, NaN:
		return d, nil
	}
	return exponential(d.Float64(), d.scale, d.bigFloat)
}

// exponential returns e^x, given an estimate of x and a way to get it to any precision.
func exponential(estimate float64, operandScale int32, x func(precision uint) *big.Float) (Decimal, error) {
	switch {
	case estimate >= maxExponent:
		return Decimal{}, ErrOverflow
	case estimate <= -maxExponent:
		return New(0, maxInexactScale), nil
	}
	magnitude := int32(estimate * math.Log10E)
	scale := inexactScale(magnitude, operandScale)
	return fromBigFloat(bigExp(x(precisionFor(scale+magnitude))), scale), nil
}

// Ln returns the natural logarithm of d.
func (d Decimal) Ln() (Decimal, error) {
	if err := d.checkLogarithm(); err != nil || d.form != Finite {
		return d, err
	}
	magnitude := d.lnMagnitude()
	scale := inexactScale(magnitude, d.scale)
	return fromBigFloat(d.ln(precisionFor(scale+magnitude)), scale), nil
}

// Log returns the logarithm of d to the given base.
func (d Decimal) Log(base Decimal) (Decimal, error) {
	switch {
	case d.form == NaN || base.form == NaN || d.form == PosInf && base.form == PosInf:
		return nan, nil
	case base.form == NegInf || d.form == NegInf || d.Sign() < 0 && base.form == PosInf:
		return Decimal{}, ErrLogOfNegative
	case base.Sign() <= 0:
		return Decimal{}, base.checkLogarithm()
	case d.Sign() <= 0:
		return Decimal{}, d.checkLogarithm()
	case base.form == PosInf:
		return Decimal{}, nil
	case d.form == PosInf:
		return d, nil
	case base.Cmp(one) == 0:
		return Decimal{}, ErrDivisionByZero
	}
	magnitude := d.lnMagnitude() - base.lnMagnitude()
	scale := inexactScale(magnitude, max(d.scale, base.scale))
	precision := precisionFor(scale + magnitude)
	quotient := d.ln(precision)
	return fromBigFloat(quotient.Quo(quotient, base.ln(precision)), scale), nil
}

func (d Decimal) checkLogarithm() error {
	switch d.Sign() {
	case 0:
		return ErrLogOfZero
	case -1:
		return ErrLogOfNegative
	}
	return nil
}

// lnMagnitude estimates the power of ten of the logarithm of a positive d.
func (d Decimal) lnMagnitude() int32 {
	switch distance := d.Sub(one).Abs(); {
	case distance.IsZero():
		return 0
	case distance.Cmp(New(1, 1)) <= 0:
		return distance.IntegerDigits() - 1
	}
	return int32(math.Log10(math.Abs(d.log10Estimate() * math.Ln10)))
}

// log10Estimate is log10 |d| for a finite d that is not zero, however far outside the range of a float.
func (d Decimal) log10Estimate() float64 {
	magnitude := d.IntegerDigits() - 1
	return math.Log10(math.Abs(d.Shift(-magnitude).Trunc(minSignificantDigits-1).Float64())) + float64(magnitude)
}

// ln returns the logarithm of a positive d, to so many significant bits.
func (d Decimal) ln(precision uint) *big.Float {
	// Near 1, the digits that d shares with 1 are lost.
	return bigLn(d.bigFloat(precision + precisionFor(-d.lnMagnitude())))
}

// Pow returns d^e.
func (d Decimal) Pow(e Decimal) (Decimal, error) {
	switch {
	case d.form == NaN && e.IsZero() || e.form == NaN && d.Cmp(one) == 0:
		return one, nil
	case d.form == NaN || e.form == NaN:
		return nan, nil
	case d.IsZero() && e.Sign() < 0:
		return Decimal{}, ErrZeroToNegative
	case d.Sign() < 0 && e.form == Finite && !e.IsInteger():
		return Decimal{}, ErrComplexExponent
	case d.Sign() < 0:
		power, err := d.Neg().Pow(e)
		if e.form == Finite && e.Trunc(0).Big().Bit(0) == 1 {
			power = power.Neg()
		}
		return power, err
	case d.IsInf() || e.IsInf():
		return [...]Decimal{{}, one, Special(PosInf)}[d.Cmp(one)*e.Sign()+1], nil
	}
	operandScale := max(d.scale, e.scale)
	if n, ok := e.Int64(); ok && n == int64(int32(n)) && e.IsInteger() {
		return d.powInteger(n, operandScale)
	}
	if d.IsZero() {
		return New(0, minSignificantDigits), nil
	}
	exponent := func(precision uint) *big.Float {
		ln := d.ln(precision)
		return ln.Mul(ln, e.bigFloat(precision))
	}
	// PostgreSQL chooses the scale from a logarithm of 8 digits, which shows when the result is a power of ten.
	roughScale := max(8-d.lnMagnitude(), 0)
	estimate := fromBigFloat(d.ln(precisionFor(8)), roughScale).MulExact(e).Round(roughScale)
	return exponential(estimate.Float64(), operandScale, exponent)
}

// powInteger raises a d that is not negative by squaring, in decimal so that short results are exact.
func (d Decimal) powInteger(n int64, operandScale int32) (Decimal, error) {
	if d.IsZero() && n != 0 {
		return New(0, inexactScale(0, operandScale)), nil
	}
	var magnitude float64
	if n != 0 {
		magnitude = float64(n) * d.log10Estimate()
	}
	switch {
	case magnitude > MaxIntegerDigits:
		return Decimal{}, ErrOverflow
	case magnitude+1 < -maxInexactScale:
		return New(0, maxInexactScale), nil
	}
	scale := inexactScale(int32(magnitude), operandScale)
	digits := max(scale+int32(magnitude), 0) + 2*guardDigits // The error grows with n, which has up to 10 digits.
	multiply := func(a, b Decimal) Decimal {
		product := a.MulExact(b)
		return product.Round(min(product.scale, max(digits-product.IntegerDigits(), 0)))
	}
	power := one
	for bits := abs64(n); bits != 0; bits >>= 1 {
		if bits&1 != 0 {
			power = multiply(power, d)
		}
		if bits > 1 {
			d = multiply(d, d)
		}
	}
	if n < 0 {
		return one.divide(power, scale, halfAwayFromZero)
	}
	return checked(power.Round(scale))
}
