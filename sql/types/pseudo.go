package types

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// Unknown is the type of a quoted literal, a NULL or a parameter until its context gives it one.
var Unknown = declare(textual(Type{OID: 705, Name: "unknown", Category: UnknownCategory, Len: -2}))

// Void is the result of a function that returns nothing. Its one value is the empty string.
var Void = declare(textual(Type{OID: 2278, Name: "void", Category: PseudoCategory, Len: 4, Unordered: true}))

// The pseudo-types of function signatures. A call replaces them with the types of its arguments.
var (
	Any                   = pseudo(2276, "any")
	AnyElement            = pseudo(2283, "anyelement")
	AnyArray              = pseudo(2277, "anyarray")
	AnyNonArray           = pseudo(2776, "anynonarray")
	AnyEnum               = pseudo(3500, "anyenum")
	AnyRange              = pseudo(3831, "anyrange")
	AnyCompatible         = pseudo(5077, "anycompatible")
	AnyCompatibleArray    = pseudo(5078, "anycompatiblearray")
	AnyCompatibleNonArray = pseudo(5079, "anycompatiblenonarray")
)

func pseudo(oid OID, name string) *Type {
	t := textual(Type{OID: oid, Name: name, Category: PseudoCategory, Len: -1, Unordered: true})
	t.Parse = func(*Env, string) (Datum, error) {
		return Datum{}, pgerror.New(pgerror.FeatureNotSupported, "cannot accept a value of type %s", name)
	}
	t.Receive = t.Parse
	return declare(t)
}

// IsPolymorphic reports whether t stands for the type of an argument.
func (t *Type) IsPolymorphic() bool {
	switch t {
	case AnyElement, AnyArray, AnyNonArray, AnyEnum, AnyRange, AnyCompatible, AnyCompatibleArray, AnyCompatibleNonArray:
		return true
	}
	return false
}

// textual completes a type whose text form, binary form and in-memory form are the same string.
func textual(t Type) *Type {
	t.Logical = vector.Text
	t.Parse = func(_ *Env, s string) (Datum, error) { return Datum{Str: s}, nil }
	t.Format = func(_ *Env, dst []byte, d Datum) []byte { return append(dst, d.Str...) }
	t.Receive = func(_ *Env, s string) (Datum, error) { return Datum{Str: s}, CheckEncoding(s) }
	t.Send = t.Format
	return &t
}
