package operator

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// An aggregateState feeds one aggregate, through its FILTER, ORDER BY and DISTINCT.
type aggregateState struct {
	node        *plan.AggregateCall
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

	order  *expr.Order
	held   *vector.Batch
	heldBy []string

	normalizer expr.Normalizer
	seen       hashtable.Table
	firstRows  []int32
}

func (b builder) aggregateState(c expr.Compiler, n *plan.AggregateCall, memory *Lease) *aggregateState {
	s := &aggregateState{node: n, call: b.NewCall(n.Args, b.query.Columns.Get(n.Col).Type), args: c.List(n.Args), memory: memory}
	for _, key := range n.Order {
		s.call.Order = append(s.call.Order, key.Order)
	}
	if s.accumulator = n.Func.Aggregate(s.call); n.Filter != nil {
		s.filter = c.Predicate(n.Filter.Conjuncts())
	}
	order := n.Order
	_, anyOrder := s.accumulator.(builtin.Merger)
	if s.collects = !anyOrder && s.call.Result.Kind() == vector.Bytes; n.Distinct && !anyOrder {
		// PostgreSQL finds duplicates by sorting, and users count on the order that this gives.
		order = append(order[:len(order):len(order)], plan.Ascending(n.Args)...)
	}
	if order != nil {
		s.order = new(c.Order(order))
	}
	kinds := append(expr.Kinds(n.Args), vector.Int)
	s.normalizer, s.picked, s.held = expr.NewNormalizer(n.Args), vector.NewBatch(kinds), vector.NewBatch(kinds)
	return s
}

func (s *aggregateState) mergeable() bool {
	_, ok := s.accumulator.(builtin.Merger)
	return ok && s.order == nil && !s.node.Distinct
}

// reset forgets all groups, and if they were many their memory too.
func (s *aggregateState) reset(many bool) {
	if s.accumulator.Resize(0); many {
		s.accumulator = s.node.Func.Aggregate(s.call)
	}
	s.held.Clear()
	s.heldBy, s.seen = nil, hashtable.Table{}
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
	if err == nil && (s.collects || s.order != nil) {
		err = s.memory.Hold(args, len(s.node.Order))
	}
	if err != nil {
		return err
	}
	if s.order == nil && !s.node.Distinct {
		return s.accumulator.Add(ids, args.Cols)
	}
	s.groups.Reset(len(ids))
	for i, id := range ids {
		s.groups.Ints[i] = int64(id)
	}
	s.rows.Cols, s.rows.Rows = append(append(s.rows.Cols[:0], args.Cols...), &s.groups), len(ids)
	if s.order == nil {
		return s.feed(&s.rows)
	}
	values, err := s.order.Comparable(batch, rows)
	if err != nil {
		return err
	}
	s.heldBy = append(s.heldBy, s.order.Strings(values, len(ids))...)
	s.held.Append(&s.rows)
	return nil
}

// finish feeds the rows that were held back to be sorted.
func (s *aggregateState) finish() error {
	_, order := codec.SortKeys(s.heldBy)
	if len(order) == 0 {
		return nil
	}
	sorted := vector.NewBatch(s.held.Kinds())
	for from := 0; from < len(order); from += vector.BatchRows {
		sorted.Gather(s.held, order[from:min(from+vector.BatchRows, len(order))])
		if err := s.feed(sorted); err != nil {
			return err
		}
	}
	return nil
}

func (s *aggregateState) feed(rows *vector.Batch) error {
	last := len(rows.Cols) - 1
	if s.node.Distinct {
		before := s.seen.Len()
		ids := s.seen.Insert(append(s.normalizer.Normalize(rows.Cols), rows.Cols[last]), rows.Rows)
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
