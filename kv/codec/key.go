// Package codec turns values into bytes: keys, which sort as their values do, and rows, which come back exactly.
//
// Invariants:
//  1. Keys compare bytewise as vector.Compare orders their values. Equal values (1.0 and 1.00, 0 and -0) share a key.
//  2. No key is a prefix of another of the same kind, so keys can be joined into composite ones.
//  3. Both encodings are part of the data format.
package codec

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

const signBit = 1 << 63

// AppendKey appends the key of a value that is not NULL.
func AppendKey(dst []byte, kind vector.Kind, d vector.Datum) []byte {
	switch kind {
	case vector.Int:
		return AppendIntKey(dst, d.Int)
	case vector.Float:
		return AppendIntKey(dst, OrderedFloat(d.Float))
	case vector.Bytes:
		return AppendStringKey(dst, d.Str)
	default:
		return appendDecimalKey(dst, d.Dec)
	}
}

// Order is the direction of one column of a key, and the place of its NULLs.
type Order struct{ Descending, NullsFirst bool }

// The first byte of a key that may be NULL.
const (
	NullFirst byte = iota
	NotNull
	NullLast
)

// AppendOrderedKey appends the key of a value that may be NULL, in the given order.
func AppendOrderedKey(dst []byte, kind vector.Kind, d vector.Datum, order Order) []byte {
	switch {
	case d.Null && order.NullsFirst:
		return append(dst, NullFirst)
	case d.Null:
		return append(dst, NullLast)
	}
	start := len(dst) + 1
	dst = AppendKey(append(dst, NotNull), kind, d)
	if order.Descending {
		invert(dst[start:])
	}
	return dst
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}

// IntKeyLen is the length of an integer's key.
const IntKeyLen = 8

// AppendIntKey appends the key of an integer.
func AppendIntKey(dst []byte, v int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(v)^signBit)
}

// IntOfKey returns the integer whose key starts key. A shorter key reads as if zeros followed, so for any two
// strings a <= b implies IntOfKey(a) <= IntOfKey(b).
func IntOfKey(key string) int64 {
	var head [IntKeyLen]byte
	if len(key) >= IntKeyLen {
		copy(head[:], key[:IntKeyLen])
	} else {
		copy(head[:], key)
	}
	return int64(binary.BigEndian.Uint64(head[:]) ^ signBit)
}

// OrderedFloat maps floats to integers in the same order.
func OrderedFloat(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	bits := int64(math.Float64bits(f))
	sign := bits >> 63
	return (bits&math.MaxInt64 ^ sign) - sign
}

// AppendStringKey appends the key of a string: its bytes with each zero escaped, then a terminator.
func AppendStringKey(dst []byte, s string) []byte {
	for {
		before, after, found := strings.Cut(s, "\x00")
		dst = append(dst, before...)
		if !found {
			return append(dst, 0, 1)
		}
		dst, s = append(dst, 0, 0xff), after
	}
}

// appendDecimalKey writes a class byte, then for non-zero numbers the exponent and the significant digits.
func appendDecimalKey(dst []byte, d decimal.Decimal) []byte {
	const zero = 3
	if d.Form() != decimal.Finite {
		return append(dst, byte(zero+2*int(d.Form())))
	}
	sign := d.Sign()
	dst = append(dst, byte(zero+sign))
	if sign == 0 {
		return dst
	}
	var buf [20]byte
	var digits []byte
	if coef, ok := d.Small(); ok {
		digits = bytes.TrimPrefix(strconv.AppendInt(buf[:0], coef, 10), []byte("-"))
	} else {
		digits = new(big.Int).Abs(d.Big()).Append(nil, 10)
	}
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, uint32(int32(len(digits))-d.Scale())^(1<<31))
	dst = append(append(dst, bytes.TrimRight(digits, "0")...), 0)
	if sign < 0 {
		invert(dst[start:])
	}
	return dst
}

// PrefixEnd returns the least string above all that start with prefix, or "" if there is none.
func PrefixEnd(prefix string) string {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return prefix[:i] + string([]byte{prefix[i] + 1})
		}
	}
	return ""
}
