package kv

import (
	"sync/atomic"

	"github.com/tarn/tarn/kv/btree"
	"github.com/tarn/tarn/kv/schema"
)

// A generation mirrors the hot rows that one table got between two tierings. Its number is in their Pebble keys, so
// tiering drops it as one range. It holds no tombstones: deleting a row marks its version, wherever that is.
type generation struct {
	number uint64
	rows   btree.Tree[chain]
	// live counts the rows not deleted, and bytes all that were ever written.
	live, bytes atomic.Int64
	deleted     atomic.Int64
	scans       atomic.Int64 // Of all its rows.
	firstWrite  atomic.Int64 // As Stamp.Time.

	// These belong to the committer. Tiering carries the late deaths over to the segment that it has written meanwhile.
	frozen     bool
	lateDeaths []death
	journal    journal
}

type death struct {
	key    string
	commit uint64
}

// A chain is the versions of one key, newest first.
type chain struct {
	newest   atomic.Pointer[version]
	prunedAt uint64
}

type version struct {
	stamp  schema.Stamp
	row    string
	deadAt atomic.Uint64 // The commit that replaced or deleted it, or 0.
	older  atomic.Pointer[version]
}

// versionOverheadBytes is about what a node and a version take beside their strings.
const versionOverheadBytes = 128

func newGeneration(number uint64) *generation {
	return &generation{number: number}
}

// slowsScans reports whether the rows are worth tiering early: because a scan would mostly step over deleted ones, as at
// the head of a queue, or because scans have spent about as long on them as tiering takes.
func (g *generation) slowsScans() bool {
	const manyRows, manyScans = 2048, 4
	live := g.live.Load()
	return g.deleted.Load() > max(manyRows, live/4) || live > manyRows && g.scans.Load() >= manyScans
}

// at returns the version that is live as of a commit, or nil.
func (c *chain) at(commit uint64) *version { return c.newest.Load().at(commit) }

// at is chain.at from a version on, which may be nil.
func (v *version) at(commit uint64) *version {
	for v != nil && v.stamp.Commit > commit {
		v = v.older.Load()
	}
	if v != nil {
		if deadAt := v.deadAt.Load(); deadAt != 0 && deadAt <= commit {
			return nil
		}
	}
	return v
}

// put adds a version of a key that is not live, and drops those that no snapshot from horizon on can see.
func (g *generation) put(key, row string, stamp schema.Stamp, horizon uint64) {
	c := &g.rows.Insert(key).Value
	v := &version{stamp: stamp, row: row}
	v.older.Store(c.newest.Load())
	c.newest.Store(v)
	// While an old snapshot pins the horizon, walking the growing chain again would find nothing.
	if c.prunedAt != horizon {
		c.prunedAt = horizon
		for older := v.older.Load(); older != nil; v, older = older, older.older.Load() {
			if older.deadAt.Load() <= horizon {
				v.older.Store(nil)
				break
			}
		}
	}
	g.live.Add(1)
	g.bytes.Add(int64(len(key) + len(row) + versionOverheadBytes))
	g.firstWrite.CompareAndSwap(0, stamp.Time)
}

func (g *generation) kill(key string, v *version, commit uint64) {
	v.deadAt.Store(commit)
	g.live.Add(-1)
	if g.frozen {
		g.lateDeaths = append(g.lateDeaths, death{key, commit})
	}
}
