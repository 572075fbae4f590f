// Package types declares the SQL types: how each is held in memory, read, printed and ordered.
//
// Invariants:
//  1. A Type is immutable, and its functions never see NULL.
//  2. A value's text and binary forms are PostgreSQL's.
//  3. Values order and compare equal as their kind does, or else as their SortKey does. Comparisons, grouping,
//     sorting, joins and indexes all follow from that one rule.
//  4. The in-memory form of a value is also its stored form, and so part of the data format.
package types

import (
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// OID identifies a catalog object. Built-in types have PostgreSQL's numbers.
type OID uint32

// Datum is one value of a type known from context.
type Datum = vector.Datum

// Category groups types for overload resolution. The letters are those of pg_type.typcategory.
type Category byte

// The categories.
const (
	ArrayCategory     Category = 'A'
	BoolCategory      Category = 'B'
	CompositeCategory Category = 'C'
	DateTimeCategory  Category = 'D'
	EnumCategory      Category = 'E'
	NetworkCategory   Category = 'I'
	NumericCategory   Category = 'N'
	PseudoCategory    Category = 'P'
	RangeCategory     Category = 'R'
	StringCategory    Category = 'S'
	TimespanCategory  Category = 'T'
	UserCategory      Category = 'U'
	BitCategory       Category = 'V'
	UnknownCategory   Category = 'X'
	InternalCategory  Category = 'Z'
)

// NoTypmod is the type modifier of a type written without one.
const NoTypmod int32 = -1

// A Type is a SQL type without its modifier.
type Type struct {
	OID      OID
	ArrayOID OID    // Of the array of this type; 0 if there is none.
	Name     string // As in pg_type: int4.
	SQLName  string // As in messages: integer. Defaults to Name.
	Category Category
	// Preferred types win ties in overload resolution within their category.
	Preferred bool
	Len       int16 // pg_type.typlen: -1 for varying.
	Logical   vector.Logical

	Array  *Type   // The array of this type.
	Elem   *Type   // Of an array: its element. Of a range: its bound.
	Base   *Type   // Of a domain: the type beneath, never itself a domain.
	Fields []Field // Of a composite, or of a record whose shape is known.

	// Parse reads the text form. The result may share memory with s.
	Parse func(env *Env, s string) (Datum, error)
	// Format appends the text form.
	Format func(env *Env, dst []byte, d Datum) []byte
	// Receive reads the binary form. The result may share memory with src.
	Receive func(env *Env, src string) (Datum, error)
	// Send appends the binary form.
	Send func(env *Env, dst []byte, d Datum) []byte
	// SortKey, for types of kind Bytes whose bytes do not order as their values do, returns bytes that do.
	SortKey func(v string) string
	// Unordered types, such as json, have no equality and no order.
	Unordered bool
	// Modifier is nil for types that take no type modifier.
	Modifier *Modifier
}

// A Field is one column of a composite type.
type Field struct {
	Name   string
	Type   *Type
	Typmod int32
}

// A Modifier gives meaning to the numbers in varchar(20) or numeric(10, 2). Typmods are PostgreSQL's.
type Modifier struct {
	// Pack validates the numbers as written and returns the typmod.
	Pack func(args []int32) (int32, error)
	// Name is the type's name with the modifier, as format_type prints it.
	Name func(typmod int32) string
	// Apply rounds, pads or checks d. An explicit cast may truncate where an assignment fails.
	Apply func(d Datum, typmod int32, explicit bool) (Datum, error)
	// Bounds, for numeric, returns the precision and scale that Apply enforces.
	Bounds func(typmod int32) (precision, scale int32)
}

// Kind is how values of t are held in memory.
func (t *Type) Kind() vector.Kind { return t.Logical.Kind() }

// Underlying returns the type beneath a domain, and any other type itself.
func (t *Type) Underlying() *Type {
	if t.Base != nil {
		return t.Base
	}
	return t
}

// IsArray reports whether t is an array type.
func (t *Type) IsArray() bool { return t.Elem != nil && t.Category != RangeCategory }

// String returns the name that messages use.
func (t *Type) String() string { return t.SQLName }

// NameWith returns the name with its modifier.
func (t *Type) NameWith(typmod int32) string {
	if typmod < 0 || t.Modifier == nil {
		return t.SQLName
	}
	return t.Modifier.Name(typmod)
}

// Stored describes a column of this type to the store.
func (t *Type) Stored(typmod int32) vector.Type {
	stored := vector.Type{Logical: t.Logical}
	if typmod >= 0 && t.Modifier != nil && t.Modifier.Bounds != nil {
		if precision, scale := t.Modifier.Bounds(typmod); scale >= 0 && scale <= precision {
			stored.Precision, stored.Scale = precision, scale
		}
	}
	return stored
}

// Text returns the text form of a value that is not NULL.
func (t *Type) Text(env *Env, d Datum) string { return codec.String(t.Format(env, nil, d)) }

// Comparable returns the value by which d is ordered and compared: of the same kind, and NULL if d is.
func (t *Type) Comparable(d Datum) Datum {
	if t.SortKey != nil && !d.Null {
		d.Str = t.SortKey(d.Str)
	}
	return d
}

// ComparableVector is Comparable for a whole vector. It returns v itself, or scratch.
func (t *Type) ComparableVector(v, scratch *vector.Vector) *vector.Vector {
	if t.SortKey == nil {
		return v
	}
	scratch.Kind = vector.Bytes
	if dict := v.Coded(); dict != nil && t.OID == Bpchar.OID { // Other keys are too large to keep beside the cache's columns.
		copy(scratch.ResetCoded(v.Len(), dict.Map(t.OID, t.SortKey)), v.Ints)
		scratch.AddNulls(v)
		return scratch
	}
	scratch.Reset(v.Len())
	scratch.AddNulls(v)
	keys := scratch.Strings()
	for i, s := range v.Strings() {
		if !v.IsNull(i) {
			keys[i] = t.SortKey(s)
		}
	}
	return scratch
}

// Compare orders two values that are not NULL.
func (t *Type) Compare(a, b Datum) int {
	return vector.Compare(t.Kind(), t.Comparable(a), t.Comparable(b))
}

// Same reports whether two types are one. User-defined types are built anew for each catalog, so their pointers may
// differ; anonymous rows share an OID, so theirs say nothing about their fields.
func Same(a, b *Type) bool { return a.OID == b.OID }

// IsCollatable reports whether COLLATE applies to the type.
func (t *Type) IsCollatable() bool {
	if t.IsArray() {
		t = t.Elem
	}
	return t == Unknown || t.Category == StringCategory
}
