package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

var joinKinds = map[pg.JoinType]plan.JoinKind{
	pg.JoinType_JOIN_INNER: plan.Inner, pg.JoinType_JOIN_LEFT: plan.Left, pg.JoinType_JOIN_RIGHT: plan.Right, pg.JoinType_JOIN_FULL: plan.Full,
}

// join returns the sources of both sides, and last the join's own, which offers the columns of both.
func (b *binder) join(n *pg.JoinExpr) (plan.Node, []*source) {
	node := &plan.Join{Kind: joinKinds[n.Jointype]}
	var left, right []*source
	node.Left, left = b.joinSide(n.Larg, b.scope.sources, node.Kind == plan.Right || node.Kind == plan.Full)
	node.Right, right = b.joinSide(n.Rarg, slices.Concat(b.scope.sources, left), node.Kind == plan.Left || node.Kind == plan.Full)
	if (node.Kind == plan.Right || node.Kind == plan.Full) && node.Lateral() {
		fail(pgerror.New(pgerror.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, left[0].name).
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference."))
	}
	checkDistinctNames(left, right)
	inputs := slices.Concat(left, right)
	leftColumns, rightColumns := left[len(left)-1].visible(), right[len(right)-1].visible()

	using := parse.Strings(n.UsingClause)
	for _, c := range leftColumns {
		if n.IsNatural && slices.ContainsFunc(rightColumns, func(other sourceColumn) bool { return other.name == c.name }) {
			using = append(using, c.name)
		}
	}
	var merged []sourceColumn
	for i, name := range using {
		if slices.Contains(using[:i], name) {
			failAt(-1, pgerror.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		leftColumn, rightColumn := takeColumn(&leftColumns, name, "left"), takeColumn(&rightColumns, name, "right")
		l, r := leftColumn.at(-1), rightColumn.at(-1)
		node.On = append(node.On, b.require(b.operator("=", -1, l, r), types.Bool, "JOIN/USING"))
		column := sourceColumn{name: name, value: b.mergeColumns(node.Kind, l, r)}
		switch column.value {
		case l:
			column.origin = cmp.Or(leftColumn.origin, leftColumn.value)
		case r:
			column.origin = cmp.Or(rightColumn.origin, rightColumn.value)
		}
		merged = append(merged, column)
	}
	if b.reading != nil {
		b.reading.Using[n] = using
	}
	if n.Quals != nil {
		b.seeing(inputs, func() { node.On = []*plan.Expr{b.condition(plain("JOIN/ON"), n.Quals)} })
	}

	own := &source{columns: slices.Concat(merged, leftColumns, rightColumns), unlockable: "a join"}
	own.wholeRow = func() *plan.Expr { return rowOf(own.columns) }
	if n.Alias != nil {
		return node, []*source{b.register(own, n.Alias, nil)}
	}
	if n.JoinUsingAlias != nil {
		alias := b.register(&source{columns: merged, unlockable: own.unlockable, wholeRow: func() *plan.Expr { return rowOf(merged) }}, n.JoinUsingAlias, nil)
		checkDistinctNames(inputs, []*source{alias})
		inputs = append(inputs, alias)
	}
	inputs = slices.DeleteFunc(inputs, func(s *source) bool { return s.name == "" })
	for _, src := range inputs {
		src.qualifiedOnly = true
	}
	return node, append(inputs, own)
}

func (b *binder) joinSide(item *pg.Node, visible []*source, nullable bool) (node plan.Node, sources []*source) {
	l := b.scope.level
	named := len(l.named)
	bind := func() { b.seeing(visible, func() { node, sources = b.fromItem(item) }) }
	if !nullable {
		bind()
		return node, sources
	}
	b.withoutRecursion("an outer join", bind)
	for _, src := range l.named[named:] {
		src.nullable = true
	}
	return node, sources
}

// takeColumn removes a column named in USING from those of one side, and returns it.
func takeColumn(columns *[]sourceColumn, name, side string) sourceColumn {
	named := func(c sourceColumn) bool { return c.name == name }
	i := slices.IndexFunc(*columns, named)
	if i < 0 {
		failAt(-1, pgerror.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	}
	column := (*columns)[i]
	if *columns = slices.Delete(*columns, i, i+1); slices.ContainsFunc(*columns, named) {
		failAt(-1, pgerror.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
	}
	return column
}

// mergeColumns returns the one column that USING makes of two.
func (b *binder) mergeColumns(kind plan.JoinKind, left, right *plan.Expr) *plan.Expr {
	both := []*plan.Expr{left, right}
	t, typmod := b.unify(both, "JOIN/USING")
	switch {
	case kind == plan.Full:
		return withTypmod(plan.New(plan.OpCoalesce, t, both...), typmod)
	case kind == plan.Right || kind == plan.Inner && both[0] != left && both[1] == right:
		return both[1]
	}
	return both[0]
}
