package hashtable

import (
	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/kv/vector"
)

// A stringMap gives strings the ids of a column. Its slots hold part of each hash, so it grows without reading a
// string, and reads one only to confirm a match.
type stringMap struct {
	slots   []stringSlot
	entries []stringEntry
}

type stringSlot struct {
	hash  uint32
	entry uint32 // Plus one; 0 marks an empty slot.
}

type stringEntry struct {
	text string
	id   int32
}

func (c *column) stringID(s string, insert bool) int32 {
	return c.hashedID(s, uint32(xxh3.HashString(s)), insert)
}

// numberStrings takes a stretch of strings through each step together.
func (c *column) numberStrings(strs []string, ids []int32, insert bool) {
	for from := 0; from < len(ids); from += touchedRows {
		to := min(from+touchedRows, len(ids))
		strs, ids := strs[from:to], ids[from:to]
		vector.Touch(strs)
		for i, s := range strs {
			ids[i] = int32(xxh3.HashString(s))
		}
		if len(c.strings.slots) > sparseSlots {
			c.strings.touchSlots(ids)
			c.strings.touchEntries(ids)
		}
		for i, s := range strs {
			ids[i] = c.hashedID(s, uint32(ids[i]), insert)
		}
	}
}

func (c *column) hashedID(s string, hash uint32, insert bool) int32 {
	m := &c.strings
	if insert && 2*len(m.entries) >= len(m.slots) {
		m.grow()
	} else if m.slots == nil {
		return Absent
	}
	for at := hash; ; at++ {
		switch slot := &m.slots[at&uint32(len(m.slots)-1)]; {
		case slot.entry == 0 && !insert:
			return Absent
		case slot.entry == 0:
			m.entries = append(m.entries, stringEntry{s, c.ints.reserve()})
			*slot = stringSlot{hash, uint32(len(m.entries))}
			return c.ints.count - 1
		case slot.hash == hash && m.entries[slot.entry-1].text == s:
			return m.entries[slot.entry-1].id
		}
	}
}

func (m *stringMap) grow() {
	old := m.slots
	m.slots = make([]stringSlot, max(16, 2*len(old)))
	m.entries = append(make([]stringEntry, 0, len(m.slots)/2), m.entries...)
	mask := uint32(len(m.slots) - 1)
	for _, slot := range old {
		if slot.entry != 0 {
			at := slot.hash
			for m.slots[at&mask].entry != 0 {
				at++
			}
			m.slots[at&mask] = slot
		}
	}
}
