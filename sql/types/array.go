package types

import "github.com/tarn/tarn/kv/vector"

// NewArray returns the array type of elem, which has the OID elem.ArrayOID.
func NewArray(elem *Type) *Type {
	return &Type{
		OID: elem.ArrayOID, Name: "_" + elem.Name, SQLName: elem.SQLName + "[]",
		Category: ArrayCategory, Len: -1, Logical: vector.Binary, Elem: elem, Unordered: elem.Unordered,
	}
}
