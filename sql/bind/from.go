package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// maxViewDepth bounds views that are defined on views.
const maxViewDepth = 200

// from binds a FROM list and puts its sources in scope.
func (b *binder) from(items []*pg.Node, locking []*pg.Node) (node plan.Node) {
	inherited := b.locking
	defer func() { b.locking = inherited }()
	for _, clause := range locking {
		b.locking = append(slices.Clip(b.locking), clause.GetLockingClause())
	}
	b.scope.level.clause = plain("FROM clause of their own query level")
	for _, item := range items {
		next, sources := b.fromItem(item)
		checkDistinctNames(b.scope.sources, sources)
		b.scope.sources = append(b.scope.sources, sources...)
		node = crossJoin(node, next)
	}
	if node == nil {
		return plan.OneRow()
	}
	return node
}

func crossJoin(left, right plan.Node) plan.Node {
	if left == nil {
		return right
	}
	return &plan.Join{Left: left, Right: right}
}

func checkDistinctNames(left, right []*source) {
	for _, l := range left {
		for _, r := range right {
			otherTables := l.relation != nil && r.relation != nil && !l.aliased && !r.aliased && l.relation != r.relation
			if l.name == r.name && l.name != "" && !otherTables {
				failAt(-1, pgerror.DuplicateAlias, `table name "%s" specified more than once`, l.name)
			}
		}
	}
}

// fromItem binds one item, which may read the sources in scope only if it is lateral.
func (b *binder) fromItem(item *pg.Node) (node plan.Node, sources []*source) {
	var src *source
	switch n := item.Node.(type) {
	case *pg.Node_JoinExpr:
		return b.join(n.JoinExpr)
	case *pg.Node_RangeVar:
		node, src = b.namedItem(n.RangeVar)
	case *pg.Node_RangeFunction:
		node, src = b.functionItem(n.RangeFunction)
		src.unlockable = "a function"
	case *pg.Node_JsonTable:
		node, src = b.jsonTableItem(n.JsonTable)
		src.unlockable = "a table function"
	case *pg.Node_RangeSubselect:
		var visible []*source
		if n.RangeSubselect.Lateral {
			visible = b.scope.sources
		}
		var r *relation
		b.seeing(visible, func() {
			b.lockingFor(n.RangeSubselect.Alias.GetAliasname(), func() { r = b.queryWith(n.RangeSubselect.Subquery.GetSelectStmt(), false) })
		})
		node, src = b.derived(r, n.RangeSubselect.Alias, "")
	default:
		unsupported(-1, "%s", parse.Describe(item))
	}
	return node, []*source{src}
}

// register names a source and makes its columns part of the current level.
func (b *binder) register(src *source, alias *pg.Alias, node plan.Node) *source {
	if alias != nil {
		src.name, src.aliased = alias.Aliasname, true
		if have := len(src.visible()); len(alias.Colnames) > have {
			failAt(-1, pgerror.InvalidColumnReference, `table "%s" has %d columns available but %d columns specified`, src.name, have, len(alias.Colnames))
		}
		for i, name := range parse.Strings(alias.Colnames) {
			src.columns[i].name, src.columns[i].renamed = name, ""
		}
	}
	l := b.scope.level
	l.named = append(l.named, src)
	if node != nil {
		l.from.Add(node.Output()...)
		for _, c := range src.columns {
			if c.value.Op == plan.OpColumn {
				column := b.columns.Get(c.value.Column)
				column.Table, column.Name = src.name, c.name
			}
		}
	}
	return src
}

// derived makes a source of a query.
func (b *binder) derived(r *relation, alias *pg.Alias, name string) (plan.Node, *source) {
	project := b.narrow(b.resolveUnknowns(r).node, r.cols)
	src := &source{name: name}
	for i, id := range r.cols {
		src.columns = append(src.columns, sourceColumn{name: b.columns.Get(id).Name, value: project.Values[i]})
	}
	src.wholeRow = func() *plan.Expr { return rowOf(src.columns) }
	b.guardWholeRow(src, project)
	return project, b.register(src, alias, project)
}

// guardWholeRow makes the source's row NULL where an outer join has found none, and not a row of NULLs.
func (b *binder) guardWholeRow(src *source, project *plan.Project) {
	present := b.columns.For("*", plan.Bool(true))
	project.Add(present, plan.Bool(true))
	src.nullWhenAbsent(b.columns.Ref(present))
}

func (s *source) nullWhenAbsent(witness *plan.Expr) {
	row := s.wholeRow
	s.wholeRow = func() *plan.Expr {
		value := row()
		return plan.New(plan.OpCase, value.Type, plan.IsNull(witness), null(value.Type), value)
	}
}

