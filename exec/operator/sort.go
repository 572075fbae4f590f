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
	*Program
	input    Operator
	order    expr.Order
	under    span
	parallel bool

	needed int
	rows   *vector.Batch
	keys   []string
	// cutoff, if set, is a key that enough rows already precede or equal.
	cutoff     string
	key        []byte
	candidates []int32
	picked     *vector.Batch

	sorted []int32 // The rows left to return.
}

func (b builder) sort(n *plan.Sort) Operator {
	s := &sort{Program: b.Program, input: b.build(n.Input), order: b.over(n.Input).Order(n.Keys), rows: b.newBatch(n.Output()), picked: b.newBatch(n.Output())}
	if s.parallel = splittable(n); n.Under != nil {
		s.under = b.span(n.Under)
	}
	return s
}

func (s *sort) close() {
	s.rows.Clear()
	s.keys, s.sorted, s.cutoff = nil, nil, ""
}

func (s *sort) Open() error {
	s.close()
	count, offset, err := s.under.eval()
	if err != nil {
		return err
	}
	s.needed = int(min(count, math.MaxInt32) + min(offset, math.MaxInt32))
	read := s.drain
	if s.parallel {
		read = s.gather
	}
	if err := read(s.input, s.add); err != nil {
		return err
	}
	_, s.sorted = codec.SortKeys(s.keys)
	return nil
}

func (s *sort) add(batch *vector.Batch) error {
	values, err := s.order.Comparable(batch, nil)
	if err != nil {
		return err
	}
	if s.cutoff == "" {
		s.keys = append(s.keys, s.order.Strings(values, batch.Rows)...)
		s.rows.Append(batch)
	} else {
		s.candidates = s.candidates[:0]
		for row := range batch.Rows {
			if s.key = s.order.AppendKey(s.key[:0], values, row); string(s.key) < s.cutoff {
				s.candidates, s.keys = append(s.candidates, int32(row)), append(s.keys, string(s.key))
			}
		}
		s.rows.Append(keep(batch, s.candidates, s.picked))
	}
	if s.rows.Rows > 2*s.needed+s.BatchRows/2 {
		keys, order := codec.SortKeys(s.keys)
		best := vector.NewBatch(s.rows.Kinds())
		best.Gather(s.rows, order[:s.needed])
		s.rows, s.keys, s.cutoff = best, keys[:s.needed], keys[s.needed-1]
	}
	return nil
}

func (s *sort) Next(want int) (*vector.Batch, error) {
	n := min(want, len(s.sorted))
	if n == 0 {
		return nil, nil
	}
	s.picked.Gather(s.rows, s.sorted[:n])
	s.sorted = s.sorted[n:]
	return s.picked, s.Interrupted()
}
