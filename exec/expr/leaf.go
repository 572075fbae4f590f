package expr

import (
	"math"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

type column struct {
	index int
	out   vector.Vector
}

func (e *column) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	return pick(b.Cols[e.index], rows, &e.out), nil
}

func pick(v *vector.Vector, rows []int32, scratch *vector.Vector) *vector.Vector {
	if rows == nil {
		return v
	}
	scratch.Gather(v, rows)
	return scratch
}

// A broadcast is a vector of one value, which is refilled only when that or the length changes.
type broadcast struct {
	out  vector.Vector
	last vector.Datum
}

func broadcastOf(kind vector.Kind) broadcast { return broadcast{out: vector.Vector{Kind: kind}} }

func (b *broadcast) of(d vector.Datum, n int) *vector.Vector {
	if n == 1 || b.out.Len() != n || d != b.last || math.Signbit(d.Float) != math.Signbit(b.last.Float) {
		b.out.Fill(d, n)
		b.last = d
	}
	return &b.out
}

// A cell is a constant, or a column of an enclosing query.
type cell struct {
	value *vector.Datum
	broadcast
}

func (e *cell) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	return e.of(*e.value, Count(b, rows)), nil
}

type param struct {
	frame *Frame
	index int
	broadcast
}

func (e *param) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	return e.of(e.frame.Params[e.index], Count(b, rows)), nil
}

// once evaluates an expression once per execution.
type once struct {
	frame     *Frame
	inner     Evaluator
	execution uint64
	value     vector.Datum
	broadcast
}

func (e *once) Eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	if e.execution != e.frame.Execution {
		if e.value, err = Value(e.inner); err != nil {
			return nil, err
		}
		e.execution = e.frame.Execution
	}
	return e.of(e.value, Count(b, rows)), nil
}

type call struct {
	body func(*builtin.Call, []*vector.Vector, *vector.Vector) error
	call *builtin.Call
	args List
	out  vector.Vector
}

func (e *call) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	args, err := e.args.Eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.call.Rows = args.Rows
	return &e.out, e.body(e.call, args.Cols, &e.out)
}

// A let keeps a value, laid out as the batch is, for the locals in its body.
type let struct {
	value, body Evaluator
	current     *vector.Vector
	spread      vector.Vector
}

type local struct {
	value **vector.Vector
	out   vector.Vector
}

func (c Compiler) let(e *plan.Expr) Evaluator {
	l := &let{value: c.Compile(e.Args[0]), spread: vector.Vector{Kind: e.Args[0].Type.Kind()}}
	c.bound = &binding{column: e.Column, vector: &l.current, next: c.bound}
	l.body = c.Compile(e.Args[1])
	return l
}

func (e *let) Eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	if e.current, err = e.value.Eval(b, rows); err != nil {
		return nil, err
	}
	if rows != nil {
		e.spread.Reset(b.Rows)
		e.spread.Scatter(e.current, rows)
		e.current = &e.spread
	}
	return e.body.Eval(b, rows)
}

func (e *local) Eval(_ *vector.Batch, rows []int32) (*vector.Vector, error) {
	return pick(*e.value, rows, &e.out), nil
}
