package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// A destination is the table that a statement changes, as the statement sees it: directly, or through views.
type destination struct {
	*plan.Target
	// named is the table or the view that the statement names, as written.
	named   *catalog.Relation
	written *pg.RangeVar
	// views lead from named down to the table.
	views []*simpleView
}

var viewActions = [...]string{plan.Insert: "insert into", plan.Update: "update", plan.Delete: "delete from", plan.Merge: "merge into"}

// destinationNamed finds and locks what a statement changes.
func (b *binder) destinationNamed(v *pg.RangeVar, action plan.Action) *destination {
	d := &destination{named: b.relationNamed(v), written: v}
	r := d.named
	for r.Kind == catalog.ViewKind && r.OID >= kv.FirstID {
		if slices.ContainsFunc(d.views, func(view *simpleView) bool { return view.OID == r.OID }) {
			fail(errViewRecursion(r))
		}
		view, obstacle := b.simpleView(r)
		if obstacle == "" && action != plan.Delete && !view.hasBaseColumn() {
			obstacle = noUpdatableColumns
		}
		if obstacle != "" {
			fail(pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot %s view "%s"`, viewActions[action], r.Name).WithDetail("%s", obstacle))
		}
		b.lock(r, lock.RowExclusive)
		d.views, r = append(d.views, view), view.base
	}
	d.Target = b.lockTarget(r, v.Location)
	return d
}

// modification starts a node that changes a destination.
func (b *binder) modification(d *destination, action plan.Action) *plan.Modify {
	node := &plan.Modify{Action: action, Target: d.Target}
	cascaded := false
	for i, view := range d.views {
		cascaded = cascaded || view.CheckOption == catalog.CascadedCheck
		if action != plan.Delete && view.query.WhereClause != nil && (cascaded || view.CheckOption != "") {
			row := b.throughViews(d.views[i+1:], b.columns.Refs(d.Row), nil, false)
			node.ViewChecks = slices.Insert(node.ViewChecks, 0, plan.Check{Name: view.Name, Condition: b.viewCondition(view, row)})
		}
	}
	return node
}

// follow traces a named column down to the table. If it ends in a view, which computes it, that is returned too.
func (d *destination) follow(column int) (int, *simpleView) {
	for _, view := range d.views {
		if view.baseColumns[column] < 0 {
			return column, view
		}
		column = view.baseColumns[column]
	}
	return column, nil
}

// stored returns the column of the table in which a value for a named column is stored.
func (d *destination) stored(column int, action plan.Action) int {
	column, view := d.follow(column)
	if view != nil {
		fail(pgerror.New(pgerror.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, viewActions[action], view.Columns[column].Name, view.Name).
			WithDetail("View columns that are not columns of their base relation are not updatable."))
	}
	return column
}

// insertedColumns returns the table's columns, each with the default of the outermost view that has one for it.
func (d *destination) insertedColumns() []catalog.Column {
	columns := slices.Clone(d.Table.Columns)
	for i, view := range slices.Backward(d.views) {
		beneath := destination{views: d.views[i:]}
		for at, column := range view.Columns {
			if column.Default != nil {
				columns[beneath.stored(at, plan.Insert)].Default = column.Default
			}
		}
	}
	return columns
}

// scanDestination reads the rows that a statement can change. Old is each as it is stored.
func (b *binder) scanDestination(d *destination) (node plan.Node, src *source, old []*plan.Expr) {
	if d.views == nil {
		scan, src := b.tableItem(d.Table, d.written)
		return scan, src, b.columns.Refs(scan.Cols)
	}
	scan := b.scan(d.Table)
	node, old = scan, b.columns.Refs(scan.Cols)
	src = b.relationSource(d.named, b.throughViews(d.views, old, &node, true))
	return node, b.register(src, d.written.Alias, node), old
}

// rowSource offers a row of the table as the statement sees it. The input is as in throughViews.
func (b *binder) rowSource(d *destination, row []plan.ColumnID, alias *pg.Alias, input *plan.Node) *source {
	values := b.throughViews(d.views, b.columns.Refs(row), input, false)
	b.scope.level.from = b.scope.level.from.Union(plan.And(values...).Refs())
	return b.register(b.relationSource(d.named, values), alias, nil)
}
