package types

import (
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsonpath"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// jsonVersion starts the binary forms of jsonb and jsonpath.
const jsonVersion = "\x01"

// JSON is held as it was written.
var JSON = declare(sentAsText("", Type{
	OID: 114, ArrayOID: 199, Name: "json", Category: UserCategory, Len: -1, Logical: vector.JSON, Unordered: true,
	Parse: func(_ *Env, s string) (Datum, error) {
		return Datum{Str: s}, jsontext.Validate(s, jsontext.SyntaxOnly)
	},
	Format: Text.Format,
}))

// JSONB is held as its canonical text.
var JSONB = declare(sentAsText(jsonVersion, Type{
	OID: 3802, ArrayOID: 3807, Name: "jsonb", Category: UserCategory, Len: -1, Logical: vector.JSON, SortKey: jsonb.SortKey,
	Parse: func(_ *Env, s string) (Datum, error) {
		v, err := jsonb.Parse(s)
		return Datum{Str: v}, err
	},
	Format: Text.Format,
}))

// JSONPath is held as it was written, since PostgreSQL's printed form drops some parentheses that matter.
var JSONPath = declare(sentAsText(jsonVersion, Type{
	OID: 4072, ArrayOID: 4073, Name: "jsonpath", Category: UserCategory, Len: -1, Logical: vector.Text, Unordered: true,
	Parse: func(_ *Env, s string) (Datum, error) {
		_, err := jsonpath.Parse(s)
		return Datum{Str: s}, err
	},
	Format: func(_ *Env, dst []byte, d Datum) []byte {
		if path, err := jsonpath.Parse(d.Str); err == nil {
			return path.Append(dst)
		}
		return append(dst, d.Str...)
	},
}))

// sentAsText completes a type whose binary form is a header and then its text form.
func sentAsText(header string, t Type) *Type {
	t.Send = func(env *Env, dst []byte, d Datum) []byte { return t.Format(env, append(dst, header...), d) }
	t.Receive = func(env *Env, src string) (Datum, error) {
		text, ok := strings.CutPrefix(src, header)
		if !ok {
			return Datum{}, ErrBinaryFormat
		}
		if err := CheckEncoding(text); err != nil {
			return Datum{}, err
		}
		return t.Parse(env, text)
	}
	return &t
}
