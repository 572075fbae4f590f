package decimal

import "bytes"

// A rounding is what is added to the size of a quotient whose rest is a half or more.
type rounding uint8

const (
	towardZero       rounding = 0
	halfAwayFromZero rounding = 1
)

// Round returns the nearest number with exactly this scale. A negative scale rounds to tens, hundreds and so on.
func (d Decimal) Round(scale int32) Decimal { return d.rescale(scale, halfAwayFromZero) }

// Trunc is Round toward zero.
func (d Decimal) Trunc(scale int32) Decimal { return d.rescale(scale, towardZero) }

// Floor returns the greatest integer that is not above d.
func (d Decimal) Floor() Decimal {
	whole := d.Trunc(0)
	if whole.Cmp(d) > 0 {
		return whole.Sub(one)
	}
	return whole
}

// Ceil returns the least integer that is not below d.
func (d Decimal) Ceil() Decimal { return d.Neg().Floor().Neg() }

// IsInteger reports whether d is finite and has no fraction.
func (d Decimal) IsInteger() bool { return d.form == Finite && d.Trunc(0).Cmp(d) == 0 }

// Trim drops the zeros that end the fraction.
func (d Decimal) Trim() Decimal {
	if d.wide != nil {
		digits := d.wide.Append(nil, 10)
		zeros := len(digits) - len(bytes.TrimRight(digits, "0"))
		return d.Trunc(max(d.scale-int32(zeros), 0))
	}
	for d.scale > 0 && d.coef%10 == 0 {
		d.coef, d.scale = d.coef/10, d.scale-1
	}
	return d
}

func (d Decimal) rescale(scale int32, mode rounding) Decimal {
	if d.form != Finite || scale == d.scale {
		return d
	}
	if scale > d.scale {
		return d.pad(scale)
	}
	dropped := d.scale - scale
	var kept Decimal
	if size, ok := d.size(); ok && dropped <= 2*MaxSmallDigits {
		if dropped > MaxSmallDigits { // Only the first digit that is dropped decides the rounding.
			size, dropped = size.over(uint64(Pow10[dropped-MaxSmallDigits]), towardZero), MaxSmallDigits
		}
		kept = size.over(uint64(Pow10[dropped]), mode).decimal(d.negative(), 0)
	} else {
		kept = NewBig(divideBig(d.Big(), bigPow10(dropped), mode), 0)
	}
	return kept.Shift(-scale)
}

// pad returns a finite d at a scale no less than its own.
func (d Decimal) pad(scale int32) Decimal {
	if coef, ok := d.SmallAt(scale); ok {
		return New(coef, scale)
	}
	return NewBig(d.BigAt(scale), scale)
}
