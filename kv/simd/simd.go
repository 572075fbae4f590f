// Package simd holds the loops of a scan that gain most from vector instructions.
//
// Invariants:
//  1. Each is written once in Go, which is what it means. Assembly only does the same sooner, for whole words of a mask.
//  2. Assembly is given slices that Go has already cut to the lengths that it will touch.
package simd

import "math/bits"

// Narrow is the types in which a column's integers are held.
type Narrow interface {
	uint8 | uint16 | uint32 | uint64
}

// A Mask has a bit for each of some rows.
type Mask []uint64

// WordRows is how many rows one word of a mask stands for.
const WordRows = 64

// Widen makes each of dst the sum of base and the value in its place.
func Widen[T Narrow](dst []int64, values []T, base int64) {
	values = values[:len(dst)]
	done := widenWords(dst, values, base)
	for i, value := range values[done:] {
		dst[done+i] = base + int64(value)
	}
}

// KeepWithin clears the bits of the values that are more than width above lo, counting around the end of their type.
func KeepWithin[T Narrow](mask Mask, values []T, lo, width T) {
	for i := keepWithinWords(mask, values, lo, width); i < len(values); i++ {
		if values[i]-lo > width {
			mask[i/WordRows] &^= 1 << (i % WordRows)
		}
	}
}

// KeepAmong clears the bits of the values which, with an offset added, name no bit of a set. The set's last word must be
// empty. It reports false, having done nothing, unless it can be quicker than a plain loop.
func KeepAmong[T Narrow](mask Mask, values []T, set []uint64, offset uint32) bool {
	done := keepAmongWords(mask, values, set, offset)
	for i := done; i < len(values) && done > 0; i++ {
		if bit := uint32(values[i]) + offset; set[min(int(bit/64), len(set)-1)]>>(bit%64)&1 == 0 {
			mask[i/WordRows] &^= 1 << (i % WordRows)
		}
	}
	return done > 0
}

// Count returns how many bits are set.
func (m Mask) Count() (n int) {
	for _, word := range m {
		n += bits.OnesCount64(word)
	}
	return n
}

// List returns the rows whose bits are set, numbered from first, in the array of out. That must have room for all rows
// of the mask's words.
func (m Mask) List(first int32, out []int32) []int32 {
	out = out[:len(m)*WordRows]
	if n, ok := listWords(m, first, out); ok {
		return out[:n]
	}
	out = out[:0]
	for i, word := range m {
		for ; word != 0; word &= word - 1 {
			out = append(out, first+int32(i*WordRows+bits.TrailingZeros64(word)))
		}
	}
	return out
}
