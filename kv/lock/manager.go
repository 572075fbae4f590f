// Package lock grants table and row locks, in memory.
//
// Invariants:
//  1. Waiters are served in order, except that a holder may upgrade ahead of them, and that one may be let through
//     to end a deadlock that only the order of a queue caused.
//  2. An owner waits for one thing at a time, and is used by one goroutine at a time.
//  3. A Claim excludes others from its keys just as row locks on all of them would.
package lock

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// Why a lock was not granted.
var (
	ErrDeadlock = errors.New("deadlock detected")
	ErrBusy     = errors.New("lock is held by another owner")
	ErrTimeout  = errors.New("lock wait timed out")
)

// A Resource is something to lock: a key within a space, such as a row within its table.
type Resource struct {
	Space uint64
	Key   string
}

// A Manager holds all locks of a store. The zero value is ready to use.
type Manager struct {
	mu        sync.Mutex
	locks     map[Resource]*state
	spare     []*state
	claims    map[uint64][]*claim
	lastClaim uint64
}

const maxSpareStates = 1024

// state is a resource that someone holds or waits for.
type state struct {
	resource Resource
	holders  []holder
	queue    []*Owner
}

type holder struct {
	owner *Owner
	modes Mode
}

// An Owner holds locks, and never conflicts with itself.
type Owner struct {
	// ID names the owner to those it blocks.
	ID int32
	// Timeout, unless zero, bounds each wait.
	Timeout time.Duration
	// DeadlockTimeout is how long a wait lasts before it looks for a cycle.
	DeadlockTimeout time.Duration

	m      *Manager
	grants []grant // In the order taken, so that a savepoint is a length.
	// The fields below are guarded by m.mu.
	since   uint64 // The number of the last claim made before the first of grants.
	waitsOn *state
	wants   Mode
	passing bool // It waits only for its turn, and takes nothing.
	granted chan struct{}

	waitingSince time.Time
}

type grant struct {
	state *state
	added Mode
	claim *claim
}

// NewOwner returns an owner that holds nothing.
func (m *Manager) NewOwner(id int32) *Owner {
	return &Owner{ID: id, DeadlockTimeout: time.Second, m: m, granted: make(chan struct{}, 1)}
}

// Acquire takes a lock. Unless wait is set, it fails with ErrBusy rather than wait. The manager keeps r.Key.
func (o *Owner) Acquire(ctx context.Context, r Resource, mode Mode, wait bool) error {
	o.m.mu.Lock()
	defer o.m.mu.Unlock()
	o.arrive()
	if len(o.m.claims[r.Space]) > 0 {
		if covered, err := o.claimCovers(r, mode); covered || err != nil {
			return err
		}
	}
	for {
		mark := len(o.grants)
		if err := o.take(ctx, r, mode, wait); err != nil || len(o.grants) == mark || len(o.m.claims[r.Space]) == 0 {
			return err
		}
		blocker, err := o.blockingClaim(r, mode)
		if blocker == nil && err == nil {
			return nil
		}
		o.releaseTo(mark)
		if err == nil {
			err = o.outwait(ctx, blocker.lock, Share, wait)
		}
		if err != nil {
			return err
		}
	}
}

// arrive places an owner that holds nothing behind all claims so far.
func (o *Owner) arrive() {
	if len(o.grants) == 0 {
		o.since = o.m.lastClaim
	}
}

// take is Acquire without regard to claims. It unlocks m.mu while it waits.
func (o *Owner) take(ctx context.Context, r Resource, mode Mode, wait bool) error {
	s := o.m.stateOf(r)
	if mode &^= s.modesOf(o); mode == 0 {
		return nil
	}
	place := s.placeFor(o)
	switch {
	case s.admits(o, mode, s.queue[:place]):
		s.add(o, mode)
	case !wait:
		return ErrBusy
	default:
		o.waitsOn, o.wants, o.passing = s, mode, false
		s.queue = slices.Insert(s.queue, place, o)
		if err := o.await(ctx); err != nil {
			return err
		}
	}
	o.grants = append(o.grants, grant{state: s, added: mode})
	return nil
}

