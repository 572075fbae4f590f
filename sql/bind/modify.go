package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// lockTarget locks the table that a statement changes.
func (b *binder) lockTarget(r *catalog.Relation, at int32) *plan.Target {
	switch {
	case r.OID < kv.FirstID:
		failAt(at, pgerror.InsufficientPrivilege, "permission denied for table %s", r.Name)
	case r.Kind != catalog.TableKind:
		failAt(at, pgerror.WrongObjectType, `cannot change %s "%s"`, r.Kind, r.Name)
	}
	b.lock(r, lock.RowExclusive)
	return b.target(r)
}

func (b *binder) target(r *catalog.Relation) *plan.Target {
	b.query.Writes++
	t := &plan.Target{Table: r, SchemaName: b.Path.SchemaName(r), Schema: b.Path.TableSchema(r), Row: b.rowColumns(r)}
	t.References, t.Referrers, t.DeferrableKeys = b.Path.ReferencesFrom(r), b.Path.ReferencesTo(r), r.DeferrableKeys()
	row := b.columns.Refs(t.Row)
	t.Keys, t.Generated = b.keys(r, row), make([]*plan.Expr, len(r.Columns))
	for i, column := range r.Columns {
		if column.Generated {
			t.Generated[i] = b.assign(row[i], column.Name, nil, b.storedExpr(column.Default, r, row))
		}
	}
	for _, check := range slices.SortedFunc(slices.Values(r.Checks), func(x, y catalog.Check) int { return strings.Compare(x.Name, y.Name) }) {
		t.Checks = append(t.Checks, plan.Check{Name: check.Name, Condition: b.coerce(b.storedExpr(check.Expr, r, row), types.Bool)})
	}
	return t
}

// defaultOf returns what a column gets when it is given no value.
func (b *binder) defaultOf(column *catalog.Column) *plan.Expr {
	t, stored := b.Path.Type(column.Type), column.Default
	if column.Generated {
		return null(t) // It is computed from the finished row.
	}
	for domain := t; stored == nil && domain.Base != nil; {
		definition := b.Path.Object(domain.OID).(*catalog.Type)
		stored, domain = definition.Default, b.Path.Type(definition.Base)
	}
	value := null(types.Unknown)
	if stored != nil {
		value = b.storedExpr(stored, nil, nil)
	}
	return b.assign(withTypmod(null(t), column.Typmod), column.Name, nil, value)
}

func columnOf(r *catalog.Relation, name string, at int32) int {
	i := r.ColumnNamed(name)
	if i < 0 {
		failAt(at, pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, r.Name)
	}
	return i
}

// returning puts RETURNING over a statement. The other sources are those of its FROM or USING.
func (b *binder) returning(node *plan.Modify, d *destination, list []*pg.Node, others []*source) *relation {
	if list == nil {
		return &relation{node: node}
	}
	node.Returning, node.Pass = true, node.Input.Output()
	r := &relation{project: &plan.Project{Unary: plan.Over(node)}, cols: []plan.ColumnID{}}
	at := 0
	if node.Action == plan.Merge {
		at = len(others)
	}
	b.seeing(slices.Insert(slices.Clone(others), at, b.rowSource(d, d.Row, d.written.Alias, &r.project.Input)), func() {
		for _, t := range b.targets(list, plain("RETURNING")) {
			r.cols = append(r.cols, b.columnFor(t.name, t.value))
			r.project.Add(r.cols[len(r.cols)-1], t.value)
		}
	})
	r.node = r.project
	return r
}

// change binds what UPDATE and DELETE share: the rows to change, joined with those of other tables.
func (b *binder) change(action plan.Action, table *pg.RangeVar, from []*pg.Node, where *pg.Node) (*plan.Modify, *destination) {
	d := b.destinationNamed(table, action)
	node := b.modification(d, action)
	var src *source
	node.Input, src, node.Old = b.scanDestination(d)
	if b.scope.sources = []*source{src}; from != nil {
		src.barred = true
		node.Input, node.Repeats = crossJoin(node.Input, b.from(from, nil)), true
		src.barred = false
	}
	if current := where.GetCurrentOfExpr(); current != nil {
		where = currentOf(current, d, src)
	}
	node.Input = b.where(node.Input, where)
	return node, d
}

func (b *binder) delete(n *pg.DeleteStmt, result **plan.Modify) *relation {
	defer b.enter()()
	node, d := b.change(plan.Delete, n.Relation, n.UsingClause, n.WhereClause)
	*result = node
	return b.returning(node, d, n.ReturningList, b.scope.sources[1:])
}

