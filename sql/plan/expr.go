// Package plan is the tree that the binder makes, the optimizer rewrites and the executor runs.
//
// Invariants:
//  1. A ColumnID names one value throughout a query. Nodes refer to columns by id, never by position.
//  2. A column that a node's inputs do not produce belongs to an enclosing query, and is constant while the node runs.
//  3. An Expr is immutable and may be shared; the query of a Subquery is not shared.
//  4. Once optimized, a plan is read-only. Running state lives in the executor.
package plan

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// Op is the kind of an expression. Whatever evaluates all of its arguments is a Call.
type Op uint8

// The kinds of expression.
const (
	OpColumn Op = iota
	OpConst
	OpParam
	OpCall
	OpAnd
	OpOr
	OpNot
	OpIsNull
	OpCase     // Conditions and results in turn, then the default.
	OpCoalesce // The first argument that is not NULL.
	OpAny      // Args[2], in which Column is Args[0] and Column+1 an element of the array Args[1], for any element.
	OpLet      // Args[1], in which Column is Args[0].
	OpMap      // The array Args[0], with each element, as Column, replaced by Args[1].
	OpSubquery
)

// An Expr is a typed scalar expression.
type Expr struct {
	Op     Op
	Type   *types.Type
	Typmod int32
	Args   []*Expr

	Column ColumnID
	Value  vector.Datum
	// Literal is set on a constant that a cached plan may find with another value next time.
	Literal *Literal
	Param   int // From 0.
	// Func is nil in a call that only changes the type of its argument.
	Func     *builtin.Func
	Subquery *Subquery
	// Collation is that of a COLLATE clause on this very expression. Only binding reads it.
	Collation string
	// Offset is where the expression stands in the statement, or -1.
	Offset int32
}

// A Literal is a number or a string in the text of a statement.
type Literal struct {
	Slot    int
	Negated bool
	// Pinned means that the plan holds only for this value.
	Pinned bool
}

// SubqueryKind is what a subquery yields.
type SubqueryKind uint8

// The kinds of subquery.
const (
	Scalar SubqueryKind = iota // The one value of its one column, or NULL.
	Exists
	Any // Whether Test holds for any row, with NULL for perhaps.
)

// A Subquery is a query within an expression.
type Subquery struct {
	Kind  SubqueryKind
	Query Node
	// Result is the column of a Scalar subquery.
	Result ColumnID
	// Test refers to the query's columns, and to the expression's arguments as Operands.
	Test     *Expr
	Operands []ColumnID
}

// Const returns a constant.
func Const(t *types.Type, value vector.Datum) *Expr {
	return &Expr{Op: OpConst, Type: t, Typmod: types.NoTypmod, Value: value, Offset: -1}
}

// Bool returns TRUE or FALSE.
func Bool(value bool) *Expr { return Const(types.Bool, vector.BoolDatum(value)) }

// New returns an expression that is only its kind, type and arguments.
func New(op Op, t *types.Type, args ...*Expr) *Expr {
	e := &Expr{Op: op, Type: t, Typmod: types.NoTypmod, Args: args, Offset: -1}
	if len(args) > 0 {
		e.Offset = args[0].Offset
	}
	return e
}

// Call returns a call of f.
func Call(f *builtin.Func, result *types.Type, args ...*Expr) *Expr {
	e := New(OpCall, result, args...)
	e.Func = f
	return e
}

// Not returns the negation of e.
func Not(e *Expr) *Expr { return New(OpNot, types.Bool, e) }

// IsNull returns the test whether the value of e is NULL. A row of NULLs is not.
func IsNull(e *Expr) *Expr { return New(OpIsNull, types.Bool, e) }

// And returns the conjunction of any number of conditions.
func And(conditions ...*Expr) *Expr { return junction(OpAnd, conditions) }

// Or returns the disjunction of any number of conditions.
func Or(conditions ...*Expr) *Expr { return junction(OpOr, conditions) }

func junction(op Op, conditions []*Expr) *Expr {
	switch len(conditions) {
	case 0:
		return Bool(op == OpAnd)
	case 1:
		return conditions[0]
	}
	return New(op, types.Bool, conditions...)
}

