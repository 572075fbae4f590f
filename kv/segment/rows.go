package segment

import (
	"math"
	"slices"

	"github.com/tarn/tarn/kv/simd"
	"github.com/tarn/tarn/kv/vector"
)

// Rows is some rows of a block: those of [From, To) that a mask has left, until something narrows them to a List.
type Rows struct {
	From, To int
	Narrowed bool
	List     []int32
	left     simd.Mask // Empty for all.
}

// Reset makes r all of some rows.
func (r *Rows) Reset(from, to int) { r.From, r.To, r.Narrowed, r.left = from, to, false, r.left[:0] }

// Len is the number of rows.
func (r *Rows) Len() int {
	switch {
	case r.Narrowed:
		return len(r.List)
	case len(r.left) > 0:
		return r.left.Count()
	}
	return r.To - r.From
}

// mask returns the rows, which must not be narrowed, for the caller to clear some.
func (r *Rows) mask() simd.Mask {
	if n := r.To - r.From; len(r.left) == 0 {
		for ; n > 0; n -= simd.WordRows {
			r.left = append(r.left, math.MaxUint64>>max(simd.WordRows-n, 0))
		}
	}
	return r.left
}

// Settle narrows the rows unless they are still all there. Readers of columns know no masks.
func (r *Rows) Settle() {
	if r.Len() < r.To-r.From {
		r.Narrow()
	}
}

// Narrow spells the rows out in List.
func (r *Rows) Narrow() {
	if !r.Narrowed {
		mask := r.mask()
		r.List, r.Narrowed = mask.List(int32(r.From), vector.Resize(r.List, len(mask)*simd.WordRows)), true
	}
}

// Keep leaves the settled rows at some positions, which are in order.
func (r *Rows) Keep(positions []int32) {
	switch {
	case len(positions) == r.Len():
	case r.Narrowed:
		for i, at := range positions {
			r.List[i] = r.List[at]
		}
		r.List = r.List[:len(positions)]
	default:
		r.List, r.Narrowed = vector.Resize(r.List, len(positions)), true
		for i, at := range positions {
			r.List[i] = int32(r.From) + at
		}
	}
}

// Drop removes the rows that fail a test.
func (r *Rows) Drop(fails func(row int32) bool) {
	r.Narrow()
	r.List = slices.DeleteFunc(r.List, fails)
}

// DropNulls removes the rows whose flags are set.
func (r *Rows) DropNulls(nulls []bool) {
	r.Narrow()
	list, n := r.List, int64(0)
	for _, row := range list {
		list[n] = row
		n += vector.BoolInt(!nulls[row])
	}
	r.List = list[:n]
}

// DropMarked removes the rows whose bits are set.
func (r *Rows) DropMarked(bits []uint64) {
	if !r.Narrowed && r.From%simd.WordRows == 0 {
		for i := range r.mask() {
			r.left[i] &^= bits[r.From/simd.WordRows+i]
		}
		return
	}
	r.Narrow()
	list, n := r.List, uint64(0)
	for _, row := range list {
		list[n] = row
		n += ^bits[uint32(row)/64] >> (uint32(row) % 64) & 1
	}
	r.List = list[:n]
}
