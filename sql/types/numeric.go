package types

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// Numeric is the exact decimal type.
var Numeric = declare(&Type{
	OID: 1700, ArrayOID: 1231, Name: "numeric", Category: NumericCategory, Len: -1, Logical: vector.Numeric,
	Parse: func(_ *Env, s string) (Datum, error) {
		d, err := parseNumeric(s)
		return Datum{Dec: d}, err
	},
	Format:   func(_ *Env, dst []byte, d Datum) []byte { return d.Dec.Append(dst) },
	Receive:  receiveNumeric,
	Send:     sendNumeric,
	Modifier: &Modifier{Pack: packNumericTypmod, Name: numericName, Apply: applyNumericTypmod, Bounds: numericBounds},
})

func parseNumeric(s string) (decimal.Decimal, error) {
	d, err := decimal.Parse(trimBlanks(s))
	if err != nil && errors.Is(err, decimal.ErrSyntax) {
		return d, InvalidSyntax("numeric", s)
	}
	return d, NumericError(err)
}

var numericErrorCodes = map[error]pgerror.Code{
	decimal.ErrSyntax:          pgerror.InvalidTextRepresentation,
	decimal.ErrOverflow:        pgerror.NumericValueOutOfRange,
	decimal.ErrDivisionByZero:  pgerror.DivisionByZero,
	decimal.ErrNegativeRoot:    pgerror.InvalidArgumentForPowerFunction,
	decimal.ErrZeroToNegative:  pgerror.InvalidArgumentForPowerFunction,
	decimal.ErrComplexExponent: pgerror.InvalidArgumentForPowerFunction,
	decimal.ErrLogOfZero:       pgerror.InvalidArgumentForLog,
	decimal.ErrLogOfNegative:   pgerror.InvalidArgumentForLog,
}

// NumericError gives an error of package decimal its SQLSTATE. It passes nil through.
func NumericError(err error) error {
	if err == nil {
		return nil
	}
	return pgerror.New(numericErrorCodes[err], "%v", err)
}

// CheckNumeric refuses a result that has too many digits.
func CheckNumeric(d decimal.Decimal) (decimal.Decimal, error) {
	if d.Overflows() {
		return decimal.Decimal{}, NumericError(decimal.ErrOverflow)
	}
	return d, nil
}

// A numeric typmod is an offset plus the precision in the high half and the scale, signed, in the low 11 bits.
const (
	numericTypmodOffset = 4
	numericScaleBits    = 11
	maxNumericPrecision = 1000
)

func packNumericTypmod(args []int32) (int32, error) {
	if len(args) != 1 && len(args) != 2 {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "invalid NUMERIC type modifier")
	}
	precision, scale := args[0], int32(0)
	if len(args) == 2 {
		scale = args[1]
	}
	if precision < 1 || precision > maxNumericPrecision {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", precision, maxNumericPrecision)
	}
	if scale < -maxNumericPrecision || scale > maxNumericPrecision {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "NUMERIC scale %d must be between -%[2]d and %[2]d", scale, maxNumericPrecision)
	}
	return (precision<<16 | scale&(1<<numericScaleBits-1)) + numericTypmodOffset, nil
}

func numericBounds(typmod int32) (precision, scale int32) {
	typmod -= numericTypmodOffset
	return typmod >> 16, typmod << (32 - numericScaleBits) >> (32 - numericScaleBits)
}

func numericName(typmod int32) string {
	precision, scale := numericBounds(typmod)
	return fmt.Sprintf("numeric(%d,%d)", precision, scale)
}

var errNumericField = pgerror.New(pgerror.NumericValueOutOfRange, "numeric field overflow")

func applyNumericTypmod(d Datum, typmod int32, _ bool) (Datum, error) {
	precision, scale := numericBounds(typmod)
	rounded := d.Dec.Round(scale)
	switch {
	case rounded.IsInf():
		return Datum{}, errNumericField.WithDetail("A field with precision %d, scale %d cannot hold an infinite value.", precision, scale)
	case rounded.Form() == decimal.NaN || rounded.IsZero() || rounded.IntegerDigits() <= precision-scale:
		return Datum{Dec: rounded}, nil
	}
	limit := "1"
	if precision != scale {
		limit = fmt.Sprintf("10^%d", precision-scale)
	}
	return Datum{}, errNumericField.WithDetail(
		"A field with precision %d, scale %d must round to an absolute value less than %s.", precision, scale, limit)
}

