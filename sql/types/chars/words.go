package chars

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
)

// The functions here look at eight bytes at once. Most values in a table are too short to repay the set-up of the
// standard library's vector code, and too long for a loop over bytes.

const (
	wordBytes = 8
	lowBits   = 0x0101010101010101
	highBits  = 0x8080808080808080
)

func wordAt(s string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[i : i+wordBytes])) }

// IsASCII reports whether each byte of s is a character.
func IsASCII(s string) bool {
	var all uint64
	if len(s) < wordBytes {
		for i := range len(s) {
			all |= uint64(s[i])
		}
		return all&highBits == 0
	}
	all = wordAt(s, len(s)-wordBytes)
	for ; len(s) > 2*wordBytes; s = s[2*wordBytes:] {
		all |= wordAt(s, 0) | wordAt(s, wordBytes)
	}
	if len(s) > wordBytes {
		all |= wordAt(s, 0)
	}
	return all&highBits == 0
}

// AppendLower appends s in lower case.
func AppendLower(dst []byte, s string) []byte { return appendCase(dst, s, 'A', unicode.ToLower) }

// AppendUpper appends s in upper case.
func AppendUpper(dst []byte, s string) []byte { return appendCase(dst, s, 'a', unicode.ToUpper) }

// appendCase maps each character, given the first of the 26 in ASCII that this changes.
func appendCase(dst []byte, s string, first byte, to func(rune) rune) []byte {
	const letters, caseBit = 26, 0x20
	if len(s) >= wordBytes {
		var all uint64
		dst = slices.Grow(dst, len(s))
		room := dst[len(dst) : len(dst)+len(s)]
		// These carry into the high bit of a byte that is at least the first letter, and of one beyond the last.
		fromFirst, pastLast := uint64(0x80-first)*lowBits, uint64(0x80-first-letters)*lowBits
		for next := 0; next < len(s); next += wordBytes {
			i := min(next, len(s)-wordBytes)
			w := wordAt(s, i)
			binary.LittleEndian.PutUint64(room[i:], w^(w+fromFirst)&^(w+pastLast)&highBits/(0x80/caseBit))
			all |= w
		}
		if all&highBits == 0 {
			return dst[:len(dst)+len(s)]
		}
	}
	for _, r := range s {
		switch {
		case r >= utf8.RuneSelf:
			dst = utf8.AppendRune(dst, to(r))
		case byte(r)-first < letters:
			dst = append(dst, byte(r)^caseBit)
		default:
			dst = append(dst, byte(r))
		}
	}
	return dst
}
