// Package vector holds columns of values in memory: the unit in which the store and the executor trade rows.
//
// Invariants:
//  1. A vector is dense. Whoever drops rows gathers the survivors, so loops run over plain slices.
//  2. A vector owns its slices and reuses them, so its content lasts only until its producer runs again.
//  3. The strings and decimals in it are immutable, and may be kept for as long as anyone likes.
//  4. The slot of a NULL row holds an arbitrary value, which no one may interpret.
package vector

import (
	"slices"
	"sync/atomic"

	"github.com/tarn/tarn/kv/decimal"
)

// A Dict is the immutable list of strings that the codes of a vector stand for.
type Dict struct {
	Values []string
	mapped atomic.Pointer[mappedDict]
}

type mappedDict struct {
	Dict
	by any
}

// Map returns the dictionary of f of each entry. It keeps the last that it made, under a value that stands for f.
func (d *Dict) Map(by any, f func(string) string) *Dict {
	m := d.mapped.Load()
	if m == nil || m.by != by {
		m = &mappedDict{Dict{Values: make([]string, len(d.Values))}, by}
		for i, value := range d.Values {
			m.Values[i] = f(value)
		}
		d.mapped.Store(m)
	}
	return &m.Dict
}

// A Vector is a column of values of one kind.
//
// Strings and decimals may be coded as integers: positions in a dictionary, or coefficients at a common scale.
// Loops that can work on codes ask Coded or Scaled; all others call Strings or Decimals, which decode on first use.
type Vector struct {
	Kind Kind
	// Const promises that all rows hold the same value.
	Const bool
	// Ints holds the values of kind Int, and the codes of a coded vector.
	Ints   []int64
	Floats []float64
	// Nulls is empty if no row is NULL, and otherwise has one flag per row.
	Nulls []bool

	strs    []string
	decs    []decimal.Decimal
	dict    *Dict
	rows    int
	scale   int32
	coded   bool // Ints is valid although the kind is not Int.
	encoded bool // Only Ints is valid.
}

// New returns an empty vector.
func New(kind Kind) *Vector { return &Vector{Kind: kind} }

// OfStrings returns a vector that takes over a slice.
func OfStrings(strs []string) *Vector { return &Vector{Kind: Bytes, strs: strs, rows: len(strs)} }

// Len is the number of rows.
func (v *Vector) Len() int { return v.rows }

// Resize returns s with length n, reusing its array if it can. The content is arbitrary.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, 2*cap(s)))
}

// Reset gives v n rows, none NULL, for the caller to fill.
func (v *Vector) Reset(n int) {
	v.restart(n, false)
	switch v.Kind {
	case Int:
		v.Ints = Resize(v.Ints, n)
	case Float:
		v.Floats = Resize(v.Floats, n)
	case Bytes:
		v.strs = Resize(v.strs, n)
	case Decimal:
		v.decs = Resize(v.decs, n)
	}
}

func (v *Vector) restart(n int, coded bool) {
	v.rows, v.Nulls, v.Const, v.coded, v.encoded = n, v.Nulls[:0], false, coded, coded
	if coded {
		v.Ints = Resize(v.Ints, n)
	}
}

// ResetCoded is Reset for strings given as positions in dict. It returns the codes to fill.
func (v *Vector) ResetCoded(n int, dict *Dict) []int64 {
	v.restart(n, true)
	v.dict = dict
	return v.Ints
}

// ResetScaled is Reset for decimals given as coefficients at one scale. It returns the coefficients to fill.
func (v *Vector) ResetScaled(n int, scale int32) []int64 {
	v.restart(n, true)
	v.scale = scale
	return v.Ints
}

// Coded returns the dictionary into which Ints points, or nil.
func (v *Vector) Coded() *Dict {
	if v.coded && v.Kind == Bytes {
		return v.dict
	}
	return nil
}

// Scaled reports whether Ints holds the coefficients of these decimals, and at which scale.
func (v *Vector) Scaled() (scale int32, ok bool) { return v.scale, v.coded && v.Kind == Decimal }

// Strings returns the values of kind Bytes.
func (v *Vector) Strings() []string {
	if v.encoded {
		v.decode()
	}
	return v.strs
}

// Decimals returns the values of kind Decimal.
func (v *Vector) Decimals() []decimal.Decimal {
	if v.encoded {
		v.decode()
	}
	return v.decs
}

func (v *Vector) decode() {
	v.encoded = false
	if v.Kind == Decimal {
		v.decs = Resize(v.decs, v.rows)
		for i, coef := range v.Ints {
			v.decs[i] = decimal.New(coef, v.scale)
		}
		return
	}
	v.strs = Resize(v.strs, v.rows)
	for i, code := range v.Ints {
		if !v.IsNull(i) {
			v.strs[i] = v.dict.Values[code]
		}
	}
}

// Flatten drops the codes and the Const promise, so that single rows can change.
func (v *Vector) Flatten() {
	if v.encoded {
		v.decode()
	}
	v.coded, v.Const = false, false
}

// Value is the Go type of each kind.
type Value interface {
	int64 | float64 | string | decimal.Decimal
}

