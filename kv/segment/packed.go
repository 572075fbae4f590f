package segment

import (
	"math"
	"slices"
	"unsafe"

	"github.com/tarn/tarn/kv/vector"
)

// packed is a block's integers, each held as its distance from the least in as few bytes as will do.
type packed interface {
	at(row int) int64
	read(dst []int64, from int)
	gather(dst []int64, rows []int32)
	// within returns the rows from from to to whose values lie in [lo, hi], in the array of out.
	within(lo, hi int64, from, to int, out []int32) []int32
	// refine is within for some rows. It overwrites rows.
	refine(lo, hi int64, rows []int32) []int32
	// among and refineAmong are the same for the values in a set.
	among(set *IntSet, from, to int, out []int32) []int32
	refineAmong(set *IntSet, rows []int32) []int32
	// search returns the first row whose value is at least v. The values must be in order.
	search(v int64) int
	size() int
}

type narrow[T uint8 | uint16 | uint32 | uint64] struct {
	base   int64
	deltas []T
}

// pack narrows values, all of which lie in [lo, hi].
func pack(values []int64, lo, hi int64) packed {
	switch spread := uint64(hi - lo); {
	case spread <= math.MaxUint8:
		return packAs[uint8](values, lo)
	case spread <= math.MaxUint16:
		return packAs[uint16](values, lo)
	case spread <= math.MaxUint32:
		return packAs[uint32](values, lo)
	default:
		return packAs[uint64](values, lo)
	}
}

func packAs[T uint8 | uint16 | uint32 | uint64](values []int64, base int64) packed {
	deltas := make([]T, len(values))
	for i, v := range values {
		deltas[i] = T(v - base)
	}
	return &narrow[T]{base, deltas}
}

func (p *narrow[T]) at(row int) int64 { return p.base + int64(p.deltas[row]) }

func (p *narrow[T]) read(dst []int64, from int) {
	base := p.base
	for i, delta := range p.deltas[from:][:len(dst)] {
		dst[i] = base + int64(delta)
	}
}

func (p *narrow[T]) gather(dst []int64, rows []int32) {
	base, deltas, dst := p.base, p.deltas, dst[:len(rows)]
	for i, row := range rows {
		dst[i] = base + int64(deltas[row])
	}
}

// Both filters test a range with one unsigned comparison and keep a row by advancing a count, so nothing is mispredicted.

func (p *narrow[T]) within(lo, hi int64, from, to int, out []int32) []int32 {
	out = vector.Resize(out, to-from)
	offset, width, n := uint64(lo-p.base), uint64(hi-lo), int64(0)
	for i, delta := range p.deltas[from:to] {
		out[n] = int32(from + i)
		n += vector.BoolInt(uint64(delta)-offset <= width)
	}
	return out[:n]
}

func (p *narrow[T]) refine(lo, hi int64, rows []int32) []int32 {
	deltas, offset, width, n := p.deltas, uint64(lo-p.base), uint64(hi-lo), int64(0)
	for _, row := range rows {
		rows[n] = row
		n += vector.BoolInt(uint64(deltas[row])-offset <= width)
	}
	return rows[:n]
}

func (p *narrow[T]) among(set *IntSet, from, to int, out []int32) []int32 {
	out = vector.Resize(out, to-from)
	s, offset, n := *set, uint64(p.base-set.Min), uint64(0)
	for i, delta := range p.deltas[from:to] {
		out[n] = int32(from + i)
		n += s.has(uint64(delta) + offset)
	}
	return out[:n]
}

func (p *narrow[T]) refineAmong(set *IntSet, rows []int32) []int32 {
	s, deltas, offset, n := *set, p.deltas, uint64(p.base-set.Min), uint64(0)
	for _, row := range rows {
		rows[n] = row
		n += s.has(uint64(deltas[row]) + offset)
	}
	return rows[:n]
}

func (p *narrow[T]) search(v int64) int {
	switch n := len(p.deltas); {
	case v <= p.base:
		return 0
	case v > p.at(n-1):
		return n
	}
	row, _ := slices.BinarySearch(p.deltas, T(v-p.base))
	return row
}

func (p *narrow[T]) size() int { return len(p.deltas) * int(unsafe.Sizeof(T(0))) }
