package codec

import (
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tarn/tarn/kv/vector"
)

// SortKeys returns the keys in order, and the row of each. Equal keys stay in the order of their rows.
func SortKeys(keys []string) (sorted []string, rows []int32) {
	rows = vector.Sequence(nil, 0, len(keys))
	if slices.IsSorted(keys) {
		return keys, rows
	}
	entries := make([]sortEntry, 2*len(keys))
	entries, spare := entries[:len(keys)], entries[len(keys):]
	for i, key := range keys {
		entries[i] = sortEntry{wordAt(key, 0), int32(i)}
	}
	sorter(keys).sort(entries, spare, 0, true)
	sorted = make([]string, len(keys))
	for i, e := range entries {
		sorted[i], rows[i] = keys[e.row], e.row
	}
	return sorted, rows
}

// A sortEntry holds eight bytes of a key, so that most of the work never leaves the array.
type sortEntry struct {
	word uint64
	row  int32
}

func wordAt(key string, offset int) uint64 {
	return uint64(IntOfKey(key[min(len(key), offset):])) ^ 1<<63
}

// A sorter is a radix sort from the most significant bits, which skips those on which its keys agree.
type sorter []string

const (
	digitBits      = 8
	insertionLimit = 24
	parallelLimit  = 1 << 16
)

// sort orders entries whose keys agree before an offset, and whose words are taken from there.
func (keys sorter) sort(entries, spare []sortEntry, offset int, mayShare bool) {
	if len(entries) <= insertionLimit {
		keys.insertionSort(entries)
		return
	}
	var differing uint64
	for {
		for _, e := range entries {
			differing |= e.word ^ entries[0].word
		}
		if differing != 0 {
			break
		}
		if offset += IntKeyLen; !keys.loadWords(entries, offset) {
			slices.SortStableFunc(entries, func(a, b sortEntry) int { return len(keys[a.row]) - len(keys[b.row]) })
			return
		}
	}
	starts := distribute(entries, spare, max(bits.Len64(differing)-digitBits, 0))
	mayShare = mayShare && len(entries) >= parallelLimit
	if mayShare {
		keys.share(entries, spare, offset, starts)
		return
	}
	for digit := range 1 << digitBits {
		if from, to := starts[digit], starts[digit+1]; to-from > 1 {
			keys.sort(entries[from:to], spare[from:to], offset, false)
		}
	}
}

// share sorts the buckets on all cores. One that holds most of the entries is shared in its turn.
func (keys sorter) share(entries, spare []sortEntry, offset int, starts [1<<digitBits + 1]int32) {
	var taken atomic.Int32
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for digit := taken.Add(1); digit <= 1<<digitBits; digit = taken.Add(1) {
				from, to := starts[digit-1], starts[digit]
				keys.sort(entries[from:to], spare[from:to], offset, 2*int(to-from) > len(entries))
			}
		})
	}
	workers.Wait()
}

// loadWords reports whether any key reaches the offset.
func (keys sorter) loadWords(entries []sortEntry, offset int) (reached bool) {
	for i, e := range entries {
		key := keys[e.row]
		entries[i].word, reached = wordAt(key, offset), reached || len(key) > offset
	}
	return reached
}

// distribute orders entries by one digit, and returns where each digit starts.
func distribute(entries, spare []sortEntry, shift int) (starts [1<<digitBits + 1]int32) {
	var next [1 << digitBits]int32
	for _, e := range entries {
		next[uint8(e.word>>shift)]++
	}
	for digit, count := range next {
		next[digit], starts[digit+1] = starts[digit], starts[digit]+count
	}
	for _, e := range entries {
		digit := uint8(e.word >> shift)
		spare[next[digit]] = e
		next[digit]++
	}
	copy(entries, spare)
	return starts
}

func (keys sorter) insertionSort(entries []sortEntry) {
	for i, e := range entries {
		for ; i > 0; i-- {
			if before := entries[i-1]; before.word < e.word || before.word == e.word && strings.Compare(keys[before.row], keys[e.row]) <= 0 {
				break
			}
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}
