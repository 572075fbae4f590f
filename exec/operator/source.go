package operator

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// This file holds the operators that make rows out of expressions and functions.

type values struct {
	// Most cells of a long VALUES are constants, and get no evaluator.
	constants []*vector.Datum
	computed  []expr.Evaluator
	rows, at  int
	out       *vector.Batch
}

func (b builder) values(n *plan.Values) Operator {
	v := &values{rows: len(n.Rows), out: b.newBatch(n.Cols)}
	for _, row := range n.Rows {
		for _, cell := range row {
			if cell = cell.Bare(); cell.Op == plan.OpConst {
				v.constants, v.computed = append(v.constants, b.Constant(cell)), append(v.computed, nil)
			} else {
				v.constants, v.computed = append(v.constants, nil), append(v.computed, b.compiler.Over(nil).Compile(cell))
			}
		}
	}
	return v
}

func (v *values) Open() error {
	v.at = 0
	return nil
}

func (v *values) Next(want int) (_ *vector.Batch, err error) {
	if v.at == v.rows {
		return nil, nil
	}
	v.out.Reset(min(want, v.rows-v.at))
	for row := range v.out.Rows {
		for c, col := range v.out.Cols {
			var value vector.Datum
			if cell := v.at*len(v.out.Cols) + c; v.constants[cell] != nil {
				value = *v.constants[cell]
			} else if value, err = expr.Value(v.computed[cell]); err != nil {
				return nil, err
			}
			col.Set(row, value)
		}
		v.at++
	}
	return v.out, nil
}

type external struct {
	*Program
	node *plan.External
	rows builtin.RowSource
	out  *vector.Batch
}

func (e *external) Open() (err error) {
	e.rows, err = e.node.Open(e.Config.Session)
	return err
}

func (e *external) Next(want int) (*vector.Batch, error) {
	e.out.Reset(0)
	if err := e.rows(e.out, want); err != nil || e.out.Rows == 0 {
		return nil, err
	}
	return e.out, e.Interrupted()
}

func (e *external) close() { e.rows = nil }

// expand runs set-returning calls for one input row at a time, and gathers the rows of several into a batch.
type expand struct {
	*Program
	input Operator
	calls []*setCall

	batch      *vector.Batch
	row        int
	running    bool
	ordinal    int64
	ordinality bool

	inputRows []int32
	passed    vector.Batch // The part of out that repeats the input.
	out       *vector.Batch
}

type setCall struct {
	impl *builtin.Impl // Nil for an expression of one row.
	call *builtin.Call
	args expr.List
	// current has the arguments for each row of the input batch.
	current *vector.Batch
	datums  []vector.Datum
	rows    builtin.RowSource // Nil once it has ended.
	out     vector.Batch      // Its part of the operator's.
}

func (b builder) expand(n *plan.Expand) Operator {
	e := &expand{Program: b.Program, input: b.build(n.Input), ordinality: n.Ordinality != 0, out: b.newBatch(n.Output())}
	c, at := b.over(n.Input), len(n.Input.Output())
	e.passed.Cols = e.out.Cols[:at]
	for _, call := range n.Calls {
		s := &setCall{out: vector.Batch{Cols: e.out.Cols[at:][:len(call.Cols)]}}
		if f := call.Call.Func; f != nil && f.Set != nil {
			s.impl, s.call, s.args = &f.Impl, b.NewCall(call.Call.Args, call.Call.Type), c.List(call.Call.Args)
		} else {
			s.args = c.List([]*plan.Expr{call.Call})
		}
		e.calls, at = append(e.calls, s), at+len(call.Cols)
	}
	return e
}

func (e *expand) Open() error {
	e.batch, e.running = nil, false
	return e.input.Open()
}

func (s *setCall) start(row int) (err error) {
	s.datums, s.rows = s.datums[:0], nil
	for _, arg := range s.current.Cols {
		s.datums = append(s.datums, arg.Get(row))
	}
	switch {
	case s.impl == nil:
		s.rows = func(out *vector.Batch, _ int) error {
			out.AppendRow(s.datums)
			s.rows = nil
			return nil
		}
	case !s.impl.Strict || !slices.ContainsFunc(s.datums, func(d vector.Datum) bool { return d.Null }):
		s.rows, err = s.impl.Set(s.call, s.datums)
	}
	return err
}

// fill appends rows until the call's output has so many, or it ends.
func (s *setCall) fill(rows int) error {
	for s.rows != nil && s.out.Rows < rows {
		before := s.out.Rows
		if err := s.rows(&s.out, rows-before); err != nil {
			return err
		}
		if s.out.Rows == before {
			s.rows = nil
		}
	}
	return nil
}

func (e *expand) Next(want int) (_ *vector.Batch, err error) {
	e.out.Reset(0)
	e.inputRows = e.inputRows[:0]
	for _, s := range e.calls {
		s.out.Rows = 0
	}
	for len(e.inputRows) < want && err == nil {
		switch {
		case e.running:
			err = e.produce(want)
		case e.batch != nil && e.row+1 < e.batch.Rows:
			e.row, e.running, e.ordinal = e.row+1, true, 0
			for i := 0; i < len(e.calls) && err == nil; i++ {
				err = e.calls[i].start(e.row)
			}
		case len(e.inputRows) > 0:
			want = 0 // These rows refer to the present input batch.
		default:
			if e.batch, err = e.input.Next(want); e.batch == nil || err != nil {
				return nil, err
			}
			e.row = -1
			for i := 0; i < len(e.calls) && err == nil; i++ {
				e.calls[i].current, err = e.calls[i].args.Eval(e.batch, nil)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	e.passed.Gather(e.batch, e.inputRows)
	e.out.Rows = len(e.inputRows)
	return e.out, e.Interrupted()
}

// produce adds the present input row's next rows.
func (e *expand) produce(want int) error {
	rows := len(e.inputRows)
	for _, s := range e.calls {
		if err := s.fill(want); err != nil {
			return err
		}
		rows = max(rows, s.out.Rows)
	}
	for _, s := range e.calls {
		for ; s.out.Rows < rows; s.out.Rows++ {
			for _, col := range s.out.Cols {
				col.Append(vector.Null)
			}
		}
	}
	for len(e.inputRows) < rows {
		e.inputRows = append(e.inputRows, int32(e.row))
		if e.ordinal++; e.ordinality {
			e.out.Cols[len(e.out.Cols)-1].Append(vector.IntDatum(e.ordinal))
		}
	}
	e.running = rows == want
	return nil
}
