package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/plan"
)

// A simpleView only filters and projects one table or view, so each of its rows stands for one row of that.
type simpleView struct {
	*catalog.Relation
	query *pg.SelectStmt
	base  *catalog.Relation
	// baseColumns has, for each column, the position of the base's column that it shows, or -1.
	baseColumns []int
}

func (v *simpleView) hasBaseColumn() bool {
	return slices.ContainsFunc(v.baseColumns, func(column int) bool { return column >= 0 })
}

// simpleView analyses a view. If it is not simple, the obstacle is a sentence that says why.
func (b *binder) simpleView(r *catalog.Relation) (v *simpleView, obstacle string) {
	const notSingle = "that do not select from a single table or view"
	n := must(parse.Query(r.View.SQL))
	v = &simpleView{Relation: r, query: n}
	switch {
	case n.DistinctClause != nil:
		obstacle = "containing DISTINCT"
	case n.GroupClause != nil:
		obstacle = "containing GROUP BY"
	case n.HavingClause != nil:
		obstacle = "containing HAVING"
	case n.Op != pg.SetOperation_SETOP_NONE:
		obstacle = "containing UNION, INTERSECT, or EXCEPT"
	case n.WithClause != nil:
		obstacle = "containing WITH"
	case n.LimitCount != nil || n.LimitOffset != nil:
		obstacle = "containing LIMIT or OFFSET"
	case len(n.FromClause) != 1 || n.FromClause[0].GetRangeVar() == nil:
		obstacle = notSingle
	default:
		b.within(r.View, func() { v.base = b.relationNamed(n.FromClause[0].GetRangeVar()) })
		if v.base.Kind != catalog.TableKind && v.base.Kind != catalog.ViewKind {
			obstacle = notSingle
		} else {
			obstacle = b.traceColumns(v)
		}
	}
	if obstacle != "" {
		return nil, "Views " + obstacle + " are not automatically updatable."
	}
	return v, ""
}

// traceColumns fills in baseColumns, unless the view's expressions turn out to combine or multiply rows.
func (b *binder) traceColumns(v *simpleView) (obstacle string) {
	row := b.relationColumns(v.base)
	if v.base.Kind == catalog.TableKind {
		row = b.rowColumns(v.base)
	}
	b.overBase(v, b.columns.Refs(row), func() {
		b.declareWindows(v.query.WindowClause)
		s := &selection{targets: b.targets(v.query.TargetList, selectList)}
		s.returned = len(s.targets)
		for i, t := range s.targets {
			v.baseColumns = append(v.baseColumns, -1)
			if t.value.Op == plan.OpColumn {
				v.baseColumns[i] = slices.Index(row[:len(v.base.Columns)], t.value.Column)
			}
		}
		for _, item := range v.query.SortClause {
			b.sortTarget(s, item.GetSortBy().Node, "ORDER BY")
		}
		switch l := b.scope.level; {
		case l.aggregates != nil:
			obstacle = "that return aggregate functions"
		case l.windows != nil:
			obstacle = "that return window functions"
		case slices.ContainsFunc(s.targets, func(t *target) bool { return returnsSet(t.value) }):
			obstacle = "that return set-returning functions"
		}
	})
	return obstacle
}

// overBase runs f, which binds part of a view's query, with a row of the base in place of its FROM.
func (b *binder) overBase(v *simpleView, row []*plan.Expr, f func()) {
	b.within(v.View, func() {
		from, src := v.query.FromClause[0].GetRangeVar(), b.relationSource(v.base, row)
		src.name = from.Relname
		b.scope.level.from = plan.And(row...).Refs()
		b.scope.sources = []*source{b.register(src, from.Alias, nil)}
		f()
	})
}

func (b *binder) viewCondition(v *simpleView, row []*plan.Expr) (condition *plan.Expr) {
	b.overBase(v, row, func() { condition = b.condition(plain("WHERE"), v.query.WhereClause) })
	return condition
}

// throughViews returns a row of a table as the first of some nested views shows it. Given the input that produces the
// row, it extends that to compute the views' columns and, with filter set, to drop the rows that they hide.
func (b *binder) throughViews(views []*simpleView, row []*plan.Expr, input *plan.Node, filter bool) []*plan.Expr {
	for _, v := range slices.Backward(views) {
		if filter && v.query.WhereClause != nil {
			*input = plan.Where(*input, b.viewCondition(v, row))
		}
		b.overBase(v, row, func() {
			row = nil
			for _, t := range b.targets(v.query.TargetList, selectList) {
				row = append(row, b.resolveUnknown(t.value))
			}
		})
		for i := 0; input != nil && i < len(row); i++ {
			if row[i].Op != plan.OpColumn {
				row[i] = b.compute(input, row[i])
			}
		}
	}
	return row
}

// WritableColumns says which columns of a table or a view can be given values.
func WritableColumns(env *Env, r *catalog.Relation) ([]bool, error) {
	return run(env, func(b *binder) []bool {
		writable, d := make([]bool, len(r.Columns)), new(destination)
		for r.Kind == catalog.ViewKind && r.OID >= kv.FirstID && len(d.views) < maxViewDepth {
			view, _ := b.simpleView(r)
			if view == nil {
				return writable
			}
			d.views, r = append(d.views, view), view.base
		}
		for i := range writable {
			_, computedBy := d.follow(i)
			writable[i] = computedBy == nil && r.Kind == catalog.TableKind && r.OID >= kv.FirstID
		}
		return writable
	})
}

// CheckOptionObstacle says why a view cannot have a check option, or returns "".
func CheckOptionObstacle(env *Env, r *catalog.Relation) (string, error) {
	return run(env, func(b *binder) string {
		view, obstacle := b.simpleView(r)
		if view != nil && !view.hasBaseColumn() {
			return noUpdatableColumns
		}
		return obstacle
	})
}

const noUpdatableColumns = "Views that have no updatable columns are not automatically updatable."
