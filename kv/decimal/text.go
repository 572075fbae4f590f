package decimal

import (
	"math/big"
	"strings"
)

// String returns d in positional notation, with all the digits of its scale.
func (d Decimal) String() string {
	var buf [32]byte
	return string(d.Append(buf[:0]))
}

// Append appends what String returns.
func (d Decimal) Append(dst []byte) []byte {
	switch d.form {
	case NaN:
		return append(dst, "NaN"...)
	case PosInf:
		return append(dst, "Infinity"...)
	case NegInf:
		return append(dst, "-Infinity"...)
	}
	if d.wide == nil && d.scale <= MaxSmallDigits {
		return appendScaled(dst, d.coef, int(d.scale))
	}
	var buf [40]byte
	digits := d.appendCoefficient(buf[:0])
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	point := len(digits) - int(d.scale)
	switch {
	case d.scale == 0:
		return append(dst, digits...)
	case point > 0:
		return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
	}
	dst = append(dst, "0."...)
	for range -point {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// Parse reads a number such as -1.50, .5e-3 or 1_000, an integer such as 0x1F, 0o17 or 0b11, or NaN or an infinity.
// It allows no spaces, and fails with ErrSyntax or ErrOverflow.
func Parse(s string) (Decimal, error) {
	if d, ok := ParsePlain(s); ok {
		return d, nil
	}
	if strings.EqualFold(s, "nan") {
		return nan, nil
	}
	return parseSigned(s, func(s string) (Decimal, error) {
		switch {
		case strings.EqualFold(s, "inf") || strings.EqualFold(s, "infinity"):
			return Special(PosInf), nil
		case prefixBase(s) != 10:
			return parseInteger(s)
		}
		return parseScientific(s)
	})
}

// ParseInteger is Parse for the forms that have neither a point nor an exponent.
func ParseInteger(s string) (Decimal, error) { return parseSigned(s, parseInteger) }

// ParsePlain is Parse for the usual number alone: short, with at most a minus sign and a point.
func ParsePlain(s string) (d Decimal, ok bool) {
	s, negative := strings.CutPrefix(s, "-")
	if len(s) > MaxSmallDigits || s == "" || s == "." {
		return d, false
	}
	seenPoint := false
	for i := range len(s) {
		switch digit := s[i] - '0'; {
		case digit <= 9:
			d.coef = d.coef*10 + int64(digit)
		case s[i] == '.' && !seenPoint:
			seenPoint, d.scale = true, int32(len(s)-i-1)
		default:
			return d, false
		}
	}
	if negative {
		d.coef = -d.coef
	}
	return d, true
}

func parseSigned(s string, parseUnsigned func(string) (Decimal, error)) (Decimal, error) {
	if s, negative := strings.CutPrefix(s, "-"); negative {
		d, err := parseUnsigned(s)
		return d.Neg(), err
	}
	return parseUnsigned(strings.TrimPrefix(s, "+"))
}

func prefixBase(s string) int {
	if len(s) > 1 && s[0] == '0' {
		switch s[1] {
		case 'x', 'X':
			return 16
		case 'o', 'O':
			return 8
		case 'b', 'B':
			return 2
		}
	}
	return 10
}

func parseInteger(s string) (Decimal, error) {
	base := prefixBase(s)
	if base != 10 {
		s = strings.TrimPrefix(s[2:], "_")
	}
	digits, rest := cutDigits(s, base)
	if digits == "" || rest != "" {
		return Decimal{}, ErrSyntax
	}
	return fromDigits(digits, base, 0)
}

func parseScientific(s string) (Decimal, error) {
	whole, s := cutDigits(s, 10)
	var fraction string
	if rest, ok := strings.CutPrefix(s, "."); ok {
		fraction, s = cutDigits(rest, 10)
	}
	if whole == "" && fraction == "" {
		return Decimal{}, ErrSyntax
	}
	scale := int64(len(fraction))
	if s != "" {
		exponent, err := parseExponent(s)
		if err != nil {
			return Decimal{}, err
		}
		scale -= exponent
	}
	return fromDigits(whole+fraction, 10, scale)
}

func parseExponent(s string) (int64, error) {
	if s[0] != 'e' && s[0] != 'E' {
		return 0, ErrSyntax
	}
	d, err := parseSigned(s[1:], func(s string) (Decimal, error) {
		if prefixBase(s) != 10 {
			return Decimal{}, ErrSyntax
		}
		return parseInteger(s)
	})
	exponent, small := d.Small()
	if err == nil && (!small || abs64(exponent) >= 1<<30) {
		err = ErrOverflow
	}
	return exponent, err
}

// cutDigits splits off the leading digits, dropping the single underscores that stand between them.
func cutDigits(s string, base int) (digits, rest string) {
	isDigit := func(i int) bool {
		if i >= len(s) {
			return false
		}
		return int(s[i]-'0') < min(base, 10) || base == 16 && s[i]|0x20-'a' < 6
	}
	end := 0
	for isDigit(end) {
		if end++; isDigit(end+1) && s[end] == '_' {
			end++
		}
	}
	return strings.ReplaceAll(s[:end], "_", ""), s[end:]
}

// fromDigits returns digits × 10^-scale. It checks sizes first, since converting takes more than linear time.
func fromDigits(digits string, base int, scale int64) (Decimal, error) {
	digits = strings.TrimLeft(digits, "0")
	limit := int64(MaxIntegerDigits)
	if base < 10 {
		limit *= 4
	}
	switch {
	case scale > MaxScale:
		return Decimal{}, ErrOverflow
	case digits == "":
		return New(0, int32(max(scale, 0))), nil
	case int64(len(digits))-scale > limit:
		return Decimal{}, ErrOverflow
	}
	coef, _ := new(big.Int).SetString(digits, base)
	return checked(NewBig(coef, 0).Shift(int32(-scale)))
}
