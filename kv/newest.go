package kv

// This file serves checks that must hold of the newest commit, whatever the snapshot shows.

// OpenNewestView is OpenView over the newest commit. What is read through it does not join the read set, so the caller
// must hold locks that keep true whatever it relies on.
func (t *Txn) OpenNewestView() View {
	return View{txn: t, snapshot: t.store.acquire(), mark: t.Mark(), unrecorded: true}
}

// NewestCommit returns the number of the newest commit that can be read.
func (t *Txn) NewestCommit() uint64 { return t.store.current.Load().Commit }

// ChangedAfter reports whether a commit after the given one has changed rows of a table, or is about to.
func (t *Txn) ChangedAfter(id TableID, commit uint64) bool {
	return t.store.current.Load().table(id).lastCommit.Load() > commit
}
