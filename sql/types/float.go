package types

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// The floating-point types.
var (
	Float4 = declare(&Type{
		OID: 700, ArrayOID: 1021, Name: "float4", SQLName: "real", Category: NumericCategory, Len: 4, Logical: vector.Float32,
		Parse: singlePrecision.parse, Format: singlePrecision.format,
		Receive: func(_ *Env, src string) (Datum, error) {
			bits, err := receiveBigEndian(src, 4)
			return Datum{Float: float64(math.Float32frombits(uint32(bits)))}, err
		},
		Send: func(_ *Env, dst []byte, d Datum) []byte {
			return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(d.Float)))
		},
	})
	Float8 = declare(&Type{
		OID: 701, ArrayOID: 1022, Name: "float8", SQLName: "double precision", Category: NumericCategory, Preferred: true, Len: 8, Logical: vector.Float64,
		Parse: doublePrecision.parse, Format: doublePrecision.format,
		Receive: func(_ *Env, src string) (Datum, error) {
			bits, err := receiveBigEndian(src, 8)
			return Datum{Float: math.Float64frombits(bits)}, err
		},
		Send: func(_ *Env, dst []byte, d Datum) []byte {
			if math.IsNaN(d.Float) {
				d.Float = math.Float64frombits(quietNaN)
			}
			return binary.BigEndian.AppendUint64(dst, math.Float64bits(d.Float))
		},
	})
)

// quietNaN is C's NAN. Go's has another payload.
const quietNaN = 0x7ff8 << 48

// The decimal digits that always survive a round trip through each floating-point type.
const (
	Float4Digits = 6
	Float8Digits = 15
)

type floatPrecision struct {
	typeName     string
	bits, digits int
	// Numbers below fixedLimit print without an exponent, and integers below exactLimit are all exact.
	fixedLimit, exactLimit float64
}

var (
	singlePrecision = &floatPrecision{typeName: "real", bits: 32, digits: Float4Digits, fixedLimit: 1e6, exactLimit: 1 << 24}
	doublePrecision = &floatPrecision{typeName: "double precision", bits: 64, digits: Float8Digits, fixedLimit: 1e15, exactLimit: 1 << 53}
)

func (p *floatPrecision) parse(_ *Env, s string) (Datum, error) {
	f, err := p.parseFloat(s)
	return Datum{Float: f}, err
}

func (p *floatPrecision) parseFloat(s string) (float64, error) {
	if p.bits == 64 && len(s) <= Float8Digits {
		if d, ok := decimal.ParsePlain(s); ok && !d.IsZero() { // A decimal has no negative zero.
			return d.Float64(), nil
		}
	}
	text := trimBlanks(s)
	f, err := strconv.ParseFloat(text, p.bits)
	if errors.Is(err, strconv.ErrSyntax) {
		// C also reads a signed NaN, and hexadecimal without an exponent.
		if strings.EqualFold(text, "+nan") || strings.EqualFold(text, "-nan") {
			return math.NaN(), nil
		}
		f, err = strconv.ParseFloat(text+"p0", p.bits)
	}
	switch {
	case errors.Is(err, strconv.ErrSyntax) || strings.IndexByte(text, '_') >= 0:
		return 0, InvalidSyntax(p.typeName, s)
	case err != nil || f == 0 && hasNonzeroMantissa(text):
		return 0, pgerror.New(pgerror.NumericValueOutOfRange, `"%s" is out of range for type %s`, text, p.typeName)
	}
	return f, nil
}

func hasNonzeroMantissa(text string) bool {
	exponentMarks := "eE"
	if strings.ContainsAny(text, "xX") {
		exponentMarks = "pP"
	}
	rest := strings.TrimLeft(text, "+-0.xX")
	return rest != "" && strings.IndexByte(exponentMarks, rest[0]) < 0
}

func (p *floatPrecision) format(env *Env, dst []byte, d Datum) []byte {
	return p.appendFloat(env, dst, d.Float)
}

func (p *floatPrecision) appendFloat(env *Env, dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return decimal.FromFloat(f, 0).Append(dst)
	case env.ExtraFloatDigits <= 0:
		return strconv.AppendFloat(dst, f, 'g', max(p.digits+env.ExtraFloatDigits, 1), 64)
	case f == 0 || size < p.fixedLimit && (size >= 1e-4 || p.bits == 32 && float32(size) == 1e-4):
		if d, ok := decimal.ShortFloat(f); ok && f != 0 && p.bits == 64 {
			return d.Append(dst)
		}
		return strconv.AppendFloat(dst, f, 'f', -1, p.bits)
	default:
		return p.appendScientific(dst, f)
	}
}

// appendScientific appends the fewest digits that are nearer to f than to any other float. strconv also allows those
// exactly halfway, such as 1e+23, which only a reader that rounds to even gets right.
func (p *floatPrecision) appendScientific(dst []byte, f float64) []byte {
	const halfwayLimit = 1e41 // Beyond it, no halfway point has so few digits.
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'e', -1, p.bits)
	if size := math.Abs(f); size < p.exactLimit || size > halfwayLimit {
		return dst
	}
	mantissa, _, _ := bytes.Cut(bytes.TrimPrefix(dst[start:], []byte("-")), []byte("e"))
	for decimals := max(len(mantissa)-1, 1); p.isHalfway(string(dst[start:])); decimals++ {
		dst = strconv.AppendFloat(dst[:start], f, 'e', decimals, p.bits)
	}
	return dst
}

// isHalfway reports whether an integer lies exactly between two floats.
func (p *floatPrecision) isHalfway(integer string) bool {
	d, _ := decimal.Parse(integer)
	below, above := d.Sub(decimal.New(1, 1)), d.Add(decimal.New(1, 1))
	if p.bits == 32 {
		return below.Float32() != above.Float32()
	}
	return below.Float64() != above.Float64()
}
