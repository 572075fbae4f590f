package pgcatalog

import (
	"maps"
	"slices"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
)

// The relations in which dependent objects are listed.
const (
	pgType       oid = 1247
	pgClass      oid = 1259
	pgAttrdef    oid = 2604
	pgConstraint oid = 2606
	pgProc       oid = 1255
	pgRewrite    oid = 2618
)

// ruleOID stands for a view's query, which may depend on what comes later in a dump than the view's columns.
func ruleOID(view *catalog.Relation) oid { return partOID(view.OID, 0) }

var _ = declare(pgRewrite, "pg_rewrite", `oid oid, rulename name = _RETURN, ev_class oid, ev_type char = 1, ev_enabled char = O,
	is_instead bool = t, ev_qual text = <>, ev_action text`,
	func(s scope, emit emitter) error {
		for r := range s.Path.AllRelations(s.Path.Database.OID) {
			if r.View != nil {
				emit(ruleOID(r), r.OID, r.View.SQL)
			}
		}
		return nil
	}).kept()

// pg_depend has the ties by which clients order objects, and find the sequence of a column.
var _ = declare(2608, "pg_depend", `classid oid, objid oid, objsubid int4, refclassid oid, refobjid oid, refobjsubid int4, deptype char`,
	func(s scope, emit emitter) error {
		d := dependencies{emit}
		for _, e := range s.extensions() {
			emit(pgExtension, e.OID, 0, pgNamespace, e.Parent, 0, 'n')
			for id, f := range s.declarations() {
				if f.Extension == e.Name {
					emit(pgProc, id, 0, pgExtension, e.OID, 0, 'e')
				}
			}
		}
		for r := range s.Path.AllRelations(s.Path.Database.OID) {
			if r.View != nil {
				emit(pgRewrite, ruleOID(r), 0, pgClass, r.OID, 0, 'i')
				d.onNamesIn(r.View, pgRewrite, ruleOID(r))
			}
			if q := r.Sequence; q != nil && q.Owner != 0 {
				emit(pgClass, r.OID, 0, pgClass, q.Owner, q.OwnerColumn, either(s.servesIdentity(q), 'i', 'a'))
			}
			for _, c := range r.Columns {
				d.onType(c.Type, pgClass, r.OID, int(c.ID))
				if id := partOID(r.OID, int(c.ID)); hasDefault(c) {
					emit(pgAttrdef, id, 0, pgClass, r.OID, c.ID, either(c.Generated, 'i', 'a'))
					d.onNamesIn(c.Default, pgAttrdef, id)
				}
			}
			if r.Kind == catalog.CompositeKind {
				emit(pgClass, r.OID, 0, pgType, r.RowType(), 0, 'i')
			}
		}
		for _, t := range s.allTypes() {
			switch object := s.Path.Object(t.OID); {
			case object == nil:
			case t.Base == nil && t.IsArray():
				emit(pgType, t.OID, 0, pgType, t.Elem.OID, 0, 'i')
			case typeKind(t) != 'c':
				d.onType(object.(*catalog.Type).Base, pgType, t.OID, 0)
				d.onNamesIn(object.(*catalog.Type).Default, pgType, t.OID)
			case object.(*catalog.Relation).Kind != catalog.CompositeKind:
				emit(pgType, t.OID, 0, pgClass, object.Head().OID, 0, 'i')
			}
		}
		for c := range s.constraints() {
			d.ofConstraint(c)
		}
		for table, index := range s.indexes() {
			d.ofIndex(table, index)
		}
		return nil
	}).kept()

type dependencies struct{ emit emitter }

// ofConstraint gives the ties by which a parallel restore waits for a constraint's rows and for the key that it refers to.
func (d dependencies) ofConstraint(c constraint) {
	if c.domain != nil {
		d.emit(pgConstraint, c.OID, 0, pgType, c.domain.OID, 0, 'a')
	} else {
		d.onColumns(c.table.OID, c.columns(), pgConstraint, c.OID, 'a')
	}
	if c.check != nil {
		d.onNamesIn(c.check.Expr, pgConstraint, c.OID)
	}
	if key := c.foreign; key != nil {
		d.onColumns(key.Parent, key.ParentColumns, pgConstraint, c.OID, 'n')
		d.emit(pgConstraint, c.OID, 0, pgClass, key.Index, 0, 'n')
	}
}

func (d dependencies) ofIndex(table *catalog.Relation, index *catalog.Index) {
	if index.Constraint {
		d.emit(pgClass, index.OID, 0, pgConstraint, index.OID+1, 0, 'i')
		return
	}
	var columns []schema.ColumnID
	sources := []*catalog.Source{index.Predicate}
	for _, part := range allParts(index) {
		if sources = append(sources, part.Expr); part.Expr == nil {
			columns = append(columns, part.Column)
		}
	}
	for _, stored := range sources {
		if stored != nil {
			columns = append(columns, usedColumns(stored, table.OID)...)
			d.onDefinitionsIn(stored, pgClass, index.OID)
		}
	}
	d.onColumns(table.OID, columns, pgClass, index.OID, 'a')
}

// onColumns ties an object to some columns of a relation or, if there are none, to the whole of it.
func (d dependencies) onColumns(relation oid, columns []schema.ColumnID, class, object oid, kind rune) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(columns))) {
		d.emit(class, object, 0, pgClass, relation, id, kind)
	}
	if len(columns) == 0 {
		d.emit(class, object, 0, pgClass, relation, 0, kind)
	}
}

func usedColumns(stored *catalog.Source, relation oid) (ids []schema.ColumnID) {
	for _, c := range stored.Columns[relation] {
		if c.Used {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func distinctOIDs(names map[string]oid) []oid {
	return slices.Compact(slices.Sorted(maps.Values(names)))
}

// onType leaves out the built-in types, as PostgreSQL does.
func (d dependencies) onType(t, class, object oid, column int) {
	if !isSystem(t) {
		d.emit(class, object, column, pgType, t, 0, 'n')
	}
}

func (d dependencies) onNamesIn(stored *catalog.Source, class, object oid) {
	if stored == nil {
		return
	}
	for _, r := range distinctOIDs(stored.Relations) {
		d.onColumns(r, usedColumns(stored, r), class, object, 'n')
	}
	for _, key := range slices.Sorted(maps.Values(stored.GroupedBy)) {
		d.emit(class, object, 0, pgConstraint, key+1, 0, 'n')
	}
	d.onDefinitionsIn(stored, class, object)
}

// onDefinitionsIn ties an object to the extensions and types that its SQL names.
func (d dependencies) onDefinitionsIn(stored *catalog.Source, class, object oid) {
	for _, e := range distinctOIDs(stored.Extensions) {
		d.emit(class, object, 0, pgExtension, e, 0, 'n')
	}
	for _, t := range distinctOIDs(stored.Types) {
		d.onType(t, class, object, 0)
	}
}
