package segment

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
)

// Rows is some rows of a block: all of [From, To) until something narrows them, and after that those in List.
type Rows struct {
	From, To int
	Narrowed bool
	List     []int32
}

// Len is the number of rows.
func (r *Rows) Len() int {
	if r.Narrowed {
		return len(r.List)
	}
	return r.To - r.From
}

// Narrow spells the rows out in List.
func (r *Rows) Narrow() {
	if !r.Narrowed {
		r.List, r.Narrowed = vector.Sequence(r.List, r.From, r.To), true
	}
}

// Keep leaves the rows at some positions, which are in order.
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
	if !slices.ContainsFunc(bits[r.From/64:(r.To+63)/64], func(word uint64) bool { return word != 0 }) {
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
