package types

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// An array is held as its number of dimensions, the length and lower bound of each, and then its Elements.

// The limits of an array.
const (
	MaxArrayDims = 6
	// MaxArrayLen keeps the decoded elements within MaxValueBytes.
	MaxArrayLen = 1 << 24
	// MaxValueBytes bounds one array or row, in any of its forms.
	MaxValueBytes = 1<<30 - 1
)

// A Dim is one dimension of an array.
type Dim struct{ Len, Lower int32 }

// Upper is the last subscript.
func (d Dim) Upper() int32 { return d.Lower + d.Len - 1 }

// An ArrayValue is a decoded array. The last subscript varies fastest in Elems. An empty array has no dimensions.
type ArrayValue struct {
	Dims  []Dim
	Elems []Datum
}

// Elements is a run of encoded values. Each starts with a tag, which is its kind or says that it is NULL, so runs
// can be cut and joined without knowing their type.
type Elements string

const nullTag = 0xff

// AppendElement appends d, which may be NULL, to a run of Elements.
func AppendElement(dst []byte, kind vector.Kind, d Datum) []byte {
	if d.Null {
		return append(dst, nullTag)
	}
	return codec.AppendValue(append(dst, byte(kind)), kind, d)
}

// Next removes and returns the first value.
func (e *Elements) Next() Datum {
	tag := (*e)[0]
	if tag == nullTag {
		*e = (*e)[1:]
		return vector.Null
	}
	d, rest := codec.ReadValue(string((*e)[1:]), vector.Kind(tag))
	*e = Elements(rest)
	return d
}

// Take removes and returns the first n values.
func (e *Elements) Take(n int) Elements {
	all := *e
	for range n {
		e.Next()
	}
	return all[:len(all)-len(*e)]
}

// All yields each value after its position, counted from 0.
func (e Elements) All() iter.Seq2[int, Datum] {
	return func(yield func(int, Datum) bool) {
		for i, rest := 0, e; rest != ""; i++ {
			if !yield(i, rest.Next()) {
				return
			}
		}
	}
}

// HasNull reports whether any value is NULL.
func (e Elements) HasNull() bool {
	for e != "" {
		if e.Next().Null {
			return true
		}
	}
	return false
}

// SplitArray takes an array apart without decoding its elements. The dimensions are appended to buf.
func SplitArray(d Datum, buf []Dim) ([]Dim, Elements) {
	n, src := codec.ReadUvarint(d.Str)
	for range n {
		length, rest := codec.ReadUvarint(src)
		lower, rest := codec.ReadVarint(rest)
		buf, src = append(buf, Dim{Len: int32(length), Lower: int32(lower)}), rest
	}
	return buf, Elements(src)
}

// ArrayElements returns the elements of an array of any shape.
func ArrayElements(d Datum) Elements {
	_, elems := SplitArray(d, make([]Dim, 0, MaxArrayDims))
	return elems
}

// JoinArray is the inverse of SplitArray. It refuses an array that is beyond the limits.
func JoinArray(dims []Dim, runs ...Elements) (Datum, error) {
	if err := CheckDims(dims); err != nil {
		return Datum{}, err
	}
	size := 0
	for _, run := range runs {
		size += len(run)
	}
	if size > MaxValueBytes {
		return Datum{}, ErrArrayTooLarge
	}
	dst := startArray(dims, size)
	for _, run := range runs {
		dst = append(dst, run...)
	}
	return Datum{Str: codec.String(dst)}, nil
}

// startArray encodes the dimensions, and leaves room for size bytes of elements.
func startArray(dims []Dim, size int) []byte {
	if Cardinality(dims) == 0 {
		dims = nil
	}
	dst := append(make([]byte, 0, 1+4*len(dims)+size), byte(len(dims)))
	for _, dim := range dims {
		dst = binary.AppendVarint(binary.AppendUvarint(dst, uint64(dim.Len)), int64(dim.Lower))
	}
	return dst
}

// Cardinality is the number of elements in an array of these dimensions, or else some number above MaxArrayLen.
func Cardinality(dims []Dim) int {
	n := min(len(dims), 1)
	for _, dim := range dims {
		n = min(n*int(dim.Len), math.MaxInt32)
	}
	return n
}

// ErrArrayTooLarge is the error for an array beyond MaxArrayLen or MaxValueBytes.
var ErrArrayTooLarge = pgerror.New(pgerror.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", MaxArrayLen)

// TooManyDims is the error for an array of more than MaxArrayDims dimensions.
func TooManyDims(n int) error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", n, MaxArrayDims)
}

// CheckDims refuses dimensions that no array can have.
func CheckDims(dims []Dim) error {
	if len(dims) > MaxArrayDims {
		return TooManyDims(len(dims))
	}
	if slices.ContainsFunc(dims, func(d Dim) bool { return d.Len < 0 }) || Cardinality(dims) > MaxArrayLen {
		return ErrArrayTooLarge
	}
	for _, dim := range dims {
		if int64(dim.Lower)+int64(dim.Len) > math.MaxInt32 {
			return pgerror.New(pgerror.ProgramLimitExceeded, "array lower bound is too large: %d", dim.Lower)
		}
	}
	return nil
}

// DecodeArray decodes a value of the array type t. The caller owns the slices.
func (t *Type) DecodeArray(d Datum) ArrayValue {
	dims, elems := SplitArray(d, nil)
	a := ArrayValue{Dims: dims, Elems: make([]Datum, Cardinality(dims))}
	for i := range a.Elems {
		a.Elems[i] = elems.Next()
	}
	return a
}

// EncodeArray returns a as a value of the array type t. The dimensions must account for all the elements.
func (t *Type) EncodeArray(a ArrayValue) Datum {
	dst, kind := startArray(a.Dims, sizeHint(a.Elems)), t.Elem.Kind()
	for _, elem := range a.Elems {
		dst = AppendElement(dst, kind, elem)
	}
	return Datum{Str: codec.String(dst)}
}

// ArrayOf returns the value of the array type t that has one dimension, starting at 1.
func (t *Type) ArrayOf(elems []Datum) Datum {
	return t.EncodeArray(ArrayValue{Dims: []Dim{{Len: int32(len(elems)), Lower: 1}}, Elems: elems})
}

// MapArray returns the value of the array type t that has the shape of d, an array of any type, and f of each of its
// elements. NULLs stay NULL, and f does not see them.
func (t *Type) MapArray(d Datum, f func(Datum) (Datum, error)) (_ Datum, err error) {
	dims, elems := SplitArray(d, make([]Dim, 0, MaxArrayDims))
	dst, kind := startArray(dims, len(elems)), t.Elem.Kind()
	for elems != "" {
		elem := elems.Next()
		if !elem.Null {
			if elem, err = f(elem); err != nil {
				return Datum{}, err
			}
		}
		if dst = AppendElement(dst, kind, elem); len(dst) > MaxValueBytes {
			return Datum{}, ErrArrayTooLarge
		}
	}
	return Datum{Str: codec.String(dst)}, nil
}

// sizeHint guesses the length of the values as Elements.
func sizeHint(values []Datum) int {
	size := 4 * len(values)
	for i := range values {
		size += len(values[i].Str)
	}
	return size
}
