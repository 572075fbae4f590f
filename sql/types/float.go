package types

import "github.com/tarn/tarn/kv/vector"

// The floating-point types.
var (
	Float4 = declare(&Type{OID: 700, ArrayOID: 1021, Name: "float4", SQLName: "real", Category: NumericCategory, Len: 4, Logical: vector.Float32})
	Float8 = declare(&Type{OID: 701, ArrayOID: 1022, Name: "float8", SQLName: "double precision", Category: NumericCategory, Preferred: true, Len: 8, Logical: vector.Float64})
)
