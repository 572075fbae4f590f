package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

const (
	btree           = "btree"
	maxIndexColumns = 32

	// indexingMode keeps out writers, and others who would change the table's definition.
	indexingMode = lock.Share | lock.ShareUpdateExclusive
)

// hintMethods only make queries faster, so an index of one can be recorded without being built.
var hintMethods = []string{"hash", "gin", "gist", "spgist", "brin"}

func (d *definer) createIndex(n *pg.IndexStmt) {
	if n.Concurrent {
		d.refuseInBlock("CREATE INDEX CONCURRENTLY")
	}
	e := d.open(n.Relation, indexingMode).changeable()
	if e.kind() != catalog.TableKind {
		failWith(pgerror.WrongObjectType, `cannot create index on relation "%s"`, e.name())
	}
	d.requireChecked(e.Relation)
	a := d.alter(e.Relation)
	index := a.readIndex(n)
	if index.Name != "" && !d.claimRelation(e.Parent, index.Name, catalog.IndexKind, n.IfNotExists) {
		return
	}
	a.addIndex(index)
	if a.finish(); index.Method != btree {
		d.Notice(pgerror.Notice(pgerror.SuccessfulCompletion, `index "%s" will not be used by queries`, index.Name).
			WithDetail(`Access method "%s" is recorded, but not built.`, index.Method))
	}
}

func (a *alteration) readIndex(n *pg.IndexStmt) *catalog.Index {
	index := &catalog.Index{Name: n.Idxname, Method: n.AccessMethod, Unique: n.Unique, NullsNotDistinct: n.NullsNotDistinct}
	if index.Method != btree && !slices.Contains(hintMethods, index.Method) {
		failWith(pgerror.UndefinedObject, `access method "%s" does not exist`, index.Method)
	} else if index.Method != btree && index.Unique {
		failWith(pgerror.FeatureNotSupported, `access method "%s" does not support unique indexes`, index.Method)
	}
	index.Hints = checkHints(n.Options, indexHints)
	checkTablespace(n.TableSpace)
	if n.WhereClause != nil {
		index.Predicate = a.storeImmutable(n.WhereClause, "index predicate", types.Bool).Source
	}
	for _, node := range n.IndexParams {
		index.Parts = append(index.Parts, a.readIndexPart(node.GetIndexElem(), index.Method))
	}
	for _, node := range n.IndexIncludingParams {
		if node.GetIndexElem().Expr != nil {
			failWith(pgerror.FeatureNotSupported, "expressions are not supported in included columns")
		}
		index.Include = append(index.Include, a.indexedColumn(node.GetIndexElem().Name).ID)
	}
	return index
}

func (a *alteration) storeImmutable(node *pg.Node, clause string, result *types.Type) *bind.Stored {
	stored := a.storeOverRows(node, clause, types.Field{Type: result})
	if stored.Volatility != builtin.Immutable {
		failWith(pgerror.InvalidObjectDefinition, "functions in %s must be marked IMMUTABLE", clause)
	}
	return stored
}

func (a *alteration) readIndexPart(n *pg.IndexElem, method string) (p catalog.IndexPart) {
	p.Descending = n.Ordering == pg.SortByDir_SORTBY_DESC
	p.NullsFirst = n.NullsOrdering == pg.SortByNulls_SORTBY_NULLS_FIRST || p.Descending && n.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_LAST
	name, expr, collation := n.Name, n.Expr, n.Collation
	if clause := expr.GetCollateClause(); clause != nil && collation == nil {
		expr, collation = clause.Arg, clause.Collname
	}
	if fields := expr.GetColumnRef().GetFields(); len(fields) == 1 && a.table.ColumnNamed(bind.ColumnName(expr)) >= 0 {
		name = bind.ColumnName(expr)
	}
	if name != "" {
		column := a.indexedColumn(name)
		p.Collation, p.Class = checkCollation(collation, a.field(column).Type), specialClass(n, a.field(column).Type)
		p.Column = column.ID
		return p
	}
	stored := a.storeImmutable(expr, "index expression", nil)
	p.Collation, p.Class = checkCollation(collation, stored.Type), specialClass(n, stored.Type)
	a.requireStorable(cmp.Or(bind.ColumnName(expr), "expr"), stored.Type)
	requireOrdered(stored.Type, method)
	p.Expr = stored.Source
	return p
}

