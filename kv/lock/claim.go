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
	owner *Owner
	space uint64
	set   KeySet
	mode  Mode
	lock  Resource
}

// Claim locks all of set at once. Keys lists its members; unlike set, it is not kept.
func (o *Owner) Claim(ctx context.Context, space uint64, set KeySet, keys []string, mode Mode) error {
	m := o.m
	m.mu.Lock()
	defer m.mu.Unlock()
	// From here on newcomers wait for us. We wait for those who were here before.
	earlier := slices.Clone(m.claims[space])
	o.addClaim(space, set, mode)
	var taken []Resource
	for r, s := range m.locks {
		if r.Space == space && !s.admits(o, mode, nil) {
			if _, found := slices.BinarySearch(keys, r.Key); found {
				taken = append(taken, r)
			}
		}
	}
	for _, r := range taken {
		if _, err := o.take(ctx, r, mode, true); err != nil {
			return err
		}
	}
	for _, c := range earlier {
		if c.owner == o || c.mode&mode.blockedBy() == 0 {
			continue
		}
		m.mu.Unlock()
		overlaps, err := containsAny(c.set, keys)
		m.mu.Lock()
		if !slices.Contains(m.claims[space], c) {
			continue // Its files may have gone with it, so an error means nothing.
		}
		if overlaps {
			err = o.outwait(ctx, c, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
	kept := slices.DeleteFunc(o.grants[mark:], func(g grant) bool {
		covered := g.state.resource.Space == space && g.added&^mode == 0 && contains(g.state.resource.Key)
		if covered {
			o.release(g)
		}
		return covered
	})
	o.grants = o.grants[:mark+len(kept)]
}

func (o *Owner) addClaim(space uint64, set KeySet, mode Mode) {
	m := o.m
	m.lastClaim++
	c := &claim{o, space, set, mode, Resource{claimSpace, strconv.FormatUint(m.lastClaim, 10)}}
	if m.claims == nil {
		m.claims = map[uint64][]*claim{}
	}
	m.claims[space] = append(m.claims[space], c)
	s := m.stateOf(c.lock)
	s.add(o, Exclusive)
	o.grants = append(o.grants, grant{state: s, added: Exclusive, claim: c})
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
	return o.m.findClaim(r, func(c *claim) bool { return c.owner != o && c.mode&mode.blockedBy() != 0 })
}

// outwait returns once c is released.
func (o *Owner) outwait(ctx context.Context, c *claim, wait bool) error {
	mark := len(o.grants)
	_, err := o.take(ctx, c.lock, Share, wait)
	o.releaseTo(mark)
	return err
}
