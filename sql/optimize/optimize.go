// Package optimize turns a bound query into the plan that runs it best.
//
// A query passes through four steps: CTEs are inlined, and needless expressions and columns dropped; conditions sink
// to where they are cheapest, which orders the joins and turns subqueries into them; each scan gets its access path;
// and the columns that those paths made needless are dropped.
//
// Invariants:
//  1. No step changes a result. Statistics and estimates change only speed.
//  2. A plan is right for any values of its parameters, and of the literals that it has not pinned.
//  3. A volatile expression is never moved or copied.
//  4. Statistics are read only where a choice depends on them, so a lookup by key is planned without any.
package optimize

import (
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
)

// Statistics describes the tables as they are now.
type Statistics interface {
	Rows(table *catalog.Relation) float64
	// Distinct estimates how many values a column has.
	Distinct(table *catalog.Relation, column schema.Column) float64
	// Spread estimates the distance between the least and the greatest value of a column of integers.
	Spread(table *catalog.Relation, column schema.Column) float64
	// Passing estimates the share of a table's rows that pass conditions over some of its columns.
	Passing(table *catalog.Relation, cols []plan.ColumnID, stored []schema.Column, conditions []*plan.Expr) (share float64, ok bool)
	// Usable reports whether the reader's snapshot has the entries of a secondary index, and they agree with the table.
	Usable(table *catalog.Relation, index *catalog.Index) bool
	// Value evaluates a constant expression, unless that fails.
	Value(constant *plan.Expr) (_ vector.Datum, ok bool)
}

type optimizer struct {
	columns *plan.Columns
	stats   Statistics

	// origins leads from a column to the stored one that it repeats.
	origins   map[plan.ColumnID]origin
	estimates map[plan.Node]float64
	// implied holds the conditions that follow from others, and so must not count twice in an estimate.
	implied map[*plan.Expr]bool
	// absorbed has the conditions that each scan applies itself, from when its access path is chosen.
	absorbed map[*plan.Scan][]*plan.Expr
	// caller is the node whose subquery is being planned, if any.
	caller plan.Node
	// hinting means that estimates now serve a choice that is cheap to get wrong, and so need pin no literal.
	hinting bool
	planned map[*plan.Subquery]bool
}

// Query optimizes a query in place. With estimate set, it also fills in its Estimates.
func Query(query *plan.Query, stats Statistics, estimate bool) {
	o := &optimizer{
		columns: query.Columns, stats: stats, origins: map[plan.ColumnID]origin{}, estimates: map[plan.Node]float64{},
		implied: map[*plan.Expr]bool{}, absorbed: map[*plan.Scan][]*plan.Expr{}, planned: map[*plan.Subquery]bool{},
	}
	result, root := query.Root.Output(), o.inlineCTEs(query.Root)
	o.foldAll(root)
	root = pruner{o.columns, false}.exactly(root, result)
	o.traceOrigins(root)
	query.Root = pruner{o.columns, true}.exactly(o.plan(root), result)
	if estimate {
		plan.Walk(query.Root, func(n plan.Node) bool { return o.rows(n) >= 0 })
		query.Estimates = o.estimates
	}
}

// plan optimizes a query or a subquery.
func (o *optimizer) plan(n plan.Node) plan.Node { return o.finish(o.push(n, nil), unlimited) }

// subqueries visits those in the node's own expressions.
func subqueries(n plan.Node, visit func(*plan.Subquery)) {
	n.Exprs(func(e **plan.Expr) {
		(*e).Contains(func(x *plan.Expr) bool {
			if x.Subquery != nil {
				visit(x.Subquery)
			}
			return false
		})
	})
}

// beneath visits the places of a node's inputs and of its subqueries.
func beneath(n plan.Node, visit func(*plan.Node)) {
	for _, input := range n.Inputs() {
		visit(input)
	}
	subqueries(n, func(q *plan.Subquery) { visit(&q.Query) })
}

// inlineCTEs puts each CTE that allows it in the place of its reader.
func (o *optimizer) inlineCTEs(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.With:
		if n.CTE.Inline {
			return o.inlineCTEs(n.Input)
		}
	case *plan.CTEScan:
		if n.CTE.Inline {
			return &plan.Project{Unary: plan.Over(o.inlineCTEs(n.CTE.Query)), Cols: n.Cols, Values: o.columns.Refs(n.CTE.Query.Output())}
		}
	}
	beneath(n, func(place *plan.Node) { *place = o.inlineCTEs(*place) })
	return n
}

// finish chooses access paths, drops the sorts that they make needless, and plans subqueries. About wanted rows will be
// asked of n.
func (o *optimizer) finish(n plan.Node, wanted float64) plan.Node {
	passedOn := unlimited
	switch node := n.(type) {
	case *plan.Scan, *plan.Filter:
		n, _ = o.chooseAccess(n, nil)
	case *plan.Project, *plan.LockRows:
		passedOn = wanted
	case *plan.Limit:
		passedOn = rowsWanted(node)
		boundSort(node)
	case *plan.Sort:
		if o.provideOrder(&node.Input, ordering{keys: node.Keys, wanted: wanted}) {
			return o.finish(node.Input, wanted)
		}
	case *plan.Aggregate:
		o.readExtreme(node)
		o.planGrouping(node)
	}
	for _, input := range n.Inputs() {
		*input = o.finish(*input, passedOn)
	}
	subqueries(n, func(q *plan.Subquery) {
		if enclosing := o.caller; !o.planned[q] {
			o.caller = n
			o.planned[q], q.Query = true, o.plan(q.Query)
			o.caller = enclosing
		}
	})
	switch node := n.(type) {
	case *plan.Join:
		o.filterLeftScans(node)
	case *plan.Sort:
		o.cutOffScans(node)
	case *plan.Aggregate:
		if node.Sets == nil {
			o.joinSubqueries(n, &node.Input)
		}
	case *plan.Filter, *plan.Project:
		if wanted == unlimited {
			o.joinSubqueries(n, n.Inputs()[0])
			o.filterProbes(n, n.Inputs()[0])
		}
	}
	return n
}
