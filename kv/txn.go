package kv

import (
	"context"
	"errors"
	"slices"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
)

// Isolation is what a transaction promises about its reads.
type Isolation uint8

// The isolation levels.
const (
	// ReadCommitted promises nothing across statements, so the snapshot may always move.
	ReadCommitted Isolation = iota
	// SnapshotIsolation moves the snapshot only if nothing read so far has changed.
	SnapshotIsolation
	// Serializable also makes that test at commit, so that a writer's reads and writes happen at one instant.
	Serializable
)

// ErrStale reports that a row to be changed or locked is newer than the snapshot. The caller may Retry.
var ErrStale = errors.New("row changed after the snapshot")

// A Txn buffers writes and holds locks until Commit or Rollback, after which it starts the next transaction.
// One goroutine uses it at a time, though many may read through its View.
type Txn struct {
	Locks     *lock.Owner
	Isolation Isolation
	// Pinned forbids moving the snapshot for the rest of the transaction, and Cursors does while it is above zero.
	Pinned  bool
	Cursors int
	// OnCommit, if set, is called if this transaction commits: once that is visible, and in the order of the commits.
	// It may run on another goroutine, and must not block.
	OnCommit func()

	store    *Store
	snapshot *Snapshot
	reads    readSet
	// stale means that the running statement cannot succeed, and only goes on to take its locks.
	stale bool
	// reusedKey means that the transaction has written a key that was Vacated, and masked lists the tables and indexes
	// in which the snapshot still has a row under such a key.
	reusedKey bool
	masked    []TableID

	// Writes are numbered, so that a statement or a savepoint is a number.
	lastWrite   uint64
	overlays    map[TableID]*overlay
	definitions []definition
	marks       []uint64 // Those not yet released.
	// savepointLocks is the lock mark of the last savepoint. Locks before it must outlast a rollback to there.
	savepointLocks          int
	memoryRows, memoryBytes int
	declaredBytes           int     // Its part of Store.txnBytes.
	files                   []*part // All that it has written.

	request request
	record  *Record
	runs    []*run // One for each of record.Bulk.
}

// A definition changes the catalog or, if it names one, a table.
type definition struct {
	write   uint64
	catalog CatalogChange
	table   TableChange
}

// NewTxn returns a transaction whose locks go by the given id.
func (s *Store) NewTxn(id int32) *Txn {
	t := &Txn{store: s, Locks: s.locks.NewOwner(id), overlays: map[TableID]*overlay{}}
	t.request = request{txn: t, wake: make(chan struct{}, 1)}
	return t
}

// Locks lists every wait for a lock, and what is held of the resources that pass a test.
func (s *Store) Locks(held func(lock.Resource) bool) []lock.Entry { return s.locks.List(held) }

// Rollback ends the transaction and forgets its writes.
func (t *Txn) Rollback() { t.end() }

func (t *Txn) end() {
	t.Locks.ReleaseTo(0) // First, since claims read the files.
	t.store.removeParts(t.files)
	t.setSnapshot(nil)
	t.reads.truncate(0)
	t.OnCommit = nil
	t.declare(0)
	clear(t.overlays)
	t.definitions, t.files, t.record, t.runs, t.marks = nil, nil, nil, nil, t.marks[:0]
	t.Pinned, t.stale, t.reusedKey, t.savepointLocks, t.memoryRows, t.memoryBytes = false, false, false, 0, 0, 0
	t.nextWrite() // A view that is closed late must not release a mark of the next transaction.
}

// holdsTooMuch reports whether its writes should move to disk: because they are many, or because those of all are.
func (t *Txn) holdsTooMuch() bool {
	const smallShare, largeTxns = 64, 4
	limit := t.store.options.TxnBytes
	if t.memoryBytes < limit/smallShare {
		t.declare(0)
		return false
	}
	t.declare(t.memoryBytes)
	return t.memoryBytes > limit || t.store.txnBytes.Load() > int64(largeTxns*limit)
}

func (t *Txn) declare(bytes int) {
	if bytes != t.declaredBytes {
		t.store.txnBytes.Add(int64(bytes - t.declaredBytes))
		t.declaredBytes = bytes
	}
}

func (t *Txn) setSnapshot(s *Snapshot) {
	if t.snapshot != nil {
		t.snapshot.release()
	}
	t.snapshot, t.masked = s, nil
}

// Snapshot returns what the transaction reads, or nil before its first statement.
func (t *Txn) Snapshot() *Snapshot { return t.snapshot }

// StartStatement takes the snapshot, if this is the first statement or each has its own.
func (t *Txn) StartStatement() {
	if t.stale = false; t.snapshot == nil || t.Isolation == ReadCommitted {
		t.setSnapshot(t.store.acquire())
	} else if t.masked != nil {
		t.Advance()
	}
}

// Masks reports whether the transaction has reused a key of a table or an index, and so hidden a row that its snapshot
// has. The table and its indexes then disagree about that row, until the snapshot moves.
func (t *Txn) Masks(id TableID) bool { return slices.Contains(t.masked, id) }

func (t *Txn) reuseKey(id TableID) {
	if t.reusedKey = true; !t.Masks(id) {
		t.masked = append(t.masked, id)
	}
}

