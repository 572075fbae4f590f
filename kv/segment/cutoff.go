package segment

import (
	"cmp"
	"sync/atomic"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// A Cutoff admits the values that come no later than some value, in an order. It tightens while scans read by it.
type Cutoff struct {
	codec.Order
	bound atomic.Pointer[Bound]
}

// Reset admits all values again.
func (c *Cutoff) Reset() { c.bound.Store(nil) }

// Tighten makes a value the last, unless an earlier one is. Any goroutine may call it.
func (c *Cutoff) Tighten(kind vector.Kind, last vector.Datum) {
	if old := c.bound.Load(); last.Null || old != nil && !old.Admits(kind, last) {
		return
	}
	b := &Bound{Lo: vector.Null, Hi: last, AdmitsNull: c.NullsFirst}
	if c.Descending {
		b.Lo, b.Hi = b.Hi, b.Lo
	}
	c.bound.Store(b)
}

// Promise returns a key by which the blocks that have the earliest values come first, if ordered as c is.
func (c *Cutoff) Promise(chunk *Chunk) string {
	if c.Descending {
		return chunk.Max
	}
	return chunk.Min
}

func (b *Bound) now() *Bound {
	if b.Cutoff != nil {
		return cmp.Or(b.Cutoff.bound.Load(), b)
	}
	return b
}