// The binary form is made of 16-bit words: the number of groups, the power of 10,000 of the first, one of these signs,
// the scale, and then the groups of four digits.
const (
	numericPositive = 0x0000
	numericNegative = 0x4000
	numericNaN      = 0xc000
	numericPosInf   = 0xd000
	numericNegInf   = 0xf000

	numericHeaderLen   = 8
	numericGroupDigits = 4
)

func appendNumericHeader(dst []byte, groups, weight, sign int, scale int32) []byte {
	for _, word := range [...]int{groups, weight, sign, int(scale)} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(word))
	}
	return dst
}

func sendNumeric(_ *Env, dst []byte, d Datum) []byte {
	const infinityScale = 32 // Meaningless, but what PostgreSQL sends.
	sign := numericPositive
	switch {
	case d.Dec.Form() == decimal.NaN:
		return appendNumericHeader(dst, 0, 0, numericNaN, 0)
	case d.Dec.Form() == decimal.PosInf:
		return appendNumericHeader(dst, 0, 0, numericPosInf, infinityScale)
	case d.Dec.Form() == decimal.NegInf:
		return appendNumericHeader(dst, 0, 0, numericNegInf, infinityScale)
	case d.Dec.IsZero():
		return appendNumericHeader(dst, 0, 0, sign, d.Dec.Scale())
	case d.Dec.Sign() < 0:
		sign = numericNegative
	}
	var buf [32]byte
	digits := bytes.TrimRight(d.Dec.Abs().Shift(d.Dec.Scale()).Append(buf[:0]), "0")
	magnitude := int(d.Dec.IntegerDigits()) - 1
	weight, leadingZeros := magnitude>>2, ^magnitude&3
	groups := (leadingZeros + len(digits) + numericGroupDigits - 1) / numericGroupDigits
	dst = appendNumericHeader(dst, groups, weight, sign, d.Dec.Scale())
	for start := -leadingZeros; start < len(digits); start += numericGroupDigits {
		var group uint16
		for i := max(start, 0); i < start+numericGroupDigits; i++ {
			if group *= 10; i < len(digits) {
				group += uint16(digits[i] - '0')
			}
		}
		dst = binary.BigEndian.AppendUint16(dst, group)
	}
	return dst
}

func receiveNumeric(_ *Env, src string) (Datum, error) {
	word := func(i int) int32 { return int32(binary.BigEndian.Uint16(codec.Bytes(src[2*i:]))) }
	invalid := func(part string) (Datum, error) {
		return Datum{}, pgerror.New(pgerror.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
	}
	if len(src) < numericHeaderLen || len(src) != numericHeaderLen+2*int(word(0)) {
		return Datum{}, ErrBinaryFormat
	}
	groups, weight, sign, scale := word(0), int32(int16(word(1))), word(2), word(3)
	switch {
	case sign == numericNaN:
		return Datum{Dec: decimal.Special(decimal.NaN)}, nil
	case sign == numericPosInf:
		return Datum{Dec: decimal.Special(decimal.PosInf)}, nil
	case sign == numericNegInf:
		return Datum{Dec: decimal.Special(decimal.NegInf)}, nil
	case sign != numericPositive && sign != numericNegative:
		return invalid("sign")
	case scale > decimal.MaxScale:
		return invalid("scale")
	}
	var d decimal.Decimal
	for i := range int(groups) {
		group := word(numericHeaderLen/2 + i)
		if int64(group) >= decimal.Pow10[numericGroupDigits] {
			return invalid("digit")
		}
		d = d.Shift(numericGroupDigits).Add(decimal.New(int64(group), 0))
	}
	if sign == numericNegative {
		d = d.Neg()
	}
	return Datum{Dec: d.Shift((weight + 1 - groups) * numericGroupDigits).Trunc(scale)}, nil
}
