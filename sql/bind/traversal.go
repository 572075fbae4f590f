package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A traversal is the SEARCH and CYCLE clauses of a recursive query. They add columns to it: the sequence, then the cycle
// mark and the path. A row's values in these follow from its own columns and from those of its parent, the row of the
// work table that gave rise to it.
type traversal struct {
	*binder
	def *pg.CommonTableExpr
	// searchBy and cycleBy are positions among the query's own columns.
	searchBy, cycleBy []int
	marked, unmarked  *plan.Expr
	added             []plan.ColumnID
}

func hasTraversal(def *pg.CommonTableExpr) bool {
	return def.SearchClause != nil || def.CycleClause != nil
}

// traversal checks the clauses of a query with these columns.
func (b *binder) traversal(def *pg.CommonTableExpr, union *pg.SelectStmt, cols []plan.ColumnID) *traversal {
	if union.Larg.Op != pg.SetOperation_SETOP_NONE {
		failAt(-1, pgerror.FeatureNotSupported, "with a SEARCH or CYCLE clause, the left side of the UNION must be a SELECT")
	} else if union.Rarg.Op != pg.SetOperation_SETOP_NONE {
		failAt(-1, pgerror.SyntaxError, "with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT")
	}
	t := &traversal{binder: b, def: def}
	var names, roles []string
	if search := def.SearchClause; search != nil {
		t.searchBy = t.positions("search", search.SearchColList, cols, search.Location)
		names, roles = append(names, search.SearchSeqColumn), append(roles, "search sequence")
	}
	if cycle := def.CycleClause; cycle != nil {
		marks := []*plan.Expr{b.exprIn(plain("CYCLE"), cycle.CycleMarkValue), b.exprIn(plain("CYCLE"), cycle.CycleMarkDefault)}
		markType, _ := b.unify(marks, "CYCLE")
		requireOrder(markType, "an equality operator", -1)
		t.marked, t.unmarked = marks[0], marks[1]
		t.cycleBy = t.positions("cycle", cycle.CycleColList, cols, cycle.Location)
		names, roles = append(names, cycle.CycleMarkColumn, cycle.CyclePathColumn), append(roles, "cycle mark", "cycle path")
	}
	for i, value := range t.forRoot(b.columns.Refs(cols)) {
		if t.position(names[i], cols) >= 0 {
			failAt(def.Location, pgerror.SyntaxError, `%s column name "%s" already used in WITH query column list`, roles[i], names[i])
		} else if first := slices.Index(names, names[i]); first < i {
			failAt(def.Location, pgerror.SyntaxError, "%s column name and %s column name are the same", roles[first], roles[i])
		}
		t.added = append(t.added, b.columns.For(names[i], value))
	}
	return t
}

func (t *traversal) position(name string, cols []plan.ColumnID) int {
	return slices.IndexFunc(cols, func(id plan.ColumnID) bool { return t.columns.Get(id).Name == name })
}

func (t *traversal) positions(clauseName string, names []*pg.Node, cols []plan.ColumnID, at int32) (positions []int) {
	for _, name := range parse.Strings(names) {
		i := t.position(name, cols)
		if i < 0 {
			failAt(at, pgerror.SyntaxError, `%s column "%s" not in WITH query column list`, clauseName, name)
		} else if slices.Contains(positions, i) {
			failAt(at, pgerror.DuplicateColumn, `%s column "%s" specified more than once`, clauseName, name)
		}
		positions = append(positions, i)
	}
	return positions
}

// bindStep binds the recursive term so that it also yields, as parent, the added columns of the row that it read.
func (t *traversal) bindStep(c *cte, n *pg.SelectStmt) (step *relation, parent []plan.ColumnID) {
	name := t.def.Ctename
	alias := aliasIn(n.FromClause, name)
	if alias == "" || slices.ContainsFunc(n.WithClause.GetCtes(), func(inner *pg.Node) bool { return inner.GetCommonTableExpr().Ctename == name }) {
		if step = t.branch(n); c.refs > 0 {
			failAt(-1, pgerror.FeatureNotSupported,
				`with a SEARCH or CYCLE clause, the recursive reference to WITH query "%s" must be at the top level of its right-hand SELECT`, name)
		}
		return step, nil
	}
	targets := slices.Clone(n.TargetList)
	for _, id := range t.added {
		ref := pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(alias), pg.MakeStrNode(t.columns.Get(id).Name)}, -1)
		targets = append(targets, pg.MakeResTargetNodeWithVal(ref, -1))
	}
	step = t.branch(&pg.SelectStmt{ // The parse tree may be shared, so it is not changed.
		TargetList: targets, Op: n.Op, WithClause: n.WithClause, DistinctClause: n.DistinctClause, IntoClause: n.IntoClause,
		FromClause: n.FromClause, WhereClause: n.WhereClause, GroupClause: n.GroupClause, GroupDistinct: n.GroupDistinct,
		HavingClause: n.HavingClause, WindowClause: n.WindowClause, SortClause: n.SortClause, LimitOffset: n.LimitOffset,
		LimitCount: n.LimitCount, LimitOption: n.LimitOption, LockingClause: n.LockingClause,
	})
	own := len(step.cols) - len(t.added)
	step.cols, parent = step.cols[:own], step.cols[own:]
	return step, parent
}

