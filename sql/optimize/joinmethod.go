package optimize

import (
	"slices"

	"github.com/tarn/tarn/sql/plan"
)

// smallRows is a size below which no choice is worth a change in the order of rows.
const smallRows = 1000

// chooseMethod makes a join of two planned sides one by lookups or by hashing.
func (o *optimizer) chooseMethod(n *plan.Join) plan.Node {
	rows := o.rows(n)
	var result plan.Node
	switch {
	case n.Kind != plan.Full && o.joinByLookups(n):
		result = n
	case n.Kind == plan.Inner:
		if swapped := (&plan.Join{Left: n.Right, Right: n.Left, On: n.On}); o.joinByLookups(swapped) {
			result = swapped
		}
	case n.Kind == plan.Semi:
		result = o.lookUpMatches(n)
	}
	if result == nil {
		result = o.joinByHashing(n)
	}
	o.estimates[result] = rows
	return result
}

// joinByLookups makes the right side find its rows by key for each left row, if that is cheaper than reading it once.
func (o *optimizer) joinByLookups(n *plan.Join) bool {
	scan, own := filteredScan(n.Right)
	if scan == nil || slices.ContainsFunc(slices.Concat(own, n.On), func(c *plan.Expr) bool { return !copyable(c) }) {
		return false
	}
	path := o.bestPath(scan, slices.Concat(own, n.On), nil)
	if !slices.ContainsFunc(path.applies, func(c *plan.Expr) bool { return slices.Contains(n.On, c) }) ||
		o.rows(n.Left) > 1 && o.rows(n.Left)*o.cost(scan, path) >= o.cost(scan, o.bestPath(scan, own, nil)) {
		return false
	}
	n.Right, n.On = where(n.Right, n.On), nil
	return true
}

// lookUpMatches turns a semi join around: it looks up the left rows by the right side's distinct keys. It returns nil
// if that is no cheaper.
func (o *optimizer) lookUpMatches(n *plan.Join) plan.Node {
	leftKeys, rightKeys, rest := plan.EqualityKeys(n.On, outputOf(n.Left), outputOf(n.Right))
	if scan, _ := filteredScan(n.Left); scan == nil || leftKeys == nil || rest != nil {
		return nil
	}
	keys := &plan.Aggregate{Unary: plan.Over(n.Right), Keys: rightKeys}
	join := &plan.Join{Left: keys, Right: n.Left}
	for i, key := range rightKeys {
		keys.KeyCols = append(keys.KeyCols, o.columns.For("", key))
		join.On = append(join.On, equality(leftKeys[i], o.columns.Ref(keys.KeyCols[i])))
	}
	if !o.joinByLookups(join) {
		return nil
	}
	return join
}

// joinByHashing hashes the smaller side or, within a subquery, the side that is the same each time that it runs.
func (o *optimizer) joinByHashing(n *plan.Join) plan.Node {
	swap := o.rows(n.Right) > max(o.rows(n.Left), smallRows)
	if leftLasts, rightLasts := plan.Outer(n.Left).Empty(), plan.Outer(n.Right).Empty(); leftLasts != rightLasts {
		swap = leftLasts && n.Kind == plan.Inner
	}
	n.LeftKeys, n.RightKeys, n.On = plan.EqualityKeys(n.On, outputOf(n.Left), outputOf(n.Right))
	// A semi or anti join that tests many pairs gains by stopping at a left row's first match.
	if swap && (n.Kind.Pairs() || n.LeftKeys != nil && (n.On == nil || o.rows(n.Left) < fewMatches*o.groups(n.Left, n.LeftKeys))) {
		n.Kind, n.Left, n.Right, n.LeftKeys, n.RightKeys = mirrored[n.Kind], n.Right, n.Left, n.RightKeys, n.LeftKeys
	}
	return n
}

const fewMatches = 8

var mirrored = map[plan.JoinKind]plan.JoinKind{
	plan.Inner: plan.Inner, plan.Left: plan.Right, plan.Full: plan.Full, plan.Semi: plan.RightSemi, plan.Anti: plan.RightAnti,
}
