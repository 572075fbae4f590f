package kv

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// The committer is a role, not a goroutine. Whoever finds it vacant takes it, commits all that is waiting in one
// synced batch, and hands it to the next in line. A lone commit so costs no switch of goroutines.
type committer struct {
	mu      sync.Mutex
	busy    bool
	waiting []*request
	spare   []*request

	commits   uint64
	latencies [1024]time.Duration // A ring, indexed by commits.

	draft draft
}

// A request is a transaction to commit, or an edit that changes no row.
type request struct {
	txn  *Txn
	edit func(*draft) error

	err      error
	promoted bool
	wake     chan struct{}
}

// edit runs f as the committer, and returns when what it did is durable and published.
func (s *Store) edit(f func(*draft) error) error {
	return s.submit(&request{edit: f, wake: make(chan struct{}, 1)})
}

func (s *Store) submit(r *request) error {
	c := &s.committer
	r.promoted = false
	c.mu.Lock()
	c.waiting = append(c.waiting, r)
	if c.busy {
		c.mu.Unlock()
		if <-r.wake; !r.promoted {
			return r.err
		}
		c.mu.Lock()
	}
	group := c.waiting
	c.busy, c.waiting, c.spare = true, c.spare, nil
	c.mu.Unlock()

	start := time.Now()
	s.commitGroup(group)
	latency := time.Since(start)

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, member := range group {
		if member.txn != nil && member.err == nil {
			c.latencies[c.commits%uint64(len(c.latencies))] = latency
			c.commits++
		}
		if member != r {
			member.wake <- struct{}{}
		}
	}
	clear(group)
	c.spare = group[:0]
	// The last goroutine woken is the first to run, and the disk should not stand idle.
	if c.busy = len(c.waiting) > 0; c.busy {
		c.waiting[0].promoted = true
		c.waiting[0].wake <- struct{}{}
	}
	return r.err
}

func (s *Store) commitGroup(group []*request) {
	// Memory may be half changed, so the statement that happens to lead must not survive a panic here.
	defer func() {
		if failure := recover(); failure != nil {
			s.options.Fatal(fmt.Errorf("commit failed: %v\n%s", failure, debug.Stack()))
		}
	}()
	d := &s.committer.draft
	d.begin(s)
	for _, r := range group {
		if r.txn != nil {
			r.err = d.commit(r.txn)
		} else {
			r.err = r.edit(d)
		}
	}
	if d.flushJournals(); !d.batch.Empty() || d.next.Commit != s.current.Load().Commit {
		d.key = appendKey(d.key[:0], positionSpace, d.next.Commit, s.lastID.Load(), s.lastRowID.Load())
		d.set(d.key[:1], d.key)
		d.must(d.batch.Commit(pebble.Sync))
	}
	d.must(d.batch.Close())
	s.publish(d.next, d.obsolete)
	// Releasing here lets a row's next writer start without waiting for its last to be scheduled.
	for _, r := range group {
		if r.txn != nil {
			if r.err == nil {
				r.txn.committed()
			}
			r.txn.Locks.ReleaseTo(0)
		}
	}
}

func (c *committer) stats() Stats {
	c.mu.Lock()
	stats := Stats{Commits: c.commits}
	recent := slices.Clone(c.latencies[:min(c.commits, uint64(len(c.latencies)))])
	c.mu.Unlock()
	if slices.Sort(recent); len(recent) > 0 {
		stats.CommitP50, stats.CommitP95 = recent[len(recent)/2], recent[len(recent)*95/100]
	}
	return stats
}
