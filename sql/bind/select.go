package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// MaxResultColumns is PostgreSQL's limit on a select list.
const MaxResultColumns = 1664

// A relation is a bound query. Its node may have more columns than those that it offers.
type relation struct {
	node plan.Node
	cols []plan.ColumnID // Nil for a statement that returns no rows.
	// project computes cols, if any of them may be a literal that still awaits its type.
	project *plan.Project
}

// retype gives an untyped output column its type.
func (b *binder) retype(r *relation, i int, convert func(*plan.Expr) *plan.Expr) {
	at := slices.Index(r.project.Cols, r.cols[i])
	e := convert(r.project.Values[at])
	r.project.Values[at] = e
	column := b.columns.Get(r.cols[i])
	column.Type, column.Typmod = e.Type, e.Typmod
}

func (b *binder) resolveUnknowns(r *relation) *relation {
	for i, id := range r.cols {
		if b.columns.Get(id).Type == types.Unknown {
			b.retype(r, i, b.resolveUnknown)
		}
	}
	return r
}

// A target is an item of a select list, or an expression that only ORDER BY or DISTINCT ON needs.
type target struct {
	name  string
	value *plan.Expr
}

func (b *binder) queryWith(n *pg.SelectStmt, top bool) *relation {
	if n.IntoClause != nil {
		failAt(n.IntoClause.Rel.Location, pgerror.SyntaxError, "SELECT ... INTO is not allowed here")
	}
	return b.with(n.WithClause, top, func() *relation {
		switch {
		case n.Op != pg.SetOperation_SETOP_NONE:
			return b.orderResult(n, b.setOperation(n, b.branch(n.Larg), nil))
		case n.ValuesLists != nil:
			return b.orderResult(n, b.values(n.ValuesLists))
		}
		defer b.enter()()
		return b.selectFrom(n, b.from(n.FromClause, n.LockingClause))
	})
}

// orderResult applies ORDER BY and LIMIT to a set operation or a VALUES.
func (b *binder) orderResult(n *pg.SelectStmt, r *relation) *relation {
	if n.LockingClause != nil {
		failAt(-1, pgerror.FeatureNotSupported, "FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT or VALUES")
	}
	if n.SortClause == nil && n.LimitCount == nil && n.LimitOffset == nil {
		return r
	}
	defer b.enter()()
	node, src := b.derived(r, nil, "")
	b.scope.sources = []*source{src}
	for _, item := range n.SortClause {
		if by := item.GetSortBy().Node; n.ValuesLists == nil && by.GetAConst() == nil && b.exprIn(selectList, by).Op != plan.OpColumn {
			fail(pgerror.New(pgerror.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
				WithDetail("Only result column names can be used, not expressions or functions."))
		}
	}
	star := pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode([]*pg.Node{pg.MakeAStarNode()}, -1), -1)
	return b.selectFrom(&pg.SelectStmt{
		TargetList: []*pg.Node{star}, SortClause: n.SortClause, LimitCount: n.LimitCount, LimitOffset: n.LimitOffset, LimitOption: n.LimitOption,
	}, node)
}

// A selection is the clauses of one SELECT, bound over the rows of its FROM.
type selection struct {
	targets  []*target
	returned int // The rest of the targets are only sorted by.
	order    []orderItem
	distinct []*target
	having   *plan.Expr
}

type orderItem struct {
	target *target
	key    plan.SortKey
}

// selectFrom binds all of a SELECT that comes after FROM.
func (b *binder) selectFrom(n *pg.SelectStmt, node plan.Node) *relation {
	l := b.scope.level
	b.declareWindows(n.WindowClause)
	s := &selection{targets: b.targets(n.TargetList, selectList)}
	s.returned = len(s.targets)
	node = b.where(node, n.WhereClause)
	if n.HavingClause != nil {
		s.having = b.condition(clause{"HAVING", aggregates | subqueries}, n.HavingClause)
	}
	for _, item := range n.SortClause {
		t := b.sortTarget(s, item.GetSortBy().Node, "ORDER BY")
		s.order = append(s.order, orderItem{t, b.sortKey(t.value, item.GetSortBy())})
	}
	groups := b.groupBy(n, s.targets[:s.returned])
	b.distinct(s, n.DistinctClause)

	grouped := groups.needed(n)
	if grouped {
		groups.lift(s)
		if node = groups.finish(node); s.having != nil {
			node = plan.Where(node, s.having)
		}
	}
	for _, w := range l.windows {
		var keys []**plan.Expr
		w.Exprs(func(e **plan.Expr) { keys = append(keys, e) })
		w.Input, node = b.expandSets(node, keys), w
	}
	node = b.sortAndDistinct(s, node, n.DistinctClause)
	node = b.lockRows(n, node, grouped)

	var values []**plan.Expr
	for _, t := range s.targets {
		values = append(values, &t.value)
	}
	r := &relation{project: &plan.Project{Unary: plan.Over(b.expandSets(node, values))}, cols: []plan.ColumnID{}}
	for _, t := range s.targets[:s.returned] {
		r.cols = append(r.cols, b.columnFor(t.name, t.value))
		r.project.Add(r.cols[len(r.cols)-1], t.value)
	}
	r.node = b.limit(n, s, r.project)
	return r
}

