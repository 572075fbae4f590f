package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

func subqueryExpr(t *types.Type, s *plan.Subquery, at int32, operands ...*plan.Expr) *plan.Expr {
	e := plan.New(plan.OpSubquery, t, operands...)
	e.Subquery, e.Offset = s, at
	return e
}

func (b *binder) scalarSubquery(query plan.Node, result plan.ColumnID, at int32) *plan.Expr {
	column := b.columns.Get(result)
	return withTypmod(subqueryExpr(column.Type, &plan.Subquery{Kind: plan.Scalar, Query: query, Result: result}, at), column.Typmod)
}

func (b *binder) subqueryOf(n *pg.SubLink) *relation {
	if c := b.scope.level.clause; c.allows&subqueries == 0 {
		failAt(n.Location, pgerror.FeatureNotSupported, "cannot use subquery in %s", c.name)
	}
	locking := b.locking
	b.locking = nil
	var r *relation
	b.withoutRecursion("a subquery", func() { r = b.queryWith(n.Subselect.GetSelectStmt(), false) })
	b.locking = locking
	return b.resolveUnknowns(r)
}

func (b *binder) subLink(n *pg.SubLink) *plan.Expr {
	r := b.subqueryOf(n)
	switch n.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return subqueryExpr(types.Bool, &plan.Subquery{Kind: plan.Exists, Query: r.node}, n.Location)
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return b.quantifiedSubquery(n, r)
	}
	if len(r.cols) != 1 {
		failAt(n.Location, pgerror.SyntaxError, "subquery must return only one column")
	}
	if n.SubLinkType == pg.SubLinkType_EXPR_SUBLINK {
		n.Xpr = pg.MakeStrNode(b.columns.Get(r.cols[0]).Name)
		return b.scalarSubquery(r.node, r.cols[0], n.Location)
	}
	array := b.aggregateSubquery(r, b.callNamed("array_agg", n.Location, b.columns.Ref(r.cols[0])), n.Location)
	return plan.New(plan.OpCoalesce, array.Type, array, plan.Call(syntax.Array, array.Type))
}

// aggregateSubquery is the value of an aggregate call over all the rows of r.
func (b *binder) aggregateSubquery(r *relation, gather *plan.Expr, at int32) *plan.Expr {
	call := &plan.AggregateCall{Col: b.columns.For("array", gather), Func: gather.Func, Args: gather.Args}
	return b.scalarSubquery(&plan.Aggregate{Unary: plan.Over(r.node), Calls: []*plan.AggregateCall{call}}, call.Col, at)
}

func checkWidth(r *relation, want int, at int32) {
	if len(r.cols) > want {
		failAt(at, pgerror.SyntaxError, "subquery has too many columns")
	} else if len(r.cols) < want {
		failAt(at, pgerror.SyntaxError, "subquery has too few columns")
	}
}

// rowSubquery binds a subquery of at most one row, as one value.
func (b *binder) rowSubquery(n *pg.SubLink, width int) *plan.Expr {
	r := b.subqueryOf(n)
	checkWidth(r, width, n.Location)
	row := rowConstructor(b.columns.Refs(r.cols), n.Location)
	project := &plan.Project{Unary: plan.Over(r.node)}
	project.Add(b.columns.For("row", row), row)
	return b.scalarSubquery(project, project.Cols[0], n.Location)
}

func (b *binder) quantifiedSubquery(n *pg.SubLink, r *relation) *plan.Expr {
	operands := []*plan.Expr{b.expr(n.Testexpr)}
	if n.Testexpr.GetRowExpr() != nil {
		operands = operands[0].Args
	}
	checkWidth(r, len(operands), n.Location)
	symbol := "="
	if n.OperName != nil {
		symbol = lastName(n.OperName)
	}
	s := &plan.Subquery{Kind: plan.Any, Query: r.node}
	for i, operand := range operands {
		if operand.Type == types.Unknown {
			operands[i] = b.operator(symbol, n.Location, operand, b.columns.Ref(r.cols[i])).Args[0]
		}
		s.Operands = append(s.Operands, b.columns.For("", operands[i]))
	}
	s.Test = b.compareRows(symbol, n.Location, b.columns.Refs(s.Operands), b.columns.Refs(r.cols))
	e := subqueryExpr(types.Bool, s, n.Location, operands...)
	if n.SubLinkType == pg.SubLinkType_ALL_SUBLINK {
		s.Test = negate(s.Test)
		return plan.Not(e)
	}
	return e
}
