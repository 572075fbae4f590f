package types

import "github.com/tarn/tarn/kv/vector"

// The character types.
var (
	Text    = declare(textual(Type{OID: 25, ArrayOID: 1009, Name: "text", Category: StringCategory, Preferred: true, Len: -1}))
	Varchar = declare(textual(Type{OID: 1043, ArrayOID: 1015, Name: "varchar", SQLName: "character varying", Category: StringCategory, Len: -1}))
	Bpchar  = declare(textual(Type{OID: 1042, ArrayOID: 1014, Name: "bpchar", SQLName: "character", Category: StringCategory, Len: -1}))
	Name    = declare(textual(Type{OID: 19, ArrayOID: 1003, Name: "name", Category: StringCategory, Len: 64}))
	Char    = declare(&Type{OID: 18, ArrayOID: 1002, Name: "char", SQLName: `"char"`, Category: InternalCategory, Len: 1, Logical: vector.Binary})
	Bytea   = declare(&Type{OID: 17, ArrayOID: 1001, Name: "bytea", Category: UserCategory, Len: -1, Logical: vector.Binary})
)
