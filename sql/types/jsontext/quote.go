package jsontext

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tarn/tarn/kv/codec"
)

// The letters that may follow a backslash, and the characters for which they stand.
const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
)

// The lowest and the highest bit of each byte in a word.
const ones, highs = 0x0101010101010101, 0x8080808080808080

// nextSpecial returns the position of the first quote, backslash or control character at or after i, or len(s).
// It tests eight bytes at a time: most strings in a document are too short to repay a call to strings.IndexByte.
func nextSpecial(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		w := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		if hits := ((w ^ '"'*ones - ones) | (w ^ '\\'*ones - ones) | (w - ' '*ones)) &^ w & highs; hits != 0 {
			return i + bits.TrailingZeros64(hits)/8
		}
	}
	for i < len(s) && s[i] != '"' && s[i] != '\\' && s[i] >= ' ' {
		i++
	}
	return i
}

// AppendQuoted appends s as a JSON string, escaping only what it must.
func AppendQuoted(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		i := nextSpecial(s, 0)
		dst = append(dst, s[:i]...)
		if i == len(s) {
			return append(dst, '"')
		}
		if letter := strings.IndexByte(escapedBytes, s[i]); letter >= 0 {
			dst = append(dst, '\\', escapeLetters[letter])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[s[i]>>4], hex[s[i]&0xf])
		}
		s = s[i+1:]
	}
}

// Quote returns s as a JSON string.
func Quote(s string) string { return codec.String(AppendQuoted(make([]byte, 0, len(s)+2), s)) }

// AppendRequoted appends a JSON string as AppendQuoted would have written it.
func AppendRequoted(dst []byte, quoted string) []byte { return AppendQuoted(dst, Unquote(quoted)) }

// Unquote returns the text of a JSON string. It allocates only if the string has escapes.
func Unquote(quoted string) string {
	s := quoted[1 : len(quoted)-1]
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	text := make([]byte, 0, len(s))
	for {
		before, after, found := strings.Cut(s, `\`)
		text = append(text, before...)
		switch {
		case !found:
			return codec.String(text)
		case after[0] != 'u':
			text, s = append(text, escapedBytes[strings.IndexByte(escapeLetters, after[0])]), after[1:]
		default:
			r, _ := codeUnit(s[len(before):])
			s = after[unicodeEscapeLen-1:]
			if low, ok := codeUnit(s); ok && utf16.IsSurrogate(r) {
				r, s = utf16.DecodeRune(r, low), s[unicodeEscapeLen:]
			}
			text = utf8.AppendRune(text, r)
		}
	}
}

const unicodeEscapeLen = len(`\u0000`)

// codeUnit reads the \uXXXX with which s starts.
func codeUnit(s string) (unit rune, ok bool) {
	if len(s) < unicodeEscapeLen || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:unicodeEscapeLen], 16, 16)
	return rune(n), err == nil
}
