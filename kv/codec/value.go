package codec

import (
	"encoding/binary"
	"math"
	"math/big"
	"unsafe"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

// Tags of a decimal's encoding, after those of the special forms.
const (
	smallDecimal = 4 + iota
	widePositive
	wideNegative
)

// AppendValue appends the exact, self-delimiting encoding of a value that is not NULL.
func AppendValue(dst []byte, kind vector.Kind, d vector.Datum) []byte {
	switch kind {
	case vector.Int:
		return binary.AppendVarint(dst, d.Int)
	case vector.Float:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(d.Float))
	case vector.Bytes:
		return AppendString(dst, d.Str)
	}
	if form := d.Dec.Form(); form != decimal.Finite {
		return append(dst, byte(form-decimal.NegInf))
	}
	if coef, ok := d.Dec.Small(); ok {
		return binary.AppendVarint(binary.AppendUvarint(append(dst, smallDecimal), uint64(d.Dec.Scale())), coef)
	}
	tag := byte(widePositive)
	if d.Dec.Sign() < 0 {
		tag = wideNegative
	}
	return AppendString(binary.AppendUvarint(append(dst, tag), uint64(d.Dec.Scale())), string(d.Dec.Big().Bytes()))
}

// ReadValue decodes what AppendValue wrote at the start of src. A string result shares memory with src.
func ReadValue(src string, kind vector.Kind) (d vector.Datum, rest string) {
	switch kind {
	case vector.Int:
		d.Int, rest = ReadVarint(src)
	case vector.Float:
		d.Float, rest = readFloat(src)
	case vector.Bytes:
		d.Str, rest = ReadString(src)
	default:
		d.Dec, rest = readDecimal(src)
	}
	return d, rest
}

// AppendRow is AppendValue for a row of a vector.
func AppendRow(dst []byte, v *vector.Vector, row int) []byte {
	if v.Kind == vector.Int {
		return binary.AppendVarint(dst, v.Ints[row])
	}
	return AppendValue(dst, v.Kind, v.Get(row))
}

// ReadRow is ReadValue into a row of a vector that is not coded, and not NULL there.
func ReadRow(src string, v *vector.Vector, row int) (rest string) {
	switch v.Kind {
	case vector.Int:
		v.Ints[row], rest = ReadVarint(src)
	case vector.Float:
		v.Floats[row], rest = readFloat(src)
	case vector.Bytes:
		v.Strings()[row], rest = ReadString(src)
	default:
		v.Decimals()[row], rest = readDecimal(src)
	}
	return rest
}

// SkipValue returns what follows the value at the start of src.
func SkipValue(src string, kind vector.Kind) (rest string) {
	switch kind {
	case vector.Int:
		_, rest = ReadUvarint(src)
	case vector.Float:
		_, rest = readFloat(src)
	case vector.Bytes:
		_, rest = ReadString(src)
	default:
		_, rest = readDecimal(src)
	}
	return rest
}

func readFloat(src string) (float64, string) {
	return math.Float64frombits(binary.LittleEndian.Uint64(Bytes(src))), src[8:]
}

func readDecimal(src string) (decimal.Decimal, string) {
	tag := src[0]
	if tag < smallDecimal {
		return decimal.Special(decimal.Form(tag) + decimal.NegInf), src[1:]
	}
	scale, src := ReadUvarint(src[1:])
	if tag == smallDecimal {
		coef, rest := ReadVarint(src)
		return decimal.New(coef, int32(scale)), rest
	}
	magnitude, rest := ReadString(src)
	coef := new(big.Int).SetBytes(Bytes(magnitude))
	if tag == wideNegative {
		coef.Neg(coef)
	}
	return decimal.NewBig(coef, int32(scale)), rest
}

// AppendString appends s after its length.
func AppendString(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// ReadString decodes what AppendString wrote.
func ReadString(src string) (s, rest string) {
	n, src := ReadUvarint(src)
	return src[:n], src[n:]
}

// ReadUvarint decodes what binary.AppendUvarint wrote.
func ReadUvarint(src string) (v uint64, rest string) {
	for i := 0; ; i++ {
		if v |= uint64(src[i]&0x7f) << (7 * i & 63); src[i] < 0x80 {
			return v, src[i+1:]
		}
	}
}

// ReadVarint decodes what binary.AppendVarint wrote.
func ReadVarint(src string) (v int64, rest string) {
	folded, rest := ReadUvarint(src)
	return int64(folded>>1) ^ -int64(folded&1), rest
}

// Bytes views s as bytes, which the caller must not change.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// String views b as a string, which lasts only while b does not change.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
