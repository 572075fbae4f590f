package types

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
)

// MaxBitLength is the greatest n of bit(n).
const MaxBitLength = 8 * maxCharLength

// The bit string types. A value is held as its text form, one 0 or 1 per bit, which orders as the bits do.
var (
	Bit = declare(bitString(Type{
		OID: 1560, ArrayOID: 1561, Name: "bit",
		Modifier: lengthModifier("bit", "bit", MaxBitLength, 0, fitBit),
	}))
	Varbit = declare(bitString(Type{
		OID: 1562, ArrayOID: 1563, Name: "varbit", SQLName: "bit varying", Preferred: true,
		Modifier: lengthModifier("varbit", "bit varying", MaxBitLength, 0, fitVarbit),
	}))
)

func bitString(t Type) *Type {
	t.Category, t.Len, t.Logical = BitCategory, -1, vector.Text
	t.Parse, t.Format, t.Receive, t.Send = parseBits, Text.Format, receiveBits, sendBits
	return &t
}

func fitBit(s string, length int, explicit bool) (string, error) {
	switch {
	case len(s) != length && !explicit:
		return "", pgerror.New(pgerror.StringDataLengthMismatch, "bit string length %d does not match type bit(%d)", len(s), length)
	case len(s) < length:
		return s + strings.Repeat("0", length-len(s)), nil
	}
	return s[:length], nil
}

func fitVarbit(s string, length int, explicit bool) (string, error) {
	if len(s) > length && !explicit {
		return "", pgerror.New(pgerror.StringDataRightTruncation, "bit string too long for type bit varying(%d)", length)
	}
	return s[:min(len(s), length)], nil
}

// parseBits also reads the grammar's spelling of B'01' and X'1F', which is b01 and x1F.
func parseBits(_ *Env, s string) (Datum, error) {
	if s != "" && s[0]|0x20 == 'x' {
		return parseHexBits(s[1:])
	}
	if s != "" && s[0]|0x20 == 'b' {
		s = s[1:]
	}
	for _, r := range s {
		if r != '0' && r != '1' {
			return Datum{}, pgerror.New(pgerror.InvalidTextRepresentation, `"%c" is not a valid binary digit`, r)
		}
	}
	return Datum{Str: s}, nil
}

func parseHexBits(s string) (Datum, error) {
	if 4*len(s) > MaxBitLength {
		return Datum{}, pgerror.New(pgerror.ProgramLimitExceeded, "bit string length exceeds the maximum allowed (%d)", MaxBitLength)
	}
	bits := make([]byte, 0, 4*len(s))
	for _, r := range s {
		digit := chars.HexValue(r)
		if digit < 0 {
			return Datum{}, pgerror.New(pgerror.InvalidTextRepresentation, `"%c" is not a valid hexadecimal digit`, r)
		}
		bits = fmt.Appendf(bits, "%04b", digit)
	}
	return Datum{Str: codec.String(bits)}, nil
}

func receiveBits(_ *Env, src string) (Datum, error) {
	if len(src) < 4 {
		return Datum{}, ErrBinaryFormat
	}
	length, packed := int(binary.BigEndian.Uint32(codec.Bytes(src))), src[4:]
	if length > MaxBitLength || len(packed) != (length+7)/8 {
		return Datum{}, ErrBinaryFormat
	}
	bits := make([]byte, length)
	for i := range bits {
		bits[i] = '0' + packed[i/8]>>(7-i%8)&1
	}
	return Datum{Str: codec.String(bits)}, nil
}

func sendBits(_ *Env, dst []byte, d Datum) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(d.Str)))
	for i, bit := range []byte(d.Str) {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= bit & 1 << (7 - i%8)
	}
	return dst
}
