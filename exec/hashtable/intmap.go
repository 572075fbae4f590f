package hashtable

import "math/bits"

// An intMap numbers integers, by open addressing. It holds no pointers for the collector to trace.
type intMap struct {
	slots []slot
	shift uint8
	count int32
}

type slot struct {
	key int64
	id  int32 // Plus one; 0 marks an empty slot.
}

const (
	// Multiplying by 2^64 over the golden ratio spreads runs of integers evenly.
	golden = 0x9e3779b97f4a7c15
	// While a map fits the processor's cache it is kept sparse, since a collision costs a mispredicted branch.
	sparseSlots = 1 << 14
)

func home(key int64, shift uint8) uint64 { return uint64(key) * golden >> (shift & 63) }

// reserve returns an id that no integer gets.
func (m *intMap) reserve() int32 {
	m.count++
	return m.count - 1
}

// number is id for many keys. Its loop handles only the common case, a key in its first slot.
func (m *intMap) number(keys []int64, ids []int32, insert bool) {
	if m.slots == nil && insert {
		m.grow()
	}
	slots, shift, keys := m.slots, m.shift, keys[:len(ids)]
	for i, key := range keys {
		if at := home(key, shift); at < uint64(len(slots)) {
			if s := slots[at]; s.key == key && s.id != 0 || s.id == 0 && !insert {
				ids[i] = s.id - 1
				continue
			}
		}
		ids[i] = m.id(key, insert)
		slots, shift = m.slots, m.shift
	}
}

func (m *intMap) id(key int64, insert bool) int32 {
	n := len(m.slots)
	if insert && (2*int(m.count) >= n || n < sparseSlots && 4*int(m.count) >= n) {
		m.grow()
	} else if n == 0 {
		return Absent
	}
	s := m.probe(key)
	if s.id == 0 && insert {
		*s = slot{key, m.reserve() + 1}
	}
	return s.id - 1
}

// probe returns the key's slot, or the empty one where it belongs.
func (m *intMap) probe(key int64) *slot {
	mask := uint64(len(m.slots) - 1)
	at := home(key, m.shift)
	for m.slots[at].id != 0 && m.slots[at].key != key {
		at = (at + 1) & mask
	}
	return &m.slots[at]
}

func (m *intMap) grow() {
	old := m.slots
	m.slots = make([]slot, max(16, 2*len(old)))
	m.shift = uint8(64 - bits.TrailingZeros(uint(len(m.slots))))
	for _, s := range old {
		if s.id != 0 {
			*m.probe(s.key) = s
		}
	}
}
