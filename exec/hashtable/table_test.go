package hashtable

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

// randomColumn draws from a range that drifts and jumps, so that maps move between their layouts.
func randomColumn(rng *rand.Rand, kind vector.Kind, rows int) *vector.Vector {
	base := random.Pick[int64](rng, 0, 0, 0, 300, -5000, math.MaxInt64-20, math.MinInt64)
	spread, nulls, scale := random.Pick[int64](rng, 3, 40, 3000, 1<<40), rng.IntN(3) == 0, rng.Int32N(2)
	v := vector.New(kind)
	for range rows {
		switch n := base + rng.Int64N(spread); {
		case nulls && rng.IntN(5) == 0:
			v.Append(vector.Null)
		case kind == vector.Decimal:
			v.Append(vector.DecDatum(decimal.New(n%1e6, scale)))
		default:
			v.Append(vector.Datum{Int: n, Float: float64(n), Str: strconv.FormatInt(n, 36)})
		}
	}
	if kind == vector.Decimal && rng.IntN(2) == 0 {
		v.TryScale()
	}
	return v
}

func TestTableAgreesWithAMap(t *testing.T) {
	random.Run(t, 60, func(t *testing.T, rng *rand.Rand) {
		kinds := make([]vector.Kind, 1+rng.IntN(3))
		for i := range kinds {
			kinds[i] = random.Pick(rng, vector.Int, vector.Int, vector.Bytes, vector.Decimal, vector.Float)
		}
		var table Table
		var partitioner Partitioner
		model, parts := map[string]int32{}, map[string]int{}
		for range 20 {
			rows, insert := random.Pick(rng, 1, 30, 1500), rng.IntN(3) > 0
			keys, texts := make([]*vector.Vector, len(kinds)), make([]string, rows)
			for i, kind := range kinds {
				keys[i] = randomColumn(rng, kind, rows)
				for row := range texts {
					texts[row] += string(codec.AppendOrderedKey(nil, kind, keys[i].Get(row), codec.Order{}))
				}
			}
			want := make([]int32, rows)
			for row, text := range texts {
				if _, known := model[text]; !known && insert {
					model[text] = int32(len(model))
				} else if !known {
					want[row] = Absent
					continue
				}
				want[row] = model[text]
			}
			if insert {
				require.Equal(t, want, table.Insert(keys, rows))
			} else {
				require.Equal(t, want, new(Prober).Find(&table, keys, rows))
			}
			for part, members := range partitioner.Divide(keys, rows, nil) {
				for _, row := range members {
					if before, seen := parts[texts[row]]; seen {
						require.Equal(t, before, part)
					}
					parts[texts[row]] = part
				}
			}
			if rng.IntN(10) == 0 {
				table.Empty()
				clear(model)
			}
		}
	})
}