func (b *binder) where(node plan.Node, condition *pg.Node) plan.Node {
	if condition == nil {
		return node
	}
	return plan.Where(node, b.condition(plain("WHERE"), condition))
}

// exprs visits the expressions that are evaluated after grouping.
func (s *selection) exprs(l *level, visit func(**plan.Expr)) {
	for _, t := range s.targets {
		visit(&t.value)
	}
	if s.having != nil {
		visit(&s.having)
	}
	for _, w := range l.windows {
		w.Exprs(visit)
	}
}

// columnFor returns a new column for a value, which keeps its origin if it is a stored column.
func (b *binder) columnFor(name string, e *plan.Expr) plan.ColumnID {
	if e.Op != plan.OpColumn {
		return b.columns.For(name, e)
	}
	column := *b.columns.Get(e.Column)
	column.Name, column.Type, column.Typmod = cmp.Or(name, column.Name), e.Type, e.Typmod
	return b.columns.Add(column)
}

func (b *binder) targets(list []*pg.Node, c clause) (targets []*target) {
	b.in(c, func() {
		for _, node := range list {
			item := node.GetResTarget()
			columns, isStar := b.expandStar(item.Val)
			if !isStar {
				value := b.expr(item.Val)
				columns = []sourceColumn{{name: cmp.Or(item.Name, ColumnName(item.Val), "?column?"), value: value}}
			}
			for _, column := range columns {
				targets = append(targets, &target{column.name, column.value})
			}
		}
	})
	if len(targets) > MaxResultColumns {
		failAt(-1, pgerror.TooManyColumns, "target lists can have at most %d entries", MaxResultColumns)
	}
	return targets
}

// findTarget returns the item of the select list that a name or a number refers to, or nil for any other expression.
func (b *binder) findTarget(node *pg.Node, targets []*target, clauseName string) (found *target) {
	if c := node.GetAConst(); c != nil {
		if c.GetIval() == nil {
			failAt(c.Location, pgerror.SyntaxError, "non-integer constant in %s", clauseName)
		}
		n := int(c.GetIval().Ival)
		if n < 1 || n > len(targets) {
			failAt(c.Location, pgerror.InvalidColumnReference, "%s position %d is not in select list", clauseName, n)
		}
		return targets[n-1]
	}
	ref := node.GetColumnRef()
	if ref == nil || len(ref.Fields) != 1 {
		return nil
	}
	name := lastName(ref.Fields)
	if clauseName == "GROUP BY" && b.findColumn(name, ref.Location, true) != nil {
		return nil
	}
	for _, t := range targets {
		if t.name == name && found == nil {
			found = t
		} else if t.name == name && !plan.Equal(t.value, found.value) {
			failAt(ref.Location, pgerror.AmbiguousColumn, `%s "%s" is ambiguous`, clauseName, name)
		}
	}
	return found
}

// sortTarget returns the target that an item of ORDER BY or DISTINCT ON means, adding one if need be.
func (b *binder) sortTarget(s *selection, node *pg.Node, clauseName string) *target {
	t := b.findTarget(node, s.targets[:s.returned], clauseName)
	if t == nil {
		e := b.exprIn(selectList, node)
		i := slices.IndexFunc(s.targets, func(t *target) bool { return plan.Equal(t.value, e) })
		if i < 0 {
			i, s.targets = len(s.targets), append(s.targets, &target{value: e})
		}
		t = s.targets[i]
	}
	t.value = b.resolveUnknown(t.value)
	return t
}

func isPlainDistinct(list []*pg.Node) bool { return len(list) == 1 && list[0].Node == nil }

