package radix_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/radix"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

func TestKeysAreSortedStably(t *testing.T) {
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
		sorted, rows := radix.Keys(keys)
		require.True(t, slices.Equal(want, rows))
		require.True(t, slices.IsSorted(sorted))
	})
}

func TestRowsComeInTheOrderOfTheirKeys(t *testing.T) {
	random.Run(t, 150, func(t *testing.T, rng *rand.Rand) {
		keys := make([]string, random.Pick(rng, 1, 2, 20, 30, 500, 500, 5000, 5000, 70_000))
		var columns []*vector.Vector
		var orders []codec.Order
		for range 1 + rng.IntN(4) {
			typ := vector.Type{Logical: random.Pick(rng, vector.Int64, vector.Int16, vector.Bool, vector.Float64, vector.Numeric, vector.Binary)}
			values := make([]vector.Datum, random.Pick(rng, 1, 3, 100, 3000))
			for i := range values {
				if values[i] = random.Value(rng, typ); i == 2 && rng.IntN(2) == 0 {
					values[i] = vector.Null
				}
			}
			v, order := vector.New(typ.Logical.Kind()), codec.Order{Descending: rng.IntN(2) == 0, NullsFirst: rng.IntN(2) == 0}
			for row := range keys {
				v.Append(random.Pick(rng, values...))
				keys[row] += string(codec.AppendOrderedKey(nil, v.Kind, v.Get(row), order))
			}
			if v.Kind == vector.Decimal {
				v.TryScale()
			}
			columns, orders = append(columns, v), append(orders, order)
		}
		want := vector.Sequence(nil, 0, len(keys))
		slices.SortStableFunc(want, func(a, b int32) int { return strings.Compare(keys[a], keys[b]) })
		require.True(t, slices.Equal(want, new(radix.Sorter).Sort(t.Context(), columns, orders, len(keys))))

		last := rng.IntN(len(keys))
		var limit []vector.Datum
		for _, v := range columns {
			limit = append(limit, v.Get(last))
		}
		earlier := slices.DeleteFunc(vector.Sequence(nil, 0, len(keys)), func(row int32) bool { return keys[row] >= keys[last] })
		require.True(t, slices.Equal(earlier, new(radix.Contest).Before(columns, orders, limit)))
	})
}
