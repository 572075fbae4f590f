package kv

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
)

// A part is a segment of a table, with the marks on those of its rows that have since been changed or deleted.
type part struct {
	*segment.Segment
	origin
	file     uint64
	serial   uint64 // Of the first snapshot that has it.
	dead     []deadBlock
	deadRows atomic.Int64
}

// origin says where a part came from.
type origin struct {
	// Run is shared by the parts that were written together, which do not overlap.
	Run uint64
	// Stamp is the commit of a big write, which its file could not know. Newest is at least every row's commit.
	Stamp  schema.Stamp
	Newest uint64
}

// A manifestEntry is what Pebble holds of a part.
type manifestEntry struct {
	Meta   *segment.Meta
	Origin origin
}

// A deadBlock marks the dead rows of one block.
type deadBlock struct {
	any  atomic.Bool
	mu   sync.Mutex
	bits bitmap
	// recent lists, oldest first, the marks in bits that some open snapshot may be too old to see.
	recent []deadMarks
}

type deadMarks struct {
	commit    uint64
	positions []segment.Pos // In order.
}

// A bitmap has one bit for each row of a block.
type bitmap []uint64

func (b bitmap) has(row int) bool { return b[row/64]>>(row%64)&1 != 0 }
func (b bitmap) set(row int)      { b[row/64] |= 1 << (row % 64) }
func (b bitmap) unset(row int)    { b[row/64] &^= 1 << (row % 64) }

// ensure returns b if it is in use, and otherwise a clear bitmap for so many rows in its array.
func (b bitmap) ensure(rows int) bitmap {
	if len(b) == 0 {
		b = vector.Resize(b, (rows+63)/64)
		clear(b)
	}
	return b
}

func (s *Store) openPart(file uint64, path string, entry manifestEntry) *part {
	return &part{
		Segment: segment.Open(s.options.FS, s.cache, path, entry.Meta), origin: entry.Origin,
		file: file, dead: make([]deadBlock, len(entry.Meta.Blocks)),
	}
}

func comparePartsByKey(a, b *part) int { return strings.Compare(a.FirstKey(), b.FirstKey()) }

func (p *part) overlaps(span codec.Span) bool { return span.Overlaps(p.FirstKey(), p.LastKey()) }

func (p *part) span() codec.Span { return spanOf(p.FirstKey(), p.LastKey()) }

func spanOf(first, last string) codec.Span { return codec.Span{Lo: first, Hi: last + "\x00"} }

func (p *part) liveRows() int64 { return int64(p.Rows) - p.deadRows.Load() }

// value returns one column of one row.
func (p *part) value(pos segment.Pos, column *schema.Column) (vector.Datum, error) {
	i, ok := p.Locate(column.ID)
	if !ok {
		return column.MissingValue(), nil
	}
	c, err := p.Column(pos.Block(), i)
	if err != nil {
		return vector.Null, err
	}
	if d := c.Get(pos.Row()); !d.Null {
		return d, nil
	}
	return p.Stamp.Fill(column.ID), nil
}

// byBlock splits positions, which are in order, where the block changes.
func byBlock(positions []segment.Pos) iter.Seq[[]segment.Pos] {
	return func(yield func([]segment.Pos) bool) {
		for len(positions) > 0 {
			n, _ := slices.BinarySearch(positions, segment.At(positions[0].Block()+1, 0))
			if !yield(positions[:n]) {
				return
			}
			positions = positions[n:]
		}
	}
}

// kill marks live rows, given in order, as dead from a commit on. It keeps positions.
func (p *part) kill(positions []segment.Pos, commit, horizon uint64) {
	for positions := range byBlock(positions) {
		block := positions[0].Block()
		d := &p.dead[block]
		d.mu.Lock()
		d.bits = d.bits.ensure(p.Blocks[block].Rows)
		for _, pos := range positions {
			d.bits.set(pos.Row())
		}
		if d.recent = d.after(horizon); commit > horizon {
			d.recent = append(d.recent, deadMarks{commit, positions})
		}
		d.any.Store(true)
		d.mu.Unlock()
	}
	p.deadRows.Add(int64(len(positions)))
}

// after returns the marks made after a commit. The caller holds d.mu.
func (d *deadBlock) after(commit uint64) []deadMarks {
	i, _ := slices.BinarySearchFunc(d.recent, commit, func(m deadMarks, commit uint64) int {
		return int(vector.BoolInt(m.commit > commit))*2 - 1
	})
	return d.recent[i:]
}

func (p *part) isDead(pos segment.Pos, commit uint64) bool {
	d := &p.dead[pos.Block()]
	if !d.any.Load() {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.bits.has(pos.Row()) && !slices.ContainsFunc(d.after(commit), func(m deadMarks) bool {
		_, found := slices.BinarySearch(m.positions, pos)
		return found
	})
}

// deadAsOf returns the rows of a block that are dead as of a commit, in the array of buf. It is empty if none is.
func (p *part) deadAsOf(block int, commit uint64, buf bitmap) bitmap {
	d := &p.dead[block]
	if !d.any.Load() {
		return buf[:0]
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	buf = append(buf[:0], d.bits...)
	for _, m := range d.after(commit) {
		for _, pos := range m.positions {
			buf.unset(pos.Row())
		}
	}
	return buf
}

// diedAfter returns the rows killed after a commit, at which some snapshot must still be open.
func (p *part) diedAfter(commit uint64) (positions []segment.Pos) {
	for i := range p.dead {
		d := &p.dead[i]
		d.mu.Lock()
		for _, m := range d.after(commit) {
			positions = append(positions, m.positions...)
		}
		d.mu.Unlock()
	}
	return positions
}
