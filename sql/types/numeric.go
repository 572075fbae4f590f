package types

import "github.com/tarn/tarn/kv/vector"

// The exact decimal type.
var (
	Numeric = declare(&Type{OID: 1700, ArrayOID: 1231, Name: "numeric", Category: NumericCategory, Len: -1, Logical: vector.Numeric})
)
