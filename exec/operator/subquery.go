package operator

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

var errSeveralRows = pgerror.New(pgerror.CardinalityViolation, "more than one row returned by a subquery used as an expression")

// A subquery runs its plan for each row. The optimizer has turned into joins those that gain by it, and given the rest
// an index or a hash table to look their rows up in.
type subquery struct {
	*Program
	kind        plan.SubqueryKind
	root        Operator
	correlation correlation
	result      int
	out         vector.Vector
	memo        *memo

	// For ANY:
	operands expr.List
	test     expr.Evaluator
	pairs    vector.Batch // The operands, then the query's columns.
}

func (b builder) subquery(c expr.Compiler, e *plan.Expr) (expr.Evaluator, bool) {
	q := e.Subquery
	outer := plan.Outer(q.Query)
	inner, r := b.correlate(c, outer)
	s := &subquery{
		Program: b.Program, kind: q.Kind, root: inner.build(q.Query), correlation: r,
		result: slices.Index(q.Query.Output(), q.Result), out: vector.Vector{Kind: e.Type.Kind()},
	}
	if q.Kind != plan.Any {
		s.memo = b.memo(q.Query, outer)
		return s, outer.Empty()
	}
	layout := slices.Concat(q.Operands, q.Query.Output())
	s.operands, s.test, s.pairs = c.List(e.Args), c.Over(layout).Compile(q.Test), *b.newBatch(layout)
	if !outer.Empty() {
		return s, false
	}
	set := &subquerySet{subquery: s, rows: b.newBatch(q.Query.Output()), partial: b.newBatch(q.Query.Output()), memory: b.lease()}
	if left, right, rest := plan.EqualityKeys(q.Test.Conjuncts(), plan.SetOf(q.Operands...), plan.SetOf(q.Query.Output()...)); rest == nil {
		set.probeKeys, set.rowKeys = new(c.Over(q.Operands).Keys(left)), c.Over(q.Query.Output()).Keys(right)
	}
	b.closers = append(b.closers, set)
	return set, false
}

func (s *subquery) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	operands, err := s.operands.Eval(b, rows)
	if err == nil {
		err = s.correlation.load(b, rows)
	}
	s.out.Reset(expr.Count(b, rows))
	for i := 0; i < s.out.Len() && err == nil; i++ {
		s.correlation.set(i)
		value, known := s.memo.find(s.correlation.cells)
		if !known {
			if err = s.root.Open(); err == nil {
				value, err = s.run(operands, i)
				s.memo.add(value)
			}
		}
		s.out.Set(i, value)
	}
	if err != nil {
		return nil, err
	}
	return &s.out, s.Interrupted()
}

func (s *subquery) run(operands *vector.Batch, row int) (value vector.Datum, err error) {
	if s.kind == plan.Exists {
		batch, err := s.root.Next(1)
		return vector.BoolDatum(batch != nil), err
	}
	if s.kind == plan.Scalar {
		batch, err := s.root.Next(2)
		if batch == nil || err != nil {
			return vector.Null, err
		}
		if value = batch.Cols[s.result].Get(0); batch.Rows == 1 {
			batch, err = s.root.Next(1)
		}
		if batch != nil && err == nil {
			err = errSeveralRows
		}
		return value, err
	}
	for value.Int == 0 {
		batch, err := s.root.Next(s.BatchRows)
		if batch == nil || err != nil {
			return value, err
		}
		outcome, err := s.testAgainst(operands, row, batch)
		if err != nil {
			return value, err
		}
		if outcome.Int != 0 || outcome.Null {
			value = outcome
		}
	}
	return value, nil
}

// testAgainst tests one row's operands against some of the query's rows.
func (s *subquery) testAgainst(operands *vector.Batch, row int, batch *vector.Batch) (vector.Datum, error) {
	for i, operand := range operands.Cols {
		s.pairs.Cols[i].Fill(operand.Get(row), batch.Rows)
	}
	copy(s.pairs.Cols[len(operands.Cols):], batch.Cols)
	s.pairs.Rows = batch.Rows
	return expr.AnyTrue(s.test, &s.pairs)
}

// A subquerySet is ANY over a query that runs once. If the test is for equality, the rows are hashed.
type subquerySet struct {
	*subquery
	loaded bool
	memory *Lease
	// partial holds the rows that have a NULL key, which no row equals but some may.
	rows, partial *vector.Batch
	probeKeys     *expr.Keys
	rowKeys       expr.Keys
	set           hashtable.Table
	prober        hashtable.Prober
}

func (s *subquerySet) close() {
	s.loaded, s.set = false, hashtable.Table{}
	s.rows.Clear()
	s.partial.Clear()
	s.prober.Forget()
}

func anyNull(keys []*vector.Vector, row int) bool {
	return slices.ContainsFunc(keys, func(key *vector.Vector) bool { return key.IsNull(row) })
}

func (s *subquerySet) add(batch *vector.Batch) error {
	s.rows.Append(batch)
	if err := s.memory.Hold(batch, 1); err != nil || s.probeKeys == nil {
		return err
	}
	keys, err := s.rowKeys.Comparable(batch, nil)
	if err != nil {
		return err
	}
	s.set.Insert(keys, batch.Rows)
	for row := range batch.Rows {
		if anyNull(keys, row) && (len(keys) > 1 || s.partial.Rows == 0) {
			s.partial.AppendRange(batch, row, row+1)
		}
	}
	return nil
}

func (s *subquerySet) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	operands, err := s.operands.Eval(b, rows)
	if err == nil && !s.loaded {
		s.loaded, err = true, s.drain(s.root, s.add)
	}
	var keys []*vector.Vector
	if err == nil && s.probeKeys != nil {
		keys, err = s.probeKeys.Comparable(operands, nil)
	}
	if err != nil {
		return nil, err
	}
	s.out.Reset(operands.Rows)
	for row, id := range s.prober.Find(&s.set, keys, operands.Rows) {
		var value vector.Datum
		switch null := anyNull(keys, row); {
		case null && len(keys) == 1:
			value.Null = s.rows.Rows > 0
		case null || keys == nil:
			value, err = s.testAgainst(operands, row, s.rows)
		case id != hashtable.Absent:
			value.Int = 1
		case s.partial.Rows > 0:
			value, err = s.testAgainst(operands, row, s.partial)
		}
		if err == nil {
			err = s.Interrupted()
		}
		if err != nil {
			return nil, err
		}
		s.out.Set(row, value)
	}
	return &s.out, nil
}
