// Package advisory holds the locks whose meaning is the application's.
//
// Invariants:
//  1. They are locks of the store's one manager, so they queue, time out and deadlock together with all others.
//  2. One taken for the transaction ends with it, or with its savepoint. One taken for the session is counted, and ends
//     when it has been unlocked as often.
package advisory

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
)

// A Key names a lock: by one bigint, or by a pair of integers, which never means the same lock.
type Key struct {
	Database catalog.OID
	Value    uint64
	Pair     bool
}

// firstSpace puts the locks of each database in a space above those of all objects.
const firstSpace = 1 << 62

func (k Key) resource() lock.Resource {
	key := binary.BigEndian.AppendUint64(make([]byte, 0, 9), k.Value)
	if k.Pair {
		key = append(key, 0)
	}
	return lock.Resource{Space: firstSpace + uint64(k.Database), Key: string(key)}
}

// KeyOf returns the key of a resource, if that is an advisory lock.
func KeyOf(r lock.Resource) (key Key, ok bool) {
	if r.Space>>32 != firstSpace>>32 {
		return key, false
	}
	return Key{catalog.OID(r.Space - firstSpace), binary.BigEndian.Uint64([]byte(r.Key)), len(r.Key) > 8}, true
}

// Locks are those of one session.
type Locks struct {
	Owner *lock.Owner
	// Taken and Waited say what has happened since the session last cleared them.
	Taken, Waited bool

	counts map[hold]int
	// recent lists what the running statement has taken for the session.
	recent []hold
}

type hold struct {
	key  Key
	mode lock.Mode
}

func (h hold) forSession() bool { return h.mode&(lock.KeptShare|lock.KeptExclusive) != 0 }

// take reports whether it has got the lock, as it always has if it may wait and does not fail.
func (l *Locks) take(ctx context.Context, h hold, wait bool) (bool, error) {
	acquire := l.Owner.Acquire
	if h.forSession() {
		acquire = l.Owner.Keep
	}
	r := h.key.resource()
	err := acquire(ctx, r, h.mode, false)
	busy := errors.Is(err, lock.ErrBusy)
	if busy && !wait {
		return false, nil
	} else if busy {
		err = acquire(ctx, r, h.mode, true)
	}
	if err != nil {
		return false, err
	}
	if l.Taken, l.Waited = true, l.Waited || busy; h.forSession() {
		if l.counts == nil {
			l.counts = map[hold]int{}
		}
		l.counts[h]++
		l.recent = append(l.recent, h)
	}
	return true, nil
}

// unlock reports whether the session held the lock.
func (l *Locks) unlock(h hold) bool {
	switch l.counts[h] {
	case 0:
		return false
	case 1:
		delete(l.counts, h)
		l.Owner.Drop(h.key.resource(), h.mode)
	default:
		l.counts[h]--
	}
	return true
}

// UnlockAll gives up all that was taken for the session.
func (l *Locks) UnlockAll() {
	for h := range l.counts {
		l.Owner.Drop(h.key.resource(), h.mode)
	}
	l.counts, l.recent = nil, nil
}

// StartStatement marks the point to which UndoStatement returns.
func (l *Locks) StartStatement() { l.recent = nil }

// UndoStatement gives up what a statement took for the session, since it will take that again when it is retried.
func (l *Locks) UndoStatement() {
	for _, h := range l.recent {
		l.unlock(h)
	}
	l.recent = nil
}