// Advance moves the snapshot to the newest commit if that is the same as having begun there, and reports whether it is there.
func (t *Txn) Advance() bool {
	latest := t.store.acquire()
	if t.snapshot != nil && t.snapshot.Commit != latest.Commit && t.Isolation != ReadCommitted &&
		(t.Pinned || t.Cursors > 0 || t.reads.changedBetween(t.store, t.snapshot, latest)) {
		latest.release()
		return false
	}
	t.setSnapshot(latest)
	return true
}

// A Mark is a point in a transaction to which it can return. It must be released, unless the transaction ends first.
type Mark struct {
	write        uint64
	reads, locks int
}

// Mark returns the present point.
func (t *Txn) Mark() Mark {
	t.marks = append(t.marks, t.lastWrite)
	return Mark{t.lastWrite, len(t.reads.entries), t.Locks.Mark()}
}

// Savepoint is Mark for RollbackTo.
func (t *Txn) Savepoint() Mark {
	t.savepointLocks = t.Locks.Mark()
	return t.Mark()
}

// Release gives up a mark.
func (t *Txn) Release(m Mark) {
	for i, write := range slices.Backward(t.marks) {
		if write == m.write {
			t.marks = slices.Delete(t.marks, i, i+1)
			return
		}
	}
}

// RollbackTo undoes the writes and releases the locks that came after a savepoint. What was read stays read.
func (t *Txn) RollbackTo(savepoint Mark) {
	t.undo(savepoint.write)
	t.Locks.ReleaseTo(savepoint.locks)
	t.savepointLocks = savepoint.locks
}

// Stale reports whether the running statement has met a row newer than the snapshot. Any error after that may be an
// effect of it.
func (t *Txn) Stale() bool { return t.stale }

// Retry undoes a stale statement, keeping its locks, and reports whether it may run again on a newer snapshot.
func (t *Txn) Retry(statement Mark) bool {
	t.undo(statement.write)
	t.reads.truncate(statement.reads)
	t.stale = false
	return t.Advance()
}

// NoteStale makes the running statement stale. It gives up at once if that cannot be retried anyway.
func (t *Txn) NoteStale() error {
	if t.stale = true; t.Pinned && t.Isolation != ReadCommitted {
		return ErrStale
	}
	return nil
}

func (t *Txn) undo(write uint64) {
	for len(t.definitions) > 0 && t.definitions[len(t.definitions)-1].write > write {
		t.definitions = t.definitions[:len(t.definitions)-1]
	}
	t.memoryRows, t.memoryBytes = 0, 0
	for id, o := range t.overlays {
		if o = o.asOf(write); o == nil {
			delete(t.overlays, id)
			continue
		}
		o.memory.undo(write)
		t.overlays[id] = o
		t.memoryRows, t.memoryBytes = t.memoryRows+len(o.memory.log), t.memoryBytes+o.memory.bytes
	}
}

func (t *Txn) nextWrite() uint64 {
	t.lastWrite++
	return t.lastWrite
}

// DefineTable creates a table or changes its columns. With a nil schema it drops the table, or counter, of this id.
// The caller must hold locks that keep other writers of the table out.
func (t *Txn) DefineTable(id TableID, s *schema.Table) {
	t.definitions = append(t.definitions, definition{write: t.nextWrite(), table: TableChange{id, s}})
}

// Defines reports whether the transaction has defined this table.
func (t *Txn) Defines(id TableID) bool {
	return slices.ContainsFunc(t.definitions, func(d definition) bool { return d.table.Table == id })
}

// ChangeCatalog adds a change to the commit.
func (t *Txn) ChangeCatalog(change CatalogChange) {
	t.definitions = append(t.definitions, definition{write: t.nextWrite(), catalog: change})
}

// CatalogChanges returns the changes that a commit would now make.
func (t *Txn) CatalogChanges() (changes []CatalogChange) {
	for _, def := range t.definitions {
		if def.table.Table == 0 {
			changes = append(changes, def.catalog)
		}
	}
	return changes
}

// LockRow locks a row that the transaction has read. If the row has changed since, the statement becomes stale.
func (t *Txn) LockRow(ctx context.Context, id TableID, key string, mode lock.Mode, wait bool) error {
	if err := t.Locks.Acquire(ctx, lock.Resource{Space: uint64(id), Key: key}, mode, wait); err != nil {
		return err
	}
	return t.checkUnchanged(id, key)
}

// checkUnchanged makes the statement stale if another commit has changed any of these locked rows since the snapshot.
func (t *Txn) checkUnchanged(id TableID, keys ...string) error {
	if t.stale || t.snapshot.table(id).lastCommit.Load() <= t.snapshot.Commit {
		return nil
	}
	latest := t.store.acquire()
	defer latest.release()
	table, own := latest.table(id), t.overlays[id]
	for _, key := range keys {
		if _, written, err := own.find(key, newest); err != nil {
			return err
		} else if written {
			continue
		}
		at, err := table.find(key, latest.Commit)
		changed := !at.found()
		if !changed {
			changed, err = at.writtenAfter(t.snapshot.Commit)
		}
		if err != nil {
			return err
		}
		if changed {
			return t.NoteStale()
		}
	}
	return nil
}

// Current reports whether the snapshot has the newest committed rows of a table.
func (t *Txn) Current(id TableID) bool {
	latest := t.store.current.Load()
	return latest.Has(id) == t.snapshot.Has(id) && latest.table(id).lastCommit.Load() <= t.snapshot.Commit
}
