package codec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/vector"
)

// SortKeys returns the keys in order, and the row of each. Equal keys stay in the order of their rows.
func SortKeys(keys []string) (sorted []string, rows []int32) {
	rows = vector.Sequence(nil, 0, len(keys))
	if slices.IsSorted(keys) {
		return keys, rows
	}
	type entry struct {
		head, next int64 // The first 16 bytes decide most comparisons without leaving the array.
		row        int32
	}
	entries := make([]entry, len(keys))
	for i, key := range keys {
		entries[i] = entry{IntOfKey(key), IntOfKey(key[min(len(key), IntKeyLen):]), int32(i)}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.head != b.head:
			return cmp.Compare(a.head, b.head)
		case a.next != b.next:
			return cmp.Compare(a.next, b.next)
		}
		return cmp.Or(strings.Compare(keys[a.row], keys[b.row]), int(a.row-b.row))
	})
	sorted = make([]string, len(keys))
	for i, e := range entries {
		sorted[i], rows[i] = keys[e.row], e.row
	}
	return sorted, rows
}
