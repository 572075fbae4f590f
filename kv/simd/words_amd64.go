package simd

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// wholeWords returns where some values start, the size of each, and how many words of them assembly is to do.
func wholeWords[T Narrow](values []T) (start unsafe.Pointer, size, words int) {
	if accelerated {
		words = len(values) / WordRows
	}
	return unsafe.Pointer(unsafe.SliceData(values)), int(unsafe.Sizeof(T(0))), words
}

func widenWords[T Narrow](dst []int64, values []T, base int64) (done int) {
	start, size, words := wholeWords(values)
	if words > 0 {
		widenAVX2(dst[:words*WordRows], start, size, base)
	}
	return words * WordRows
}

func keepWithinWords[T Narrow](mask Mask, values []T, lo, width T) (done int) {
	start, size, words := wholeWords(values)
	if words > 0 {
		withinAVX2(mask[:words], start, size, uint64(lo), uint64(width))
	}
	return words * WordRows
}

func keepAmongWords[T Narrow](mask Mask, values []T, set []uint64, offset uint32) (done int) {
	start, size, words := wholeWords(values)
	if words == 0 || size == 8 || len(set) > math.MaxUint32/64 {
		return 0
	}
	amongAVX2(mask[:words], start, size, &set[0], uint32(2*len(set)-1), offset)
	return words * WordRows
}

// setBits lists, for each byte, the positions of its bits that are set.
var setBits = func() (table [256][8]uint8) {
	for b := range table {
		positions := table[b][:0]
		for bit := range uint8(8) {
			if b>>bit&1 != 0 {
				positions = append(positions, bit)
			}
		}
	}
	return table
}()

func listWords(mask Mask, first int32, out []int32) (n int, ok bool) {
	if !accelerated || len(mask) == 0 {
		return 0, false
	}
	return listAVX2(mask, &out[0], &setBits, first), true
}

//go:noescape
func widenAVX2(dst []int64, values unsafe.Pointer, size int, base int64)

//go:noescape
func withinAVX2(mask []uint64, values unsafe.Pointer, size int, lo, width uint64)

//go:noescape
func amongAVX2(mask []uint64, values unsafe.Pointer, size int, set *uint64, lastHalfWord, offset uint32)

//go:noescape
func listAVX2(mask []uint64, out *int32, table *[256][8]uint8, first int32) int
