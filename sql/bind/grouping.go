package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// PostgreSQL's limits.
const (
	maxGroupingSets = 4096
	maxCubeElements = 12
	maxGroupingArgs = 31
)

// A grouping is a call of GROUPING(), whose column gets its meaning once the grouping sets are known.
type grouping struct {
	col  plan.ColumnID
	args []*plan.Expr
}

func (b *binder) groupingFunc(n *pg.GroupingFunc) *plan.Expr {
	if len(n.Args) > maxGroupingArgs {
		failAt(n.Location, pgerror.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArgs+1)
	}
	g := grouping{b.columns.Add(plan.Column{Name: "grouping", Type: types.Int4, Typmod: types.NoTypmod}), b.exprs(n.Args)}
	l := b.levelOf(plan.And(g.args...).Refs(), "grouping operations", n.Location)
	l.groupings = append(l.groupings, g)
	return b.columns.Ref(g.col)
}

// A grouper turns expressions over a query's rows into expressions over its groups.
type grouper struct {
	*binder
	level   *level
	node    *plan.Aggregate
	targets []*target
	// keyOf has the key of each target that GROUP BY names. Equal targets are separate keys, as a set may have only one.
	keyOf map[*target]int
}

func (b *binder) groupBy(n *pg.SelectStmt, targets []*target) *grouper {
	g := &grouper{binder: b, level: b.scope.level, node: new(plan.Aggregate), targets: targets, keyOf: map[*target]int{}}
	sets := [][]int{nil}
	for _, item := range n.GroupClause {
		sets = crossSets(sets, g.setsOf(item))
	}
	for i, set := range sets {
		slices.Sort(set)
		sets[i] = slices.Compact(set)
	}
	if n.GroupDistinct {
		slices.SortStableFunc(sets, slices.Compare)
		sets = slices.CompactFunc(sets, slices.Equal)
	}
	if len(sets) > 1 {
		g.node.Sets, g.node.SetCol = sets, b.columns.Add(plan.Column{Name: "set", Type: types.Int4, Typmod: types.NoTypmod})
	}
	return g
}

func crossSets(left, right [][]int) (sets [][]int) {
	if len(left)*len(right) > maxGroupingSets {
		failAt(-1, pgerror.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
	}
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets
}

// setsOf returns the sets of keys that one item of GROUP BY stands for.
func (g *grouper) setsOf(item *pg.Node) (sets [][]int) {
	n := item.GetGroupingSet()
	if n == nil {
		return [][]int{g.keysOf(item)}
	}
	sets = [][]int{nil}
	switch n.Kind {
	case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
		for _, element := range n.Content {
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], g.keysOf(element)))
		}
	case pg.GroupingSetKind_GROUPING_SET_CUBE:
		if len(n.Content) > maxCubeElements {
			failAt(n.Location, pgerror.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements)
		}
		for _, element := range n.Content {
			sets = crossSets(sets, [][]int{g.keysOf(element), nil})
		}
	case pg.GroupingSetKind_GROUPING_SET_SETS:
		sets = nil
		for _, element := range n.Content {
			sets = append(sets, g.setsOf(element)...)
		}
	}
	return sets
}

// keysOf returns the keys of an expression, or of a list of them in parentheses.
func (g *grouper) keysOf(item *pg.Node) (keys []int) {
	if row := item.GetRowExpr(); row != nil && row.RowFormat == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		for _, arg := range row.Args {
			keys = append(keys, g.keysOf(arg)...)
		}
		return keys
	}
	var e *plan.Expr
	t := g.findTarget(item, g.targets, "GROUP BY")
	if t != nil {
		t.value = g.resolveUnknown(t.value)
		e = t.value
	} else {
		e = g.resolveUnknown(g.exprIn(clause{"GROUP BY", subqueries | setFunctions}, item))
	}
	requireOrder(e.Type, "an equality operator", e.Offset)
	refs := e.Refs()
	if slices.ContainsFunc(g.level.aggregates, func(call *plan.AggregateCall) bool { return refs.Has(call.Col) }) {
		failAt(e.Offset, pgerror.GroupingError, "aggregate functions are not allowed in GROUP BY")
	}
	for _, w := range g.level.windows {
		if slices.ContainsFunc(w.Calls, func(call *plan.WindowCall) bool { return refs.Has(call.Col) }) {
			failAt(e.Offset, pgerror.WindowingError, "window functions are not allowed in GROUP BY")
		}
	}
	if t == nil {
		if i := slices.IndexFunc(g.targets, func(t *target) bool { return plan.Equal(t.value, e) }); i >= 0 {
			t = g.targets[i]
		} else if key := g.keyEqualTo(e); key >= 0 {
			return []int{key}
		} else {
			return []int{g.addKey(e)}
		}
	}
	if _, isKey := g.keyOf[t]; !isKey {
		g.keyOf[t] = g.addKey(e)
	}
	return []int{g.keyOf[t]}
}

func (g *grouper) keyEqualTo(e *plan.Expr) int {
	return slices.IndexFunc(g.node.Keys, func(key *plan.Expr) bool { return plan.Equal(key, e) })
}

func (g *grouper) addKey(e *plan.Expr) int {
	g.node.Keys, g.node.KeyCols = append(g.node.Keys, e), append(g.node.KeyCols, g.columnFor("", e))
	return len(g.node.Keys) - 1
}

