package types

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/bytea"
	"github.com/tarn/tarn/sql/types/chars"
)

// MaxNameBytes is the length to which a name is cut.
const MaxNameBytes = 63

const (
	maxCharLength = 10 << 20
	// charTypmodBias is what the typmod of char(n) and varchar(n) adds to n.
	charTypmodBias = 4
)

// The character types. A char(n) is held with its padding. A "char" is held as its one byte, or empty if that is zero.
var (
	Text    = declare(textual(Type{OID: 25, ArrayOID: 1009, Name: "text", Category: StringCategory, Preferred: true, Len: -1}))
	Varchar = declare(textual(Type{
		OID: 1043, ArrayOID: 1015, Name: "varchar", SQLName: "character varying", Category: StringCategory, Len: -1,
		Modifier: charModifier("varchar", "character varying", false),
	}))
	Bpchar = declare(textual(Type{
		OID: 1042, ArrayOID: 1014, Name: "bpchar", SQLName: "character", Category: StringCategory, Len: -1,
		Modifier: charModifier("char", "character", true), SortKey: chars.TrimBlanks,
	}))
	Name = declare(&Type{
		OID: 19, ArrayOID: 1003, Name: "name", Category: StringCategory, Len: MaxNameBytes + 1, Logical: vector.Text,
		Parse: parseName, Format: Text.Format, Receive: receiveName, Send: Text.Send,
	})
	Char = declare(&Type{
		OID: 18, ArrayOID: 1002, Name: "char", SQLName: `"char"`, Category: InternalCategory, Len: 1, Logical: vector.Binary,
		Parse: parseChar, Format: formatChar, Receive: receiveChar, Send: sendChar,
	})
	Bytea = declare(&Type{
		OID: 17, ArrayOID: 1001, Name: "bytea", Category: UserCategory, Len: -1, Logical: vector.Binary,
		Parse: parseBytea, Format: formatBytea, Receive: Text.Parse, Send: Text.Send,
	})
)

// lengthModifier is the modifier of a string type whose typmod is its length plus bias.
func lengthModifier(name, sqlName string, maxLength, bias int32, fit func(s string, length int, explicit bool) (string, error)) *Modifier {
	return &Modifier{
		Pack: func(args []int32) (int32, error) {
			switch {
			case len(args) != 1:
				return 0, pgerror.New(pgerror.InvalidParameterValue, "invalid type modifier")
			case args[0] < 1:
				return 0, pgerror.New(pgerror.InvalidParameterValue, "length for type %s must be at least 1", name)
			case args[0] > maxLength:
				return 0, pgerror.New(pgerror.InvalidParameterValue, "length for type %s cannot exceed %d", name, maxLength)
			}
			return args[0] + bias, nil
		},
		Name: func(typmod int32) string { return fmt.Sprintf("%s(%d)", sqlName, typmod-bias) },
		Apply: func(d Datum, typmod int32, explicit bool) (_ Datum, err error) {
			if typmod > bias {
				d.Str, err = fit(d.Str, int(typmod-bias), explicit)
			}
			return d, err
		},
	}
}

func charModifier(name, sqlName string, padded bool) *Modifier {
	return lengthModifier(name, sqlName, maxCharLength, charTypmodBias, func(s string, length int, explicit bool) (string, error) {
		if end := chars.Offset(s, int64(length)); end < len(s) {
			if !explicit && chars.TrimBlanks(s[end:]) != "" {
				return "", pgerror.New(pgerror.StringDataRightTruncation, "value too long for type %s(%d)", sqlName, length)
			}
			return s[:end], nil
		}
		if padded {
			s += strings.Repeat(" ", length-int(chars.Count(s)))
		}
		return s, nil
	})
}

func parseName(_ *Env, s string) (Datum, error) { return Datum{Str: chars.Clip(s, MaxNameBytes)}, nil }

func receiveName(_ *Env, s string) (Datum, error) {
	if len(s) > MaxNameBytes {
		return Datum{}, pgerror.New(pgerror.NameTooLong, "identifier too long").
			WithDetail("Identifier must be less than %d characters.", MaxNameBytes+1)
	}
	return Datum{Str: s}, CheckEncoding(s)
}

func parseChar(env *Env, s string) (Datum, error) {
	if len(s) == len(`\000`) && s[0] == '\\' {
		if decoded, err := bytea.DecodeEscaped(s); err == nil {
			s = decoded
		}
	}
	if s == "" {
		return Datum{}, nil
	}
	return receiveChar(env, s[:1])
}

func formatChar(_ *Env, dst []byte, d Datum) []byte {
	if d.Str != "" && d.Str[0] >= utf8.RuneSelf {
		return bytea.AppendOctal(dst, d.Str[0])
	}
	return append(dst, d.Str...)
}

func receiveChar(_ *Env, s string) (Datum, error) {
	if len(s) != 1 {
		return Datum{}, ErrBinaryFormat
	}
	return Datum{Str: strings.TrimPrefix(s, "\x00")}, nil
}

func sendChar(_ *Env, dst []byte, d Datum) []byte {
	if d.Str == "" {
		return append(dst, 0)
	}
	return append(dst, d.Str[0])
}

func parseBytea(_ *Env, s string) (d Datum, err error) {
	if digits, ok := strings.CutPrefix(s, `\x`); ok {
		d.Str, err = bytea.DecodeHex(digits)
	} else {
		d.Str, err = bytea.DecodeEscaped(s)
	}
	return d, err
}

func formatBytea(env *Env, dst []byte, d Datum) []byte {
	if env.ByteaEscape {
		return bytea.AppendEscaped(dst, d.Str, true)
	}
	return hex.AppendEncode(append(dst, `\x`...), codec.Bytes(d.Str))
}
