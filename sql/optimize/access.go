package optimize

import (
	"slices"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
)

// Costs are in rows read by a plain scan.
const (
	seekCost  = 250 // Of finding a key.
	fetchCost = 150 // Of following an index entry to its row.
	// The first hotRows of a table are likely not to be in Parquet yet, and each costs hotCost.
	hotRows, hotCost = 10_000, 16
	mergeCost        = 4  // Of a row read in key order.
	sortCost         = 30 // Of a row sorted.
)

// A path is one way to read a table.
type path struct {
	// access is nil for a scan of all of it.
	access *plan.Access
	// applies lists the conditions that the access makes true, and the disjunctions whose alternatives it reads.
	applies []*plan.Expr
}

func (p path) ordered() bool { return p.access != nil && p.access.Ordered }

// filteredScan takes apart a scan with or without conditions. It returns nil for any other node.
func filteredScan(n plan.Node) (scan *plan.Scan, conditions []*plan.Expr) {
	if filter, ok := n.(*plan.Filter); ok {
		n, conditions = filter.Input, filter.Conditions
	}
	scan, _ = n.(*plan.Scan)
	return scan, conditions
}

// chooseAccess settles how a filtered scan reads its table, and reports whether that is in the order asked for, if any.
func (o *optimizer) chooseAccess(n plan.Node, order *ordering) (_ plan.Node, ordered bool) {
	scan, conditions := filteredScan(n)
	if _, chosen := o.absorbed[scan]; scan == nil || chosen {
		return n, false
	}
	best := o.bestPath(scan, conditions, order)
	scan.Access = best.access
	own := outputOf(scan)
	absorbed, rest := split(conditions, func(c *plan.Expr) bool {
		return c.Op != plan.OpOr && slices.Contains(best.applies, c) || o.bound(scan, own, c)
	})
	if !scan.ByRow() && !best.ordered() {
		// The rest must stay in order, since one may guard another.
		for len(rest) > 0 && copyable(rest[0]) && !avoids(own)(rest[0]) {
			scan.Tests, absorbed, rest = append(scan.Tests, rest[0]), append(absorbed, rest[0]), rest[1:]
		}
	}
	o.absorbed[scan] = absorbed
	delete(o.estimates, scan)
	if single := best.access != nil && best.access.Point() && best.access.AnyOf == nil; single {
		best.access.Ordered, best.access.Reverse = false, false
		return plan.Where(scan, rest...), true
	}
	return plan.Where(scan, rest...), best.ordered()
}

// bound hands a condition to the store, if it can apply it, and reports whether it did.
func (o *optimizer) bound(scan *plan.Scan, own plan.Set, c *plan.Expr) bool {
	r, ok := restrictionOf(c, own)
	if !ok || r.anyOf || r.subject.Type.SortKey != nil {
		return false
	}
	id := columnOf(r.subject)
	if id == 0 || o.columns.Get(id).Number <= 0 {
		return false
	}
	scan.Bounds = append(scan.Bounds, plan.Bound{Col: id, Stored: o.origins[id].stored, Comparison: r.comparison, Value: r.value})
	return true
}

// usableKeys lists the keys that hold all rows which pass some conditions.
func (o *optimizer) usableKeys(scan *plan.Scan, conditions []*plan.Expr) []*plan.Key {
	keys, _ := split(scan.Keys, func(key *plan.Key) bool {
		return (key.Index.Primary || o.stats.Usable(scan.Table, key.Index)) && (key.Predicate == nil || o.implies(conditions, key.Predicate))
	})
	if at := schema.Find(scan.Stored, schema.RowID); at >= 0 && scan.Table.PrimaryKey() == nil {
		index := &catalog.Index{Name: scan.Stored[at].Name, Primary: true, Unique: true}
		keys = append(keys, &plan.Key{Index: index, Parts: []plan.SortKey{{Expr: o.columns.Ref(scan.Cols[at])}}})
	}
	return keys
}

