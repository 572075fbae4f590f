package segment

import (
	"math"
	"slices"
	"unsafe"

	"github.com/tarn/tarn/kv/simd"
	"github.com/tarn/tarn/kv/vector"
)

// packed is a block's integers, each held as its distance from the least in as few bytes as will do.
type packed interface {
	// These fill it: with values that are too high by shift, and then with room for NULLs.
	append32(values []int32, shift int64)
	append64(values []int64, shift int64)
	spread(nulls []bool)

	at(row int) int64
	read(dst []int64, from int)
	gather(dst []int64, rows []int32)
	// keepWithin leaves the rows whose values lie in [lo, hi] or, if outside is set, those whose values do not. The range
	// must be a part of the values' own, and not all of it.
	keepWithin(lo, hi int64, outside bool, rows *Rows)
	keepAmong(set *IntSet, rows *Rows)
	// search returns the first row whose value is at least v. The values must be in order.
	search(v int64) int
	size() int
}

type narrow[T simd.Narrow] struct {
	base   int64
	deltas []T
}

// newPacked returns one that is empty, with room for so many values in [lo, hi].
func newPacked(lo, hi int64, rows int) packed {
	switch spread := uint64(hi - lo); {
	case spread <= math.MaxUint8:
		return &narrow[uint8]{lo, make([]uint8, 0, rows)}
	case spread <= math.MaxUint16:
		return &narrow[uint16]{lo, make([]uint16, 0, rows)}
	case spread <= math.MaxUint32:
		return &narrow[uint32]{lo, make([]uint32, 0, rows)}
	default:
		return &narrow[uint64]{lo, make([]uint64, 0, rows)}
	}
}

func (p *narrow[T]) append32(values []int32, shift int64) { appendNarrowed(p, values, shift) }
func (p *narrow[T]) append64(values []int64, shift int64) { appendNarrowed(p, values, shift) }
func (p *narrow[T]) spread(nulls []bool)                  { p.deltas = spread(p.deltas, nulls) }

func appendNarrowed[T simd.Narrow, V int32 | int64](p *narrow[T], values []V, shift int64) {
	at, base := len(p.deltas), T(p.base+shift)
	p.deltas = p.deltas[:at+len(values)]
	tail := p.deltas[at:][:len(values)]
	for i, v := range values {
		tail[i] = T(v) - base
	}
}

func (p *narrow[T]) at(row int) int64 { return p.base + int64(p.deltas[row]) }

func (p *narrow[T]) read(dst []int64, from int) { simd.Widen(dst, p.deltas[from:], p.base) }

func (p *narrow[T]) gather(dst []int64, rows []int32) {
	base, deltas, dst := p.base, p.deltas, dst[:len(rows)]
	for i, row := range rows {
		dst[i] = base + int64(deltas[row])
	}
}

// The filters keep a listed row by advancing a count, so nothing is mispredicted.

func (p *narrow[T]) keepWithin(lo, hi int64, outside bool, rows *Rows) {
	start, width := T(lo-p.base), T(hi-lo)
	if outside {
		start, width = start+width+1, ^width-1
	}
	if !rows.Narrowed {
		simd.KeepWithin(rows.mask(), p.deltas[rows.From:rows.To], start, width)
		return
	}
	deltas, list, n := p.deltas, rows.List, int64(0)
	for _, row := range list {
		list[n] = row
		n += vector.BoolInt(deltas[row]-start <= width)
	}
	rows.List = list[:n]
}

func (p *narrow[T]) keepAmong(set *IntSet, rows *Rows) {
	const sparse = 3 // With fewer than one in so many rows left, it is quicker to go by their list.
	// Cutting the distances to 32 bits can only let more through.
	offset := uint64(p.base - set.Min)
	if !rows.Narrowed && set.factor == 1 && sparse*rows.Len() > rows.To-rows.From &&
		simd.KeepAmong(rows.mask(), p.deltas[rows.From:rows.To], set.words, uint32(offset)) {
		return
	}
	rows.Narrow()
	s, deltas, list, n := *set, p.deltas, rows.List, uint64(0)
	for _, row := range list {
		list[n] = row
		n += s.has(uint64(deltas[row]) + offset)
	}
	rows.List = list[:n]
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
