package operator

import (
	"sync/atomic"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// A Budget bounds the memory in which all statements together hold rows. The nil Budget has no bound.
type Budget struct {
	// From SpillBytes on, the operators that can go on with their rows on disk do so.
	LimitBytes, SpillBytes int64
	usedBytes              atomic.Int64
}

// A Lease is one holder's part of a budget. It counts whole megabytes only, so small statements never touch the budget.
type Lease struct {
	Budget *Budget
	bytes  atomic.Int64
}

const (
	leaseStep = 1 << 20
	// keyBytes is about what a row costs in a hash table or a sort, for each key.
	keyBytes = 48
	// What it costs to remember that a row has been changed, and to lock one.
	changedRowBytes, lockedRowBytes = 96, 256
)

var errOutOfMemory = pgerror.New(pgerror.OutOfMemory, "out of memory").
	WithDetail("The running statements need more than their share of the server's memory.").
	WithHint("Select fewer rows or columns, or start the server with a larger --memory.")

// Hold accounts for a copy of some rows, in vectors that grow by doubling, and for so many keys to each.
func (l *Lease) Hold(rows *vector.Batch, keys int) error {
	return l.grow(2*rows.Size() + keys*keyBytes*rows.Rows)
}

// HoldKeys accounts for some of a batch's rows having become keys of a hash table.
func (l *Lease) HoldKeys(of *vector.Batch, rows int) error {
	if rows == 0 {
		return nil
	}
	return l.grow(rows * (of.Size()/of.Rows + len(of.Cols)*keyBytes))
}

// resize makes what is held so many bytes.
func (l *Lease) resize(bytes int) error { return l.grow(bytes - int(l.bytes.Load())) }

// Crowded reports whether the holder should take no more. One that has little is not asked to make room.
func (l *Lease) Crowded() bool {
	const smallShare = 16
	bytes, b := l.bytes.Load(), l.Budget
	return b != nil && bytes > b.SpillBytes/smallShare && max(b.usedBytes.Load(), bytes) > b.SpillBytes
}

func (l *Lease) grow(bytes int) error {
	now := l.bytes.Add(int64(bytes))
	steps := now/leaseStep - (now-int64(bytes))/leaseStep
	if steps != 0 && l.Budget != nil && l.Budget.usedBytes.Add(steps*leaseStep) > l.Budget.LimitBytes && steps > 0 {
		return errOutOfMemory
	}
	return nil
}

// Release gives back all that is held.
func (l *Lease) Release() {
	if bytes := l.bytes.Load(); bytes != 0 {
		_ = l.grow(int(-bytes)) // Shrinking never fails.
	}
}

func (l *Lease) close() { l.Release() }

// lease returns one that lasts until its holder releases it, or the execution ends.
func (p *Program) lease() *Lease {
	l := &Lease{Budget: p.Budget}
	p.closers = append(p.closers, l)
	return l
}