// await blocks until the queued request is granted, or withdraws it.
func (o *Owner) await(ctx context.Context) (err error) {
	o.waitingSince = time.Now()
	check := time.NewTimer(o.DeadlockTimeout)
	defer check.Stop()
	var timeout <-chan time.Time
	if o.Timeout > 0 {
		timeout = time.After(o.Timeout)
	}
	for o.waitsOn != nil && err == nil {
		suspicious := false
		o.m.mu.Unlock()
		select {
		case <-o.granted: // Perhaps left over from an earlier wait; the loop's condition decides.
		case <-check.C:
			suspicious = true
		case <-timeout:
			err = ErrTimeout
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		o.m.mu.Lock()
		if suspicious && o.deadlocked() {
			err = ErrDeadlock
		}
	}
	s := o.waitsOn
	if s == nil {
		return nil
	}
	s.dequeue(o)
	o.m.settle(s)
	return err
}

func (m *Manager) stateOf(r Resource) *state {
	s := m.locks[r]
	if s != nil {
		return s
	}
	if n := len(m.spare); n > 0 {
		s, m.spare = m.spare[n-1], m.spare[:n-1]
	} else {
		s = new(state)
	}
	if m.locks == nil {
		m.locks = map[Resource]*state{}
	}
	s.resource, m.locks[r] = r, s
	return s
}

// settle grants what it now can on s, and forgets s if nobody wants it.
func (m *Manager) settle(s *state) {
	for i := 0; i < len(s.queue); {
		if w := s.queue[i]; s.admits(w, w.wants, s.queue[:i]) {
			s.wake(w)
		} else {
			i++
		}
	}
	if len(s.holders) == 0 {
		delete(m.locks, s.resource)
		if len(m.spare) < maxSpareStates {
			s.resource = Resource{}
			m.spare = append(m.spare, s)
		}
	}
}

func (s *state) holderOf(o *Owner) int {
	return slices.IndexFunc(s.holders, func(h holder) bool { return h.owner == o })
}

func (s *state) modesOf(o *Owner) Mode {
	if i := s.holderOf(o); i >= 0 {
		return s.holders[i].modes
	}
	return 0
}

// placeFor returns where o joins the queue. Waiting behind someone who waits for o would be a deadlock.
func (s *state) placeFor(o *Owner) int {
	if held := s.modesOf(o); held != 0 {
		if i := slices.IndexFunc(s.queue, func(w *Owner) bool { return w.wants.blockedBy()&held != 0 }); i >= 0 {
			return i
		}
	}
	return len(s.queue)
}

// admits reports whether o can have mode now, without passing a conflicting waiter in ahead.
func (s *state) admits(o *Owner, mode Mode, ahead []*Owner) bool {
	blockedBy := mode.blockedBy()
	return !slices.ContainsFunc(s.holders, func(h holder) bool { return h.owner != o && h.modes&blockedBy != 0 }) &&
		!slices.ContainsFunc(ahead, func(w *Owner) bool { return w.wants&blockedBy != 0 })
}

func (s *state) add(o *Owner, mode Mode) {
	if i := s.holderOf(o); i >= 0 {
		s.holders[i].modes |= mode
	} else {
		s.holders = append(s.holders, holder{o, mode})
	}
}

func (s *state) dequeue(o *Owner) {
	i := slices.Index(s.queue, o)
	s.queue, o.waitsOn = slices.Delete(s.queue, i, i+1), nil
}

func (s *state) wake(w *Owner) {
	s.dequeue(w)
	if !w.passing {
		s.add(w, w.wants)
	}
	select {
	case w.granted <- struct{}{}:
	default:
	}
}

// Mark returns a position for ReleaseTo.
func (o *Owner) Mark() int { return len(o.grants) }

// ReleaseTo gives up everything taken since the mark. Mark 0 is everything.
func (o *Owner) ReleaseTo(mark int) {
	if mark < len(o.grants) {
		o.m.mu.Lock()
		defer o.m.mu.Unlock()
		o.releaseTo(mark)
	}
}

func (o *Owner) releaseTo(mark int) {
	for _, g := range o.grants[mark:] {
		o.release(g)
	}
	clear(o.grants[mark:])
	o.grants = o.grants[:mark]
}

func (o *Owner) release(g grant) {
	if g.claim != nil {
		o.m.dropClaim(g.claim)
	}
	s := g.state
	i := s.holderOf(o)
	if s.holders[i].modes &^= g.added; s.holders[i].modes == 0 {
		last := len(s.holders) - 1
		s.holders[i], s.holders[last] = s.holders[last], holder{}
		s.holders = s.holders[:last]
	}
	o.m.settle(s)
}