// Conjuncts returns the conditions that e joins with AND.
func (e *Expr) Conjuncts() []*Expr { return e.appendOperands(nil, OpAnd) }

// Disjuncts returns the conditions that e joins with OR.
func (e *Expr) Disjuncts() []*Expr { return e.appendOperands(nil, OpOr) }

func (e *Expr) appendOperands(list []*Expr, op Op) []*Expr {
	if e.Op != op {
		return append(list, e)
	}
	for _, arg := range e.Args {
		list = arg.appendOperands(list, op)
	}
	return list
}

// With returns a changed copy of e.
func (e *Expr) With(change func(*Expr)) *Expr {
	c := *e
	change(&c)
	return &c
}

// Bare returns e without the calls that only change its type.
func (e *Expr) Bare() *Expr {
	for e.Op == OpCall && e.Func == nil {
		e = e.Args[0]
	}
	return e
}

// Leaf reports whether e is a column, a constant or a parameter.
func (e *Expr) Leaf() bool { return e.Op == OpColumn || e.Op == OpConst || e.Op == OpParam }

// Comparison returns which comparison e is, or 0.
func (e *Expr) Comparison() builtin.Comparison {
	if e.Op != OpCall || e.Func == nil {
		return 0
	}
	return e.Func.Comparison
}

// Pin makes the plan depend on the values of the literals in e.
func (e *Expr) Pin() {
	e.Contains(func(x *Expr) bool {
		if x.Literal != nil {
			x.Literal.Pinned = true
		}
		return false
	})
}

// Contains reports whether e or any part of it passes the test. It does not look into subqueries.
func (e *Expr) Contains(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Contains(test) })
}

// Rewrite returns e with parts replaced, outermost first. Where replace returns nil it goes on into the arguments.
// It does not look into subqueries.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	if replaced := replace(e); replaced != nil {
		return replaced
	}
	return e.MapArgs(func(arg *Expr) *Expr { return arg.Rewrite(replace) })
}

// MapArgs returns e with f applied to each argument, or e itself if none changed.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	result := e
	for i, arg := range e.Args {
		if mapped := f(arg); mapped != arg {
			if result == e {
				result = e.With(func(c *Expr) { c.Args = slices.Clone(e.Args) })
			}
			result.Args[i] = mapped
		}
	}
	return result
}

// Equal reports whether two expressions are the same. If they are, it pins the literals that make them so.
func Equal(a, b *Expr) bool {
	if a == b {
		return true
	}
	if !equal(a, b, nil) {
		return false
	}
	a.Pin()
	b.Pin()
	return true
}

// equal compares expressions in which the local columns of a stand for those of b as in renamed.
func equal(a, b *Expr, renamed map[ColumnID]ColumnID) bool {
	if a.Op != b.Op || a.Type.OID != b.Type.OID || a.Typmod != b.Typmod || a.Param != b.Param || len(a.Args) != len(b.Args) {
		return false
	}
	switch a.Op {
	case OpColumn:
		return a.Column == b.Column || renamed[a.Column] == b.Column
	case OpConst:
		x, y := a.Value, b.Value
		return x.Null == y.Null && (x.Null || vector.Compare(a.Type.Kind(), x, y) == 0 && x.Dec.Scale() == y.Dec.Scale())
	case OpCall:
		// The binder makes some functions anew at each use, and names them for what they do.
		if a.Func != b.Func && (a.Func == nil || b.Func == nil || a.Func.Args != nil || a.Func.Name != b.Func.Name) {
			return false
		}
	case OpSubquery:
		return a.Subquery == b.Subquery
	case OpAny, OpLet, OpMap:
		if renamed == nil {
			renamed = map[ColumnID]ColumnID{}
		}
		if renamed[a.Column] = b.Column; a.Op == OpAny {
			renamed[a.Column+1] = b.Column + 1
		}
	}
	return slices.EqualFunc(a.Args, b.Args, func(x, y *Expr) bool { return equal(x, y, renamed) })
}

// AllAmong reports whether each of some expressions is Equal to one in a list.
func AllAmong(exprs, list []*Expr) bool {
	return !slices.ContainsFunc(exprs, func(e *Expr) bool {
		return !slices.ContainsFunc(list, func(other *Expr) bool { return Equal(e, other) })
	})
}
