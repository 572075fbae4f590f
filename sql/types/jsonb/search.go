package jsonb

import (
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// separatorLen is the length of ", " and of ": ".
const separatorLen = 2

// Number returns the value of a number.
func Number(v string) decimal.Decimal {
	d, _ := decimal.Parse(v) // Canonical numbers are in range.
	return d
}

// Integer returns a number rounded to an integer, if that fits so many bits.
func Integer(v string, bits int) (n int64, ok bool) {
	n, ok = Number(v).Int64()
	return n, ok && n<<(64-bits)>>(64-bits) == n
}

// A Key is an object key made ready for lookups.
type Key struct {
	quoted string
	length int
}

// NewKey prepares a key.
func NewKey(name string) Key { return Key{jsontext.Quote(name), len(name)} }

// In returns the key's value in v, if v is an object that has it.
func (k Key) In(v string) (value string, found bool) {
	if v[0] != '{' {
		return "", false
	}
	start, found := k.seek(v, 1)
	if !found {
		return "", false
	}
	return v[start:jsontext.Skip(v, start)], true
}

// seek returns the start of the key's value, among the members of an object from position i on.
func (k Key) seek(object string, i int) (start int, found bool) {
	for i < len(object)-1 {
		keyEnd := jsontext.Skip(object, i)
		key := object[i:keyEnd]
		if key == k.quoted {
			return keyEnd + separatorLen, true
		}
		if len(key)-len(`""`) > k.length && strings.IndexByte(key, '\\') < 0 {
			break // Keys are sorted by length.
		}
		i = jsontext.Skip(object, keyEnd+separatorLen) + separatorLen
	}
	return 0, false
}

// ExistsIn is the ? operator: whether k is a key of v, an element of v, or v itself.
func (k Key) ExistsIn(v string) bool {
	if v[0] == '{' {
		_, found := k.seek(v, 1)
		return found
	}
	return Contains(v, k.quoted)
}

// Contains is the @> operator.
func Contains(v, part string) bool {
	if jsontext.KindOf(v) == jsontext.Array && jsontext.KindOf(part).IsScalar() { // Allowed at the top level only.
		return someElementContains(v, part)
	}
	return contains(v, part)
}

func contains(v, part string) bool {
	switch kind := jsontext.KindOf(v); {
	case kind.IsScalar():
		return equalScalars(v, part)
	case kind != jsontext.KindOf(part):
		return false
	case kind == jsontext.Array:
		return containsElements(v, part)
	}
	i := 1 // Both objects are in key order, so one pass over each will do.
	for key, value := range jsontext.Members(part) {
		start, found := Key{key, len(key) - len(`""`)}.seek(v, i)
		if !found {
			return false
		}
		end := jsontext.Skip(v, start)
		if !contains(v[start:end], value) {
			return false
		}
		i = end + separatorLen
	}
	return true
}

func containsElements(array, part string) bool {
	// Two long arrays would otherwise cost the product of their lengths.
	const longBytes = 256
	var spelled map[string]bool
	if len(part) > longBytes {
		spelled = map[string]bool{}
		for element := range jsontext.Values(array) {
			spelled[element] = true
		}
	}
	for element := range jsontext.Values(part) {
		if !spelled[element] && !someElementContains(array, element) {
			return false
		}
	}
	return true
}

func someElementContains(array, part string) bool {
	for element := range jsontext.Values(array) {
		if contains(element, part) {
			return true
		}
	}
	return false
}
