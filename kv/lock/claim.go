package lock

import (
	"context"
	"math"
	"slices"
	"strconv"
)

// A KeySet is a set of keys too large to lock one by one.
type KeySet interface {
	Contains(key string) (bool, error)
}

// claimSpace holds one lock per claim. Waiting for a claim is waiting for that lock, so deadlocks are found as usual.
const claimSpace = math.MaxUint64

type claim struct {
	owner  *Owner
	space  uint64
	set    KeySet
	mode   Mode
	number uint64
	lock   Resource
	// A pending claim is not yet granted. It holds back newcomers, so that it cannot starve, but not the owners that
	// were there before it: it may be waiting for them.
	pending bool
}

// blocks reports whether c keeps o from locking its keys in this mode.
func (c *claim) blocks(o *Owner, mode Mode) bool {
	return c.owner != o && c.mode&mode.blockedBy() != 0 && (!c.pending || c.number <= o.since)
}

// Claim locks all of set at once, or on an error none of it. Keys lists its members in order; unlike set, it is not kept.
func (o *Owner) Claim(ctx context.Context, space uint64, set KeySet, keys []string, mode Mode) error {
	o.m.mu.Lock()
	defer o.m.mu.Unlock()
	o.arrive()
	mark := len(o.grants)
	c := o.addClaim(space, set, mode)
	c.pending = true
	// Each step gives up m.mu, so the claim is granted only by a round that finds nothing to do.
	for disjoint := map[*claim]bool{}; ; {
		var err error
		if i := slices.IndexFunc(o.m.claims[space], func(rival *claim) bool { return rival.blocks(o, mode) && !disjoint[rival] }); i >= 0 {
			rival := o.m.claims[space][i]
			disjoint[rival], err = true, o.outwaitOverlap(ctx, rival, keys)
		} else if rows := o.conflictingRows(space, keys, mode); len(rows) > 0 {
			for i := 0; i < len(rows) && err == nil; i++ {
				err = o.outwait(ctx, rows[i], mode, true)
			}
		} else {
			c.pending = false
			return nil
		}
		if err != nil {
			o.releaseTo(mark)
			return err
		}
	}
}

// conflictingRows lists those of the keys that others have locked against the mode.
func (o *Owner) conflictingRows(space uint64, keys []string, mode Mode) (rows []Resource) {
	for r, s := range o.m.locks {
		if r.Space == space && !s.admits(o, mode, nil) {
			if _, found := slices.BinarySearch(keys, r.Key); found {
				rows = append(rows, r)
			}
		}
	}
	return rows
}

// outwaitOverlap returns once c is released, or is known to have none of the keys.
func (o *Owner) outwaitOverlap(ctx context.Context, c *claim, keys []string) error {
	o.m.mu.Unlock()
	overlaps, err := containsAny(c.set, keys)
	o.m.mu.Lock()
	switch {
	case !slices.Contains(o.m.claims[c.space], c):
		return nil // Its files may have gone with it, so an error means nothing.
	case overlaps:
		return o.outwait(ctx, c.lock, Share, true)
	}
	return err
}

func containsAny(set KeySet, keys []string) (found bool, err error) {
	for i := 0; i < len(keys) && !found && err == nil; i++ {
		found, err = set.Contains(keys[i])
	}
	return found, err
}

// Escalate claims sets of keys that o has already locked, and releases the row locks that it took on them since the
// mark. Contains is a quick test for a member of any of the sets.
func (o *Owner) Escalate(space uint64, sets []KeySet, mode Mode, mark int, contains func(key string) bool) {
	o.m.mu.Lock()
	defer o.m.mu.Unlock()
	for _, set := range sets {
		o.addClaim(space, set, mode)
	}
	mark = min(mark, len(o.grants))
	kept := slices.DeleteFunc(o.grants[mark:], func(g grant) bool {
		covered := g.state.resource.Space == space && g.added&^mode == 0 && contains(g.state.resource.Key)
		if covered {
			o.release(g)
		}
		return covered
	})
	o.grants = o.grants[:mark+len(kept)]
}

func (o *Owner) addClaim(space uint64, set KeySet, mode Mode) *claim {
	m := o.m
	m.lastClaim++
	c := &claim{
		owner: o, space: space, set: set, mode: mode,
		number: m.lastClaim, lock: Resource{claimSpace, strconv.FormatUint(m.lastClaim, 10)},
	}
	if m.claims == nil {
		m.claims = map[uint64][]*claim{}
	}
	m.claims[space] = append(m.claims[space], c)
	s := m.stateOf(c.lock)
	s.add(o, Exclusive)
	o.grants = append(o.grants, grant{state: s, added: Exclusive, claim: c})
	return c
}

func (m *Manager) dropClaim(c *claim) {
	m.claims[c.space] = slices.DeleteFunc(m.claims[c.space], func(other *claim) bool { return other == c })
	if len(m.claims[c.space]) == 0 {
		delete(m.claims, c.space)
	}
}

// findClaim returns the first claim on r that passes the test, or nil.
func (m *Manager) findClaim(r Resource, test func(*claim) bool) (*claim, error) {
	for _, c := range m.claims[r.Space] {
		if test(c) {
			if found, err := c.set.Contains(r.Key); err != nil {
				return nil, err
			} else if found {
				return c, nil
			}
		}
	}
	return nil, nil
}

func (o *Owner) claimCovers(r Resource, mode Mode) (bool, error) {
	c, err := o.m.findClaim(r, func(c *claim) bool { return c.owner == o && mode.blockedBy()&^c.mode.blockedBy() == 0 })
	return c != nil, err
}

func (o *Owner) blockingClaim(r Resource, mode Mode) (*claim, error) {
	return o.m.findClaim(r, func(c *claim) bool { return c.blocks(o, mode) })
}

// outwait returns once it could take a lock. It never holds it, or two claims could keep waiting for each other.
func (o *Owner) outwait(ctx context.Context, r Resource, mode Mode, wait bool) error {
	s := o.m.locks[r]
	if s == nil || s.admits(o, mode, nil) {
		return nil
	} else if !wait {
		return ErrBusy
	}
	o.waitsOn, o.wants, o.passing = s, mode, true
	s.queue = slices.Insert(s.queue, s.placeFor(o), o)
	return o.await(ctx)
}
