package types

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// The integer types.
var (
	Int2 = declare(signedInteger(Type{OID: 21, ArrayOID: 1005, Name: "int2", SQLName: "smallint", Len: 2, Logical: vector.Int16}))
	Int4 = declare(signedInteger(Type{OID: 23, ArrayOID: 1007, Name: "int4", SQLName: "integer", Len: 4, Logical: vector.Int32}))
	Int8 = declare(signedInteger(Type{OID: 20, ArrayOID: 1016, Name: "int8", SQLName: "bigint", Len: 8, Logical: vector.Int64}))
	Oid  = declare(&Type{
		OID: 26, ArrayOID: 1028, Name: "oid", Category: NumericCategory, Preferred: true, Len: 4, Logical: vector.Int64,
		Parse:  parseOID,
		Format: formatInteger,
		Receive: func(_ *Env, src string) (Datum, error) {
			bits, err := receiveBigEndian(src, 4)
			return Datum{Int: int64(bits)}, err
		},
		Send: func(_ *Env, dst []byte, d Datum) []byte { return binary.BigEndian.AppendUint32(dst, uint32(d.Int)) },
	})
)

// signedInteger completes a two's complement type of t.Len bytes.
func signedInteger(t Type) *Type {
	spareBits := 64 - 8*uint(t.Len)
	t.Category = NumericCategory
	t.Parse = func(_ *Env, s string) (Datum, error) {
		v, err := t.parseInteger(s)
		return Datum{Int: v}, err
	}
	t.Format = formatInteger
	t.Receive = func(_ *Env, src string) (Datum, error) {
		bits, err := receiveBigEndian(src, int(t.Len))
		return Datum{Int: int64(bits) << spareBits >> spareBits}, err
	}
	t.Send = func(_ *Env, dst []byte, d Datum) []byte {
		return binary.BigEndian.AppendUint64(dst, uint64(d.Int)<<spareBits)[:len(dst)+int(t.Len)]
	}
	return &t
}

func formatInteger(_ *Env, dst []byte, d Datum) []byte { return decimal.AppendInt(dst, d.Int) }

func (t *Type) parseInteger(s string) (int64, error) {
	spareBits := 64 - 8*uint(t.Len)
	switch v, err := parseInt64(s); {
	case err == nil && v<<spareBits>>spareBits == v:
		return v, nil
	case errors.Is(err, decimal.ErrSyntax) && !startsOutOfRange(s, int(64-spareBits)):
		return 0, InvalidSyntax(t.SQLName, s)
	}
	return 0, integerInputOutOfRange(t.SQLName, s)
}

func parseInt64(s string) (int64, error) {
	s = trimBlanks(s)
	if v, err := strconv.Atoi(s); err == nil {
		return int64(v), nil
	}
	d, err := decimal.ParseInteger(s)
	v, small := d.Small()
	if !small {
		return 0, decimal.ErrOverflow
	}
	return v, err
}

// startsOutOfRange reports whether the digits that s starts with are already too many, which is noticed before whatever
// follows them.
func startsOutOfRange(s string, bits int) bool {
	_, err := strconv.ParseInt(strings.TrimLeft(trimBlanks(s), "+-"), 10, bits)
	return errors.Is(err, strconv.ErrRange)
}

// parseOID reads a number as C does, where a leading 0 means octal. Negative ones wrap around.
func parseOID(_ *Env, s string) (Datum, error) {
	v, err := strconv.ParseInt(trimBlanks(s), 0, 64)
	onlyInGo := strings.ContainsAny(s, "_oO") || strings.ContainsAny(s, "bB") && !strings.ContainsAny(s, "xX")
	switch {
	case errors.Is(err, strconv.ErrSyntax) || onlyInGo:
		return Datum{}, InvalidSyntax("oid", s)
	case v < math.MinInt32 || v > math.MaxUint32:
		return Datum{}, integerInputOutOfRange("oid", s)
	}
	return Datum{Int: int64(uint32(v))}, nil
}

func integerInputOutOfRange(typeName, text string) error {
	return pgerror.New(pgerror.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, typeName)
}

// trimBlanks drops the ASCII white space that may surround a number or a boolean.
func trimBlanks(s string) string {
	if s != "" && s[0] > ' ' && s[len(s)-1] > ' ' {
		return s
	}
	return strings.Trim(s, " \t\n\v\f\r")
}

// receiveBigEndian reads an unsigned integer that must have the given size in bytes.
func receiveBigEndian(src string, size int) (bits uint64, err error) {
	if len(src) != size {
		return 0, ErrBinaryFormat
	}
	for i := range len(src) {
		bits = bits<<8 | uint64(src[i])
	}
	return bits, nil
}
