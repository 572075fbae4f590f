package hashtable

import "github.com/tarn/tarn/kv/vector"

// A lookup branches on what it loads, so it waits for memory alone. These loops load the same places first, with no such
// branch, and the processor then waits for many at once. Their results only keep the loads from being optimized away.

// touchedRows is as many lookups as leave what they touch in the nearest cache.
const touchedRows = 256

//go:noinline
func (m *intMap) touch(keys []int64) (sum int32) {
	slots, shift := m.slots, m.shift
	for _, key := range keys {
		sum += slots[home(key, shift)].id
	}
	return sum
}

//go:noinline
func (m *stringMap) touchSlots(hashes []int32) (sum uint32) {
	for _, hash := range hashes {
		sum += m.slots[int(hash)&(len(m.slots)-1)].entry
	}
	return sum
}

// touchEntries takes the first entry in the place of one that cannot match.
func (m *stringMap) touchEntries(hashes []int32) {
	var strs [touchedRows]string
	for i := 0; i < len(hashes) && len(m.entries) > 0; i++ {
		slot := m.slots[int(hashes[i])&(len(m.slots)-1)]
		strs[i] = m.entries[(max(slot.entry, 1)-1)*uint32(vector.BoolInt(slot.hash == uint32(hashes[i])))].text
	}
	vector.Touch(strs[:len(hashes)])
}
