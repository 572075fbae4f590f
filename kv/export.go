package kv

// An Export keeps a snapshot open for other transactions to read.
type Export struct{ snapshot *Snapshot }

// Export pins the transaction's snapshot, and shares it until the result is closed.
func (t *Txn) Export() Export {
	t.Pinned = true
	t.snapshot.refs.Add(1)
	return Export{t.snapshot}
}

// Close lets go of the snapshot. Transactions that have imported it keep it.
func (e Export) Close() { e.snapshot.release() }

// Import pins the transaction, which has read nothing yet, to an export that is still open.
func (t *Txn) Import(e Export) {
	t.Pinned = true
	e.snapshot.refs.Add(1)
	t.setSnapshot(e.snapshot)
}
