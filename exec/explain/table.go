package explain

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/quote"
)

var comparisonSymbols = [...]string{
	builtin.Less: "<", builtin.LessEqual: "<=", builtin.Equal: "=", builtin.NotEqual: "<>", builtin.GreaterEqual: ">=", builtin.Greater: ">",
}

func (d *describer) scan(s *step, n *plan.Scan) {
	s.call("Seq Scan")
	if a := n.Access; a != nil {
		s.call("Index Scan")
		direction := "Forward"
		if a.Reverse {
			direction = "Backward"
			s.title += " Backward"
		}
		s.title += " using " + quote.Ident(a.Key.Index.Name)
		s.attribute("Scan Direction", direction)
		s.attribute("Index Name", a.Key.Index.Name)
		s.detail("Index Cond", d.indexCondition(a))
	}
	s.on("Relation Name", n.Table.Name, n.Alias)
	s.detail("Storage Filter", conjunction(each(n.Bounds, func(b plan.Bound) string {
		if b.Among != nil && b.Among.First != nil {
			return infix(d.column(b.Col), "IN", "first values")
		} else if b.Among != nil {
			return infix(d.column(b.Col), "IN", "keys of "+d.column(b.Among.Source))
		}
		return infix(d.column(b.Col), comparisonSymbols[b.Comparison], d.expr(b.Value))
	})))
	s.detail("Filter", d.conditions(n.Tests))
	s.closed = n.Tests != nil
}

func (d *describer) indexCondition(a *plan.Access) string {
	var terms []string
	add := func(part int, symbol, value string) {
		terms = append(terms, infix(d.expr(a.Key.Parts[part].Expr), symbol, value))
	}
	for i, value := range a.Equal {
		add(i, "=", d.expr(value))
	}
	if a.AnyOf != nil {
		add(len(a.Equal), "=", "ANY ("+d.expr(a.AnyOf)+")")
	}
	addEnd := func(value *plan.Expr, comparison builtin.Comparison, open bool) {
		if !open {
			comparison |= builtin.Equal
		}
		if value != nil {
			add(len(a.Equal), comparisonSymbols[comparison], d.expr(value))
		}
	}
	addEnd(a.Lo, builtin.Greater, a.LoOpen)
	addEnd(a.Hi, builtin.Less, a.HiOpen)
	return conjunction(terms)
}

var actions = [...]string{plan.Insert: "Insert", plan.Update: "Update", plan.Delete: "Delete", plan.Merge: "Merge", plan.Index: "Index"}

func (d *describer) modify(s *step, n *plan.Modify) {
	s.nodeType, s.title = "ModifyTable", actions[n.Action]
	s.attribute("Operation", actions[n.Action])
	s.on("Relation Name", n.Target.Table.Name, "")
	c := n.OnConflict
	if c == nil {
		return
	}
	resolution := "UPDATE"
	if c.New == nil {
		resolution = "NOTHING"
	}
	s.detail("Conflict Resolution", resolution)
	s.detail("Conflict Arbiter Indexes", each(c.Arbiters, func(k *plan.Key) string { return k.Index.Name }))
	if c.Where != nil {
		s.detail("Conflict Filter", d.expr(c.Where))
	}
}
