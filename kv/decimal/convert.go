package decimal

import (
	"math"
	"strconv"
)

// Int64 returns d rounded to an integer, if d is finite and an int64 holds that.
func (d Decimal) Int64() (v int64, ok bool) { return d.Round(0).Small() }

// Float64 returns the nearest float, which is an infinity or zero if d is out of its range.
func (d Decimal) Float64() float64 {
	if coef, ok := d.Small(); ok && abs64(coef) <= 1<<53 && d.scale <= MaxSmallDigits {
		return float64(coef) / float64(Pow10[d.scale]) // Both are exact, so the quotient is rounded only once.
	}
	return d.parseAsFloat(64)
}

// Float32 is Float64 in single precision.
func (d Decimal) Float32() float32 { return float32(d.parseAsFloat(32)) }

func (d Decimal) parseAsFloat(bitSize int) float64 {
	f, _ := strconv.ParseFloat(d.String(), bitSize) // The only error is overflow, which comes with an infinity.
	return f
}

// FromFloat returns f rounded to so many significant digits, without trailing zeros. With 0 digits it takes the
// fewest that identify f.
func FromFloat(f float64, digits int) Decimal {
	switch {
	case math.IsNaN(f):
		return nan
	case math.IsInf(f, 0):
		return infinity(int(math.Copysign(1, f)))
	}
	var buf [32]byte
	text := strconv.AppendFloat(buf[:0], f, 'e', digits-1, 64)
	mark := len(text) - len("e+00")
	if text[mark] != 'e' {
		mark--
	}
	mantissa, _ := Parse(string(text[:mark]))
	exponent, _ := strconv.Atoi(string(text[mark+1:]))
	return mantissa.Trim().Shift(int32(exponent))
}
