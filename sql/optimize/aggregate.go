package optimize

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// manyGroups is the number from which a table of groups no longer fits the processor's cache.
const manyGroups = 100_000

// sharedGroups is the number from which workers can be kept busy with a group each.
const sharedGroups = 8

// planGrouping chooses how an aggregate finds its groups.
func (o *optimizer) planGrouping(n *plan.Aggregate) {
	if n.Sets != nil {
		return
	}
	o.groupDistinctValues(n)
	o.findDependentKeys(n)
	defer o.hint()()
	keys := n.Compared()
	if keys == nil || o.rows(n.Input) <= manyGroups {
		return
	}
	groups := 1.0
	for _, key := range keys {
		groups *= o.distinct(key, usualDistinct) // The executor notices if there are more.
	}
	// Parts are also the way for workers to share calls that must see all of a group's rows in one place.
	n.Partitioned = groups > manyGroups && (len(keys) > 1 || !o.dense(keys[0])) ||
		groups >= sharedGroups && slices.ContainsFunc(n.Calls, func(call *plan.AggregateCall) bool { return call.Distinct || call.Order != nil })
}

// dense reports whether the values of a key lie close enough together to index an array.
func (o *optimizer) dense(key *plan.Expr) bool {
	const placesPerValue = 8
	source, ok := o.origins[columnOf(key)]
	return ok && key.Type.Kind() == vector.Int && o.stats.Spread(source.scan.Table, source.stored) < placesPerValue*o.distinct(key, 0)
}

// groupDistinctValues turns count(DISTINCT x) into count(x) over a grouping that also has x, which workers can share.
func (o *optimizer) groupDistinctValues(n *plan.Aggregate) {
	if len(n.Calls) == 0 || slices.ContainsFunc(n.Calls, func(call *plan.AggregateCall) bool {
		return !call.Distinct || call.Func.Name != "count" || call.Filter != nil || call.Order != nil ||
			!copyable(call.Args[0]) || !plan.Equal(call.Args[0], n.Calls[0].Args[0])
	}) {
		return
	}
	values := &plan.Aggregate{Unary: n.Unary, Keys: append(slices.Clone(n.Keys), n.Calls[0].Args[0])}
	for _, key := range values.Keys {
		id := o.columns.For("", key)
		if source, ok := o.origins[columnOf(key)]; ok {
			o.origins[id] = source
		}
		values.KeyCols = append(values.KeyCols, id)
	}
	refs := o.columns.Refs(values.KeyCols)
	n.Input = values
	copy(n.Keys, refs)
	for _, call := range n.Calls {
		call.Distinct, call.Args = false, refs[len(n.Keys):]
	}
}

// findDependentKeys marks the keys of a grouping that come from a row whose primary key is among them.
func (o *optimizer) findDependentKeys(n *plan.Aggregate) {
	var grouped plan.Set
	for _, key := range n.Keys {
		grouped.Add(o.origins[columnOf(key)].col)
	}
	for i, key := range n.Keys {
		source, ok := o.origins[columnOf(key)]
		if !ok || len(source.scan.Keys) == 0 || !source.scan.Keys[0].Index.Primary {
			continue
		}
		if primary := source.scan.Keys[0].Refs(); primary.Within(grouped) && !primary.Has(source.col) {
			n.Dependent.Add(n.KeyCols[i])
		}
	}
}
