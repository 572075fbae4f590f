// Package bytea converts between bytes and their three spellings as text: hex, escape and base64.
//
// Each decoder reads back what its encoder wrote.
package bytea

import (
	"encoding/base64"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
)

const whiteSpace = " \t\n\r"

func firstChar(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size]
}

// DecodeHex reads pairs of hexadecimal digits, with any white space between pairs.
func DecodeHex(s string) (string, error) {
	out := make([]byte, 0, len(s)/2)
	high := -1
	for _, r := range s {
		switch digit := chars.HexValue(r); {
		case digit >= 0 && high < 0:
			high = digit
		case digit >= 0:
			out, high = append(out, byte(high<<4|digit)), -1
		case high >= 0 || !strings.ContainsRune(whiteSpace, r):
			return "", pgerror.New(pgerror.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
		}
	}
	if high >= 0 {
		return "", pgerror.New(pgerror.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	}
	return codec.String(out), nil
}

// AppendOctal appends c as a backslash and three octal digits.
func AppendOctal(dst []byte, c byte) []byte {
	return append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
}

// AppendEscaped appends s with its backslashes doubled and its zero and non-ASCII bytes in octal. With printable,
// control characters are in octal too.
func AppendEscaped(dst []byte, s string, printable bool) []byte {
	for _, c := range []byte(s) {
		switch {
		case c == '\\':
			dst = append(dst, c, c)
		case c == 0 || c >= utf8.RuneSelf || printable && (c < ' ' || c > '~'):
			dst = AppendOctal(dst, c)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// DecodeEscaped reads what AppendEscaped wrote.
func DecodeEscaped(s string) (string, error) {
	if !strings.Contains(s, `\`) {
		return s, nil
	}
	out := make([]byte, 0, len(s))
	for {
		plain, rest, escaped := strings.Cut(s, `\`)
		out = append(out, plain...)
		if !escaped {
			return codec.String(out), nil
		}
		if strings.HasPrefix(rest, `\`) {
			out, s = append(out, '\\'), rest[1:]
			continue
		}
		c, err := strconv.ParseUint(rest[:min(3, len(rest))], 8, 8)
		if err != nil || len(rest) < 3 {
			return "", pgerror.New(pgerror.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
		out, s = append(out, byte(c)), rest[3:]
	}
}

// AppendBase64 appends s in base64, ending each full line of 76 characters.
func AppendBase64(dst []byte, s string) []byte {
	const lineBytes = 57
	for ; len(s) >= lineBytes; s = s[lineBytes:] {
		dst = append(base64.StdEncoding.AppendEncode(dst, codec.Bytes(s[:lineBytes])), '\n')
	}
	return base64.StdEncoding.AppendEncode(dst, codec.Bytes(s))
}

// DecodeBase64 reads padded base64, ignoring white space.
func DecodeBase64(s string) (string, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	out := make([]byte, 0, len(s)/4*3)
	group, symbols, groupBytes := 0, 0, 3
	for i, c := range []byte(s) {
		value := strings.IndexByte(alphabet, c)
		switch {
		case value >= 0:
		case strings.IndexByte(whiteSpace, c) >= 0:
			continue
		case c != '=':
			return "", pgerror.New(pgerror.InvalidParameterValue, `invalid symbol "%s" found while decoding base64 sequence`, firstChar(s[i:]))
		case groupBytes == 3 && symbols < 2:
			return "", pgerror.New(pgerror.InvalidParameterValue, `unexpected "=" while decoding base64 sequence`)
		case groupBytes == 3:
			groupBytes = symbols - 1
		}
		group = group<<6 | max(value, 0)
		if symbols++; symbols == 4 {
			out = append(out, []byte{byte(group >> 16), byte(group >> 8), byte(group)}[:groupBytes]...)
			group, symbols = 0, 0
		}
	}
	if symbols != 0 {
		return "", pgerror.New(pgerror.InvalidParameterValue, "invalid base64 end sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return codec.String(out), nil
}
