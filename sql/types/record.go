package types

import "github.com/tarn/tarn/kv/vector"

// Record is the type of rows whose shape has no name.
var (
	Record = declare(&Type{OID: 2249, ArrayOID: 2287, Name: "record", Category: PseudoCategory, Len: -1, Logical: vector.Binary})
)
