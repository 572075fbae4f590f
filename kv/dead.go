package kv

import (
	"math/bits"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/simd"
	"github.com/tarn/tarn/kv/vector"
)

// A bitmap has one bit for each row of a block. One that is empty has none set.
type bitmap []uint64

func (b bitmap) has(row int) bool { return len(b) > 0 && b[row/64]>>(row%64)&1 != 0 }
func (b bitmap) set(row int)      { b[row/64] |= 1 << (row % 64) }
func (b bitmap) unset(row int)    { b[row/64] &^= 1 << (row % 64) }

// rows yields those whose bits are set.
func (b bitmap) rows(yield func(int) bool) {
	for i, word := range b {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// ensure returns b if it is in use, and otherwise a clear bitmap for so many rows in its array.
func (b bitmap) ensure(rows int) bitmap {
	if len(b) == 0 {
		b = vector.Resize(b, (rows+63)/64)
		clear(b)
	}
	return b
}

// A RowSet is some rows of a segment, as a bitmap for each block.
type RowSet []bitmap

func (s RowSet) add(p *part, pos segment.Pos) {
	s[pos.Block()] = s[pos.Block()].ensure(p.Blocks[pos.Block()].Rows)
	s[pos.Block()].set(pos.Row())
}

// A deadBlock marks the dead rows of one block.
type deadBlock struct {
	any  atomic.Bool
	mu   sync.Mutex
	bits bitmap
	// recent lists, oldest first, the marks in bits that some open snapshot may be too old to see.
	recent []deadMarks
}

// deadMarks are the rows that one commit killed: many, or else one.
type deadMarks struct {
	commit uint64
	many   bitmap
	row    int
}

// kill marks live rows of a block as dead. It keeps the bitmap.
func (p *part) kill(block int, m deadMarks, horizon uint64) {
	d := &p.dead[block]
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bits = d.bits.ensure(p.Blocks[block].Rows); m.many == nil {
		d.bits.set(m.row)
		p.deadRows.Add(1)
	} else {
		for i, word := range m.many {
			d.bits[i] |= word
		}
		p.deadRows.Add(int64(simd.Mask(m.many).Count()))
	}
	if d.recent = d.after(horizon); m.commit > horizon {
		d.recent = append(d.recent, m)
	}
	d.any.Store(true)
}

// after returns the marks made after a commit. The caller holds d.mu.
func (d *deadBlock) after(commit uint64) []deadMarks {
	if n := len(d.recent); n == 0 || d.recent[n-1].commit <= commit {
		return d.recent[n:]
	}
	return d.recent[sort.Search(len(d.recent), func(i int) bool { return d.recent[i].commit > commit }):]
}

func (p *part) isDead(pos segment.Pos, commit uint64) bool {
	d, row := &p.dead[pos.Block()], pos.Row()
	if !d.any.Load() {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.bits.has(row) && !slices.ContainsFunc(d.after(commit), func(m deadMarks) bool { return m.many.has(row) || m.many == nil && m.row == row })
}

// deadAsOf returns the rows of a block that are dead as of a commit, in the array of buf. It is right only for the rows
// [from, to).
func (p *part) deadAsOf(block, from, to int, commit uint64, buf bitmap) bitmap {
	d := &p.dead[block]
	if !d.any.Load() {
		return buf[:0]
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	buf = vector.Resize(buf, len(d.bits))
	copy(buf[from/64:], d.bits[from/64:(to+63)/64])
	for _, m := range d.after(commit) {
		if m.many == nil {
			buf.unset(m.row)
		}
		for i, word := range m.many {
			buf[i] &^= word
		}
	}
	return buf
}

// diedAfter returns the rows killed after a commit, at which some snapshot must still be open.
func (p *part) diedAfter(commit uint64) (positions []segment.Pos) {
	for block := range p.dead {
		d := &p.dead[block]
		d.mu.Lock()
		for _, m := range d.after(commit) {
			if m.many == nil {
				positions = append(positions, segment.At(block, m.row))
			}
			for row := range m.many.rows {
				positions = append(positions, segment.At(block, row))
			}
		}
		d.mu.Unlock()
	}
	return positions
}