func (b *binder) update(n *pg.UpdateStmt, result **plan.Modify) *relation {
	defer b.enter()()
	node, d := b.change(plan.Update, n.Relation, n.FromClause, n.WhereClause)
	node.New = b.assignments(n.TargetList, d, node.Old, func(row *plan.Expr) *plan.Expr { return b.compute(&node.Input, row) })
	*result = node
	return b.returning(node, d, n.ReturningList, b.scope.sources[1:])
}

// assignments binds SET, and returns the new value of every column of the table. Once arranges for a subquery that sets
// several columns to run once for each row; without it, the subquery runs for each column.
func (b *binder) assignments(list []*pg.Node, d *destination, old []*plan.Expr, once func(*plan.Expr) *plan.Expr) []*plan.Expr {
	values := slices.Clone(old[:len(d.Table.Columns)])
	set := newAssigned(len(values))
	var several []*plan.Expr
	b.scope.level.clause = plain("UPDATE")
	for _, node := range list {
		item := node.GetResTarget()
		named := columnOf(d.named, item.Name, item.Location)
		i := d.stored(named, plan.Update)
		column := &d.Table.Columns[i]
		if !set.add(i, item) {
			failAt(item.Location, pgerror.SyntaxError, `multiple assignments to same column "%s"`, column.Name)
		}
		var value *plan.Expr
		if multi := item.Val.GetMultiAssignRef(); multi == nil {
			value = b.valueOrDefault(item.Val)
		} else {
			if multi.Colno == 1 {
				several = b.severalValues(multi, once)
			}
			value = several[multi.Colno-1]
		}
		// Through a view, DEFAULT is the view's own, and so a value like any other.
		if (value != nil || d.views != nil) && (column.Generated || column.Identity == catalog.Always) {
			failAt(item.Location, pgerror.GeneratedAlways, `column "%s" can only be updated to DEFAULT`, column.Name)
		}
		values[i] = b.assignItem(&d.named.Columns[named], values[i], item, value)
	}
	return values
}

// assigned tracks which columns a statement has set. Parts of a column may be set by several items.
type assigned struct{ whole, part []bool }

func newAssigned(columns int) assigned { return assigned{make([]bool, columns), make([]bool, columns)} }

func (a assigned) add(column int, item *pg.ResTarget) (ok bool) {
	ok = !a.whole[column] && (item.Indirection != nil || !a.part[column])
	a.whole[column], a.part[column] = item.Indirection == nil, true
	return ok
}

// valueOrDefault returns nil for DEFAULT.
func (b *binder) valueOrDefault(node *pg.Node) *plan.Expr {
	if node.GetSetToDefault() != nil {
		return nil
	}
	return b.expr(node)
}

func (b *binder) valuesOrDefaults(nodes []*pg.Node) (values []*plan.Expr) {
	for _, node := range nodes {
		if node.GetSetToDefault() != nil {
			values = append(values, nil)
		} else {
			values = append(values, b.exprList([]*pg.Node{node})...)
		}
	}
	return values
}

func (b *binder) severalValues(multi *pg.MultiAssignRef, once func(*plan.Expr) *plan.Expr) (values []*plan.Expr) {
	switch link := multi.Source.GetSubLink(); {
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK && once != nil:
		values = fields(once(b.rowSubquery(link, int(multi.Ncolumns))))
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		for i := range int(multi.Ncolumns) {
			row := b.rowSubquery(link, int(multi.Ncolumns))
			if i > 0 && row.Volatile() {
				unsupported(link.Location, "setting several columns from one volatile subquery in ON CONFLICT")
			}
			values = append(values, field(row, i))
		}
	case multi.Source.GetRowExpr() != nil:
		values = b.valuesOrDefaults(multi.Source.GetRowExpr().Args)
	default:
		failAt(-1, pgerror.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression")
	}
	if len(values) != int(multi.Ncolumns) {
		failAt(-1, pgerror.SyntaxError, "number of columns does not match number of values")
	}
	return values
}

// assignItem returns what a column holds after an item has put a value in it, or with nil its default.
func (b *binder) assignItem(column *catalog.Column, current *plan.Expr, item *pg.ResTarget, value *plan.Expr) *plan.Expr {
	switch {
	case value != nil:
		return b.assign(current, column.Name, item.Indirection, value)
	case item.Indirection != nil:
		failAt(item.Location, pgerror.FeatureNotSupported, "cannot set an array element or a subfield to DEFAULT")
	}
	return b.defaultOf(column)
}

// convertible reports whether a value may be stored in a column of a type.
func (b *binder) convertible(e *plan.Expr, t *types.Type) bool {
	return b.types.CanConvert(e.Type, t, builtin.Assignment)
}
