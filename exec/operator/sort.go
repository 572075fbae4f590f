package operator

import (
	"math"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// sorted is the operator of a sorter.
type sorted struct {
	*sorter
	input    Operator
	under    span
	parallel bool
	out      *vector.Batch
}

func (b builder) sort(n *plan.Sort) Operator {
	s := &sorted{sorter: b.sorterOver(n.Input, n.Keys), input: b.build(n.Input), parallel: splittable(n), out: b.newBatch(n.Output())}
	if s.cutoff = b.keyFilter(n.Cutoff).cutoff; n.Under != nil {
		s.under = b.span(n.Under)
	}
	return s
}

func (b builder) sorterOver(n plan.Node, keys []plan.SortKey) *sorter {
	return b.sorter(b.over(n), keys, b.query.Columns.Refs(n.Output()), b.kinds(n.Output()))
}

func (s *sorted) Open() error {
	if s.close(); s.cutoff != nil {
		s.cutoff.Reset()
	}
	count, offset, err := s.under.eval()
	if err != nil {
		return err
	}
	s.needed = int(min(count, math.MaxInt32) + min(offset, math.MaxInt32))
	return s.fill(s.input, s.parallel)
}

func (s *sorted) Next(want int) (*vector.Batch, error) {
	held, rows, err := s.next(want)
	if len(rows) == 0 {
		s.close()
		return nil, err
	}
	s.out.Gather(held, rows)
	return s.out, nil
}
