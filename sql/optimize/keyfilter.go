package optimize

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// filteredRows is the size of table from which a scan gains by being told which keys are wanted.
const filteredRows = 4096

// filterLeftScans lets the scans beneath a hash join skip the rows whose keys its table does not hold.
func (o *optimizer) filterLeftScans(n *plan.Join) {
	if n.Kind == plan.Left || n.Kind == plan.Full || n.Kind == plan.Anti || n.LeftKeys == nil || !plan.Outer(n.Right).Empty() {
		return
	}
	for i, key := range n.LeftKeys {
		if filter := (&plan.KeyFilter{Source: columnOf(n.RightKeys[i])}); slices.Contains(n.Right.Output(), filter.Source) && o.send(filter, n.Left, key) {
			n.Filters = append(n.Filters, filter)
		}
	}
}

// filterProbes reads the input of a node ahead, if that lets the hash tables of its subqueries hold just the keys that
// they will be asked for.
func (o *optimizer) filterProbes(n plan.Node, input *plan.Node) {
	const gain = 4
	var filters []*plan.KeyFilter
	subqueries(n, func(q *plan.Subquery) {
		plan.Walk(q.Query, func(n plan.Node) bool {
			probe, ok := n.(*plan.Probe)
			if !ok || !plan.Outer(*input).Empty() || plan.Volatile(*input) || gain*o.rows(*input) > o.rows(probe.Input) {
				return true
			}
			for i, key := range probe.Keys {
				if filter := (&plan.KeyFilter{Source: columnOf(probe.Values[i])}); slices.Contains((*input).Output(), filter.Source) && o.send(filter, probe.Input, key) {
					filters = append(filters, filter)
				}
			}
			return true
		})
	})
	if filters != nil {
		*input = &plan.Collect{Unary: plan.Over(*input), Filters: filters}
	}
}

// cutOffScans lets the scans beneath a sort with a limit skip the rows that enough others already precede.
func (o *optimizer) cutOffScans(n *plan.Sort) {
	key := &n.Keys[0]
	if filter := (&plan.KeyFilter{First: &key.Order}); n.Under != nil && o.send(filter, n.Input, key.Expr) {
		n.Cutoff = filter
	}
}

// send hands a filter to the scans that a key comes from or must equal, and reports whether any has taken it. Only rows
// whose key fails the filter, or is NULL, may so go missing from n.
func (o *optimizer) send(filter *plan.KeyFilter, n plan.Node, key *plan.Expr) (taken bool) {
	id, steady := columnOf(key), true
	n.Exprs(func(e **plan.Expr) { steady = steady && !volatile(*e) })
	if !steady || key.Type.SortKey != nil || filter.First == nil && key.Type.Kind() != vector.Int || !slices.Contains(n.Output(), id) {
		return false
	}
	switch n := n.(type) {
	case *plan.Scan:
		anyOrder := n.Access == nil || !n.Access.Ordered
		if taken = o.columns.Get(id).Number > 0 && (filter.First == nil || anyOrder) && o.stats.Rows(n.Table) >= filteredRows; taken {
			n.Bounds = append(n.Bounds, plan.Bound{Col: id, Stored: o.origins[id].stored, Among: filter})
		}
	case *plan.Filter:
		return o.send(filter, n.Input, key)
	case *plan.Collect:
		return o.send(filter, n.Input, key)
	case *plan.Project:
		return o.send(filter, n.Input, n.Values[slices.Index(n.Cols, id)])
	case *plan.Aggregate:
		at := slices.Index(n.KeyCols, id)
		return at >= 0 && n.Sets == nil && filter.First == nil && o.send(filter, n.Input, n.Keys[at])
	case *plan.Join:
		// A side that is padded must keep its rows, or what is computed above would meet NULLs that the data does not have.
		taken = !n.Kind.PadsLeft() && o.send(filter, n.Left, key) || !n.Kind.PadsRight() && !n.Lateral() && o.send(filter, n.Right, key)
		for i := 0; i < len(n.LeftKeys) && n.Kind == plan.Inner; i++ {
			if columnOf(n.LeftKeys[i]) == id {
				taken = o.send(filter, n.Right, n.RightKeys[i]) || taken
			}
		}
	}
	return taken
}
