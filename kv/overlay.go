package kv

import (
	"slices"
	"sync/atomic"

	"github.com/tarn/tarn/kv/btree"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
)

// An overlay is a transaction's writes to one table, as layers over its snapshot: runs on disk, oldest first, and
// then memory. A layer hides the rows beneath it that it replaces or deletes. Adding a run makes a new overlay, so
// that statements and savepoints from before it still find the old one.
type overlay struct {
	since    uint64 // The write that made it.
	runs     []*run
	memory   memoryLayer
	previous *overlay
}

// asOf returns the overlay that was current after the given write, or nil.
func (o *overlay) asOf(write uint64) *overlay {
	for o != nil && o.since > write {
		o = o.previous
	}
	return o
}

// find returns what the transaction made of a key up to the given write, and whether it wrote the key at all.
func (o *overlay) find(key string, write uint64) (at place, written bool, err error) {
	if o == nil {
		return place{}, false, nil
	}
	if w := o.memory.find(key, write); w != nil {
		return place{row: w.row}, true, nil
	}
	for _, r := range slices.Backward(o.runs) {
		if r.puts != nil {
			if pos, found, err := r.puts.Find(key); found || err != nil {
				return place{part: r.puts, pos: pos}, true, err
			}
		}
		if r.kills != nil {
			if found, err := r.kills.Contains(key); found || err != nil {
				return place{}, true, err
			}
		}
	}
	return place{}, false, nil
}

// overlayFor returns the overlay that takes the transaction's next write to a table.
func (t *Txn) overlayFor(id TableID) *overlay {
	o := t.overlays[id]
	if o == nil {
		o = &overlay{since: t.lastWrite + 1}
		t.overlays[id] = o
	}
	return o
}

// addRun puts a run over a table's earlier runs. It must already hold whatever was in memory.
func (t *Txn) addRun(id TableID, r *run) {
	old := t.overlayFor(id)
	t.memoryRows, t.memoryBytes = t.memoryRows-len(old.memory.log), t.memoryBytes-old.memory.bytes
	o := &overlay{
		since: t.nextWrite(), runs: append(slices.Clip(old.runs), r),
		previous: old,
	}
	t.overlays[id] = o
	// Forget the overlays that no mark leads to, or their memory would add up.
	for kept, until := o, o.since; kept.previous != nil; {
		candidate := kept.previous
		if slices.ContainsFunc(t.marks, func(mark uint64) bool { return candidate.since <= mark && mark < until }) {
			kept = candidate
		} else {
			kept.previous = candidate.previous
		}
		until = candidate.since
	}
}

// A memoryLayer holds small writes by key.
type memoryLayer struct {
	rows  btree.Tree[pending]
	log   []*btree.Node[pending] // The node of each write, in order.
	bytes int
}

// pending is the writes to one key, newest first.
type pending struct{ newest atomic.Pointer[write] }

type write struct {
	number uint64
	row    string // Empty for a delete.
	schema *schema.Table
	older  *write
	// hides says that a lower layer has a row of this key, and old is that row if a commit must remove it.
	hides bool
	old   string
}

func (p *pending) asOf(number uint64) *write {
	w := p.newest.Load()
	for w != nil && w.number > number {
		w = w.older
	}
	return w
}

func (m *memoryLayer) find(key string, number uint64) *write {
	if node := m.rows.Find(key); node != nil {
		return node.Value.asOf(number)
	}
	return nil
}

func (w *write) size(key string) int {
	return len(key) + len(w.row) + len(w.old) + 2*versionOverheadBytes
}

// put records a write in memory.
func (t *Txn) put(id TableID, key string, w *write) {
	m := &t.overlayFor(id).memory
	node := m.rows.Insert(key)
	if w.older = node.Value.newest.Load(); w.older != nil {
		w.hides, w.old = w.older.hides, w.older.old
	}
	w.number = t.nextWrite()
	node.Value.newest.Store(w)
	m.log, m.bytes = append(m.log, node), m.bytes+w.size(key)
	t.memoryRows, t.memoryBytes = t.memoryRows+1, t.memoryBytes+w.size(key)
}

func (m *memoryLayer) undo(number uint64) {
	for ; len(m.log) > 0; m.log = m.log[:len(m.log)-1] {
		node := m.log[len(m.log)-1]
		w := node.Value.newest.Load()
		if w.number <= number {
			return
		}
		node.Value.newest.Store(w.older)
		m.bytes -= w.size(node.Key)
	}
}

func (m *memoryLayer) appendChanges(changes []RowChange, id TableID) []RowChange {
	for node := range m.rows.Within(codec.Span{}) {
		if w := node.Value.newest.Load(); w != nil && (w.row != "" || w.old != "") {
			changes = append(changes, RowChange{id, node.Key, w.old, w.row})
		}
	}
	return changes
}
