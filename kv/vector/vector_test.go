package vector_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/vector"
)

// A pair is a vector and the values that it should hold.
type pair struct {
	*vector.Vector
	want []vector.Datum
}

var dicts = []*vector.Dict{{Values: []string{"a", "b", ""}}, {Values: []string{"x", "y", "z"}}}

// TestCopiesInEveryCoding chains operations among a few vectors, so that each meets every coding and leftover state.
func TestCopiesInEveryCoding(t *testing.T) {
	random.Run(t, 2, func(t *testing.T, rng *rand.Rand) {
		for _, typ := range random.Types {
			kind := typ.Logical.Kind()
			pairs := []*pair{{Vector: vector.New(kind)}, {Vector: vector.New(kind)}, {Vector: vector.New(kind)}}
			for range 500 {
				order := rng.Perm(len(pairs))
				value := random.Pick(rng, vector.Null, random.Value(rng, typ), random.Value(rng, typ))
				pairs[order[0]].change(rng, pairs[order[1]], value)
				for _, p := range pairs {
					shown := random.ShowVector(p.Vector)
					require.Equal(t, random.ShowAll(kind, p.want), shown)
					require.False(t, p.Const && len(slices.Compact(shown)) > 1, "a broken Const promise")
				}
			}
		}
	})
}

func (p *pair) change(rng *rand.Rand, src *pair, value vector.Datum) {
	to := rng.IntN(src.Len() + 1)
	from := rng.IntN(to + 1)
	switch rng.IntN(9) {
	case 0:
		p.Append(value)
		p.want = append(p.want, value)
	case 1:
		p.Fill(value, rng.IntN(9))
		p.want = slices.Repeat([]vector.Datum{value}, p.Len())
	case 2:
		p.AppendRange(src.Vector, from, to)
		p.want = append(p.want, src.want[from:to]...)
	case 3:
		p.CopyRange(src.Vector, from, to)
		p.want = slices.Clone(src.want[from:to])
	case 4:
		p.gather(src, someRows(rng, src.Len(), to))
	case 5:
		p.gather(p, slices.Sorted(slices.Values(someRows(rng, p.Len(), rng.IntN(p.Len()+1)))))
	case 6:
		if src.Len() <= p.Len() {
			rows := someRows(rng, p.Len(), src.Len())
			p.Scatter(src.Vector, rows)
			for i, row := range rows {
				p.want[row] = src.want[i]
			}
		}
	case 7:
		p.encode(rng)
	case 8:
		if p.Len() > 0 {
			row := rng.IntN(p.Len())
			p.Set(row, value)
			p.want[row] = value
		}
	}
}

func someRows(rng *rand.Rand, of, n int) (rows []int32) {
	for _, row := range rng.Perm(of)[:n] {
		rows = append(rows, int32(row))
	}
	return rows
}

func (p *pair) gather(src *pair, rows []int32) {
	p.Gather(src.Vector, rows)
	var want []vector.Datum
	for _, row := range rows {
		want = append(want, src.want[row])
	}
	p.want = want
}

func (p *pair) encode(rng *rand.Rand) {
	switch p.Kind {
	case vector.Decimal:
		p.TryScale()
	case vector.Bytes:
		dict := random.Pick(rng, dicts...)
		codes := p.ResetCoded(rng.IntN(9), dict)
		p.want = make([]vector.Datum, len(codes))
		for i := range codes {
			if codes[i] = rng.Int64N(4); codes[i] == 3 {
				p.SetNull(i)
				p.want[i] = vector.Null
			} else {
				p.want[i] = vector.StrDatum(dict.Values[codes[i]])
			}
		}
	}
}
