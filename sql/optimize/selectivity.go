package optimize

import (
	"slices"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// The share of rows that a condition is assumed to pass, where nothing is known.
const (
	usualShare   = 1.0 / 3
	betweenShare = 0.005 // Of a range with both ends.
)

// pinnedRows is the size of table from which a plan that rests on a sample is worth making again for other literals.
const pinnedRows = 10_000

// share estimates the part of a node's rows that pass some conditions. Equalities go by the number of distinct values,
// which holds for any literal. The rest are tried on a sample, if they can be.
func (o *optimizer) share(conditions []*plan.Expr, n plan.Node) float64 {
	own := outputOf(n)
	scan, _ := n.(*plan.Scan)
	for id, source := range o.origins {
		if source.scan == scan && source.col == id {
			own.Add(id) // The scan may no longer yield the columns that it tests.
		}
	}
	share := 1.0
	var tried, guessed []*plan.Expr
	for _, c := range conditions {
		r, restricts := restrictionOf(c, own)
		switch {
		case restricts && r.anyOf:
			share *= min(1, elements(r.value)/o.distinct(r.subject, usualDistinct))
		case restricts && r.comparison == builtin.Equal:
			share /= o.distinct(r.subject, usualDistinct)
		case scan != nil && testable(c, own):
			tried = append(tried, c)
		default:
			guessed = append(guessed, c)
		}
	}
	if sampled, ok := o.sample(scan, tried); ok {
		return share * sampled * guess(guessed, own)
	}
	return share * guess(append(guessed, tried...), own)
}

// hint sets hinting, until what it returns is called.
func (o *optimizer) hint() (restore func()) {
	before := o.hinting
	o.hinting = true
	return func() { o.hinting = before }
}

// testable reports whether a condition can be evaluated now, on nothing but a row.
func testable(c *plan.Expr, own plan.Set) bool {
	return copyable(c) && c.Refs().Within(own) &&
		!c.Contains(func(x *plan.Expr) bool { return x.Op == plan.OpParam || x.Func != nil && x.Func.UsesSession })
}

func (o *optimizer) sample(scan *plan.Scan, conditions []*plan.Expr) (share float64, ok bool) {
	if conditions == nil {
		return 1, true
	}
	all := plan.And(conditions...)
	cols := slices.Collect(all.Refs().All())
	stored := make([]schema.Column, len(cols))
	for i, id := range cols {
		stored[i] = o.origins[id].stored
	}
	if share, ok = o.stats.Passing(scan.Table, cols, stored, conditions); ok && !o.hinting && o.stats.Rows(scan.Table) >= pinnedRows {
		all.Pin()
	}
	return share, ok
}

func guess(conditions []*plan.Expr, own plan.Set) float64 {
	share := 1.0
	var bounded plan.Set
	for _, c := range conditions {
		r, restricts := restrictionOf(c, own)
		switch {
		case c.Comparison() == builtin.NotEqual || c.Op == plan.OpNot && c.Args[0].Op == plan.OpIsNull:
		case restricts && bounded.Has(columnOf(r.subject)):
			share *= betweenShare / usualShare
		default:
			if share *= usualShare; restricts && columnOf(r.subject) != 0 {
				bounded.Add(columnOf(r.subject))
			}
		}
	}
	return share
}

// elements guesses the length of an array.
func elements(array *plan.Expr) float64 {
	const usualLength = 10
	switch array = array.Bare(); {
	case array.Func == syntax.Array:
		return float64(len(array.Args))
	case array.Op == plan.OpConst && !array.Value.Null:
		dims, _ := types.SplitArray(array.Value, nil)
		return float64(types.Cardinality(dims))
	}
	return usualLength
}

// joinShare estimates the part of all pairs of rows that pass some conditions. A key of unknown origin is taken to have
// the given number of values.
func (o *optimizer) joinShare(conditions []*plan.Expr, left, right plan.Set, rows float64) float64 {
	conditions, _ = split(conditions, func(c *plan.Expr) bool { return !o.implied[c] })
	leftKeys, rightKeys, rest := plan.EqualityKeys(conditions, left, right)
	share := guess(rest, left.Union(right))
	// Several keys between two tables are seldom independent: together they have no more values than the smaller has rows.
	combined := map[[2]*plan.Scan]float64{}
	for i := range leftKeys {
		values := max(o.distinct(leftKeys[i], 0), o.distinct(rightKeys[i], 0))
		if values == 0 {
			values = rows
		}
		pair := [2]*plan.Scan{o.origins[columnOf(leftKeys[i])].scan, o.origins[columnOf(rightKeys[i])].scan}
		if before, again := combined[pair]; again {
			most := rows
			if pair[0] != nil && pair[1] != nil {
				most = min(o.stats.Rows(pair[0].Table), o.stats.Rows(pair[1].Table))
			}
			share, values = share*before, max(before, values, min(before*values, most))
		}
		share, combined[pair] = share/values, values
	}
	return share
}
