package operator

import (
	"math"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// This file holds the operators that pass rows on as they come.

type filter struct {
	builder
	node  *plan.Filter
	input Operator
	// gate holds the conditions that read no column of the input. If it is shut, the input never runs.
	gate, test expr.Predicate
	shut       bool
	out        *vector.Batch
}

func (b builder) filter(n *plan.Filter, input Operator) *filter {
	var gate, test []*plan.Expr
	own := plan.SetOf(n.Input.Output()...)
	for _, condition := range n.Conditions {
		if condition.Refs().Intersects(own) || condition.Volatile() {
			test = append(test, condition)
		} else {
			gate = append(gate, condition)
		}
	}
	c := b.over(n.Input)
	return &filter{builder: b, node: n, input: input, gate: c.Predicate(gate), test: c.Predicate(test), out: b.newBatch(n.Output())}
}

var oneRow = &vector.Batch{Rows: 1}

func (f *filter) Open() error {
	passed, err := f.gate.Select(oneRow)
	if f.shut = len(passed) == 0; f.shut {
		return err
	}
	return f.input.Open()
}

func (f *filter) Next(want int) (*vector.Batch, error) {
	for ; !f.shut; want = min(2*want, f.BatchRows) {
		batch, err := f.input.Next(want)
		if batch == nil || err != nil {
			return nil, err
		}
		if rows, err := f.test.Select(batch); err != nil {
			return nil, err
		} else if len(rows) > 0 {
			return keep(batch, rows, f.out), nil
		}
	}
	return nil, nil
}

func (f *filter) ways() (int, error) {
	if f.shut || !splittable(f.node) {
		return 1, nil
	}
	return waysOf(f.input)
}

func (f *filter) split() Operator { return f.filter(f.node, splitOf(f.input)) }

// project computes no more rows than are wanted, since one beyond a LIMIT must raise no error and have no effect.
type project struct {
	builder
	node   *plan.Project
	input  Operator
	rows   slicer
	values expr.List
}

func (b builder) project(n *plan.Project, input Operator) *project {
	return &project{builder: b, node: n, input: input, values: b.over(n.Input).List(n.Values)}
}

func (p *project) Open() error {
	p.rows.load(nil)
	return p.input.Open()
}

func (p *project) Next(want int) (*vector.Batch, error) {
	batch, err := p.rows.pull(p.input, want)
	if batch == nil {
		return nil, err
	}
	return p.values.Eval(batch, nil)
}

func (p *project) ways() (int, error) {
	if !splittable(p.node) {
		return 1, nil
	}
	return waysOf(p.input)
}

func (p *project) split() Operator { return p.project(p.node, splitOf(p.input)) }

// A span evaluates a LIMIT and an OFFSET.
type span struct{ count, offset expr.Evaluator }

func (b builder) span(n *plan.Limit) span {
	c := b.compiler.Over(nil)
	return span{c.Compile(n.Count), c.Compile(n.Offset)}
}

func (s span) eval() (count, offset int64, err error) {
	one := func(e expr.Evaluator, unset int64, code pgerror.Code, name string) (int64, error) {
		if e == nil {
			return unset, nil
		}
		d, err := expr.Value(e)
		if d.Null {
			return unset, err
		} else if d.Int < 0 {
			return 0, pgerror.New(code, "%s must not be negative", name)
		}
		return d.Int, nil
	}
	if offset, err = one(s.offset, 0, pgerror.InvalidRowCountInResultOffsetClause, "OFFSET"); err == nil {
		count, err = one(s.count, math.MaxInt64, pgerror.InvalidRowCountInLimitClause, "LIMIT")
	}
	return count, offset, err
}

type limit struct {
	*Program
	input      Operator
	span       span
	left, skip int64
	rows       slicer

	// For WITH TIES, last is the key of the last row within the count.
	ties *expr.Order
	last []byte
	key  []byte
}

func (b builder) limit(n *plan.Limit) Operator {
	l := &limit{Program: b.Program, input: b.build(n.Input), span: b.span(n)}
	if n.Ties != nil {
		l.ties = new(b.over(n.Input).Order(plan.Ascending(n.Ties)))
	}
	return l
}

func (l *limit) Open() (err error) {
	l.rows.load(nil)
	l.last = l.last[:0]
	if l.left, l.skip, err = l.span.eval(); err != nil || l.left == 0 {
		return err
	}
	return l.input.Open()
}

func (l *limit) Next(want int) (*vector.Batch, error) {
	if l.left == 0 {
		return l.nextTie()
	}
	for l.skip > 0 {
		batch, err := l.rows.pull(l.input, int(min(l.skip, int64(l.BatchRows))))
		if batch == nil {
			return nil, err
		}
		l.skip -= int64(batch.Rows)
	}
	batch, err := l.rows.pull(l.input, int(min(l.left, int64(want))))
	if batch == nil {
		return nil, err
	}
	if l.left -= int64(batch.Rows); l.left == 0 && l.ties != nil {
		l.last, err = l.tieKey(l.last, batch)
	}
	return batch, err
}

func (l *limit) tieKey(buf []byte, batch *vector.Batch) ([]byte, error) {
	values, err := l.ties.Comparable(batch, nil)
	return l.ties.AppendKey(buf[:0], values, batch.Rows-1), err
}

func (l *limit) nextTie() (*vector.Batch, error) {
	if len(l.last) == 0 {
		return nil, nil
	}
	batch, err := l.rows.pull(l.input, 1)
	if batch == nil {
		return nil, err
	}
	if l.key, err = l.tieKey(l.key, batch); err != nil || string(l.key) != string(l.last) {
		return nil, err
	}
	return batch, nil
}