// aliasIn returns the name by which a FROM knows a query that it reads, or "".
func aliasIn(from []*pg.Node, name string) (alias string) {
	for _, item := range from {
		if v := item.GetRangeVar(); v != nil && v.Relname == name && v.Schemaname == "" {
			return cmp.Or(v.Alias.GetAliasname(), name)
		} else if join := item.GetJoinExpr(); join != nil && join.Alias == nil {
			alias = cmp.Or(alias, aliasIn([]*pg.Node{join.Larg, join.Rarg}, name))
		}
	}
	return alias
}

// extend gives a recursion the added columns. The input of its step has those of the parent row.
func (t *traversal) extend(n *plan.Recursive, parentCols []plan.ColumnID) {
	withValues := func(input plan.Node, own []plan.ColumnID, values []*plan.Expr) plan.Node {
		project := t.narrow(input, own)
		for _, value := range values {
			project.Add(t.columns.For("", value), value)
		}
		return project
	}
	own := n.Start.Output()
	n.Start = withValues(n.Start, own, t.forRoot(t.columns.Refs(own)))

	step, parent := n.Step.(*plan.Project), t.columns.Refs(parentCols)
	own = slices.Clone(step.Cols)
	for i, id := range parentCols {
		step.Add(id, parent[i])
	}
	if t.cycleBy != nil {
		step.Input = plan.Where(step.Input, t.binary("<>", -1, parent[len(parent)-2], t.marked))
	}
	n.Step = withValues(step, own, t.forChild(t.columns.Refs(own), parent))
	n.Cols = slices.Concat(n.Cols, t.copyColumns(t.added))
}

// forRoot returns the added values of a row of the non-recursive term.
func (t *traversal) forRoot(row []*plan.Expr) (values []*plan.Expr) {
	pathOf := func(key *plan.Expr) *plan.Expr { return plan.Call(syntax.Array, key.Type.Array, key) }
	if t.def.SearchClause.GetSearchBreadthFirst() {
		values = append(values, t.key(row, t.searchBy, integer(types.Int8, 0)))
	} else if t.searchBy != nil {
		values = append(values, pathOf(t.key(row, t.searchBy, nil)))
	}
	if t.cycleBy != nil {
		values = append(values, t.unmarked, pathOf(t.key(row, t.cycleBy, nil)))
	}
	return values
}

// forChild returns the added values of a row of the recursive term.
func (t *traversal) forChild(row, parent []*plan.Expr) (values []*plan.Expr) {
	if t.def.SearchClause.GetSearchBreadthFirst() {
		values = append(values, t.key(row, t.searchBy, t.binary("+", -1, field(parent[0], 0), integer(types.Int8, 1))))
	} else if t.searchBy != nil {
		values = append(values, t.callNamed("array_append", -1, parent[0], t.key(row, t.searchBy, nil)))
	}
	if t.cycleBy != nil {
		key, path := t.key(row, t.cycleBy, nil), parent[len(parent)-1]
		mark := plan.New(plan.OpCase, t.marked.Type, t.quantified("=", -1, key, path, false), t.marked, t.unmarked)
		values = append(values, mark, t.callNamed("array_append", -1, path, key))
	}
	return values
}

// key returns some columns of a row as a record, after the depth if there is one.
func (t *traversal) key(row []*plan.Expr, positions []int, depth *plan.Expr) *plan.Expr {
	var columns []sourceColumn
	if depth != nil {
		columns = append(columns, sourceColumn{name: "*DEPTH*", value: depth})
	}
	for _, i := range positions {
		columns = append(columns, sourceColumn{name: numbered("f", i), value: row[i]})
	}
	return rowOf(columns)
}