// Values returns the slice of v that holds T.
func Values[T Value](v *Vector) []T {
	if v.encoded {
		v.decode()
	}
	var slice any
	switch any((*T)(nil)).(type) {
	case *int64:
		slice = &v.Ints
	case *float64:
		slice = &v.Floats
	case *string:
		slice = &v.strs
	default:
		slice = &v.decs
	}
	return *slice.(*[]T)
}

// HasNulls reports whether any row may be NULL.
func (v *Vector) HasNulls() bool { return len(v.Nulls) != 0 }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) != 0 && v.Nulls[i] }

// NullFlags returns one flag per row, for the caller to read or set.
func (v *Vector) NullFlags() []bool {
	if len(v.Nulls) == 0 {
		v.Nulls = Resize(v.Nulls, v.rows)
		clear(v.Nulls)
	}
	return v.Nulls
}

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) { v.NullFlags()[i] = true }

// AddNulls makes v NULL wherever src is.
func (v *Vector) AddNulls(src *Vector) {
	switch {
	case !src.HasNulls():
	case !v.HasNulls():
		v.Nulls = append(v.Nulls, src.Nulls...)
	default:
		for i, null := range src.Nulls {
			v.Nulls[i] = v.Nulls[i] || null
		}
	}
}

// Get returns row i. It never changes v, so goroutines may share a finished vector through it.
func (v *Vector) Get(i int) Datum {
	switch {
	case v.IsNull(i):
		return Null
	case v.Kind == Int:
		return Datum{Int: v.Ints[i]}
	case v.Kind == Float:
		return Datum{Float: v.Floats[i]}
	case v.Kind == Bytes && v.coded:
		return Datum{Str: v.dict.Values[v.Ints[i]]}
	case v.Kind == Bytes:
		return Datum{Str: v.strs[i]}
	case v.coded:
		return Datum{Dec: decimal.New(v.Ints[i], v.scale)}
	default:
		return Datum{Dec: v.decs[i]}
	}
}

// Set changes row i.
func (v *Vector) Set(i int, d Datum) {
	v.Flatten()
	if d.Null {
		v.SetNull(i)
		return
	}
	if v.HasNulls() {
		v.Nulls[i] = false
	}
	switch v.Kind {
	case Int:
		v.Ints[i] = d.Int
	case Float:
		v.Floats[i] = d.Float
	case Bytes:
		v.strs[i] = d.Str
	case Decimal:
		v.decs[i] = d.Dec
	}
}

// Append adds a row.
func (v *Vector) Append(d Datum) {
	v.Flatten()
	v.extend(1)
	v.Set(v.rows-1, d)
}

// extend adds n rows that are not NULL, for the caller to fill.
func (v *Vector) extend(n int) {
	switch {
	case v.Kind == Int || v.coded:
		v.Ints = extend(v.Ints[:v.rows], n)
	case v.Kind == Float:
		v.Floats = extend(v.Floats[:v.rows], n)
	case v.Kind == Bytes:
		v.strs = extend(v.strs[:v.rows], n)
	default:
		v.decs = extend(v.decs[:v.rows], n)
	}
	if v.HasNulls() {
		v.Nulls = append(v.Nulls, make([]bool, n)...)
	}
	v.rows += n
	v.encoded, v.Const = v.coded, false
}

// extend doubles where append would grow by a quarter: columns that grow at all tend to grow large.
func extend[T any](s []T, n int) []T {
	if len(s)+n > cap(s) {
		s = slices.Grow(s, max(n, len(s)))
	}
	return s[:len(s)+n]
}

// Fill makes v n copies of d.
func (v *Vector) Fill(d Datum, n int) {
	coef, small := d.Dec.Small()
	if v.Kind == Decimal && small {
		fill(v.ResetScaled(n, d.Dec.Scale()), coef)
	} else {
		v.Reset(n)
		switch v.Kind {
		case Int:
			fill(v.Ints, d.Int)
		case Float:
			fill(v.Floats, d.Float)
		case Bytes:
			fill(v.strs, d.Str)
		case Decimal:
			fill(v.decs, d.Dec)
		}
	}
	if d.Null {
		fill(v.NullFlags(), true)
	}
	v.Const = true
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// Size estimates the bytes that the rows occupy.
func (v *Vector) Size() int {
	switch {
	case v.coded || v.Kind == Int || v.Kind == Float:
		return 8 * v.rows
	case v.Kind == Decimal:
		return 24 * v.rows
	}
	size := 16 * v.rows
	for i, s := range v.strs {
		if !v.IsNull(i) {
			size += len(s)
		}
	}
	return size
}

// Code makes the strings of v a dictionary, so that whoever gathers rows from it gets codes.
func (v *Vector) Code() {
	v.dict, v.coded, v.Ints = &Dict{Values: slices.Clone(v.Strings())}, true, Resize(v.Ints, v.rows)
	for i := range v.Ints {
		v.Ints[i] = int64(i)
	}
}

// TryScale codes decimals as coefficients, if they are all small and of one scale.
func (v *Vector) TryScale() {
	if v.coded {
		return
	}
	v.Ints = Resize(v.Ints, v.rows)
	scale := int32(-1)
	for i, d := range v.decs {
		if v.IsNull(i) {
			continue
		}
		coef, small := d.Small()
		if !small || scale >= 0 && d.Scale() != scale {
			return
		}
		v.Ints[i], scale = coef, d.Scale()
	}
	v.coded, v.scale = true, max(scale, 0)
}
