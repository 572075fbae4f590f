package simd

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/random"
)

func TestKernels(t *testing.T) {
	defer func(was bool) { accelerated = was }(accelerated)
	for _, accelerated = range []bool{accelerated, false} {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			checkKernels[uint8](t, rng)
			checkKernels[uint16](t, rng)
			checkKernels[uint32](t, rng)
			checkKernels[uint64](t, rng)
		}
	}
}

func checkKernels[T Narrow](t *testing.T, rng *rand.Rand) {
	value := func() T { return T(random.Pick(rng, rng.Uint64(), rng.Uint64N(300), -rng.Uint64N(300))) }
	values, mask := make([]T, rng.IntN(400)), Mask{}
	var before []int32
	for i := range values {
		if values[i] = value(); i%WordRows == 0 {
			mask = append(mask, 0)
		}
		if i/WordRows != 2 && rng.IntN(4) > 0 {
			mask[i/WordRows] |= 1 << (i % WordRows)
			before = append(before, int32(i))
		}
	}
	requireRows := func(mask Mask, keeps func(T) bool) {
		var want []int32
		for _, row := range before {
			if keeps(values[row]) {
				want = append(want, 7+row)
			}
		}
		require.True(t, slices.Equal(want, mask.List(7, make([]int32, len(mask)*WordRows))))
		require.Len(t, want, mask.Count())
	}

	wide, base := make([]int64, len(values)), rng.Int64()
	Widen(wide, values, base)
	for i, x := range wide {
		require.Equal(t, base+int64(values[i]), x)
	}

	within, lo, width := slices.Clone(mask), value(), value()
	KeepWithin(within, values, lo, width)
	requireRows(within, func(x T) bool { return x-lo <= width })

	set, offset := []uint64{rng.Uint64(), rng.Uint64(), rng.Uint64(), 0}, uint32(value())
	kept := KeepAmong(mask, values, set, offset)
	requireRows(mask, func(x T) bool { bit := uint32(x) + offset; return !kept || bit < 192 && set[bit/64]>>(bit%64)&1 != 0 })
}
