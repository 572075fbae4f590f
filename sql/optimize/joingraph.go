package optimize

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// A joinGraph is a nest of inner joins, flattened so that they can be done in any order.
type joinGraph struct {
	inputs     []plan.Node
	conditions []*plan.Expr
	// renamed holds the columns of the projections that were looked through.
	renamed definitions
}

func (g *joinGraph) add(n plan.Node) {
	switch n := n.(type) {
	case *plan.Join:
		if n.Kind == plan.Inner && !slices.ContainsFunc(n.On, volatile) && !n.Lateral() {
			g.add(n.Left)
			g.add(n.Right)
			g.require(n.On)
			return
		}
	case *plan.Filter:
		if !slices.ContainsFunc(n.Conditions, volatile) {
			g.add(n.Input)
			g.require(n.Conditions)
			return
		}
	case *plan.Project:
		if !slices.ContainsFunc(n.Values, func(e *plan.Expr) bool { return !trivial(e) }) {
			g.add(n.Input)
			for i, id := range n.Cols {
				if value := g.renamed.expand(n.Values[i]); value.Column != id {
					g.renamed[id] = value
				}
			}
			return
		}
	}
	g.inputs = append(g.inputs, n)
}

func (g *joinGraph) require(conditions []*plan.Expr) {
	for _, c := range conditions {
		g.conditions = appendConjuncts(g.conditions, g.renamed.expand(c))
	}
}

// innerJoins plans a nest of inner joins, with more conditions over its result.
func (o *optimizer) innerJoins(n *plan.Join, conditions []*plan.Expr) plan.Node {
	result, g := n.Output(), &joinGraph{renamed: definitions{}}
	g.add(n)
	g.require(conditions)
	var all plan.Set
	for _, input := range g.inputs {
		all.Add(input.Output()...)
	}
	gates, conditions := split(g.conditions, avoids(all))
	perRow, conditions := split(conditions, func(c *plan.Expr) bool {
		return c.Contains(func(x *plan.Expr) bool { return x.Subquery != nil && plan.Outer(x.Subquery.Query).Intersects(all) })
	})
	conditions = o.carryEqualities(conditions, all)

	trees := make([]*joinTree, len(g.inputs))
	for i, input := range g.inputs {
		others := slices.Clone(all)
		others.Remove(input.Output()...)
		var own []*plan.Expr
		own, conditions = split(conditions, avoids(others))
		for _, c := range conditions {
			if c.Op == plan.OpOr && copyable(c) {
				if part := weakened(c, others); part != nil {
					own = append(own, part)
				}
			}
		}
		input = o.push(input, own)
		trees[i] = &joinTree{input: input, cols: outputOf(input), rows: o.rows(input)}
	}
	root := o.orderJoins(trees, conditions)
	for _, c := range perRow {
		root.place(c)
	}
	joined := where(o.buildJoins(root), gates)
	if len(g.renamed) == 0 {
		return joined
	}
	restore := &plan.Project{Unary: plan.Over(joined)}
	for _, id := range result {
		restore.Add(id, g.renamed.expand(o.columns.Ref(id)))
	}
	return restore
}

// carryEqualities adds b = v wherever a = b and a = v, so that each table is narrowed before it is joined.
func (o *optimizer) carryEqualities(conditions []*plan.Expr, own plan.Set) []*plan.Expr {
	values := definitions{}
	for _, r := range restrictionsOf(conditions, own) {
		if id := columnOf(r.subject); id != 0 && r.comparison == builtin.Equal && !r.anyOf && copyable(r.value) {
			values[id] = r.value
		}
	}
	for changed := len(values) > 0; changed; {
		changed = false
		for _, c := range conditions {
			if c.Comparison() != builtin.Equal || o.implied[c] {
				continue
			}
			for i, side := range c.Args {
				from, to := columnOf(c.Args[1-i]), columnOf(side)
				if values[from] != nil && own.Has(to) && values[to] == nil {
					values[to], o.implied[c], changed = values[from], true, true
					conditions = append(conditions, equality(side, values[to]))
				}
			}
		}
	}
	return conditions
}
