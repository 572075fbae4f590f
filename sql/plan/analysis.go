package plan

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
)

// Refs returns the columns that e needs from outside itself, its subqueries' included.
func (e *Expr) Refs() (refs Set) {
	e.AddRefs(&refs)
	return refs
}

// AddRefs adds e.Refs() to a set.
func (e *Expr) AddRefs(refs *Set) {
	for _, arg := range e.Args {
		arg.AddRefs(refs)
	}
	switch e.Op {
	case OpColumn:
		refs.Add(e.Column)
	case OpAny:
		refs.Remove(e.Column, e.Column+1)
	case OpLet, OpMap:
		refs.Remove(e.Column)
	case OpSubquery:
		*refs = refs.Union(Outer(e.Subquery.Query))
	}
}

// Outer returns the columns that n needs from enclosing queries.
func Outer(n Node) (refs Set) {
	n.Exprs(func(e **Expr) { (*e).AddRefs(&refs) })
	inputs := n.Inputs()
	for _, input := range inputs {
		refs = refs.Union(Outer(*input))
	}
	for _, input := range inputs {
		refs.Remove((*input).Output()...)
	}
	switch n := n.(type) {
	case *Scan:
		refs.Remove(n.Cols...)
		refs.Remove(n.Tested...)
	case *CTEScan:
		refs = refs.Union(n.CTE.Outer)
	case *Recursive:
		refs.Remove(n.Work.Marker)
	case *Modify:
		refs.Remove(n.Target.Row...)
		if n.OnConflict != nil {
			refs.Remove(n.OnConflict.Excluded...)
		}
	}
	return refs
}

// Walk visits n and all nodes beneath it, those of subqueries too, until visit returns false. It reports whether it finished.
func Walk(n Node, visit func(Node) bool) bool {
	going := visit(n)
	n.Exprs(func(e **Expr) {
		going = going && !(*e).Contains(func(x *Expr) bool { return x.Subquery != nil && !Walk(x.Subquery.Query, visit) })
	})
	return going && !slices.ContainsFunc(n.Inputs(), func(input *Node) bool { return !Walk(*input, visit) })
}

// HasSubquery reports whether e holds a subquery.
func (e *Expr) HasSubquery() bool { return e.Contains(func(x *Expr) bool { return x.Subquery != nil }) }

// Volatile reports whether evaluating e twice may differ from evaluating it once.
func (e *Expr) Volatile() bool {
	return e.Contains(func(x *Expr) bool {
		return x.Func != nil && x.Func.Volatility == builtin.Volatile || x.Subquery != nil && Volatile(x.Subquery.Query)
	})
}

// Volatile reports whether running n has effects, or may give other rows each time.
func Volatile(n Node) bool {
	volatile := false
	switch n.(type) {
	case *Modify, *LockRows:
		return true
	}
	n.Exprs(func(e **Expr) { volatile = volatile || (*e).Volatile() })
	return volatile || slices.ContainsFunc(n.Inputs(), func(input *Node) bool { return Volatile(*input) })
}

// Substitute returns e with columns replaced by expressions. The queries of its subqueries are changed in place.
func (e *Expr) Substitute(replace func(ColumnID) *Expr) *Expr {
	return e.Rewrite(func(x *Expr) *Expr {
		if x.Op == OpColumn {
			return replace(x.Column)
		}
		if x.Subquery != nil {
			SubstituteIn(x.Subquery.Query, replace)
		}
		return nil
	})
}

// SubstituteIn is Substitute for all expressions in a tree.
func SubstituteIn(n Node, replace func(ColumnID) *Expr) {
	n.Exprs(func(e **Expr) { *e = (*e).Substitute(replace) })
	for _, input := range n.Inputs() {
		SubstituteIn(*input, replace)
		if with, ok := n.(*With); ok && input == &with.CTE.Query {
			with.CTE.Outer = Outer(*input) // Before its readers, which may be CTEs too.
		}
	}
}

// EqualityKeys splits conditions into the two sides of those that equate something of the left columns with something
// of the right, and the rest.
func EqualityKeys(conditions []*Expr, left, right Set) (leftKeys, rightKeys, rest []*Expr) {
	only := func(e *Expr, own, other Set) bool {
		refs := e.Refs()
		return refs.Intersects(own) && !refs.Intersects(other)
	}
	for _, c := range conditions {
		switch {
		case c.Comparison() != builtin.Equal || c.Volatile():
			rest = append(rest, c)
		case only(c.Args[0], left, right) && only(c.Args[1], right, left):
			leftKeys, rightKeys = append(leftKeys, c.Args[0]), append(rightKeys, c.Args[1])
		case only(c.Args[1], left, right) && only(c.Args[0], right, left):
			leftKeys, rightKeys = append(leftKeys, c.Args[1]), append(rightKeys, c.Args[0])
		default:
			rest = append(rest, c)
		}
	}
	return leftKeys, rightKeys, rest
}
