package optimize

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// What is assumed where nothing is known.
const (
	usualSetRows  = 100 // Of a set-returning call or a system catalog.
	usualRounds   = 10  // Of a recursive query, and the rows in each.
	usualDistinct = 200
)

// An origin is a stored column as one scan reads it.
type origin struct {
	scan   *plan.Scan
	col    plan.ColumnID
	stored schema.Column
}

func (o *optimizer) traceOrigins(n plan.Node) {
	beneath(n, func(place *plan.Node) { o.traceOrigins(*place) })
	// A copy of an enclosing query's column has no origin: an outer join can pad it apart from the rest of its row.
	inherit := func(cols []plan.ColumnID, values []*plan.Expr) {
		own := outputOf(*n.Inputs()[0])
		for i, id := range cols {
			if source, ok := o.origins[columnOf(values[i])]; ok && own.Has(columnOf(values[i])) {
				o.origins[id] = source
			}
		}
	}
	switch n := n.(type) {
	case *plan.Scan:
		for i, id := range n.Cols {
			o.origins[id] = origin{n, id, n.Stored[i]}
		}
	case *plan.Project:
		inherit(n.Cols, n.Values)
	case *plan.Aggregate:
		if n.Sets == nil {
			inherit(n.KeyCols, n.Keys)
		}
	}
}

// rows estimates how many rows a node yields each time that it runs.
func (o *optimizer) rows(n plan.Node) float64 {
	const mostRows = 1e30
	rows, known := o.estimates[n]
	if !known {
		rows = min(max(o.estimate(n), 1), mostRows)
		o.estimates[n] = rows
	}
	return rows
}

func (o *optimizer) estimate(n plan.Node) float64 {
	switch n := n.(type) {
	case *plan.Scan:
		return o.stats.Rows(n.Table) * o.share(o.absorbed[n], n)
	case *plan.Values:
		return float64(len(n.Rows))
	case *plan.External:
		return float64(cmp.Or(n.Rows, usualSetRows))
	case *plan.Filter:
		return o.rows(n.Input) * o.share(n.Conditions, n.Input)
	case *plan.Expand:
		return o.rows(n.Input) * setRows(n.Calls[0].Call)
	case *plan.Join:
		return o.joinRows(n)
	case *plan.Probe:
		return o.rows(n.Input) / o.groups(n.Input, n.Keys)
	case *plan.Aggregate:
		return o.groups(n.Input, n.Keys) * float64(max(len(n.Sets), 1))
	case *plan.Distinct:
		return o.groups(n.Input, n.Keys)
	case *plan.Limit:
		return min(o.rows(n.Input), rowsWanted(n))
	case *plan.SetOp:
		rows := o.rows(n.Branches[0])
		for i := 1; i < len(n.Branches) && n.Kind == plan.UnionAll; i++ {
			rows += o.rows(n.Branches[i])
		}
		return rows
	case *plan.CTEScan:
		if n.CTE.Query == nil {
			return usualRounds
		}
		return o.rows(n.CTE.Query)
	case *plan.Recursive:
		return o.rows(n.Start) + usualRounds*o.rows(n.Step)
	}
	inputs := n.Inputs()
	return o.rows(*inputs[len(inputs)-1])
}

// setRows guesses the rows of a call: those of a series of integers, or the elements of an array.
func setRows(call *plan.Expr) float64 {
	integer := func(e *plan.Expr) bool { return e.Bare().Op == plan.OpConst && e.Type.Kind() == vector.Int }
	switch args := call.Args; {
	case call.Func == nil || call.Func.Set == nil:
		return 1
	case len(args) == 2 && integer(args[0]) && integer(args[1]):
		return float64(args[1].Bare().Value.Int) - float64(args[0].Bare().Value.Int) + 1
	case len(args) == 1 && args[0].Type.IsArray():
		return elements(args[0])
	}
	return usualSetRows
}

func (o *optimizer) joinRows(n *plan.Join) float64 {
	left, right := o.rows(n.Left), o.rows(n.Right)
	matches := right * o.joinShare(n.On, outputOf(n.Left), outputOf(n.Right), max(left, right))
	switch n.Kind {
	case plan.Inner:
		return left * matches
	case plan.Semi:
		return left * min(matches, 1)
	case plan.Anti:
		return left * max(1-matches, usualShare)
	case plan.Full:
		return max(left*matches, left, right)
	}
	return left * max(matches, 1)
}

// groups estimates how many values some keys have among the rows of a node.
func (o *optimizer) groups(n plan.Node, keys []*plan.Expr) float64 {
	groups := 1.0
	for _, key := range keys {
		groups *= o.distinct(key, max(usualDistinct, o.rows(n)/usualRounds))
	}
	return min(groups, o.rows(n))
}

// distinct estimates how many values e has in the table that it comes from, if it is a stored column.
func (o *optimizer) distinct(e *plan.Expr, otherwise float64) float64 {
	source, ok := o.origins[columnOf(e)]
	if !ok {
		return otherwise
	}
	table := source.scan.Table
	if slices.ContainsFunc(source.scan.Keys, func(key *plan.Key) bool {
		return key.Index.Unique && key.Predicate == nil && len(key.Parts) == 1 && columnOf(key.Parts[0].Expr) == source.col
	}) {
		return max(o.stats.Rows(table), 1)
	}
	return max(o.stats.Distinct(table, source.stored), 1)
}
