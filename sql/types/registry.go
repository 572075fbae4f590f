package types

import (
	"cmp"
	"maps"
	"slices"
)

var (
	byOID  = map[OID]*Type{}
	byName = map[string]*Type{}
)

// declare registers a built-in type, and its array type if it has an ArrayOID.
func declare(t *Type) *Type {
	t.SQLName = cmp.Or(t.SQLName, t.Name)
	byOID[t.OID], byName[t.Name] = t, t
	if t.ArrayOID != 0 {
		t.Array = declare(NewArray(t))
	}
	return t
}

// ByOID returns the built-in type with this OID, or nil.
func ByOID(oid OID) *Type { return byOID[oid] }

// ByName returns the built-in type with this pg_type name, or nil.
func ByName(name string) *Type { return byName[name] }

// All returns the built-in types in OID order.
func All() []*Type {
	return slices.SortedFunc(maps.Values(byOID), func(a, b *Type) int { return cmp.Compare(a.OID, b.OID) })
}
