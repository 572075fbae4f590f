package optimize

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// joinFor returns the semi or anti join that applies an EXISTS or an ANY to a planned node, or nil if there is none.
func (o *optimizer) joinFor(n plan.Node, c *plan.Expr) plan.Node {
	join := &plan.Join{Kind: plan.Semi, Left: n}
	if c.Op == plan.OpNot {
		join.Kind, c = plan.Anti, c.Args[0]
	}
	q := c.Subquery
	if q == nil || q.Kind == plan.Scalar || slices.ContainsFunc(c.Args, (*plan.Expr).HasSubquery) {
		return nil
	}
	if q.Kind == plan.Any {
		join.On = []*plan.Expr{define(q.Operands, c.Args).expand(q.Test)}
	}
	left := outputOf(n)
	if join.Right = q.Query; plan.Outer(q.Query).Intersects(left) {
		join.Right, join.On = liftConditions(q.Query, join.On)
		if plan.Outer(join.Right).Intersects(left) {
			return nil
		}
	} else if keys, _, _ := plan.EqualityKeys(conjuncts(join.On), left, outputOf(q.Query)); keys == nil || join.Kind == plan.Anti {
		return nil // It runs once as it is, and hashes its rows with the exact logic of NULL.
	}
	if q.Kind == plan.Any && join.Kind == plan.Anti {
		join.On[0] = plan.New(plan.OpCoalesce, types.Bool, join.On[0], plan.Bool(true)) // A perhaps also excludes the row.
	}
	join.On = conjuncts(join.On)
	return o.joinRight(join)
}

// liftConditions returns a query without its topmost projections, sorts and conditions, and adds the last to those
// over its result. It changes nothing, and leaves the given conditions first.
func liftConditions(n plan.Node, over []*plan.Expr) (plan.Node, []*plan.Expr) {
	switch n := n.(type) {
	case *plan.Project:
		if d := define(n.Cols, n.Values); d.expandable(plan.And(over...)) && !plan.And(over...).HasSubquery() {
			expanded := make([]*plan.Expr, len(over))
			for i, c := range over {
				expanded[i] = d.expand(c)
			}
			return liftConditions(n.Input, expanded)
		}
	case *plan.Sort:
		return liftConditions(n.Input, over)
	case *plan.Filter, *plan.Join:
		return liftFromJoins(n, over)
	}
	return n, over
}

func liftFromJoins(n plan.Node, over []*plan.Expr) (plan.Node, []*plan.Expr) {
	switch n := n.(type) {
	case *plan.Filter:
		return liftFromJoins(n.Input, append(over, n.Conditions...))
	case *plan.Join:
		if n.Kind == plan.Inner && !n.Lateral() {
			join := new(plan.Join)
			join.Left, over = liftFromJoins(n.Left, over)
			join.Right, over = liftFromJoins(n.Right, over)
			return join, append(over, n.On...)
		}
	}
	return n, over
}

// probe hashes the rows of n once, if conditions look some of them up by values of an enclosing query, and no index
// can. That makes a correlated subquery one side of a hash join. It returns nil otherwise.
func (o *optimizer) probe(n plan.Node, conditions []*plan.Expr) plan.Node {
	own := outputOf(n)
	local, correlated := split(conditions, func(c *plan.Expr) bool { return c.Refs().Within(own) })
	probe := new(plan.Probe)
	correlated = slices.DeleteFunc(correlated, func(c *plan.Expr) bool {
		r, ok := restrictionOf(c, own)
		if ok = ok && r.comparison == builtin.Equal && !r.anyOf && r.subject.Refs().Within(own); ok {
			probe.Keys, probe.Values = append(probe.Keys, r.subject), append(probe.Values, r.value)
		}
		return ok
	})
	if probe.Keys == nil || !plan.Outer(n).Empty() || plan.Volatile(n) || o.indexed(probe.Keys, restrictionsOf(local, own)) && !o.calledOften(n) {
		return nil
	}
	probe.Input = o.push(n, local)
	return o.filter(probe, correlated)
}

// calledOften reports whether hashing n once costs less than a lookup for each row of the enclosing query.
func (o *optimizer) calledOften(n plan.Node) bool {
	const hashCost = 20
	if o.caller == nil || len(o.caller.Inputs()) != 1 {
		return false
	}
	defer o.hint()()
	runs := o.rows(*o.caller.Inputs()[0])
	return runs > smallRows && runs*seekCost > hashCost*o.rows(n)
}

// indexed reports whether an index leads to the rows with some value of one of the keys, given other restrictions.
func (o *optimizer) indexed(keys []*plan.Expr, others []restriction) bool {
	for _, key := range keys {
		source, ok := o.origins[columnOf(key)]
		if !ok {
			continue
		}
		for _, index := range o.usableKeys(source.scan, nil) {
			for _, part := range index.Parts {
				if columnOf(part.Expr) == source.col {
					return true
				}
				if !slices.ContainsFunc(others, func(r restriction) bool {
					return r.comparison == builtin.Equal && o.origins[columnOf(r.subject)].col == columnOf(part.Expr)
				}) {
					break
				}
			}
		}
	}
	return false
}
