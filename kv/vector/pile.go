package vector

import (
	"slices"
	"strings"
	"sync"
)

// A Pile gathers any number of rows and then gives them as one batch. It copies a row twice at most, where a growing
// batch would take four times the memory.
type Pile struct {
	// Rows is how many it has.
	Rows int

	// The first chunk is kept from one use to the next.
	chunks []*Batch
}

const pileChunkRows = 16 * BatchRows

// NewPile returns an empty pile.
func NewPile(kinds []Kind) *Pile { return &Pile{chunks: []*Batch{NewBatch(kinds)}} }

// Append adds the rows of a batch.
func (p *Pile) Append(b *Batch) {
	last := p.chunks[len(p.chunks)-1]
	if last.Rows > 0 && last.Rows+b.Rows > pileChunkRows {
		last = NewBatch(b.Kinds())
		last.Reserve(b, pileChunkRows)
		p.chunks = append(p.chunks, last)
	}
	last.Append(b)
	p.Rows += b.Rows
}

// Take moves the rows of another pile to the end of this one.
func (p *Pile) Take(other *Pile) {
	p.chunks, p.Rows = append(p.chunks, other.chunks...), p.Rows+other.Rows
	*other = *NewPile(other.chunks[0].Kinds())
}

// Chunks returns the rows as they are held.
func (p *Pile) Chunks() []*Batch { return p.chunks }

// Whole returns all the rows, until the pile next changes.
func (p *Pile) Whole() *Batch {
	if len(p.chunks) == 1 {
		return p.chunks[0]
	}
	whole := NewBatch(p.chunks[0].Kinds())
	whole.Rows = p.Rows
	chunks := slices.DeleteFunc(p.chunks, func(chunk *Batch) bool { return chunk.Rows == 0 })
	var columns sync.WaitGroup
	for i := 0; i < len(whole.Cols) && p.Rows > 0; i++ {
		columns.Go(func() {
			whole.Cols[i].reserve(chunks[0].Cols[i], p.Rows)
			for _, chunk := range chunks {
				whole.Cols[i].AppendRange(chunk.Cols[i], 0, chunk.Rows)
				chunk.Cols[i] = nil
			}
		})
	}
	columns.Wait()
	p.chunks = []*Batch{whole}
	return whole
}

// Clear empties the pile, and gives back the memory of a large one.
func (p *Pile) Clear() {
	clear(p.chunks[1:])
	p.chunks, p.Rows = p.chunks[:1], 0
	p.chunks[0].Clear()
}

// Reserve empties b, and makes room in it for so many rows like those of another.
func (b *Batch) Reserve(like *Batch, rows int) {
	for i, col := range b.Cols {
		col.reserve(like.Cols[i], rows)
	}
	b.Rows = 0
}

func (v *Vector) reserve(like *Vector, rows int) {
	if scale, scaled := like.Scaled(); scaled {
		v.ResetScaled(rows, scale)
	} else {
		v.Reset(rows)
	}
	v.Reset(0)
}

// Detach gives the strings memory of their own, end to end, so that keeping them keeps no larger text alive.
func (b *Batch) Detach() {
	for _, col := range b.Cols {
		if col.Kind != Bytes || col.coded {
			continue
		}
		for i, null := range col.Nulls {
			if null {
				col.strs[i] = ""
			}
		}
		Touch(col.strs)
		text := strings.Join(col.strs, "")
		if len(col.strs) == 1 {
			text = strings.Clone(text)
		}
		for i, s := range col.strs {
			col.strs[i], text = text[:len(s)], text[len(s):]
		}
	}
}
