package windowfn

import (
	"bytes"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

func hypotheticalFuncs() []builtin.Func {
	return []builtin.Func{
		hypothetical("rank(...any) int8", func(p *place) builtin.Datum { return vector.IntDatum(p.before + 1) }),
		hypothetical("dense_rank(...any) int8", func(p *place) builtin.Datum { return vector.IntDatum(p.distinctBefore + 1) }),
		hypothetical("percent_rank(...any) float8", func(p *place) builtin.Datum {
			return vector.FloatDatum(float64(p.before) / float64(max(p.rows, 1)))
		}),
		hypothetical("cume_dist(...any) float8", func(p *place) builtin.Datum {
			return vector.FloatDatum(float64(p.before+p.tied+1) / float64(p.rows+1))
		}),
	}
}

// A place is where a hypothetical row would stand among the rows of a group.
type place struct {
	rows, before, distinctBefore, tied int64
	// The sort keys of the hypothetical row, of the last row that came before it, and of the row in hand.
	own, previous, current []byte
}

func hypothetical(signature string, result func(*place) builtin.Datum) builtin.Func {
	return builtin.Fn(signature, builtin.Fold[place]{
		KeepNulls: true,
		Add: func(c *builtin.Call, p *place, args []builtin.Datum) error {
			p.add(c, args[:len(c.Order)], args[len(c.Order):])
			return nil
		},
		Result: func(_ *builtin.Call, p *place) (builtin.Datum, error) { return result(p), nil },
	}.Impl()).WithinGroup(1)
}

func (p *place) add(c *builtin.Call, own, row []builtin.Datum) {
	if p.rows++; p.rows == 1 {
		p.own = appendSortKey(nil, c, own)
	}
	p.current = appendSortKey(p.current[:0], c, row)
	switch bytes.Compare(p.current, p.own) {
	case -1:
		p.before++
		p.distinctBefore += vector.BoolInt(!bytes.Equal(p.current, p.previous))
		p.previous, p.current = p.current, p.previous
	case 0:
		p.tied++
	}
}

func appendSortKey(dst []byte, c *builtin.Call, row []builtin.Datum) []byte {
	for i, value := range row {
		if !value.Null {
			value = c.Args[i].Comparable(value)
		}
		dst = codec.AppendOrderedKey(dst, c.Args[i].Kind(), value, c.Order[i])
	}
	return dst
}
