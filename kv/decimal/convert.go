package decimal

import (
	"bytes"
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
	var buf [48]byte
	f, _ := strconv.ParseFloat(string(d.Append(buf[:0])), bitSize) // The only error is overflow, which comes with an infinity.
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
	if d, ok := ShortFloat(f); ok && (digits == 0 || digits == exactDigits) {
		return d
	}
	var buf [32]byte
	text := strconv.AppendFloat(buf[:0], f, 'e', digits-1, 64)
	mark := len(text) - len("e+00")
	if text[mark] != 'e' {
		mark--
	}
	mantissa, ok := ParsePlain(string(text[:mark]))
	if !ok {
		mantissa, _ = Parse(string(text[:mark]))
	}
	exponent, _ := ParsePlain(string(bytes.TrimPrefix(text[mark+1:], []byte("+"))))
	return mantissa.Trim().Shift(int32(exponent.coef))
}

// exactDigits is how many digits a number may have, and still share its nearest float with no other such number.
const exactDigits = 15

// ShortFloat is FromFloat with the fewest digits, for the many floats that began as prices or measurements: those with
// up to nine digits before the point and six after.
func ShortFloat(f float64) (_ Decimal, ok bool) {
	const scale, unit, limit = 6, 1e6, 1e15
	scaled := f * unit
	coef := int64(scaled + math.Copysign(0.5, f))
	if !(math.Abs(scaled) < limit) || float64(coef)/unit != f {
		return Decimal{}, false
	}
	// This is Trim with no branch, for the number of zeros is hard to guess.
	var zeros int32
	coef, zeros = dropZeros(coef, zeros, 3, 1000)
	coef, zeros = dropZeros(coef, zeros, 2, 100)
	coef, zeros = dropZeros(coef, zeros, 1, 10)
	return New(coef, scale-zeros), true
}

func dropZeros(coef int64, dropped, zeros int32, unit int64) (int64, int32) {
	if shorter := coef / unit; shorter*unit == coef {
		coef, dropped = shorter, dropped+zeros
	}
	return coef, dropped
}
