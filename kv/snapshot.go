package kv

import (
	"slices"
	"sync"
	"sync/atomic"
)

// A Snapshot is the store as of one commit. It is immutable: the hot rows and dead marks that it shares with later
// snapshots carry commit numbers, by which it ignores what came after.
type Snapshot struct {
	Commit  uint64
	Catalog Catalog

	tables map[TableID]*table
	serial uint64       // Also counts the snapshots that tiering publishes between commits.
	refs   atomic.Int64 // Once it is zero it stays so.
}

// acquire returns the newest snapshot, which the caller must release.
func (s *Store) acquire() *Snapshot {
	for {
		snapshot := s.current.Load()
		if refs := snapshot.refs.Load(); refs > 0 && snapshot.refs.CompareAndSwap(refs, refs+1) {
			return snapshot
		}
	}
}

func (s *Snapshot) release() { s.refs.Add(-1) }

// Has reports whether the table existed at this snapshot.
func (s *Snapshot) Has(id TableID) bool { return s.tables[id] != nil }

// retention tracks what open snapshots still need.
type retention struct {
	mu       sync.Mutex
	open     []*Snapshot // Oldest first.
	obsolete []obsoletePart
	// horizon is the commit of the oldest open snapshot, or less. No reader can tell earlier commits apart.
	horizon atomic.Uint64
}

// An obsoletePart is in the snapshots from its own serial up to, but not including, until.
type obsoletePart struct {
	*part
	until uint64
}

// publish makes next the newest snapshot, and the first that lacks the obsolete parts.
func (s *Store) publish(next *Snapshot, obsolete []*part) {
	next.refs.Store(1)
	r := &s.retention
	r.mu.Lock()
	defer r.mu.Unlock()
	if previous := s.current.Swap(next); previous != nil {
		previous.release()
	}
	r.open = append(r.open, next)
	for _, p := range obsolete {
		r.obsolete = append(r.obsolete, obsoletePart{p, next.serial})
	}
	r.sweep()
}

func (r *retention) sweep() {
	r.open = slices.DeleteFunc(r.open, func(s *Snapshot) bool { return s.refs.Load() == 0 })
	r.horizon.Store(r.open[0].Commit)
}

// unneeded removes and returns the obsolete parts that no open snapshot holds.
func (r *retention) unneeded() (parts []*part) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sweep()
	r.obsolete = slices.DeleteFunc(r.obsolete, func(o obsoletePart) bool {
		held := slices.ContainsFunc(r.open, func(s *Snapshot) bool { return o.serial <= s.serial && s.serial < o.until })
		if !held {
			parts = append(parts, o.part)
		}
		return !held
	})
	return parts
}
