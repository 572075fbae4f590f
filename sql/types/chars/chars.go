// Package chars counts and classifies the characters of text, as locale C.UTF-8 does.
//
// Its functions take valid UTF-8 and allocate only to append.
package chars

import (
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// Offset returns how many bytes the first n characters of s take: all of s if it has fewer, and 0 if n is negative.
func Offset(s string, n int64) int {
	if n >= int64(len(s)) {
		return len(s)
	}
	i := 0
	for ; i+wordBytes <= len(s) && wordAt(s, i)&highBits == 0; i, n = i+wordBytes, n-wordBytes {
		if n < wordBytes {
			return i + int(max(n, 0))
		}
	}
	for ; i < len(s); i++ {
		if utf8.RuneStart(s[i]) {
			if n <= 0 {
				return i
			}
			n--
		}
	}
	return len(s)
}

// OffsetFromEnd returns where the last n characters of s start.
func OffsetFromEnd(s string, n int64) int {
	i := len(s)
	for i > 0 && n > 0 {
		if i--; utf8.RuneStart(s[i]) {
			n--
		}
	}
	return i
}

// Count returns the number of characters in s.
func Count(s string) int64 {
	if IsASCII(s) {
		return int64(len(s))
	}
	n, i := len(s), 0
	for ; i+wordBytes <= len(s); i += wordBytes {
		w := wordAt(s, i)
		n -= bits.OnesCount64(w &^ (w << 1) & highBits) // The bytes that continue a character start with 10.
	}
	for ; i < len(s); i++ {
		if !utf8.RuneStart(s[i]) {
			n--
		}
	}
	return int64(n)
}

// Clip returns the whole characters of s that fit in maxBytes.
func Clip(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	for maxBytes > 0 && !utf8.RuneStart(s[maxBytes]) {
		maxBytes--
	}
	return s[:maxBytes]
}

// TrimBlanks drops the trailing spaces that pad a char(n).
func TrimBlanks(s string) string {
	end := len(s)
	for end > 0 && s[end-1] == ' ' {
		end--
	}
	return s[:end]
}

// IsDigit reports whether r is one of 0 to 9.
func IsDigit(r rune) bool { return '0' <= r && r <= '9' }

// HexValue returns the value of a hexadecimal digit, or -1.
func HexValue(r rune) int {
	switch lower := r | 0x20; {
	case IsDigit(r):
		return int(r - '0')
	case 'a' <= lower && lower <= 'f':
		return int(lower-'a') + 10
	}
	return -1
}

// IsAlpha reports whether r is a letter. The digits of other scripts count as letters.
func IsAlpha(r rune) bool {
	return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}

// IsAlnum reports whether r is a letter or a digit.
func IsAlnum(r rune) bool { return IsDigit(r) || IsAlpha(r) }

// IsSpace reports whether r is white space at which a line may break.
func IsSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x85 && r != 0xa0 && r != 0x2007 && r != 0x202f
}
