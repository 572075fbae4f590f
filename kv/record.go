package kv

import (
	"sync"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
)

// A Record is everything that one commit did. It is immutable once committed.
type Record struct {
	schema.Stamp
	Catalog []CatalogChange
	Tables  []TableChange
	// A table's rows change either through Rows or through Bulk, never both.
	Rows []RowChange
	Bulk []BulkChange
}

// A TableChange creates a table or changes its columns, or with a nil Schema drops it and the counter of its id.
type TableChange struct {
	Table  TableID
	Schema *schema.Table
}

// A RowChange holds a row's encoded images. Old is empty for an insert, and New for a delete.
type RowChange struct {
	Table         TableID
	Key, Old, New string
}

// A BulkChange is one step of a big write. It names files in place of holding rows.
type BulkChange struct {
	Table TableID
	// Span covers the keys that it touches.
	Span codec.Span
	// Added is the file of its new rows, if it has any.
	Added string
	// Removed lists the settled rows that it replaced or deleted, by file, and RemovedHot the hot ones.
	Removed    map[string]RowSet
	RemovedHot []RowChange
}

func (r *Record) size() int {
	const overheadBytes = 64
	size := overheadBytes * (2 + len(r.Tables) + len(r.Rows))
	for i := range r.Rows {
		size += len(r.Rows[i].Key) + len(r.Rows[i].Old) + len(r.Rows[i].New)
	}
	for _, bulk := range r.Bulk {
		size += 4 * overheadBytes * (1 + len(bulk.RemovedHot))
		for _, rows := range bulk.Removed {
			for _, bits := range rows {
				size += 8 * len(bits)
			}
		}
	}
	return size
}

// maxHistoryBytes bounds the records kept for an old snapshot. Past it, conflicts are judged by table and not by key.
const maxHistoryBytes = 64 << 20

// history holds the records of the latest commits, against which transactions test what they read.
type history struct {
	mu      sync.Mutex
	first   uint64 // The commit of records[0].
	records []*Record
	bytes   int
}

func (h *history) add(r *Record, horizon uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.records, h.bytes = append(h.records, r), h.bytes+r.size()
	for len(h.records) > 0 && (h.first <= horizon || h.bytes > maxHistoryBytes) {
		h.bytes -= h.records[0].size()
		h.records[0], h.records = nil, h.records[1:]
		h.first++
	}
}

// between appends the records of the commits after from, up to and including to, unless some are no longer kept.
func (h *history) between(dst []*Record, from, to uint64) (_ []*Record, complete bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if from+1 < h.first {
		return dst, false
	}
	return append(dst, h.records[from+1-h.first:to+1-h.first]...), true
}
