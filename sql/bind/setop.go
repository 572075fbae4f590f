package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

func (b *binder) branch(n *pg.SelectStmt) *relation {
	if n.LockingClause != nil {
		failAt(-1, pgerror.FeatureNotSupported, "FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT")
	}
	return b.queryWith(n, false)
}

// setOperation combines a bound left side with the right, which it binds unless that is given.
func (b *binder) setOperation(n *pg.SelectStmt, left, right *relation) *relation {
	name := strings.TrimPrefix(n.Op.String(), "SETOP_")
	if right == nil && n.Op == pg.SetOperation_SETOP_EXCEPT {
		b.withoutRecursion(name, func() { right = b.branch(n.Rarg) })
	} else if right == nil {
		right = b.branch(n.Rarg)
	}
	cols := b.commonColumns(name, n.All && n.Op == pg.SetOperation_SETOP_UNION, left, right)
	op := &plan.SetOp{Cols: cols, Branches: []plan.Node{b.conform(left, cols), b.conform(right, cols)}}
	switch {
	case n.Op == pg.SetOperation_SETOP_INTERSECT:
		op.Kind = plan.Intersect
	case n.Op == pg.SetOperation_SETOP_EXCEPT:
		op.Kind = plan.Except
	case !n.All:
		return &relation{node: &plan.Distinct{Unary: plan.Over(op), Keys: b.columns.Refs(cols)}, cols: cols}
	}
	if n.All && op.Kind != plan.UnionAll {
		op.Kind++
	}
	return &relation{node: op, cols: cols}
}

// commonColumns returns new columns with the left side's names and the types of both.
func (b *binder) commonColumns(name string, keepsDuplicates bool, left, right *relation) []plan.ColumnID {
	if len(left.cols) != len(right.cols) {
		failAt(-1, pgerror.SyntaxError, "each %s query must have the same number of columns", name)
	}
	cols := make([]plan.ColumnID, len(left.cols))
	for i := range cols {
		t, typmod := b.commonType(b.columns.Refs([]plan.ColumnID{left.cols[i], right.cols[i]}), name)
		if !keepsDuplicates {
			requireOrder(t, "an equality operator", -1)
		}
		first, second := b.columns.Get(left.cols[i]), b.columns.Get(right.cols[i])
		cols[i] = b.columns.Add(plan.Column{Name: first.Name, Type: t, Typmod: typmod, Collation: cmp.Or(first.Collation, second.Collation)})
	}
	return cols
}

// conform returns a node whose columns are those of r, in the types of others.
func (b *binder) conform(r *relation, to []plan.ColumnID) plan.Node {
	project := &plan.Project{Unary: plan.Over(r.node)}
	for i, id := range r.cols {
		convert := func(e *plan.Expr) *plan.Expr { return b.coerce(e, b.columns.Get(to[i]).Type) }
		if b.columns.Get(id).Type == types.Unknown {
			b.retype(r, i, convert)
		}
		value := convert(b.columns.Ref(id))
		project.Add(b.columns.For("", value), value)
	}
	return project
}

// valueRows binds the rows of a VALUES, each with f.
func (b *binder) valueRows(lists []*pg.Node, bind func(items []*pg.Node) []*plan.Expr) [][]*plan.Expr {
	rows := make([][]*plan.Expr, len(lists))
	for i, list := range lists {
		if rows[i] = bind(list.GetList().Items); len(rows[i]) != len(rows[0]) {
			failAt(-1, pgerror.SyntaxError, "VALUES lists must all be the same length")
		}
	}
	return rows
}

func (b *binder) values(lists []*pg.Node) *relation {
	defer b.enter()()
	b.scope.level.clause = plain("VALUES")
	node := &plan.Values{Rows: b.valueRows(lists, b.exprList), Cols: []plan.ColumnID{}}
	column := make([]*plan.Expr, len(node.Rows))
	for c := range node.Rows[0] {
		for r, row := range node.Rows {
			column[r] = row[c]
		}
		t, typmod := b.unify(column, "VALUES")
		for r, row := range node.Rows {
			row[c] = column[r]
		}
		node.Cols = append(node.Cols, b.columns.Add(plan.Column{Name: numbered("column", c), Type: t, Typmod: typmod}))
	}
	return &relation{node: node, cols: slices.Clone(node.Cols)}
}
