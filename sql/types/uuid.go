package types

import (
	"encoding/hex"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

const uuidBytes = 16

// UUID is held as its 16 bytes.
var UUID = declare(&Type{
	OID: 2950, ArrayOID: 2951, Name: "uuid", Category: UserCategory, Len: uuidBytes, Logical: vector.UUID,
	Parse: parseUUID, Format: formatUUID, Receive: receiveBytes(uuidBytes), Send: Text.Send,
})

// receiveBytes is Receive for a type that is held as its binary form, of the given size.
func receiveBytes(size int) func(*Env, string) (Datum, error) {
	return func(_ *Env, src string) (Datum, error) {
		if len(src) != size {
			return Datum{}, ErrBinaryFormat
		}
		return Datum{Str: src}, nil
	}
}

// parseUUID allows braces, and a hyphen after any group of four digits.
func parseUUID(_ *Env, text string) (Datum, error) {
	s := text
	if strings.HasPrefix(s, "{") && strings.HasSuffix(s, "}") {
		s = s[1 : len(s)-1]
	}
	id := make([]byte, uuidBytes)
	for i := 0; i < uuidBytes; i += 2 {
		if i > 0 {
			s = strings.TrimPrefix(s, "-")
		}
		if n, _ := hex.Decode(id[i:], codec.Bytes(s[:min(4, len(s))])); n != 2 {
			return Datum{}, InvalidSyntax("uuid", text)
		}
		s = s[4:]
	}
	if s != "" {
		return Datum{}, InvalidSyntax("uuid", text)
	}
	return Datum{Str: codec.String(id)}, nil
}

func formatUUID(_ *Env, dst []byte, d Datum) []byte {
	id := codec.Bytes(d.Str)
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, id = append(hex.AppendEncode(dst, id[:size]), '-'), id[size:]
	}
	return hex.AppendEncode(dst, id)
}
