package pgcatalog

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
)

// A constraint is a key, a foreign key or a check of a table, or a check of a domain.
type constraint struct {
	catalog.Header
	table   *catalog.Relation
	domain  *catalog.Type
	index   *catalog.Index
	check   *catalog.Check
	foreign *catalog.ForeignKey
}

// constraintsIn lists those of a table or a domain.
func constraintsIn(object catalog.Object) (list []constraint) {
	table, _ := object.(*catalog.Relation)
	domain, _ := object.(*catalog.Type)
	add := func(id oid, name string, c constraint) {
		c.Header, c.table, c.domain = catalog.Header{OID: id, Parent: object.Head().Parent, Name: name}, table, domain
		list = append(list, c)
	}
	var checks []catalog.Check
	if domain != nil {
		checks = domain.Checks
	} else if table != nil {
		checks = table.Checks
		for _, index := range table.Indexes {
			if index.Constraint {
				add(index.OID+1, index.Name, constraint{index: index})
			}
		}
		for i, key := range table.ForeignKeys {
			add(key.OID, key.Name, constraint{foreign: &table.ForeignKeys[i]})
		}
	}
	for i, check := range checks {
		add(check.OID, check.Name, constraint{check: &checks[i]})
	}
	return list
}

func (s scope) constraints() iter.Seq[constraint] {
	var list []constraint
	for r := range s.Path.AllRelations(s.Path.Database.OID) {
		list = append(list, constraintsIn(r)...)
	}
	for t := range s.Path.AllTypes(s.Path.Database.OID) {
		list = append(list, constraintsIn(t)...)
	}
	return slices.Values(list)
}

func (s scope) constraint(id oid) (constraint, bool) {
	for _, c := range constraintsIn(s.Path.Object(id)) {
		if c.OID == id {
			return c, true
		}
	}
	return constraint{}, false
}

// kind is pg_constraint.contype.
func (c constraint) kind() byte {
	if c.index == nil {
		return either[byte](c.foreign != nil, 'f', 'c')
	}
	return either[byte](c.index.IsPrimaryKey(), 'p', 'u')
}

func (c constraint) timing() (deferrable, initiallyDeferred bool) {
	if c.index != nil {
		return c.index.Deferrable, c.index.InitiallyDeferred
	}
	key := cmp.Or(c.foreign, &noForeignKey)
	return key.Deferrable, key.InitiallyDeferred
}

// columns lists those that a constraint is on.
func (c constraint) columns() (ids []schema.ColumnID) {
	switch {
	case c.foreign != nil:
		return c.foreign.Columns
	case c.index != nil:
		for _, part := range c.index.Parts {
			ids = append(ids, part.Column)
		}
	case c.table != nil:
		for _, column := range c.table.Columns {
			if c.check.Expr.Uses(c.table.OID, column.ID) {
				ids = append(ids, column.ID)
			}
		}
	}
	return ids
}

// useOf is the place of a check's expression.
func (s scope) useOf(c constraint) bind.Use {
	if c.domain != nil {
		return bind.Use{Value: s.Path.Type(c.domain.Base), Column: condition}
	}
	return bind.Use{Table: c.table, Column: condition}
}

var _ = declare(2606, "pg_constraint", `oid oid, conname name, connamespace oid, contype char, condeferrable bool,
	condeferred bool, convalidated bool, conrelid oid, contypid oid, conindid oid, conparentid oid = 0, confrelid oid,
	confupdtype char, confdeltype char, confmatchtype char, conislocal bool = t, coninhcount int4 = 0,
	connoinherit bool, conkey int2[], confkey int2[], conpfeqop oid[] = NULL, conppeqop oid[] = NULL,
	conffeqop oid[] = NULL, confdelsetcols int2[], conexclop oid[] = NULL, conbin text`,
	func(s scope, emit emitter) error {
		for c := range s.constraints() {
			key := cmp.Or(c.foreign, &noForeignKey)
			var table, domain oid
			if c.table != nil {
				table = c.table.OID
			} else {
				domain = c.domain.OID
			}
			index := key.Index
			if c.index != nil {
				index = c.index.OID
			}
			deferrable, deferred := c.timing()
			emit(c.OID, c.Name, c.Parent, c.kind(), deferrable, deferred, !key.NotValid && (c.check == nil || !c.check.NotValid),
				table, domain, index, key.Parent, key.OnUpdate, key.OnDelete, c.matchType(), c.check == nil || c.check.NoInherit,
				c.columns(), key.ParentColumns, key.DeleteSets, when(c.check != nil, tree{kind: checkTree, object: c.OID}.String()))
		}
		return nil
	}).kept()
