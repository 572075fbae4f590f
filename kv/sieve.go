package kv

import (
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
)

// A Sieve is a test of the caller's that a Reader applies after the bounds, and before it decodes the other columns.
type Sieve struct {
	// Columns are the positions of those that it reads.
	Columns []int
	// Select returns the rows that pass, in order. Only its own columns of the batch are filled.
	Select func(*vector.Batch) ([]int32, error)
}

// A boundState is what a reader has learnt of one bound in the present block.
type boundState struct {
	bound  *segment.Bound
	column *segment.Column
	// passed is the share of rows that the bound last let through.
	passed float32
}

// A set that lets this share of a block's first rows through is not worth applying to the rest.
const uselessShare = 0.8

// loadBounds readies the bounds for a block, keeping the order that they had reached.
func (r *Reader) loadBounds() (err error) {
	s, m := r.scan, &r.morsel
	for i := len(r.bounds); i < len(s.bounds); i++ {
		r.bounds = append(r.bounds, boundState{bound: &s.bounds[i]})
	}
	for i := 0; i < len(r.bounds) && err == nil; i++ {
		b := &r.bounds[i]
		b.column = nil
		if at, ok := m.part.Locate(r.columns[b.bound.Column].ID); ok {
			b.column, err = m.part.Column(m.block, at)
		}
	}
	return err
}

// applyBounds narrows the rows, and moves each bound ahead of one that dropped fewer.
func (r *Reader) applyBounds() {
	for i := 0; i < len(r.bounds) && r.rows.Len() > 0; i++ {
		b, before := &r.bounds[i], r.rows.Len()
		if b.column == nil {
			continue
		}
		b.column.Filter(b.bound, &r.rows)
		if b.passed = float32(r.rows.Len()) / float32(before); b.bound.Among != nil && b.passed > uselessShare {
			b.column = nil
		}
		if i > 0 && b.passed < r.bounds[i-1].passed {
			r.bounds[i-1], r.bounds[i] = *b, r.bounds[i-1]
		}
	}
}

// siftBlock narrows the rows of a block by the sieves.
func (r *Reader) siftBlock() error {
	for i := 0; i < len(r.Sieves) && r.rows.Len() > 0; i++ {
		r.all.Rows = r.rows.Len()
		for _, at := range r.Sieves[i].Columns {
			if err := r.readColumn(&r.columns[at], r.all.Cols[at]); err != nil {
				return err
			}
		}
		passed, err := r.Sieves[i].Select(r.all)
		if err != nil {
			return err
		}
		r.rows.Keep(passed)
	}
	return nil
}

// siftMemory drops from r.all the rows that fail the bounds or the sieves.
func (r *Reader) siftMemory() error {
	r.all.Rows = r.rows.Within(r.scan.bounds, r.all, r.all.Cols)
	for i := 0; i < len(r.Sieves) && r.all.Rows > 0; i++ {
		passed, err := r.Sieves[i].Select(r.all)
		if err != nil {
			return err
		}
		r.all.Gather(r.all, passed)
	}
	r.out.Rows = r.all.Rows
	return nil
}
