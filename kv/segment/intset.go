package segment

import (
	"math"
	"math/bits"

	"github.com/tarn/tarn/kv/vector"
)

// An IntSet holds the keys of one side of a join, so that a scan of the other can skip rows that will find no partner.
// It has a bit for each value in its range or, if they are too far apart, for each hash: it may so admit too much.
type IntSet struct {
	Min, Max int64
	words    []uint64
	// A value's bit is (value - Min) × factor >> shift.
	factor uint64
	shift  uint8
}

// NewIntSet returns the set of the values that are not NULL. Min is above Max if there are none.
func NewIntSet(v *vector.Vector) *IntSet {
	const (
		bitsPerValue = 16
		cachedBits   = 1 << 23
		golden       = 0x9e3779b97f4a7c15
	)
	s := &IntSet{Min: math.MaxInt64, Max: math.MinInt64, factor: 1}
	values := v.Ints[:v.Len()]
	for i, value := range values {
		if !v.IsNull(i) {
			s.Min, s.Max = min(s.Min, value), max(s.Max, value)
		}
	}
	last, hashed := uint64(s.Max-s.Min), uint64(bitsPerValue*len(values))
	if last >= max(4*hashed, cachedBits) {
		width := bits.Len64(max(hashed, 1<<16))
		last, s.factor, s.shift = 1<<width-1, golden, uint8(64-width)
	}
	s.words = make([]uint64, last/64+2) // The last word stays empty, for the values beyond.
	for i, value := range values {
		if !v.IsNull(i) {
			bit := uint64(value-s.Min) * s.factor >> s.shift
			s.words[bit/64] |= 1 << (bit % 64)
		}
	}
	return s
}

// has returns 1 or 0 for the value at a distance from Min, without a branch.
func (s *IntSet) has(distance uint64) uint64 {
	bit := distance * s.factor >> (s.shift & 63)
	return s.words[min(bit/64, uint64(len(s.words)-1))] >> (bit % 64) & 1
}