func (o *optimizer) implies(conditions []*plan.Expr, predicate *plan.Expr) bool {
	predicate, _ = o.fold(predicate, true)
	return !slices.ContainsFunc(conjuncts([]*plan.Expr{predicate}), func(c *plan.Expr) bool {
		if c.Op == plan.OpNot && c.Args[0].Op == plan.OpIsNull && c.Args[0].Args[0].Op == plan.OpColumn {
			return !rejectsNulls(plan.And(conditions...), c.Refs())
		}
		return !among(c, conditions)
	})
}

// bestPath returns the cheapest way to the rows that pass some conditions, counting a sort if an order is asked for.
func (o *optimizer) bestPath(scan *plan.Scan, conditions []*plan.Expr, order *ordering) path {
	own := outputOf(scan)
	restrictions := append(restrictionsOf(conditions, own), alternatives(conditions, own)...)
	var paths []path
	wholeTable := true
	for _, key := range o.usableKeys(scan, conditions) {
		p := match(key, restrictions)
		if p.access.Point() && p.access.AnyOf == nil {
			return p
		}
		order.request(p.access)
		if p.applies != nil || p.ordered() || key.Predicate != nil {
			paths = append(paths, p)
			// A part of the table is never more to read than all of it, nor is a lookup in a small one worth an estimate.
			wholeTable = wholeTable && !key.Index.Primary && (p.access.Fixed() == 0 || o.stats.Rows(scan.Table) > smallRows)
		}
	}
	if wholeTable {
		paths = append(paths, path{})
	}
	if len(paths) == 1 {
		return paths[0]
	}
	best, least := 0, unlimited
	for i, p := range paths {
		cost := o.cost(scan, p)
		if order != nil {
			if rows := o.stats.Rows(scan.Table) * o.share(conditions, scan); p.ordered() {
				cost *= min(1, order.wanted/max(rows, 1))
			} else {
				cost += rows * sortCost
			}
		}
		if cost < least {
			best, least = i, cost
		}
	}
	return paths[best]
}

// match returns as narrow an access by one key as the restrictions allow.
func match(key *plan.Key, restrictions []restriction) path {
	a := &plan.Access{Key: key}
	p := path{access: a}
	for _, part := range key.Parts {
		own, _ := split(restrictions, func(r restriction) bool { return sameValue(r.subject, part.Expr) })
		take := func(test func(restriction) bool) (value *plan.Expr, open bool) {
			i := slices.IndexFunc(own, test)
			if i < 0 {
				return nil, false
			}
			p.applies = append(p.applies, own[i].condition)
			return own[i].value, own[i].comparison&builtin.Equal == 0
		}
		if value, _ := take(func(r restriction) bool { return r.comparison == builtin.Equal && !r.anyOf }); value != nil {
			a.Equal = append(a.Equal, value)
			continue
		}
		if a.AnyOf, _ = take(func(r restriction) bool { return r.anyOf }); a.AnyOf == nil {
			a.Lo, a.LoOpen = take(func(r restriction) bool { return r.comparison&^builtin.Equal == builtin.Greater })
			a.Hi, a.HiOpen = take(func(r restriction) bool { return r.comparison&^builtin.Equal == builtin.Less })
		}
		break
	}
	return p
}

// cost is that of reading all the rows of a path once.
func (o *optimizer) cost(scan *plan.Scan, p path) float64 {
	rows := o.stats.Rows(scan.Table)
	scanCost := func(rows float64) float64 { return rows + hotCost*min(rows, hotRows) }
	if p.access == nil {
		return scanCost(rows)
	}
	key, applied := p.access.Key, p.applies
	if key.Predicate != nil {
		applied = append(slices.Clip(applied), key.Predicate)
	}
	rows *= o.share(applied, scan)
	switch {
	case !key.Index.Primary:
		rows *= fetchCost
	case p.access.Ordered:
		rows = scanCost(rows) * mergeCost
	default:
		rows = scanCost(rows)
	}
	if p.access.AnyOf != nil {
		return rows + seekCost*elements(p.access.AnyOf)
	}
	return rows + seekCost
}
