package pgcatalog

import (
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
)

// The relations that list databases and schemas.
const (
	pgDatabase  oid = 1262
	pgNamespace oid = 2615
)

// A comment is about the row of some system relation, its class, that has an OID, or about a column of that.
type comment struct {
	object, class oid
	column        schema.ColumnID
	text          string
}

// commentsIn lists those that an object holds, on itself and on its parts.
func commentsIn(object catalog.Object) (list []comment) {
	add := func(id, class oid, column schema.ColumnID, text string) {
		if text != "" {
			list = append(list, comment{id, class, column, text})
		}
	}
	var checks []catalog.Check
	switch o := object.(type) {
	case *catalog.Database:
		add(o.OID, pgDatabase, 0, o.Comment)
	case *catalog.Schema:
		add(o.OID, pgNamespace, 0, o.Comment)
	case *catalog.Extension:
		add(o.OID, pgExtension, 0, o.Comment)
	case *catalog.Type:
		add(o.OID, pgType, 0, o.Comment)
		checks = o.Checks
	case *catalog.Relation:
		add(o.OID, pgClass, 0, o.Comment)
		add(o.RowType(), pgType, 0, o.RowTypeComment)
		for _, c := range o.Columns {
			add(o.OID, pgClass, c.ID, c.Comment)
		}
		for _, index := range o.Indexes {
			add(index.OID, pgClass, 0, index.Comment)
			add(index.OID+1, pgConstraint, 0, index.ConstraintComment)
		}
		for _, key := range o.ForeignKeys {
			add(key.OID, pgConstraint, 0, key.Comment)
		}
		checks = o.Checks
	}
	for _, c := range checks {
		add(c.OID, pgConstraint, 0, c.Comment)
	}
	return list
}

var _ = declare(2609, "pg_description", `objoid oid, classoid oid, objsubid int4, description text`,
	func(s scope, emit emitter) error {
		list := func(object catalog.Object) {
			for _, c := range commentsIn(object) {
				emit(c.object, c.class, c.column, c.text)
			}
		}
		for _, schema := range s.Path.Schemas(s.Path.Database.OID) {
			list(schema)
		}
		for _, e := range s.extensions() {
			list(e)
		}
		for r := range s.Path.AllRelations(s.Path.Database.OID) {
			list(r)
		}
		for t := range s.Path.AllTypes(s.Path.Database.OID) {
			list(t)
		}
		return nil
	}).kept()

var _ = declare(2396, "pg_shdescription", `objoid oid, classoid oid, description text`,
	func(s scope, emit emitter) error {
		for _, database := range s.Path.Databases() {
			for _, c := range commentsIn(database) {
				emit(c.object, c.class, c.text)
			}
		}
		return nil
	})

// commentOn returns the comment on an object or a column, if its class is one that is wanted, or else nil.
func (s scope) commentOn(id oid, column int64, wanted func(class oid) bool) any {
	for _, c := range commentsIn(s.Path.Object(id)) {
		if c.object == id && int64(c.column) == column && wanted(c.class) {
			return c.text
		}
	}
	return nil
}

func commentFuncs() []builtin.Func {
	inClass := func(shared bool) builtin.Impl {
		return fact(func(s scope, args []datum) any {
			return s.commentOn(oid(args[0].Int), 0, func(class oid) bool {
				return (class == pgDatabase) == shared && s.Path.RelationWithOID(class).Name == args[1].Str
			})
		})
	}
	return []builtin.Func{
		builtin.Fn("obj_description(oid, name) text", inClass(false)),
		builtin.Fn("shobj_description(oid, name) text", inClass(true)),
		builtin.Fn("obj_description(oid) text", fact(func(s scope, args []datum) any {
			return s.commentOn(oid(args[0].Int), 0, func(class oid) bool { return class != pgDatabase })
		})),
		builtin.Fn("col_description(oid, int4) text", fact(func(s scope, args []datum) any {
			return s.commentOn(oid(args[0].Int), args[1].Int, func(class oid) bool { return class == pgClass })
		})),
	}
}
