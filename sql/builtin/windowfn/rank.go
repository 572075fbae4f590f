package windowfn

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

func rankFuncs() []builtin.Func {
	return []builtin.Func{
		over("row_number() int8", byPlace(func(row int32, partition, _ builtin.Span) int64 { return int64(row-partition.From) + 1 })),
		over("rank() int8", byPlace(func(_ int32, partition, peers builtin.Span) int64 { return int64(peers.From-partition.From) + 1 })),
		over("percent_rank() float8", byPlace(func(_ int32, partition, peers builtin.Span) float64 {
			return float64(peers.From-partition.From) / float64(max(partition.Len()-1, 1))
		})),
		over("cume_dist() float8", byPlace(func(_ int32, partition, peers builtin.Span) float64 {
			return float64(peers.To-partition.From) / float64(partition.Len())
		})),
		over("dense_rank() int8", denseRank),
		over("ntile(int4) int4", ntile),
	}
}

// byPlace lifts a function of where a row stands in its partition.
func byPlace[R int64 | float64](f func(row int32, partition, peers builtin.Span) R) builtin.WindowFunc {
	return func(_ *builtin.Call, w *builtin.Window, _ []*vector.Vector, out *vector.Vector) error {
		results := vector.Values[R](out)
		for row := range results {
			results[row] = f(int32(row), w.Partitions[row], w.Peers[row])
		}
		return nil
	}
}

func denseRank(_ *builtin.Call, w *builtin.Window, _ []*vector.Vector, out *vector.Vector) error {
	var rank int64
	for row := range int32(len(w.Peers)) {
		if row == w.Partitions[row].From {
			rank = 0
		}
		rank += vector.BoolInt(row == w.Peers[row].From)
		out.Ints[row] = rank
	}
	return nil
}

// ntile takes its number of buckets from the first row of a partition where that is not NULL, and counts from there.
func ntile(c *builtin.Call, w *builtin.Window, args []*vector.Vector, out *vector.Vector) error {
	for row := 0; row < c.Rows; {
		if args[0].IsNull(row) {
			out.SetNull(row)
			row++
			continue
		}
		buckets, partition := args[0].Ints[row], w.Partitions[row]
		if buckets <= 0 {
			return pgerror.New(pgerror.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
		}
		size, larger := int64(partition.Len())/buckets, int64(partition.Len())%buckets
		for bucket := int64(1); row < int(partition.To); bucket++ {
			end := min(row+int(size+vector.BoolInt(bucket <= larger)), int(partition.To))
			for ; row < end; row++ {
				out.Ints[row] = bucket
			}
		}
	}
	return nil
}
