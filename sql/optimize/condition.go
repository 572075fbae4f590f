package optimize

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/compare"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// This file holds what the optimizer knows of expressions.

// split returns the items that pass a test, and the others.
func split[T any](items []T, test func(T) bool) (passed, others []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			others = append(others, item)
		}
	}
	return passed, others
}

func outputOf(n plan.Node) plan.Set { return plan.SetOf(n.Output()...) }

// volatile reports whether e may differ at each evaluation. A subquery that refers to nothing outside runs only once.
func volatile(e *plan.Expr) bool {
	return e.Contains(func(x *plan.Expr) bool {
		return x.Func != nil && x.Func.Volatility == builtin.Volatile ||
			x.Subquery != nil && plan.Volatile(x.Subquery.Query) && !plan.Outer(x.Subquery.Query).Empty()
	})
}

// copyable reports whether e may be evaluated in a second place.
func copyable(e *plan.Expr) bool { return !e.HasSubquery() && !e.Volatile() }

// trivial reports whether e costs nothing to evaluate.
func trivial(e *plan.Expr) bool { return e.Bare().Leaf() }

// large reports whether e has too many nodes to be copied freely.
func large(e *plan.Expr) bool {
	const manyNodes = 256
	nodes := 0
	return e.Contains(func(*plan.Expr) bool { nodes++; return nodes > manyNodes })
}

// calls counts those in e, as a measure of its cost.
func calls(e *plan.Expr) (n int) {
	e.Contains(func(x *plan.Expr) bool {
		if x.Func != nil {
			n++
		}
		if x.Func == syntax.ThroughText {
			n++ // It prints and reads, and so comes after the tests that guard it in PostgreSQL.
		}
		return false
	})
	return n
}

// avoids returns the test whether an expression reads none of some columns.
func avoids(cols plan.Set) func(*plan.Expr) bool {
	return func(e *plan.Expr) bool { return !e.Refs().Intersects(cols) }
}

// conjuncts breaks conditions into as many as it can.
func conjuncts(conditions []*plan.Expr) (parts []*plan.Expr) {
	for _, c := range conditions {
		parts = appendConjuncts(parts, c)
	}
	return parts
}

func appendConjuncts(parts []*plan.Expr, e *plan.Expr) []*plan.Expr {
	if e.Op == plan.OpNot {
		e = negation(e.Args[0])
	}
	switch {
	case e.Op == plan.OpAnd:
		for _, arg := range e.Args {
			parts = appendConjuncts(parts, arg)
		}
		return parts
	case e.Op == plan.OpOr && copyable(e):
		return append(parts, factor(e)...)
	case e.Op == plan.OpConst && e.Literal == nil && !e.Value.Null && e.Value.Int != 0:
		return parts
	}
	return append(parts, e)
}

// negation returns NOT e, with the NOT moved inwards where that shows more conditions.
func negation(e *plan.Expr) *plan.Expr {
	switch {
	case e.Op == plan.OpNot && e.Args[0].Op == plan.OpNot:
		return negation(e.Args[0].Args[0])
	case e.Op == plan.OpNot:
		return e.Args[0]
	case e.Op == plan.OpOr:
		return plan.And(e.MapArgs(plan.Not).Args...)
	case e.Op == plan.OpAnd:
		return plan.Or(e.MapArgs(plan.Not).Args...)
	case e.Op == plan.OpLet:
		return e.With(func(c *plan.Expr) { c.Args = []*plan.Expr{e.Args[0], plan.Not(e.Args[1])} })
	case e.Comparison() != 0:
		return plan.Call(compare.Func(e.Comparison()^(builtin.NotEqual|builtin.Equal)), types.Bool, e.Args...)
	}
	return plan.Not(e)
}

// factor takes out of a disjunction the conditions that all its arms have.
func factor(or *plan.Expr) []*plan.Expr {
	arms := or.Disjuncts()
	common := arms[0].Conjuncts()
	for _, arm := range arms[1:] {
		own := arm.Conjuncts()
		if common = slices.DeleteFunc(common, func(c *plan.Expr) bool { return !among(c, own) }); len(common) == 0 {
			return []*plan.Expr{or}
		}
	}
	for i, arm := range arms {
		rest := slices.DeleteFunc(arm.Conjuncts(), func(c *plan.Expr) bool { return among(c, common) })
		if len(rest) == 0 {
			return common
		}
		arms[i] = plan.And(rest...)
	}
	return append(common, plan.Or(arms...))
}

func among(e *plan.Expr, list []*plan.Expr) bool { return plan.AllAmong([]*plan.Expr{e}, list) }

