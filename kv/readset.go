package kv

import (
	"slices"
	"sync"

	"github.com/tarn/tarn/kv/codec"
)

// A readSet is what a transaction has asked for, whether or not it found rows there.
type readSet struct {
	mu      sync.Mutex // Parallel workers add to it.
	entries []read
	keys    []byte // The text of the entries, end to end.
	records []*Record
}

// A read is a key, or a span if it is not a point.
type read struct {
	table           TableID
	start, mid, end int // The key or the span's Lo is keys[start:mid], and Hi is keys[mid:end].
	point           bool
}

// maxReads bounds the set. Past it, a read of anything counts as a read of its whole table.
const maxReads = 1 << 17

func (s *readSet) add(table TableID, span codec.Span, point bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.entries) >= maxReads {
		span, point = codec.Span{}, false
		if slices.ContainsFunc(s.entries[maxReads:], func(r read) bool { return r.table == table }) {
			return
		}
	}
	start := len(s.keys)
	s.keys = append(append(s.keys, span.Lo...), span.Hi...)
	s.entries = append(s.entries, read{table, start, start + len(span.Lo), len(s.keys), point})
}

func (s *readSet) truncate(n int) {
	if n < len(s.entries) {
		s.keys, s.entries = s.keys[:s.entries[n].start], s.entries[:n]
	}
}

func (s *readSet) span(r read) codec.Span {
	return codec.Span{Lo: codec.String(s.keys[r.start:r.mid]), Hi: codec.String(s.keys[r.mid:r.end])}
}

func (s *readSet) covers(r read, key string) bool {
	if r.point {
		return s.span(r).Lo == key
	}
	return s.span(r).Contains(key)
}

func (s *readSet) touches(r read, other codec.Span) bool {
	span := s.span(r)
	if r.point {
		return other.Contains(span.Lo)
	}
	return span.Overlaps(other.Lo, other.Hi)
}

// changedBetween reports whether any commit after one snapshot, up to another, changed something that was read.
func (s *readSet) changedBetween(store *Store, from, to *Snapshot) bool {
	if len(s.entries) == 0 {
		return false
	}
	var complete bool
	s.records, complete = store.history.between(s.records[:0], from.Commit, to.Commit)
	defer clear(s.records)
	if !complete {
		return slices.ContainsFunc(s.entries, func(r read) bool {
			return from.table(r.table).lastCommit.Load() > from.Commit || to.table(r.table).lastCommit.Load() > from.Commit
		})
	}
	wasRead := s.keyTest()
	for _, record := range s.records {
		for i := range record.Rows {
			if wasRead(record.Rows[i].Table, record.Rows[i].Key) {
				return true
			}
		}
		for _, bulk := range record.Bulk {
			if slices.ContainsFunc(s.entries, func(r read) bool { return r.table == bulk.Table && s.touches(r, bulk.Span) }) {
				return true
			}
		}
		for _, change := range record.Tables {
			if change.Schema == nil && slices.ContainsFunc(s.entries, func(r read) bool { return r.table == change.Table }) {
				return true
			}
		}
	}
	return false
}

// keyTest returns a test for whether a key was read. A large set first puts its points in a map.
func (s *readSet) keyTest() func(TableID, string) bool {
	const fewReads = 32
	type point struct {
		table TableID
		key   string
	}
	var points map[point]bool
	rest := s.entries
	if len(rest) > fewReads {
		points, rest = map[point]bool{}, nil
		for _, r := range s.entries {
			if r.point {
				points[point{r.table, s.span(r).Lo}] = true
			} else {
				rest = append(rest, r)
			}
		}
	}
	return func(table TableID, key string) bool {
		return points[point{table, key}] ||
			slices.ContainsFunc(rest, func(r read) bool { return r.table == table && s.covers(r, key) })
	}
}
