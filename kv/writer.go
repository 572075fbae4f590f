package kv

import (
	"context"
	"sync"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// A DuplicateKeyError refuses a new row whose key is taken.
type DuplicateKeyError struct {
	// Row is the refused row, with all the columns that were given to the Writer.
	Row []vector.Datum
}

func (*DuplicateKeyError) Error() string { return "duplicate key" }

func duplicateKey(b *vector.Batch, row int) error {
	e := &DuplicateKeyError{}
	for _, col := range b.Cols {
		e.Row = append(e.Row, col.Get(row))
	}
	return e
}

// A Writer inserts, updates or deletes rows of one table. It gathers them, and a flush then takes their locks, checks
// them and writes them: a few to the transaction's memory, many straight to a segment.
type Writer struct {
	// KeepVersions is for copying a table: rows keep the version and time that they come with.
	KeepVersions bool

	txn       *Txn
	id        TableID
	schema    *schema.Table
	keyColumn int

	before, after *vector.Batch
	rows, bytes   int
	bulk          bool // The statement has already written a run.
	parked        []*part
	ahead         *newRows
	writing       sync.WaitGroup
	buf           []byte
}

// NewWriter returns a writer that can serve any number of statements of one kind, while the schema lasts.
func (t *Txn) NewWriter(id TableID, s *schema.Table) *Writer {
	return &Writer{txn: t, id: id, schema: s, keyColumn: len(s.Stored())}
}

// Add gathers changes. Before holds rows as they were read, or is nil for an insert; after holds what they become, or
// is nil for a delete. Each has the table's stored columns, then the key, then any that an error should report.
// No row may be changed twice between two flushes.
func (w *Writer) Add(before, after *vector.Batch) {
	w.gather(&w.before, before)
	w.gather(&w.after, after)
}

func (w *Writer) gather(buffer **vector.Batch, rows *vector.Batch) {
	if rows == nil {
		return
	}
	if *buffer == nil {
		*buffer = vector.NewBatch(rows.Kinds())
	}
	(*buffer).Append(rows)
	w.rows, w.bytes = (*buffer).Rows, w.bytes+rows.Size()
}

// Bytes is the size of what has been gathered.
func (w *Writer) Bytes() int { return w.bytes }

// Full reports whether the caller should flush before adding more.
func (w *Writer) Full() bool {
	return w.rows >= w.txn.store.options.SegmentRows || w.bytes >= 2*w.txn.store.options.TxnBytes
}

// Reset forgets what has been gathered, at the end of a statement.
func (w *Writer) Reset() {
	if w.ahead != nil {
		if w.writing.Wait(); w.ahead.file != nil {
			w.txn.store.removeParts([]*part{w.ahead.file})
		}
	}
	w.bulk, w.parked, w.ahead = false, nil, nil
	w.clear()
}

// clear keeps the memory of a big write, which is likely to need as much again.
func (w *Writer) clear() {
	for _, rows := range [...]*vector.Batch{w.before, w.after} {
		if rows != nil && w.bulk {
			rows.Reset(0)
		} else if rows != nil {
			rows.Clear()
		}
	}
	w.rows, w.bytes = 0, 0
}

// Flush writes what has been gathered or parked. Old keys go before new ones are checked, so rows may trade keys.
// A table must be flushed before its indexes, which rely on its row locks.
func (w *Writer) Flush(ctx context.Context) error {
	if err := w.flush(ctx); err != nil || w.parked == nil || w.txn.stale {
		return err
	}
	return w.insertParked(ctx)
}

func (w *Writer) flush(ctx context.Context) error {
	defer w.clear()
	t := w.txn
	if err := w.catchUp(ctx); err != nil || w.rows == 0 || t.stale && w.schema.Index {
		return err
	}
	if w.bulk = w.bulk || w.KeepVersions || w.rows >= t.store.options.BulkRows || w.bytes >= t.store.options.TxnBytes; w.bulk {
		return w.flushRun(ctx)
	}
	if err := w.flushRows(ctx); err != nil {
		return err
	}
	if t.holdsTooMuch() {
		for id := range t.overlays {
			if err := t.spill(id); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) keys(b *vector.Batch) []string {
	if b == nil {
		return nil
	}
	return b.Cols[w.keyColumn].Strings()
}

func (w *Writer) encode(b *vector.Batch, row int) string {
	w.buf = w.schema.AppendRow(w.buf[:0], b, row)
	return string(w.buf)
}

// removalLock is the mode in which to lock the old version of a row. It is 0 for the entries of a plain index, which
// nobody reaches without their row's lock.
func removalLock(s *schema.Table, keyStays bool) lock.Mode {
	switch {
	case s.Index && !s.Contended:
		return 0
	case s.Index:
		return lock.Write
	case keyStays:
		return lock.Write | lock.ForNoKeyUpdate
	}
	return lock.Write | lock.ForUpdate
}

// flushRows writes the gathered rows to the transaction's memory.
func (w *Writer) flushRows(ctx context.Context) error {
	if err := w.lockOldRows(ctx); err != nil || w.before != nil && w.txn.stale {
		return err
	}
	for row := range w.rows {
		w.replace(row)
	}
	for row := range w.rows {
		if w.after != nil && !w.keyStays(row) {
			if err := w.insert(ctx, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) keyStays(row int) bool {
	return w.before != nil && w.after != nil && w.keys(w.before)[row] == w.keys(w.after)[row]
}

func (w *Writer) lockOldRows(ctx context.Context) (err error) {
	for row, key := range w.keys(w.before) {
		if mode := removalLock(w.schema, w.keyStays(row)); !w.schema.Index {
			err = w.txn.LockRow(ctx, w.id, key, mode, true)
		} else if mode != 0 {
			err = w.txn.Locks.Acquire(ctx, lock.Resource{Space: uint64(w.id), Key: key}, mode, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// replace removes the old version of a row, if it has one, and writes the new one if that has the same key.
func (w *Writer) replace(row int) {
	if w.before == nil {
		return
	}
	change := &write{schema: w.schema, hides: true, old: w.encode(w.before, row)}
	if w.keyStays(row) {
		change.row = w.encode(w.after, row)
	}
	w.txn.put(w.id, w.keys(w.before)[row], change)
}

// insert writes a row under a key that is new to it.
func (w *Writer) insert(ctx context.Context, row int) error {
	t, key, hides := w.txn, w.keys(w.after)[row], w.mayRepeatEntries()
	if w.schema.Contended {
		state, err := t.Reserve(ctx, w.id, key)
		if err != nil {
			return err
		} else if state >= Taken {
			return duplicateKey(w.after, row)
		}
		if hides = state == Vacated; hides {
			t.reuseKey(w.id)
		}
	}
	t.put(w.id, key, &write{schema: w.schema, hides: hides, row: w.encode(w.after, row)})
	return nil
}

// mayRepeatEntries reports whether new keys that are not checked may be in the snapshot: a row under a vacated key can
// have the same index entries as the row that it hides.
func (w *Writer) mayRepeatEntries() bool {
	return w.txn.reusedKey && w.schema.Index && !w.schema.Contended
}

// KeyState says whether a key is free for a new row.
type KeyState uint8

// The states of a key, as of the newest commit and the transaction's own writes.
const (
	Vacant      KeyState = iota
	Vacated              // Free, but the snapshot still shows a row there.
	Taken                // And the snapshot, or the transaction, has a row there too.
	TakenUnseen          // By a row that the snapshot does not show.
)

// Reserve waits out any other writer of a key, keeps the next ones out, and reports whether the key is free.
func (t *Txn) Reserve(ctx context.Context, id TableID, key string) (KeyState, error) {
	if err := t.Locks.Acquire(ctx, lock.Resource{Space: uint64(id), Key: key}, lock.Write, true); err != nil {
		return 0, err
	}
	latest := t.store.acquire()
	defer latest.release()
	return t.keyState(latest, id, key)
}

func (t *Txn) keyState(latest *Snapshot, id TableID, key string) (KeyState, error) {
	if at, written, err := t.overlays[id].find(key, newest); at.found() {
		return Taken, err
	} else if written {
		return Vacant, err
	}
	table := latest.table(id)
	unchanged := table.lastCommit.Load() <= t.snapshot.Commit
	at, err := table.find(key, latest.Commit)
	switch {
	case err != nil || unchanged && !at.found():
		return Vacant, err
	case unchanged:
		return Taken, nil
	}
	seen, err := t.snapshot.table(id).find(key, t.snapshot.Commit)
	switch {
	case at.found() && seen.found():
		return Taken, err
	case at.found():
		return TakenUnseen, err
	case seen.found():
		return Vacated, err
	}
	return Vacant, err
}

// mayHold reports whether the transaction, its snapshot or the newest commit may have a key in the span.
func (t *Txn) mayHold(latest *Snapshot, id TableID, span codec.Span) bool {
	if o := t.overlays[id]; o != nil {
		for _, r := range o.runs {
			if r.puts != nil && r.puts.overlaps(span) {
				return true
			}
		}
	}
	return latest.table(id).mayHold(span) || t.snapshot.table(id).mayHold(span)
}