func (b *binder) namedItem(v *pg.RangeVar) (plan.Node, *source) {
	if c := b.findCTE(v.Relname); c != nil && v.Schemaname == "" {
		return b.cteItem(c, v)
	}
	r := b.relationNamed(v)
	b.lock(r, lock.AccessShare)
	if r.Kind == catalog.TableKind && r.OID >= kv.FirstID {
		return b.tableItem(r, v)
	}
	var rows *relation
	if r.View != nil {
		b.lockingFor(cmp.Or(v.Alias.GetAliasname(), v.Relname), func() { rows = b.view(r) })
	} else {
		node := &plan.External{Name: r.Name, Cols: b.relationColumns(r), Open: b.SystemRows(r.OID)}
		rows = b.withComputed(r, node)
	}
	project := b.narrow(rows.node, rows.cols)
	src := b.relationSource(r, slices.Clone(project.Values))
	src.name = v.Relname
	if r.OID < kv.FirstID {
		src.columns = append(src.columns, sourceColumn{name: "tableoid", value: integer(types.Oid, int64(r.OID)), system: true})
	}
	b.guardWholeRow(src, project)
	return project, b.register(src, v.Alias, project)
}

// withComputed fills in the columns of a system relation that are worked out only if they are read.
func (b *binder) withComputed(r *catalog.Relation, listed *plan.External) *relation {
	project := b.narrow(listed, listed.Cols)
	for i, column := range r.Columns {
		if column.Computed != nil {
			project.Cols[i] = b.columns.Add(*b.columns.Get(listed.Cols[i]))
			project.Values[i] = b.storedExpr(column.Computed, r, b.columns.Refs(listed.Cols))
		}
	}
	return &relation{node: project, cols: project.Cols}
}

func errViewRecursion(r *catalog.Relation) error {
	return pgerror.New(pgerror.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, r.Name)
}

func (b *binder) view(r *catalog.Relation) (rows *relation) {
	if slices.Contains(b.views, r.OID) {
		fail(errViewRecursion(r))
	} else if len(b.views) >= maxViewDepth {
		failAt(-1, pgerror.StatementTooComplex, "views may be nested at most %d deep", maxViewDepth)
	}
	b.views = append(b.views, r.OID)
	b.within(r.View, func() { rows = b.resolveUnknowns(b.queryWith(must(parse.Query(r.View.SQL)), false)) })
	b.views = b.views[:len(b.views)-1]
	return rows
}

// relationColumns returns a new column for each of a relation's own.
func (b *binder) relationColumns(r *catalog.Relation) []plan.ColumnID {
	cols := make([]plan.ColumnID, len(r.Columns))
	for i, c := range r.Columns {
		cols[i] = b.columns.Add(plan.Column{
			Name: c.Name, Table: r.Name, Type: b.Path.Type(c.Type), Typmod: c.Typmod, Collation: c.Collation, Relation: r.OID, Number: int16(c.ID),
		})
	}
	return cols
}

// rowColumns returns new columns for all that the store holds of a table's row: its own, the system's and its key.
func (b *binder) rowColumns(r *catalog.Relation) []plan.ColumnID {
	cols := b.relationColumns(r)
	for i, t := range []*types.Type{types.Int8, types.Int8, types.TimestampTZ, types.TimestampTZ} {
		cols = append(cols, b.columns.Add(plan.Column{Name: schema.SystemColumns[i].Name, Table: r.Name, Type: t, Typmod: types.NoTypmod}))
	}
	return append(cols, b.columns.Add(plan.Column{Name: schema.KeyColumn.Name, Table: r.Name, Type: types.Bytea, Typmod: types.NoTypmod}))
}

func (b *binder) scan(r *catalog.Relation) *plan.Scan {
	scan := &plan.Scan{Table: r, Alias: r.Name, Cols: b.rowColumns(r), Stored: append(b.Path.TableSchema(r).Stored(), schema.KeyColumn)}
	scan.Keys = b.keys(r, b.columns.Refs(scan.Cols))
	return scan
}

func (b *binder) tableItem(r *catalog.Relation, v *pg.RangeVar) (*plan.Scan, *source) {
	scan := b.scan(r)
	src := b.relationSource(r, b.columns.Refs(scan.Cols))
	src.name, src.scan = v.Relname, scan
	src.nullWhenAbsent(b.columns.Ref(scan.Cols[len(r.Columns)]))
	scan.Alias = b.register(src, v.Alias, scan).name
	return scan, src
}

// keys binds the indexes of a table over one of its rows.
func (b *binder) keys(r *catalog.Relation, row []*plan.Expr) (keys []*plan.Key) {
	for _, index := range r.Indexes {
		if index.Storage == 0 && !index.Primary {
			continue
		}
		key := &plan.Key{Index: index}
		for _, part := range index.Parts {
			if part.Expr != nil {
				key.Parts = append(key.Parts, plan.SortKey{Expr: b.storedExpr(part.Expr, r, row), Order: part.Order})
			} else {
				key.Parts = append(key.Parts, plan.SortKey{Expr: row[r.ColumnWithID(part.Column)], Order: part.Order})
			}
		}
		if index.Predicate != nil {
			key.Predicate = b.coerce(b.storedExpr(index.Predicate, r, row), types.Bool)
		}
		keys = append(keys, key)
	}
	return keys
}

// storedExpr binds an expression from the catalog, over a row of its table if it has one.
func (b *binder) storedExpr(stored *catalog.Source, r *catalog.Relation, row []*plan.Expr) (e *plan.Expr) {
	b.within(stored, func() {
		if r != nil {
			src := b.relationSource(r, row)
			src.name = stored.Table
			b.scope.sources = []*source{src}
		}
		e = b.expr(must(parse.Expr(stored.SQL)))
	})
	return e
}
