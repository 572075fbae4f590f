package codec_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

func TestRadixSortIsAStableSort(t *testing.T) {
	random.Run(t, 20, func(t *testing.T, rng *rand.Rand) {
		keys := make([]string, random.Pick(rng, 20, 500, 5000, 70_000))
		for i := range keys {
			keys[i] = random.Pick(rng, "", "a prefix longer than two words")
			for range rng.IntN(12) {
				keys[i] += random.Pick(rng, "\x00", "\x00", "\x01", "\xff")
			}
		}
		want := vector.Sequence(nil, 0, len(keys))
		slices.SortStableFunc(want, func(a, b int32) int { return strings.Compare(keys[a], keys[b]) })
		sorted, rows := codec.SortKeys(keys)
		require.True(t, slices.Equal(want, rows))
		require.True(t, slices.IsSorted(sorted))
	})
}
