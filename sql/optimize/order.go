package optimize

import (
	"math"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

const unlimited = math.MaxFloat64

// An ordering is an order that is asked of a node.
type ordering struct {
	keys []plan.SortKey
	// wanted is about how many of the first rows will be read.
	wanted float64
	// noNulls means that the keys are never NULL, so it does not matter where those would go.
	noNulls bool
}

// provideOrder reports whether it has made a node yield its rows in some order, by reading a table in a key's.
func (o *optimizer) provideOrder(place *plan.Node, order ordering) (ordered bool) {
	if scan, _ := filteredScan(*place); scan != nil {
		*place, ordered = o.chooseAccess(*place, &order)
		return ordered
	}
	switch n := (*place).(type) {
	case *plan.Filter:
		return o.provideOrder(&n.Input, order)
	case *plan.Join:
		left := outputOf(n.Left)
		n.Ordered = order.wanted < o.rows(n) && !n.Kind.SweepsRight() &&
			!slices.ContainsFunc(order.keys, func(key plan.SortKey) bool { return !key.Expr.Refs().Within(left) }) &&
			o.provideOrder(&n.Left, order)
		return n.Ordered
	case *plan.Project:
		d := define(n.Cols, n.Values)
		order.keys = slices.Clone(order.keys)
		for i, key := range order.keys {
			if !d.expandable(key.Expr) || !copyable(key.Expr) {
				return false
			}
			order.keys[i].Expr = d.expand(key.Expr)
		}
		return o.provideOrder(&n.Input, order)
	}
	return false
}

// request makes an access ordered if its key has this order, which may be nil, or the opposite.
func (order *ordering) request(a *plan.Access) {
	if order == nil {
		return
	}
	fixed, parts := a.Key.Parts[:len(a.Equal)], a.Key.Parts[len(a.Equal):]
	matched, reverse := 0, false
	for _, key := range order.keys {
		if slices.ContainsFunc(fixed, func(part plan.SortKey) bool { return sameValue(part.Expr, key.Expr) }) {
			continue
		}
		if matched == len(parts) && a.Key.Index.Primary {
			break // No two rows tie on all of it.
		} else if matched == len(parts) {
			return
		}
		part := parts[matched]
		if matched == 0 {
			reverse = key.Descending != part.Descending
		}
		nullsAgree := order.noNulls || a.Key.Index.Primary || reverse == (key.NullsFirst != part.NullsFirst)
		if !sameValue(part.Expr, key.Expr) || reverse != (key.Descending != part.Descending) || !nullsAgree {
			return
		}
		matched++
	}
	a.Ordered, a.Reverse = true, reverse
}

// rowsWanted guesses how many rows a limit reads.
func rowsWanted(n *plan.Limit) float64 {
	const usualCount = 20
	value := func(e *plan.Expr) float64 {
		if e == nil {
			return 0
		} else if e = e.Bare(); e.Op == plan.OpConst && e.Type.Kind() == vector.Int && !e.Value.Null {
			return float64(max(e.Value.Int, 0))
		}
		return usualCount
	}
	if n.Count == nil {
		return unlimited
	}
	return value(n.Count) + value(n.Offset)
}

// boundSort lets a sort beneath a limit keep only the rows that the limit can pass.
func boundSort(n *plan.Limit) {
	if n.Count == nil || n.Ties != nil || !copyable(n.Count) || n.Offset != nil && !copyable(n.Offset) {
		return
	}
	input := n.Input
	for project, ok := input.(*plan.Project); ok; project, ok = input.(*plan.Project) {
		input = project.Input
	}
	if sort, ok := input.(*plan.Sort); ok {
		sort.Under = n
	}
}

// readExtreme makes a lone min or max read one row, if a key has its values in order.
func (o *optimizer) readExtreme(n *plan.Aggregate) {
	scan, _ := filteredScan(n.Input)
	if scan == nil || n.Keys != nil || n.Sets != nil || len(n.Calls) != 1 {
		return
	}
	call := n.Calls[0]
	if name := call.Func.Name; name != "min" && name != "max" || call.Filter != nil || !slices.ContainsFunc(scan.Keys, func(key *plan.Key) bool {
		return slices.ContainsFunc(key.Parts, func(part plan.SortKey) bool { return sameValue(part.Expr, call.Args[0]) })
	}) {
		return
	}
	n.Input = where(n.Input, []*plan.Expr{plan.Not(plan.IsNull(call.Args[0]))})
	key := plan.SortKey{Expr: call.Args[0], Order: codec.Order{Descending: call.Func.Name == "max"}}
	if o.provideOrder(&n.Input, ordering{keys: []plan.SortKey{key}, wanted: 1, noNulls: true}) {
		n.Input = &plan.Limit{Unary: plan.Over(n.Input), Count: plan.Const(types.Int8, vector.IntDatum(1))}
	}
}
