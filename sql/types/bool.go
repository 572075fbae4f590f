package types

import (
	"strings"

	"github.com/tarn/tarn/kv/vector"
)

// Bool is the boolean type.
var Bool = declare(&Type{
	OID: 16, ArrayOID: 1000, Name: "bool", SQLName: "boolean", Category: BoolCategory, Preferred: true, Len: 1, Logical: vector.Bool,
	Parse: func(_ *Env, s string) (Datum, error) {
		value, ok := ParseBool(trimBlanks(s))
		if !ok {
			return Datum{}, InvalidSyntax("boolean", s)
		}
		return vector.BoolDatum(value), nil
	},
	Format: func(_ *Env, dst []byte, d Datum) []byte { return append(dst, "ft"[d.Int]) },
	Receive: func(_ *Env, src string) (Datum, error) {
		b, err := receiveBigEndian(src, 1)
		return vector.BoolDatum(b != 0), err
	},
	Send: func(_ *Env, dst []byte, d Datum) []byte { return append(dst, byte(d.Int)) },
})

// ParseBool reads true, yes, on, 1 and their opposites, in any case and shortened to any unambiguous prefix.
func ParseBool(s string) (value, ok bool) {
	switch strings.ToLower(s) {
	case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1":
		return true, true
	case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0":
		return false, true
	}
	return false, false
}
