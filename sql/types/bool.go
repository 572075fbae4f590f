package types

import "github.com/tarn/tarn/kv/vector"

// The boolean type.
var (
	Bool = declare(&Type{OID: 16, ArrayOID: 1000, Name: "bool", SQLName: "boolean", Category: BoolCategory, Preferred: true, Len: 1, Logical: vector.Bool})
)
