// Package jsontext checks, walks and writes JSON text. It serves both json and jsonb, which are held as text.
//
// Invariants:
//  1. Only Validate accepts arbitrary input. Everything else takes one valid value with no space around it.
//  2. Walking builds no tree and does not allocate: the parts of a value are substrings of it.
package jsontext

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
)

// Kind is the type of a JSON value. Kinds are declared in jsonb's sort order.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	String
	Number
	Boolean
	Array
	Object
)

// KindOf returns the kind of the value with which v starts.
func KindOf(v string) Kind {
	switch v[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

// String returns the name that json_typeof gives.
func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// IsScalar reports whether k is neither array nor object.
func (k Kind) IsScalar() bool { return k < Array }

// Trim removes the space around a valid document.
func Trim(s string) string {
	end := len(s)
	for s[end-1] <= ' ' {
		end--
	}
	return s[SkipSpace(s, 0):end]
}

// SkipSpace returns the position of the first token at or after i. There must be one.
func SkipSpace(s string, i int) int {
	for s[i] <= ' ' {
		i++
	}
	return i
}

// SkipSeparator returns the position of the token after the comma or colon that comes next. If a closing bracket
// comes next, it returns the position of that.
func SkipSeparator(s string, i int) int {
	for separates[s[i]] {
		i++
	}
	return i
}

var (
	separates  = byteSet(",: \t\r\n")
	endsScalar = byteSet(",]} \t\r\n")
	structural = byteSet(`"[]{}`)
)

func byteSet(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

// Skip returns the position after the value that starts at i.
func Skip(s string, i int) int {
	switch s[i] {
	case '"':
		return skipString(s, i)
	case '[', '{':
		end, _ := skipContainer(s, i)
		return end
	}
	for i < len(s) && !endsScalar[s[i]] {
		i++
	}
	return i
}

func skipString(s string, i int) int {
	for i++; i+8 <= len(s); i += 8 {
		w := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		if hits := ((w ^ '"'*ones - ones) | (w ^ '\\'*ones - ones)) &^ w & highs; hits != 0 {
			if i += bits.TrailingZeros64(hits) / 8; s[i] == '"' {
				return i + 1
			}
			break
		}
	}
	for ; ; i += 2 {
		if i = nextSpecial(s, i); s[i] == '"' {
			return i + 1
		}
	}
}

func skipContainer(s string, i int) (end, deepest int) {
	for depth := 0; ; {
		for !structural[s[i]] {
			i++
		}
		switch s[i] {
		case '"':
			i = skipString(s, i)
			continue
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		default:
			depth--
		}
		if i++; depth == 0 {
			return i, deepest
		}
	}
}

// Members yields the keys, still quoted, and the values of an object.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for i := SkipSpace(object, 1); object[i] != '}'; {
			keyEnd := skipString(object, i)
			start := SkipSeparator(object, keyEnd)
			end := Skip(object, start)
			if !yield(object[i:keyEnd], object[start:end]) {
				return
			}
			i = SkipSeparator(object, end)
		}
	}
}

// Values yields the elements of an array or the values of an object.
func Values(container string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := SkipSpace(container, 1); i < len(container)-1; {
			if container[0] == '{' {
				i = SkipSeparator(container, skipString(container, i))
			}
			end := Skip(container, i)
			if !yield(container[i:end]) {
				return
			}
			i = SkipSeparator(container, end)
		}
	}
}

// Len is the number of elements in an array.
func Len(array string) (n int) {
	for range Values(array) {
		n++
	}
	return n
}

// Element returns an array's element by position. Negative positions count from the end.
func Element(array string, index int) (element string, found bool) {
	if index < 0 {
		index += Len(array)
	}
	for element := range Values(array) {
		if index == 0 {
			return element, true
		}
		index--
	}
	return "", false
}

// Field returns the value of an object's last member with the given key.
func Field(object, key string) (value string, found bool) {
	for k, v := range Members(object) {
		if Unquote(k) == key {
			value, found = v, true
		}
	}
	return value, found
}

// Text returns v as the ->> operator gives it: a string loses its quotes, and null has no text.
func Text(v string) (text string, ok bool) {
	if KindOf(v) == String {
		return Unquote(v), true
	}
	return v, KindOf(v) != Null
}

// AppendWithoutNulls appends v, with no spaces, less its members that are null, and such elements too if inArrays.
func AppendWithoutNulls(dst []byte, v string, inArrays bool) []byte {
	var key string // Held back until its value is known to stay.
	for i := 0; i < len(v); {
		if separates[v[i]] {
			i++
			continue
		}
		start := i
		if v[i] == '"' || !structural[v[i]] {
			i = Skip(v, i)
		} else {
			i++
		}
		token := v[start:i]
		switch {
		case token == "]" || token == "}":
			dst = append(dst, token...)
		case i < len(v) && v[SkipSpace(v, i)] == ':':
			key = token
		case token == "null" && start > 0 && (key != "" || inArrays):
			key = ""
		default:
			if start > 0 && strings.IndexByte("[{", dst[len(dst)-1]) < 0 {
				dst = append(dst, ',')
			}
			if key != "" {
				dst, key = append(AppendRequoted(dst, key), ':'), ""
			}
			if KindOf(token) == String {
				dst = AppendRequoted(dst, token)
			} else {
				dst = append(dst, token...)
			}
		}
	}
	return dst
}
