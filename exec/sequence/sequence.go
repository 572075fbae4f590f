// Package sequence hands out the values of sequences, and declares the functions on them.
//
// Invariants:
//  1. Sequences stand outside transactions: a value is never handed out twice, whatever rolls back.
//  2. A value is handed out only once the store durably holds it or a later one. A crash may so leave a gap.
package sequence

import (
	"errors"
	"sync"
	"time"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// How many values are logged ahead. The number doubles while they are used up within a second.
const (
	leastAhead = 32
	mostAhead  = 1 << 16
)

// Counters holds the sequences that have been used since the store was opened.
type Counters struct {
	store     *kv.Store
	mu        sync.Mutex
	byStorage map[kv.TableID]*counter
}

type counter struct {
	sync.Mutex
	loaded bool
	last   int64
	called bool
	// logged is how many more values the store allows for. It was last raised to ahead at loggedAt.
	logged, ahead int
	loggedAt      time.Time
}

// NewCounters returns the counters of a store.
func NewCounters(store *kv.Store) *Counters {
	return &Counters{store: store, byStorage: map[kv.TableID]*counter{}}
}

// with calls f with the locked counter of a sequence.
func (cs *Counters) with(r *catalog.Relation, f func(*counter) error) error {
	cs.mu.Lock()
	c := cs.byStorage[r.Storage]
	if c == nil {
		c = new(counter)
		cs.byStorage[r.Storage] = c
	}
	cs.mu.Unlock()
	c.Lock()
	defer c.Unlock()
	if !c.loaded {
		last, called, found, err := cs.store.Counter(uint64(r.Storage))
		if err != nil {
			return err
		} else if !found {
			last = r.Sequence.Start
		}
		c.last, c.called, c.loaded = last, called, true
	}
	return f(c)
}

// after returns the value that follows another, if there is one.
func after(s *catalog.Sequence, value int64) (next int64, ok bool) {
	next = value + s.Increment
	switch overflowed := (next > value) != (s.Increment > 0); {
	case !overflowed && s.Min <= next && next <= s.Max:
		return next, true
	case s.Increment > 0:
		return s.Min, s.Cycle
	}
	return s.Max, s.Cycle
}

// Next advances a sequence.
func (cs *Counters) Next(r *catalog.Relation) (value int64, err error) {
	err = cs.with(r, func(c *counter) error {
		ok := true
		if value = c.last; c.called {
			value, ok = after(r.Sequence, value)
		}
		if !ok {
			end, limit := "maximum", r.Sequence.Max
			if r.Sequence.Increment < 0 {
				end, limit = "minimum", r.Sequence.Min
			}
			return pgerror.New(pgerror.SequenceGeneratorLimitExceeded, `nextval: reached %s value of sequence "%s" (%d)`, end, r.Name, limit)
		}
		if c.logged == 0 {
			if err := cs.logAhead(r, c, value); err != nil {
				return err
			}
		}
		c.last, c.called, c.logged = value, true, c.logged-1
		return nil
	})
	return value, err
}

func (cs *Counters) logAhead(r *catalog.Relation, c *counter, value int64) error {
	if c.ahead = min(2*c.ahead, mostAhead); time.Since(c.loggedAt) > time.Second {
		c.ahead = leastAhead
	}
	count := 1
	for ; count < c.ahead; count++ {
		next, ok := after(r.Sequence, value)
		if !ok {
			break
		}
		value = next
	}
	if err := cs.store.SetCounter(uint64(r.Storage), value, true); err != nil {
		return err
	}
	c.logged, c.loggedAt = count, time.Now()
	return nil
}

// Set moves a sequence. Unless called is set, last is also its next value.
func (cs *Counters) Set(r *catalog.Relation, last int64, called bool) error {
	return cs.with(r, func(c *counter) error {
		if err := cs.store.SetCounter(uint64(r.Storage), last, called); err != nil {
			return err
		}
		c.last, c.called, c.logged = last, called, 0
		return nil
	})
}

// State returns where a sequence stands.
func (cs *Counters) State(r *catalog.Relation) (last int64, called bool, err error) {
	err = cs.with(r, func(c *counter) error {
		last, called = c.last, c.called
		return nil
	})
	return last, called, err
}

// Close stores just where the catalog's sequences stand, so that a clean restart leaves no gap.
func (cs *Counters) Close(in *catalog.Catalog) (err error) {
	for _, database := range in.Databases() {
		for r := range in.AllRelations(database.OID) {
			if c := cs.byStorage[r.Storage]; c != nil && c.logged > 0 {
				err = errors.Join(err, cs.Set(r, c.last, c.called))
			}
		}
	}
	return err
}