func (b *binder) distinct(s *selection, list []*pg.Node) {
	if isPlainDistinct(list) {
		if len(s.targets) > s.returned {
			failAt(s.targets[s.returned].value.Offset, pgerror.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		}
		s.distinct, list = s.targets, nil
	}
	for _, node := range list {
		s.distinct = append(s.distinct, b.sortTarget(s, node, "DISTINCT ON"))
	}
	for _, t := range s.distinct {
		t.value = b.resolveUnknown(t.value)
		requireOrder(t.value.Type, "an equality operator", t.value.Offset)
	}
	if list == nil {
		return
	}
	// The keys must lead the order. Those that it does not name are added to it.
	leading := slices.IndexFunc(s.order, func(item orderItem) bool { return !slices.Contains(s.distinct, item.target) })
	for _, t := range s.distinct {
		at := slices.IndexFunc(s.order, func(item orderItem) bool { return item.target == t })
		if leading >= 0 && (at < 0 || at > leading) {
			failAt(t.value.Offset, pgerror.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		} else if at < 0 {
			s.order = append(s.order, orderItem{target: t})
		}
	}
}

// sortAndDistinct computes the targets that decide order and duplicates, and applies both. The other targets wait, so
// that they are computed in the final order and only for the rows that are returned.
func (b *binder) sortAndDistinct(s *selection, node plan.Node, distinctClause []*pg.Node) plan.Node {
	early := slices.Clone(s.distinct)
	for _, item := range s.order {
		early = append(early, item.target)
	}
	if early == nil {
		return node
	}
	if slices.ContainsFunc(early, func(t *target) bool { return returnsSet(t.value) }) {
		early = s.targets // Sets run side by side, so either all come before the sort or none.
	}
	var values []**plan.Expr
	for _, t := range early {
		values = append(values, &t.value)
	}
	node = b.expandSets(node, values)
	project := b.narrow(node, node.Output())
	for _, t := range early {
		if t.value.Op != plan.OpColumn || !slices.Contains(project.Cols, t.value.Column) {
			id := b.columnFor(t.name, t.value)
			project.Add(id, t.value)
			t.value = b.columns.Ref(id)
		}
	}
	node = project
	if isPlainDistinct(distinctClause) {
		groups := &plan.Aggregate{Unary: plan.Over(node)}
		for _, t := range s.distinct {
			groups.Keys, groups.KeyCols = append(groups.Keys, t.value), append(groups.KeyCols, b.columnFor(t.name, t.value))
			t.value = b.columns.Ref(groups.KeyCols[len(groups.KeyCols)-1])
		}
		node, s.distinct = groups, nil
	}
	if s.order != nil {
		sort := &plan.Sort{Unary: plan.Over(node)}
		for _, item := range s.order {
			sort.Keys = append(sort.Keys, plan.SortKey{Expr: item.target.value, Order: item.key.Order})
		}
		for _, t := range s.distinct {
			if !slices.ContainsFunc(sort.Keys, func(key plan.SortKey) bool { return plan.Equal(key.Expr, t.value) }) {
				sort.Keys = append(sort.Keys, plan.SortKey{Expr: t.value})
			}
		}
		node = sort
	}
	if s.distinct != nil {
		first := &plan.Distinct{Unary: plan.Over(node), Sorted: s.order != nil}
		for _, t := range s.distinct {
			first.Keys = append(first.Keys, t.value)
		}
		node = first
	}
	return node
}

// expandSets moves the set-returning calls in some expressions to nodes over input, the innermost first.
func (b *binder) expandSets(input plan.Node, exprs []**plan.Expr) plan.Node {
	for {
		expand := &plan.Expand{Unary: plan.Over(input)}
		for _, e := range exprs {
			*e = (*e).Rewrite(func(x *plan.Expr) *plan.Expr {
				if !isSetCall(x) || slices.ContainsFunc(x.Args, returnsSet) {
					return nil
				}
				i := slices.IndexFunc(expand.Calls, func(call plan.SetCall) bool { return plan.Equal(call.Call, x) })
				if i < 0 {
					i, expand.Calls = len(expand.Calls), append(expand.Calls, b.setCall(x))
				}
				return b.setValue(expand.Calls[i])
			})
		}
		if expand.Calls == nil {
			return input
		}
		input = expand
	}
}

// setCall gives a call the columns that it fills: one for each output parameter, or else one for its result.
func (b *binder) setCall(e *plan.Expr) plan.SetCall {
	if !isSetCall(e) || len(e.Func.Out) < 2 {
		return plan.SetCall{Call: e, Cols: []plan.ColumnID{b.columns.For("", e)}}
	}
	call := plan.SetCall{Call: e}
	for _, f := range e.Type.Fields {
		call.Cols = append(call.Cols, b.columns.Add(plan.Column{Name: f.Name, Type: f.Type, Typmod: f.Typmod}))
	}
	return call
}

// setValue returns the current row of a call as one value.
func (b *binder) setValue(call plan.SetCall) *plan.Expr {
	if len(call.Cols) == 1 {
		return b.columns.Ref(call.Cols[0])
	}
	return plan.Call(syntax.Row, call.Call.Type, b.columns.Refs(call.Cols)...)
}

func (b *binder) limit(n *pg.SelectStmt, s *selection, project *plan.Project) plan.Node {
	if n.LimitCount == nil && n.LimitOffset == nil {
		return project
	}
	count := func(node *pg.Node, name string) *plan.Expr {
		if node == nil {
			return nil
		}
		return b.rowIndependent(b.require(b.exprIn(plain(name), node), types.Int8, name), name)
	}
	limit := &plan.Limit{Unary: plan.Over(project), Offset: count(n.LimitOffset, "OFFSET"), Count: count(n.LimitCount, "LIMIT")}
	if n.LimitOption == pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		if n.LimitCount.GetAConst().GetIsnull() {
			failAt(-1, pgerror.InvalidRowCountInLimitClause, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
		}
		for _, item := range s.order {
			id := b.columns.For("", item.target.value)
			project.Add(id, item.target.value)
			limit.Ties = append(limit.Ties, b.columns.Ref(id))
		}
	}
	return limit
}
