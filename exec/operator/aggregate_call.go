package operator

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// An aggregateState feeds one aggregate, through its FILTER, ORDER BY and DISTINCT.
type aggregateState struct {
	*Program
	node        *plan.AggregateCall
	grouped     bool // There can be more than one group.
	call        *builtin.Call
	accumulator builtin.Accumulator
	args        expr.List
	filter      expr.Predicate
	ids         []int32
	memory      *Lease
	// collects means that its result, as that of array_agg, grows with its input.
	collects bool

	// rows is the arguments and then the group of each row, which is how ORDER BY and DISTINCT need them.
	rows   vector.Batch
	groups vector.Vector
	picked *vector.Batch

	// sorter holds the rows back, if they must come in some order.
	sorter *sorter

	normalizer expr.Normalizer
	seen       hashtable.Table
	firstRows  []int32
}

func (b builder) aggregateState(c expr.Compiler, n *plan.AggregateCall, grouped bool, memory *Lease) *aggregateState {
	s := &aggregateState{Program: b.Program, node: n, grouped: grouped, call: b.NewCall(n.Args, b.query.Columns.Get(n.Col).Type), args: c.List(n.Args), memory: memory}
	for _, key := range n.Order {
		s.call.Order = append(s.call.Order, key.Order)
	}
	if s.accumulator = n.Func.Aggregate(s.call); n.Filter != nil {
		s.filter = c.Predicate(n.Filter.Conjuncts())
	}
	order := n.Order
	_, anyOrder := s.accumulator.(builtin.Merger)
	if s.collects = !anyOrder && (s.call.Result.Kind() == vector.Bytes || n.Func.DirectArgs >= 0); n.Distinct && !anyOrder {
		// PostgreSQL finds duplicates by sorting, and users count on the order that this gives.
		order = append(order[:len(order):len(order)], plan.Ascending(n.Args)...)
	}
	kinds := append(expr.Kinds(n.Args), vector.Int)
	if s.normalizer, s.picked = expr.NewNormalizer(n.Args), vector.NewBatch(kinds); order != nil {
		s.sorter = b.sorter(c, order, n.Args, kinds)
	}
	return s
}

func (s *aggregateState) mergeable() bool {
	_, ok := s.accumulator.(builtin.Merger)
	return ok && s.sorter == nil && !s.node.Distinct
}

// reset forgets all groups, and if they were many their memory too.
func (s *aggregateState) reset(many bool) {
	if s.accumulator.Resize(0); many {
		s.accumulator = s.node.Func.Aggregate(s.call)
	}
	if s.seen = (hashtable.Table{}); s.sorter != nil {
		s.sorter.close()
	}
}

func (s *aggregateState) add(batch *vector.Batch, ids []int32) (err error) {
	var rows []int32
	if !s.filter.Empty() {
		if rows, err = s.filter.Select(batch); len(rows) == 0 {
			return err
		}
		s.ids = vector.Resize(s.ids, len(rows))
		for i, row := range rows {
			s.ids[i] = ids[row]
		}
		ids = s.ids
	}
	args, err := s.args.Eval(batch, rows)
	if err == nil && s.collects {
		err = s.memory.Hold(args, 0)
	}
	if err != nil {
		return err
	}
	if s.sorter == nil && !s.node.Distinct {
		return s.accumulator.Add(ids, args.Cols)
	}
	s.groups.Reset(len(ids))
	for i, id := range ids {
		s.groups.Ints[i] = int64(id)
	}
	s.rows.Cols, s.rows.Rows = append(append(s.rows.Cols[:0], args.Cols...), &s.groups), len(ids)
	if s.sorter == nil {
		return s.feed(&s.rows)
	}
	return s.sorter.feeds[0].add(&s.rows, batch, rows)
}

// finish feeds the rows that were held back to be sorted.
func (s *aggregateState) finish() error {
	if s.sorter == nil {
		return nil
	}
	defer s.sorter.close()
	if err := s.sorter.finish(); err != nil {
		return err
	}
	for sorted := vector.NewBatch(s.picked.Kinds()); ; {
		held, rows, err := s.sorter.next(s.BatchRows)
		if len(rows) == 0 {
			return err
		}
		sorted.Gather(held, rows)
		if err := s.feed(sorted); err != nil {
			return err
		}
	}
}

func (s *aggregateState) feed(rows *vector.Batch) error {
	last := len(rows.Cols) - 1
	if s.node.Distinct {
		before := s.seen.Len()
		keys := s.normalizer.Normalize(rows.Cols)
		if s.grouped {
			keys = append(keys, rows.Cols[last])
		}
		ids := s.seen.Insert(keys, rows.Rows)
		if s.firstRows = hashtable.FirstRows(ids, before, s.firstRows); len(s.firstRows) == 0 {
			return nil
		}
		rows = keep(rows, s.firstRows, s.picked)
		if err := s.memory.Hold(rows, 1); err != nil {
			return err
		}
	}
	s.ids = vector.Resize(s.ids, rows.Rows)
	for i, group := range rows.Cols[last].Ints {
		s.ids[i] = int32(group)
	}
	return s.accumulator.Add(s.ids, rows.Cols[:last])
}
