package vector

import (
	"cmp"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
)

// Kind is how a value is held in memory. Every SQL type maps to one of these four, so each loop is written four
// times at most.
type Kind uint8

// The kinds of value.
const (
	Int     Kind = iota // int64: integers, booleans (0 and 1), dates, times and timestamps
	Float               // float64
	Bytes               // string: text, and every type with an encoding of its own
	Decimal             // decimal.Decimal
)

// A Datum is one value. Only the field of its kind is set; the kind is known from context.
type Datum struct {
	Null  bool
	Int   int64
	Float float64
	Str   string
	Dec   decimal.Decimal
}

// Null is the NULL of every kind.
var Null = Datum{Null: true}

// IntDatum wraps an integer.
func IntDatum(v int64) Datum { return Datum{Int: v} }

// FloatDatum wraps a float.
func FloatDatum(v float64) Datum { return Datum{Float: v} }

// StrDatum wraps a string.
func StrDatum(v string) Datum { return Datum{Str: v} }

// DecDatum wraps a decimal.
func DecDatum(v decimal.Decimal) Datum { return Datum{Dec: v} }

// BoolDatum wraps a boolean.
func BoolDatum(v bool) Datum { return Datum{Int: BoolInt(v)} }

// BoolInt is 1 for true and 0 for false. It compiles to no branch.
func BoolInt(v bool) int64 {
	if v {
		return 1
	}
	return 0
}

// Compare orders two values that are not NULL.
func Compare(kind Kind, a, b Datum) int {
	switch kind {
	case Int:
		return cmp.Compare(a.Int, b.Int)
	case Float:
		return CompareFloats(a.Float, b.Float)
	case Bytes:
		return strings.Compare(a.Str, b.Str)
	default:
		return a.Dec.Cmp(b.Dec)
	}
}

// CompareFloats orders floats totally: NaN equals itself and sorts last, and the two zeros are equal.
func CompareFloats(a, b float64) int { return cmp.Compare(-b, -a) }
