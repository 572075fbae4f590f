//go:build !amd64

package simd

var accelerated = false

func widenWords[T Narrow]([]int64, []T, int64) int             { return 0 }
func keepWithinWords[T Narrow](Mask, []T, T, T) int            { return 0 }
func keepAmongWords[T Narrow](Mask, []T, []uint64, uint32) int { return 0 }
func listWords(Mask, int32, []int32) (int, bool)               { return 0, false }
