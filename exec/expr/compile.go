// Package expr evaluates expressions over batches.
//
// Invariants:
//  1. An Evaluator is given the rows to evaluate, and touches no other: a row that a condition has excluded raises no
//     error and has no effect. Its result is dense, with one row for each of those.
//  2. A result lasts until that evaluator or its input runs again, and must not be changed.
//  3. What is the same for all rows is evaluated once per execution, when first needed. This is Tarn's constant
//     folding, and why one compiled plan serves any values of its parameters and literals.
//  4. An Evaluator belongs to one goroutine. Parallel workers compile their own.
package expr

import (
	"context"
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// An Evaluator computes one expression.
type Evaluator interface {
	// Eval computes the given rows of b, of which there is at least one, or with nil all of them.
	Eval(b *vector.Batch, rows []int32) (*vector.Vector, error)
}

// Count is the number of rows that an Eval is asked for.
func Count(b *vector.Batch, rows []int32) int {
	if rows == nil {
		return b.Rows
	}
	return len(rows)
}

// oneRow is the input of an expression that reads no column.
var oneRow = &vector.Batch{Rows: 1}

// Value evaluates an expression that reads no column of a batch.
func Value(e Evaluator) (vector.Datum, error) {
	switch e := e.(type) {
	case *cell:
		return *e.value, nil
	case *param:
		return e.frame.Params[e.index], nil
	}
	v, err := e.Eval(oneRow, nil)
	if err != nil {
		return vector.Null, err
	}
	return v.Get(0), nil
}

// A Frame is what the expressions of one plan share. It changes only between executions.
type Frame struct {
	Ctx     context.Context
	Env     *types.Env
	Session any
	Params  []vector.Datum
	// Execution counts the runs of the plan, from 1.
	Execution uint64

	literals map[literalUse]*vector.Datum
	uses     []literalCell
}

// A literalUse is a literal of the statement, read as some type.
type literalUse struct {
	slot    int
	negated bool
	t       *types.Type
}

type literalCell struct {
	literalUse
	value *vector.Datum
}

// Interrupted returns an error once the statement is cancelled.
func (f *Frame) Interrupted() error {
	if f.Ctx.Err() != nil {
		return context.Cause(f.Ctx)
	}
	return nil
}

// SetLiterals gives the plan the literals of a statement of its shape.
func (f *Frame) SetLiterals(literals []parse.Literal) (err error) {
	for _, use := range f.uses {
		text := literals[use.slot].Text
		if use.negated {
			text = "-" + text
		}
		if *use.value, err = use.t.Parse(f.Env, text); err != nil {
			return err
		}
	}
	return nil
}

// Constant returns where the value of a constant is kept.
func (f *Frame) Constant(e *plan.Expr) *vector.Datum {
	if e.Literal == nil {
		return &e.Value
	}
	use := literalUse{e.Literal.Slot, e.Literal.Negated, e.Type}
	value := f.literals[use]
	if value == nil {
		if value = new(e.Value); f.literals == nil {
			f.literals = map[literalUse]*vector.Datum{}
		}
		f.literals[use], f.uses = value, append(f.uses, literalCell{use, value})
	}
	return value
}

// NewCall returns the context in which a function's body runs.
func (f *Frame) NewCall(args []*plan.Expr, result *types.Type) *builtin.Call {
	call := &builtin.Call{Env: f.Env, Result: result, Session: f.Session, Interrupted: f.Interrupted}
	for _, arg := range args {
		call.Args = append(call.Args, arg.Type)
	}
	return call
}

// A Compiler makes evaluators for batches of one layout. It is a value: its methods derive new ones.
type Compiler struct {
	*Frame
	// Subquery compiles a subquery, which needs operators. It also reports whether that is the same for all rows.
	Subquery func(c Compiler, e *plan.Expr) (_ Evaluator, constant bool)

	layout []plan.ColumnID
	bound  *binding
	// withinEntry means that an enclosing expression is already evaluated once per entry of a dictionary.
	withinEntry bool
}

// A binding gives a value to a column that is not in the batch: one of an enclosing query, or of a Let.
type binding struct {
	column plan.ColumnID
	datum  *vector.Datum
	vector **vector.Vector
	next   *binding
}

// Over returns a compiler for batches with these columns.
func (c Compiler) Over(layout []plan.ColumnID) Compiler {
	c.layout, c.withinEntry = layout, false
	return c
}

// Bind returns a compiler in which a column has whatever value is put in the returned place.
func (c Compiler) Bind(column plan.ColumnID) (Compiler, *vector.Datum) {
	c.bound = &binding{column: column, datum: new(vector.Datum), next: c.bound}
	return c, c.bound.datum
}

// Compile returns the evaluator of e, or nil if e is.
func (c Compiler) Compile(e *plan.Expr) Evaluator {
	if e == nil {
		return nil
	}
	evaluator, _ := c.compile(e)
	return evaluator
}

// Column returns the evaluator of a column.
func (c Compiler) Column(id plan.ColumnID, kind vector.Kind) Evaluator {
	if i := slices.Index(c.layout, id); i >= 0 {
		return &column{index: i, out: vector.Vector{Kind: kind}}
	}
	b := c.bound
	for b.column != id {
		b = b.next
	}
	if b.vector != nil {
		return &local{value: b.vector, out: vector.Vector{Kind: kind}}
	}
	return &cell{value: b.datum, broadcast: broadcastOf(kind)}
}

func (c Compiler) compile(e *plan.Expr) (evaluator Evaluator, constant bool) {
	kind := e.Type.Kind()
	if e = e.Bare(); len(e.Args) > 0 && !c.withinEntry {
		if at := c.soleStringColumn(e); at >= 0 {
			return c.perEntry(e, at), false
		}
	}
	switch e.Op {
	case plan.OpColumn:
		return c.Column(e.Column, kind), false
	case plan.OpConst:
		return &cell{value: c.Constant(e), broadcast: broadcastOf(kind)}, true
	case plan.OpParam:
		return &param{frame: c.Frame, index: e.Param, broadcast: broadcastOf(kind)}, true
	case plan.OpSubquery:
		evaluator, constant = c.Subquery(c, e)
	case plan.OpLet:
		return c.let(e), false
	case plan.OpAny:
		evaluator, constant = c.anyElement(e)
	case plan.OpMap:
		evaluator, constant = c.mapElements(e)
	default:
		evaluator, constant = c.combination(e)
	}
	if constant {
		evaluator = &once{frame: c.Frame, inner: evaluator, broadcast: broadcastOf(kind)}
	}
	return evaluator, constant
}

func (c Compiler) combination(e *plan.Expr) (_ Evaluator, constant bool) {
	args, constant := make([]Evaluator, len(e.Args)), true
	for i, arg := range e.Args {
		var fixed bool
		args[i], fixed = c.compile(arg)
		constant = constant && fixed
	}
	out := vector.Vector{Kind: e.Type.Kind()}
	switch e.Op {
	case plan.OpAnd, plan.OpOr:
		return &junction{args: args, decisive: vector.BoolInt(e.Op == plan.OpOr)}, constant
	case plan.OpNot:
		return &not{arg: args[0]}, constant
	case plan.OpIsNull:
		return &isNull{arg: args[0]}, constant
	case plan.OpCase:
		return &choice{args: args, out: out}, constant
	case plan.OpCoalesce:
		return &coalesce{args: args, out: out}, constant
	}
	return &call{body: e.Func.Scalar, call: c.NewCall(e.Args, e.Type), args: listOf(args), out: out},
		constant && e.Func.Volatility != builtin.Volatile
}
