package jsonb

import (
	"cmp"
	"encoding/binary"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// SortKey returns bytes that order as jsonb values do: by kind, then containers by their number of entries, then
// entry by entry.
func SortKey(v string) string {
	if v == "[]" { // PostgreSQL sorts an empty array below every scalar, though only at the top level.
		return ""
	}
	key, _ := appendKey(make([]byte, 0, len(v)+16), v, 0)
	return codec.String(key)
}

// appendKey appends the key of the value at i and returns its end.
func appendKey(dst []byte, s string, i int) (key []byte, end int) {
	kind := jsontext.KindOf(s[i:])
	dst = append(dst, byte(kind))
	if !kind.IsScalar() {
		countAt, count := len(dst), uint32(0)
		dst = binary.BigEndian.AppendUint32(dst, 0)
		for i++; s[i] != ']' && s[i] != '}'; count++ { // An object's keys and values alternate.
			dst, i = appendKey(dst, s, i)
			i = jsontext.SkipSeparator(s, i)
		}
		binary.BigEndian.PutUint32(dst[countAt:], count)
		return dst, i + 1
	}
	end = jsontext.Skip(s, i)
	switch kind {
	case jsontext.String:
		return codec.AppendStringKey(dst, jsontext.Unquote(s[i:end])), end
	case jsontext.Number:
		return codec.AppendKey(dst, vector.Decimal, vector.DecDatum(Number(s[i:end]))), end
	}
	return append(dst, s[i]), end
}

// CompareScalars orders two scalars of the same kind.
func CompareScalars(a, b string) int {
	switch jsontext.KindOf(a) {
	case jsontext.String:
		return strings.Compare(jsontext.Unquote(a), jsontext.Unquote(b))
	case jsontext.Number:
		return Number(a).Cmp(Number(b))
	}
	return cmp.Compare(a[0], b[0]) // false sorts before true, as its letter does.
}

func equalScalars(a, b string) bool {
	return a == b || a[0] == b[0] && jsontext.KindOf(a) == jsontext.Number && trimFraction(a) == trimFraction(b)
}

func trimFraction(number string) string {
	if number[len(number)-1] != '0' || strings.IndexByte(number, '.') < 0 {
		return number
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}