// weakened returns a condition that follows from a disjunction and reads none of some columns, or nil.
func weakened(or *plan.Expr, without plan.Set) *plan.Expr {
	arms := or.Disjuncts()
	for i, arm := range arms {
		kept, _ := split(arm.Conjuncts(), avoids(without))
		if kept == nil {
			return nil
		}
		arms[i] = plan.And(kept...)
	}
	return plan.Or(arms...)
}

// nullWith reports whether e is NULL whenever all of some columns are.
func nullWith(e *plan.Expr, cols plan.Set) bool {
	switch {
	case e.Op == plan.OpColumn:
		return cols.Has(e.Column)
	case e.Op == plan.OpNot, e.Op == plan.OpCall && (e.Func == nil || e.Func.Strict):
		return slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return nullWith(arg, cols) })
	}
	return false
}

// rejectsNulls reports whether a condition cannot be true when all of some columns are NULL.
func rejectsNulls(e *plan.Expr, cols plan.Set) bool {
	switch {
	case e.Op == plan.OpAnd:
		return slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return rejectsNulls(arg, cols) })
	case e.Op == plan.OpOr:
		return !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !rejectsNulls(arg, cols) })
	case e.Op == plan.OpNot && e.Args[0].Op == plan.OpIsNull:
		return nullWith(e.Args[0].Args[0], cols)
	case e.Op == plan.OpAny:
		return e.Args[2].Comparison() != 0 && nullWith(e.Args[0], cols)
	}
	return nullWith(e, cols)
}

// A restriction compares something of a row with a value that is the same for all rows.
type restriction struct {
	condition      *plan.Expr
	subject, value *plan.Expr
	comparison     builtin.Comparison
	// anyOf means that the value is an array, with one of whose elements the subject must be equal.
	anyOf bool
}

// restrictionOf reads a condition over rows with these columns as a restriction, if it is one.
func restrictionOf(c *plan.Expr, own plan.Set) (r restriction, ok bool) {
	switch {
	case c.Comparison() != 0:
		if r = (restriction{c, c.Args[0], c.Args[1], c.Comparison(), false}); avoids(own)(r.subject) {
			r.subject, r.value, r.comparison = r.value, r.subject, r.comparison.Flip()
		}
	case c.Op == plan.OpAny && c.Args[2].Comparison() == builtin.Equal:
		r = restriction{c, c.Args[0], c.Args[1], builtin.Equal, true}
	default:
		return r, false
	}
	return r, avoids(own)(r.value) && !avoids(own)(r.subject) && !volatile(c)
}

func restrictionsOf(conditions []*plan.Expr, own plan.Set) (list []restriction) {
	for _, c := range conditions {
		if r, ok := restrictionOf(c, own); ok {
			list = append(list, r)
		}
	}
	return list
}

// ordersAsBare reports whether the changes of type around e leave its order and its equality as they were.
func ordersAsBare(e *plan.Expr) bool {
	base := func(t *types.Type) *types.Type {
		if t.Base != nil {
			return t.Base
		}
		return t
	}
	outer, inner := base(e.Type), base(e.Bare().Type)
	return types.Same(outer, inner) || outer.SortKey == nil && inner.SortKey == nil
}

// sameValue reports whether two expressions are one in all but their types' names.
func sameValue(a, b *plan.Expr) bool {
	if !ordersAsBare(a) || !ordersAsBare(b) {
		return false
	}
	if a, b = a.Bare(), b.Bare(); a.Op == plan.OpColumn {
		return b.Op == plan.OpColumn && a.Column == b.Column
	}
	return plan.Equal(a, b)
}

// columnOf returns the column that e is and orders as, or 0.
func columnOf(e *plan.Expr) plan.ColumnID {
	if e.Bare().Op != plan.OpColumn || !ordersAsBare(e) {
		return 0
	}
	return e.Bare().Column
}

func equality(a, b *plan.Expr) *plan.Expr {
	return plan.Call(compare.Func(builtin.Equal), types.Bool, a, b)
}

// definitions says what some columns stand for.
type definitions map[plan.ColumnID]*plan.Expr

func define(cols []plan.ColumnID, values []*plan.Expr) definitions {
	d := make(definitions, len(cols))
	for i, id := range cols {
		d[id] = values[i]
	}
	return d
}

func (d definitions) expand(e *plan.Expr) *plan.Expr {
	return e.Substitute(func(id plan.ColumnID) *plan.Expr { return d[id] })
}

// expandable reports whether e may be written in terms of the definitions. A large expression takes only trivial ones,
// or it could double at each level of a nest of subqueries.
func (d definitions) expandable(e *plan.Expr) bool {
	isLarge := large(e)
	for id := range e.Refs().All() {
		if value := d[id]; value != nil && !trivial(value) && (isLarge || !copyable(value)) {
			return false
		}
	}
	return true
}
