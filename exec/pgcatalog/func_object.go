package pgcatalog

import (
	"fmt"
	"slices"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// objectFuncs answer questions about objects, other than their names and definitions.
func objectFuncs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("pg_relation_size(regclass) int8", relationSize(true, false)).Volatile(),
		builtin.Fn("pg_table_size(regclass) int8", relationSize(true, false)).Volatile(),
		builtin.Fn("pg_indexes_size(regclass) int8", relationSize(false, true)).Volatile(),
		builtin.Fn("pg_total_relation_size(regclass) int8", relationSize(true, true)).Volatile(),
		builtin.Fn("pg_stat_get_live_tuples(oid) int8", fact(func(s scope, args []datum) any {
			var rows int64
			if r := s.Path.Relation(oid(args[0].Int)); r != nil {
				rows, _ = s.size(r.Storage)
			}
			return rows
		})),
		builtin.Fn("pg_database_size(oid) int8", fact(func(s scope, args []datum) any {
			d, ok := s.Path.Object(oid(args[0].Int)).(*catalog.Database)
			if !ok {
				return nil
			}
			return s.databaseSize(d)
		})).Volatile(),
		builtin.Fn("pg_database_size(name) int8", query(func(s scope, args []datum) (any, error) {
			d, err := s.database(args[0].Str)
			if err != nil {
				return nil, err
			}
			return s.databaseSize(d), nil
		})).Volatile(),
		builtin.Fn("pg_relation_is_publishable(regclass) bool", fact(func(s scope, args []datum) any {
			id := oid(args[0].Int)
			r, _ := s.names().Relation(id)
			return when(r != nil, r != nil && r.OID == id && r.Kind == catalog.TableKind && !r.Temporary && !isSystem(id))
		})),
		builtin.Fn("pg_describe_object(oid, oid, int4) text", query(describeObject)),
		builtin.Fn("pg_is_other_temp_schema(oid) bool", fact(func(s scope, args []datum) any {
			schema, ok := s.Path.Object(oid(args[0].Int)).(*catalog.Schema)
			return ok && schema.Temporary && schema.Name != s.Path.Temporary
		})),
	}
	return slices.Concat(funcs, privilegeFuncs(), commentFuncs(), absentFuncs())
}

func describeObject(s scope, args []datum) (any, error) {
	class, id := oid(args[0].Int), oid(args[1].Int)
	kinds := map[oid]struct {
		word string
		name *types.Type
	}{pgProc: {"function", types.RegProcedure}, pgType: {"type", types.RegType}, pgNamespace: {"schema", types.RegNamespace}}
	kind, known := kinds[class]
	if !known {
		return nil, pgerror.Unsupported("describing an object other than a function, a type or a schema")
	}
	name, found := Names{Env: s.BindEnv, User: s.User()}.ObjectName(kind.name.OID, id)
	return when(found, kind.word+" "+name), nil
}

// relationSize counts the bytes of the Parquet files of a relation, of its indexes, or of both.
func relationSize(own, indexes bool) builtin.Impl {
	return fact(func(s scope, args []datum) any {
		id := oid(args[0].Int)
		if _, index := s.names().Index(id); index != nil {
			return either(own, s.bytes(index.Storage), 0)
		}
		r, _ := s.names().Relation(id)
		if r == nil {
			return nil
		}
		return either(own, s.bytes(r.Storage), 0) + either(indexes, s.indexBytes(r), 0)
	})
}

func (s scope) bytes(storage kv.TableID) int64 {
	_, bytes := s.size(storage)
	return bytes
}

func (s scope) indexBytes(r *catalog.Relation) (bytes int64) {
	for _, index := range r.Indexes {
		bytes += s.bytes(index.Storage)
	}
	return bytes
}

func (s scope) databaseSize(d *catalog.Database) (bytes int64) {
	for r := range s.Path.AllRelations(d.OID) {
		bytes += s.bytes(r.Storage) + s.indexBytes(r)
	}
	return bytes
}

func (s scope) database(name string) (*catalog.Database, error) {
	if d := s.Path.Catalog.Database(name); d != nil {
		return d, nil
	}
	return nil, pgerror.New(pgerror.InvalidCatalogName, `database "%s" does not exist`, name)
}

// privilegeFuncs check no more than that a named object exists, since the one role may do anything.
func privilegeFuncs() (funcs []builtin.Func) {
	for _, kind := range []struct {
		name string
		find func(s scope, name string) error
	}{
		{"table", func(s scope, name string) error { _, err := s.names().RelationOID(name); return err }},
		{"sequence", func(s scope, name string) error { _, err := s.names().RelationOID(name); return err }},
		{"schema", func(s scope, name string) error { return s.Path.CheckSchema(catalog.Name{Schema: name}) }},
		{"database", func(s scope, name string) error { _, err := s.database(name); return err }},
	} {
		byName := query(func(s scope, args []datum) (any, error) {
			if len(args) > 2 && args[0].Str != s.User() {
				return nil, pgerror.New(pgerror.UndefinedObject, `role "%s" does not exist`, args[0].Str)
			}
			return true, kind.find(s, args[len(args)-2].Str)
		})
		for _, role := range []string{"", "name, "} {
			funcs = append(funcs, builtin.Fn(fmt.Sprintf("has_%s_privilege(%stext, text) bool", kind.name, role), byName))
		}
		funcs = append(funcs, builtin.Fn(fmt.Sprintf("has_%s_privilege(oid, text) bool", kind.name), always(true)))
	}
	return append(funcs, builtin.Fn("pg_has_role(name, text) bool", always(true)), builtin.Fn("pg_has_role(oid, text) bool", always(true)))
}
