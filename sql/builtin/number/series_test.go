package number

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

func TestIntegerSeries(t *testing.T) {
	for _, c := range []struct {
		start, stop, step int64
		closed, halfOpen  []int64
	}{
		{1, 5, 1, []int64{1, 2, 3, 4, 5}, []int64{1, 2, 3, 4}},
		{5, 0, -2, []int64{5, 3, 1}, []int64{5, 3, 1}},
		{3, 3, -1, []int64{3}, nil},
		{2, 1, 1, nil, nil},
		{math.MinInt64, math.MaxInt64, math.MaxInt64, []int64{math.MinInt64, -1, math.MaxInt64 - 1}, []int64{math.MinInt64, -1, math.MaxInt64 - 1}},
		{0, math.MinInt64, math.MinInt64, []int64{0, math.MinInt64}, []int64{0}},
	} {
		for includeStop, want := range map[bool][]int64{true: c.closed, false: c.halfOpen} {
			source, err := integerSeries(includeStop).Set(nil, []builtin.Datum{{Int: c.start}, {Int: c.stop}, {Int: c.step}})
			require.NoError(t, err)
			out := vector.NewBatch([]vector.Kind{vector.Int})
			for before := -1; out.Rows > before; {
				before = out.Rows
				require.NoError(t, source(out, 2))
			}
			require.Equal(t, want, out.Cols[0].Ints)
		}
	}
}