// specialClass returns the operator class that a part of type t names, unless it would have that one anyway.
func specialClass(n *pg.IndexElem, t *types.Type) string {
	if n.Opclass == nil {
		return ""
	}
	name := parse.Strings(n.Opclass)[len(n.Opclass)-1]
	usual := []string{t.Underlying().Name + "_ops", t.Underlying().Name + "_minmax_ops", "array_ops", "enum_ops", "range_ops", "record_ops", "text_ops"}
	if slices.Contains(usual, name) {
		return ""
	}
	return name
}

func (a *alteration) indexedColumn(name string) *catalog.Column {
	if isSystemColumn(a.table, name) {
		failWith(pgerror.FeatureNotSupported, "index creation on system columns is not supported")
	} else if a.table.ColumnNamed(name) < 0 {
		failWith(pgerror.UndefinedColumn, `column "%s" does not exist`, name)
	}
	return a.column(name)
}

func requireOrdered(t *types.Type, method string) {
	if t.Unordered {
		failWith(pgerror.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t, method)
	}
}

// requireOrderedColumns checks the parts of an index that are columns.
func (a *alteration) requireOrderedColumns(index *catalog.Index) {
	for _, p := range index.Parts {
		if p.Expr == nil {
			requireOrdered(a.field(&a.table.Columns[a.table.ColumnWithID(p.Column)]).Type, index.Method)
		}
	}
}

// addIndex gives an index its OID, its storage and, if it has none, a name.
func (a *alteration) addIndex(index *catalog.Index) {
	if len(index.Parts)+len(index.Include) > maxIndexColumns {
		failWith(pgerror.TooManyColumns, "cannot use more than %d columns in an index", maxIndexColumns)
	}
	a.requireOrderedColumns(index)
	name := index.Name
	index.OID, index.Name = a.NewOIDs(2), "" // Any index may come to serve a constraint.
	if index.IsPrimaryKey() {
		a.setPrimaryKey(index)
	} else if a.table.Indexes = append(a.table.Indexes, index); index.Method == btree {
		index.Storage = a.newStorage()
	}
	if name == "" {
		name = a.indexName(index, func(name string) bool { return a.isFreeConstraint(name) && a.claimBeside(name) })
	}
	a.nameIndex(index, name)
}

// claimBeside claims a name for an index or a sequence in the table's schema.
func (a *alteration) claimBeside(name string) bool {
	return name != a.table.Name && a.table.IndexNamed(name) == nil && a.claim(a.table.Parent, catalog.Relations, name)
}

func (a *alteration) nameIndex(index *catalog.Index, name string) {
	if !a.claimBeside(name) {
		fail(duplicateRelation(name))
	} else if index.Constraint {
		a.requireFreeConstraint(name)
	}
	index.Name = name
}

// indexName makes up the name of an index.
func (a *alteration) indexName(index *catalog.Index, free func(string) bool) string {
	r, label := a.table, "idx"
	if index.IsPrimaryKey() {
		return chooseName(r.Name, "", "pkey", free)
	} else if index.Constraint {
		label = "key"
	}
	var names []string
	for _, p := range index.Parts {
		if p.Expr != nil {
			names = append(names, cmp.Or(bind.ColumnName(must(parse.Expr(p.Expr.SQL))), "expr"))
		} else {
			names = append(names, r.Columns[r.ColumnWithID(p.Column)].Name)
		}
	}
	for _, id := range index.Include {
		names = append(names, r.Columns[r.ColumnWithID(id)].Name)
	}
	return chooseName(r.Name, joinDistinct(names), label, free)
}
