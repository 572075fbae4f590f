package jsonb

import (
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// A member is a quoted key and its value.
type member struct{ key, value string }

func membersOf(object string) (members []member) {
	for key, value := range jsontext.Members(object) {
		members = append(members, member{key, value})
	}
	return members
}

func findMember(members []member, quotedKey string) (at int, found bool) {
	return slices.BinarySearchFunc(members, quotedKey, func(m member, key string) int { return compareQuotedKeys(m.key, key) })
}

func objectOf(members []member) string {
	size := len("{}")
	for _, m := range members {
		size += len(m.key) + len(m.value) + 2*separatorLen
	}
	out := append(make([]byte, 0, size), '{')
	for _, m := range members {
		out = append(append(append(separate(out), m.key...), ": "...), m.value...)
	}
	return codec.String(append(out, '}'))
}

// ArrayOf returns the array of the given values.
func ArrayOf(elements []string) (string, error) {
	size := 0
	for _, element := range elements {
		size += len(element) + separatorLen
	}
	if size > jsontext.MaxBytes {
		return "", jsontext.ErrTooLarge
	}
	array := "[" + strings.Join(elements, ", ") + "]"
	return array, jsontext.CheckLimits(array)
}

// Concat is the || operator. It merges two objects, and joins any other operands as arrays.
func Concat(a, b string) (string, error) {
	if jsontext.KindOf(a) == jsontext.Object && jsontext.KindOf(b) == jsontext.Object {
		members := append(membersOf(b), membersOf(a)...)
		slices.SortStableFunc(members, func(x, y member) int { return compareQuotedKeys(x.key, y.key) })
		merged := objectOf(slices.CompactFunc(members, func(x, y member) bool { return x.key == y.key }))
		return merged, jsontext.CheckLimits(merged)
	}
	var runs []string
	for _, v := range []string{a, b} {
		if jsontext.KindOf(v) == jsontext.Array {
			v = v[1 : len(v)-1]
		}
		if v != "" {
			runs = append(runs, v)
		}
	}
	return ArrayOf(runs)
}

var errDeleteFromScalar = pgerror.New(pgerror.InvalidParameterValue, "cannot delete from scalar")

// DeleteKeys removes the named members from an object, or those strings from an array.
func DeleteKeys(v string, names ...string) (string, error) {
	named := func(s string) bool {
		return jsontext.KindOf(s) == jsontext.String && slices.Contains(names, jsontext.Unquote(s))
	}
	switch jsontext.KindOf(v) {
	case jsontext.Object:
		return objectOf(slices.DeleteFunc(membersOf(v), func(m member) bool { return named(m.key) })), nil
	case jsontext.Array:
		return ArrayOf(slices.DeleteFunc(slices.Collect(jsontext.Values(v)), named))
	}
	return "", errDeleteFromScalar
}

// DeleteIndex removes an element from an array. Negative positions count from the end.
func DeleteIndex(v string, index int) (string, error) {
	switch kind := jsontext.KindOf(v); {
	case kind.IsScalar():
		return "", errDeleteFromScalar
	case kind == jsontext.Object:
		return "", pgerror.New(pgerror.InvalidParameterValue, "cannot delete from object using integer index")
	}
	elements := slices.Collect(jsontext.Values(v))
	if index < 0 {
		index += len(elements)
	}
	if index < 0 || index >= len(elements) {
		return v, nil
	}
	return ArrayOf(slices.Delete(elements, index, index+1))
}
