package types

import "github.com/tarn/tarn/kv/vector"

// The integer types.
var (
	Int2 = declare(&Type{OID: 21, ArrayOID: 1005, Name: "int2", SQLName: "smallint", Category: NumericCategory, Len: 2, Logical: vector.Int16})
	Int4 = declare(&Type{OID: 23, ArrayOID: 1007, Name: "int4", SQLName: "integer", Category: NumericCategory, Len: 4, Logical: vector.Int32})
	Int8 = declare(&Type{OID: 20, ArrayOID: 1016, Name: "int8", SQLName: "bigint", Category: NumericCategory, Len: 8, Logical: vector.Int64})
	Oid  = declare(&Type{OID: 26, ArrayOID: 1028, Name: "oid", Category: NumericCategory, Preferred: true, Len: 4, Logical: vector.Int64})
)
