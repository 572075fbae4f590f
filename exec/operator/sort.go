package operator

import (
	"math"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// sort orders rows by keys that compare bytewise. Under a limit it keeps only the rows that can still be among the first.
type sort struct {
	builder
	node     *plan.Sort
	input    Operator
	under    span
	parallel bool

	needed int
	memory *Lease
	main   *pile
	sorted []int32 // The rows left to return.
}

// A pile is the rows that one worker has gathered, with their keys.
type pile struct {
	of    *sort
	order expr.Order
	rows  *vector.Batch
	keys  []string
	// cutoff, if set, is the values of a row that enough others already precede or equal.
	cutoff []vector.Datum
	picked *vector.Batch
}

func (b builder) sort(n *plan.Sort) Operator {
	s := &sort{builder: b, node: n, input: b.build(n.Input), parallel: splittable(n), memory: b.lease()}
	if s.main = s.newPile(); n.Under != nil {
		s.under = b.span(n.Under)
	}
	return s
}

func (s *sort) newPile() *pile {
	return &pile{of: s, order: s.over(s.node.Input).Order(s.node.Keys), rows: s.newBatch(s.node.Output()), picked: s.newBatch(s.node.Output())}
}

func (s *sort) close() {
	s.main.rows.Clear()
	s.memory.Release()
	s.main.keys, s.main.cutoff, s.sorted = nil, nil, nil
}

func (s *sort) Open() error {
	s.close()
	count, offset, err := s.under.eval()
	if err != nil {
		return err
	}
	if s.needed = int(min(count, math.MaxInt32) + min(offset, math.MaxInt32)); s.parallel {
		err = s.gatherInParallel()
	} else {
		err = s.drain(s.input, s.main.add)
	}
	if err == nil {
		_, s.sorted = codec.SortKeys(s.main.keys)
	}
	return err
}

func (s *sort) gatherInParallel() error {
	var piles []*pile
	err := s.drainInParallel(s.input, func() func(*vector.Batch) error {
		if piles = append(piles, s.main); len(piles) > 1 {
			piles[len(piles)-1] = s.newPile()
		}
		return piles[len(piles)-1].add
	})
	for i := 1; i < len(piles) && err == nil; i++ {
		s.main.rows.Append(piles[i].rows)
		s.main.keys = append(s.main.keys, piles[i].keys...)
	}
	return err
}

func (p *pile) add(batch *vector.Batch) error {
	values, err := p.order.Comparable(batch, nil)
	if err != nil {
		return err
	}
	if p.cutoff == nil {
		p.keys = append(p.keys, p.order.Strings(values, batch.Rows)...)
		p.rows.Append(batch)
		if err := p.of.memory.Hold(batch, 1+len(values)); err != nil {
			return err
		}
	} else if rows := p.order.Before(values, p.cutoff); len(rows) > 0 {
		for _, row := range rows {
			p.keys = append(p.keys, codec.String(p.order.AppendKey(nil, values, int(row))))
		}
		p.rows.AppendRows(batch, rows)
	}
	if needed := p.of.needed; p.rows.Rows > 2*needed+p.of.BatchRows/2 {
		return p.trim(needed)
	}
	return nil
}

// trim keeps the first so many rows, and makes the last of them the cutoff.
func (p *pile) trim(needed int) error {
	keys, order := codec.SortKeys(p.keys)
	p.picked.Gather(p.rows, order[:needed])
	p.rows, p.picked, p.keys, p.cutoff = p.picked, p.rows, keys[:needed], p.cutoff[:0]
	values, err := p.order.Comparable(p.rows, []int32{int32(needed - 1)})
	for _, v := range values {
		p.cutoff = append(p.cutoff, v.Get(0))
	}
	return err
}

func (s *sort) Next(want int) (*vector.Batch, error) {
	n := min(want, len(s.sorted))
	if n == 0 {
		return nil, nil
	}
	s.main.picked.Gather(s.main.rows, s.sorted[:n])
	s.sorted = s.sorted[n:]
	return s.main.picked, s.Interrupted()
}
