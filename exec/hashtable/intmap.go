package hashtable

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tarn/tarn/kv/vector"
)

// An intMap numbers integers: in an array while they lie close together, as most keys do, and else by open addressing.
// It holds no pointers for the collector to trace.
type intMap struct {
	// direct, unless nil, has the id plus one of each key from base on.
	direct []int32
	base   int64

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

	// An array may have so many places for each key, or boldPlaces once a full batch shows that the job is large.
	placesPerKey = 24
	leastPlaces  = 1 << 10
	boldPlaces   = 1 << 18
	boldRows     = 1024
)

func home(key int64, shift uint8) uint64 { return uint64(key) * golden >> (shift & 63) }

// reserve returns an id that no integer gets.
func (m *intMap) reserve() int32 {
	m.count++
	return m.count - 1
}

func (m *intMap) empty() {
	clear(m.direct)
	clear(m.slots)
	m.count = 0
}

// number is id for many keys. Its loops handle only the common cases.
func (m *intMap) number(keys []int64, ids []int32, insert bool) {
	keys = keys[:len(ids)]
	for done := 0; done < len(keys); {
		switch {
		case !insert && m.slots == nil:
			m.findDirect(keys, ids)
			return
		case m.slots != nil:
			done += m.numberHashed(keys[done:], ids[done:], insert)
		default:
			done += m.insertDirect(keys[done:], ids[done:])
		}
		if done < len(keys) {
			m.makeRoom(keys[done:])
		}
	}
}

func (m *intMap) findDirect(keys []int64, ids []int32) {
	direct, base, ids := m.direct, m.base, ids[:len(keys)]
	if len(direct) == 0 {
		direct = noKeys
	}
	for i, key := range keys {
		inside := -vector.BoolInt(uint64(key-base) < uint64(len(direct)))
		ids[i] = direct[(key-base)&inside]&int32(inside) + Absent
	}
}

var noKeys = []int32{0}

// insertDirect stops at a key that has no place, and returns how many it has numbered.
func (m *intMap) insertDirect(keys []int64, ids []int32) int {
	direct, base, count, ids := m.direct, m.base, m.count, ids[:len(keys)]
	for i, key := range keys {
		at := uint64(key - base)
		if at >= uint64(len(direct)) {
			m.count = count
			return i
		}
		id := direct[at]
		if id == 0 {
			count++
			id, direct[at] = count, count
		}
		ids[i] = id - 1
	}
	m.count = count
	return len(keys)
}

// numberHashed stops at a new key for which there is no room, and returns how many it has numbered.
func (m *intMap) numberHashed(keys []int64, ids []int32, insert bool) int {
	slots, shift, mask, ids := m.slots, m.shift, uint64(len(m.slots)-1), ids[:len(keys)]
	for i, key := range keys {
		if i%touchedRows == 0 && len(slots) > 4*sparseSlots {
			m.touch(keys[i:min(i+touchedRows, len(keys))])
		}
		at := home(key, shift)
		for slots[at&mask].id != 0 && slots[at&mask].key != key {
			at++
		}
		s := &slots[at&mask]
		if s.id == 0 && insert {
			if int(m.count) >= capacity(len(slots)) {
				return i
			}
			*s = slot{key, m.reserve() + 1}
		}
		ids[i] = s.id - 1
	}
	return len(keys)
}

func capacity(slots int) int {
	if slots < sparseSlots {
		return slots / 4
	}
	return slots / 2
}

// all yields each key with its id plus one.
func (m *intMap) all(yield func(int64, int32) bool) {
	for at, id := range m.direct {
		if id != 0 && !yield(m.base+int64(at), id) {
			return
		}
	}
	for _, s := range m.slots {
		if s.id != 0 && !yield(s.key, s.id) {
			return
		}
	}
}

// makeRoom lays the map out again, with room for at least the first of the coming keys.
func (m *intMap) makeRoom(coming []int64) {
	old, lo, hi := *m, slices.Min(coming), slices.Max(coming)
	if first := slices.IndexFunc(m.direct, func(id int32) bool { return id != 0 }); first >= 0 {
		last := len(m.direct) - 1
		for m.direct[last] == 0 {
			last--
		}
		a, b := m.base+int64(first), m.base+int64(last)
		if lo, hi = min(lo, a), max(hi, b); a > b { // The array wraps around.
			lo, hi = math.MinInt64, math.MaxInt64
		}
		old.direct, old.base = m.direct[first:last+1], a
	}
	for _, s := range m.slots {
		if s.id != 0 {
			lo, hi = min(lo, s.key), max(hi, s.key)
		}
	}
	places := max(placesPerKey*uint64(int(m.count)+len(coming)), leastPlaces)
	if len(coming) >= boldRows {
		places = max(places, boldPlaces)
	}
	if spread := uint64(hi - lo); spread < places {
		// Keys that have once left the array tend to go on that way. Positions wrap around as the keys do.
		size := spread + 1
		if m.base = lo; m.count > 0 {
			m.base, size = lo-int64(size/4), 2*size+placesPerKey
		}
		m.direct, m.slots = make([]int32, size), nil
		if m.count > 0 && len(old.direct) > 0 && uint64(old.base-m.base) < size {
			copy(m.direct[old.base-m.base:], old.direct)
		}
		for _, s := range old.slots {
			if s.id != 0 {
				m.direct[s.key-m.base] = s.id
			}
		}
		return
	}
	size := max(16, 2*len(m.slots))
	expected := len(coming)
	if expected <= vector.BatchRows {
		expected /= 4 // A batch tends to repeat its keys. All the rows of a join's table do less.
	}
	for capacity(size) <= int(m.count)+expected {
		size *= 2
	}
	m.direct, m.slots, m.shift = nil, make([]slot, size), uint8(64-bits.TrailingZeros(uint(size)))
	for key, id := range old.all {
		m.place(key, id)
	}
}

// place stores a key that is not in the slots.
func (m *intMap) place(key int64, id int32) {
	mask := uint64(len(m.slots) - 1)
	at := home(key, m.shift)
	for m.slots[at&mask].id != 0 {
		at++
	}
	m.slots[at&mask] = slot{key, id}
}

// A pairMap numbers pairs of ids. It packs them as tightly as the second allows, so that few values make a small array.
type pairMap struct {
	intMap
	bits int // Of the second id.
}

// number replaces each first id by that of its pair. There are so many values of the second.
func (m *pairMap) number(first, second []int32, values int32, scratch []int64, insert bool) {
	if needed := bits.Len32(uint32(values)); needed > m.bits {
		m.repack(needed + needed/4)
	}
	shift, second, scratch := m.bits&63, second[:len(first)], scratch[:len(first)]
	for i, id := range first {
		scratch[i] = int64(id)<<shift | int64(second[i]) // With an Absent half it is negative, and in no map.
	}
	m.intMap.number(scratch, first, insert)
}

func (m *pairMap) repack(bits int) {
	keys := make([]int64, m.count)
	for key, id := range m.all {
		keys[id-1] = key>>m.bits<<min(bits, 31) | key&(1<<m.bits-1)
	}
	*m = pairMap{bits: min(bits, 31)}
	m.intMap.number(keys, make([]int32, len(keys)), true)
}