// needed reports whether the query has groups at all.
func (g *grouper) needed(n *pg.SelectStmt) bool {
	return n.GroupClause != nil || n.HavingClause != nil || g.level.aggregates != nil || g.level.groupings != nil
}

// lift makes the clauses that are evaluated after grouping read the groups.
func (g *grouper) lift(s *selection) {
	for t, key := range g.keyOf {
		t.value = g.columns.Ref(g.node.KeyCols[key])
	}
	s.exprs(g.level, func(e **plan.Expr) { *e = g.rewrite(*e) })
}

// rewrite replaces grouping keys by their columns, and refuses any other use of the rows.
func (g *grouper) rewrite(e *plan.Expr) *plan.Expr {
	return e.Rewrite(func(x *plan.Expr) *plan.Expr {
		if x.Op == plan.OpConst {
			return x
		}
		if i := g.keyEqualTo(x); i >= 0 {
			return g.columns.Ref(g.node.KeyCols[i])
		}
		if x.Subquery != nil {
			plan.SubstituteIn(x.Subquery.Query, func(id plan.ColumnID) *plan.Expr { return g.column(id, x.Offset, true) })
		} else if x.Op == plan.OpColumn {
			return g.column(x.Column, x.Offset, false)
		}
		return nil
	})
}

// column returns what stands for a column above the groups, or nil if it stands for itself.
func (g *grouper) column(id plan.ColumnID, at int32, inSubquery bool) *plan.Expr {
	if i := slices.IndexFunc(g.level.groupings, func(call grouping) bool { return call.col == id }); i >= 0 {
		return g.groupingValue(g.level.groupings[i])
	}
	if !g.level.from.Has(id) {
		return nil
	}
	ref := g.columns.Ref(id)
	i := g.keyEqualTo(ref)
	if i < 0 && g.dependsOnKeys(id) {
		i = g.addKey(ref)
		for s := range g.node.Sets {
			g.node.Sets[s] = append(g.node.Sets[s], i)
		}
	}
	if column := g.columns.Get(id); i < 0 && inSubquery {
		failAt(at, pgerror.GroupingError, `subquery uses ungrouped column "%s.%s" from outer query`, column.Table, column.Name)
	} else if i < 0 {
		failAt(at, pgerror.GroupingError, `column "%s.%s" must appear in the GROUP BY clause or be used in an aggregate function`, column.Table, column.Name)
	}
	return g.columns.Ref(g.node.KeyCols[i])
}

// dependsOnKeys reports whether the primary key of the column's table is in every grouping set.
func (g *grouper) dependsOnKeys(id plan.ColumnID) bool {
	i := slices.IndexFunc(g.level.named, func(s *source) bool { return s.scan != nil && slices.Contains(s.scan.Cols, id) })
	if i < 0 {
		return false
	}
	scan := g.level.named[i].scan
	primary := scan.Table.PrimaryKey()
	depends := primary != nil && !slices.ContainsFunc(primary.Parts, func(part catalog.IndexPart) bool {
		key := g.keyEqualTo(g.columns.Ref(scan.Cols[scan.Table.ColumnWithID(part.Column)]))
		return key < 0 || slices.ContainsFunc(g.node.Sets, func(set []int) bool { return !slices.Contains(set, key) })
	})
	if stored := g.recording; depends && stored != nil {
		if stored.GroupedBy == nil {
			stored.GroupedBy = map[catalog.OID]catalog.OID{}
		}
		stored.GroupedBy[scan.Table.OID] = primary.OID
	}
	return depends
}

// groupingValue has a bit for each argument, set if a row's grouping set leaves that key out.
func (g *grouper) groupingValue(call grouping) *plan.Expr {
	bySet := make([]int64, len(g.node.Sets))
	for _, arg := range call.args {
		key := g.keyEqualTo(arg)
		if key < 0 {
			failAt(arg.Offset, pgerror.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level")
		}
		for s, set := range g.node.Sets {
			if bySet[s] <<= 1; !slices.Contains(set, key) {
				bySet[s]++
			}
		}
	}
	if g.node.Sets == nil {
		return integer(types.Int4, 0)
	}
	lookup := builtin.Pure1(func(set int64) int64 { return bySet[set] })
	return plan.Call(syntax.Named(describeCall("GROUPING", bySet), lookup), types.Int4, g.columns.Ref(g.node.SetCol))
}

// finish puts the groups over the rows.
func (g *grouper) finish(input plan.Node) plan.Node {
	for _, call := range g.level.aggregates {
		// The direct arguments of an ordered-set aggregate are evaluated once for each group.
		for _, arg := range call.DirectArgs() {
			if !arg.HasSubquery() {
				g.rewrite(arg)
			}
		}
	}
	if g.node.Keys == nil && g.level.aggregates == nil {
		input = plan.OneRow() // The one group is the same whatever its rows.
	}
	g.node.Input, g.node.Calls = g.expandSets(input, pointers(g.node.Keys)), g.level.aggregates
	return g.node
}

func pointers(exprs []*plan.Expr) []**plan.Expr {
	list := make([]**plan.Expr, len(exprs))
	for i := range exprs {
		list[i] = &exprs[i]
	}
	return list
}
