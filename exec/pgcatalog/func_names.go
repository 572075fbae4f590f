package pgcatalog

import (
	"fmt"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/objectname"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// nameFuncs go between objects and their names.
func nameFuncs() []builtin.Func {
	// All functions, operators and collations are in pg_catalog, where nothing can hide them.
	funcVisible := fact(func(s scope, args []datum) any { return when(s.names().Func(oid(args[0].Int)) != nil, true) })
	funcs := []builtin.Func{
		builtin.Fn("format_type(oid, int4) text", builtin.Lenient(formatType)),
		builtin.Fn("pg_get_userbyid(oid) name", fact(func(s scope, args []datum) any {
			return either(oid(args[0].Int) == objectname.Role, s.User(), fmt.Sprintf("unknown (OID=%d)", args[0].Int))
		})),
		builtin.Fn("pg_table_is_visible(oid) bool", fact(func(s scope, args []datum) any {
			r, name := s.names().Relation(oid(args[0].Int))
			return when(r != nil, r != nil && s.names().RelationVisible(r, name))
		})),
		builtin.Fn("pg_type_is_visible(oid) bool", fact(func(s scope, args []datum) any {
			t := s.Path.Type(oid(args[0].Int))
			return when(t != nil, t != nil && s.names().TypeVisible(t))
		})),
		builtin.Fn("pg_basetype(regtype) regtype", fact(func(s scope, args []datum) any {
			if t := s.Path.Type(oid(args[0].Int)); t != nil {
				return t.Underlying().OID
			}
			return nil
		})),
		builtin.Fn("pg_function_is_visible(oid) bool", funcVisible),
		builtin.Fn("pg_operator_is_visible(oid) bool", funcVisible),
		builtin.Fn("pg_collation_is_visible(oid) bool", fact(func(_ scope, args []datum) any {
			id := oid(args[0].Int)
			return when(id == defaultCollation || id == cCollation || id == posixCollation, true)
		})),
	}
	for _, class := range types.All() {
		if class.IsObjectName() {
			funcs = append(funcs, builtin.Fn(fmt.Sprintf("to_%s(text) %[1]s", class.Name), toObject(class)))
		}
	}
	return funcs
}

func formatType(c *call, args []datum) (datum, error) {
	s := in(c)
	switch t := s.Path.Type(oid(args[0].Int)); {
	case args[0].Null:
		return vector.Null, nil
	case t == nil:
		return vector.StrDatum(either(args[0].Int == 0, "-", "???")), nil
	case args[1].Null:
		return vector.StrDatum(s.names().TypeName(t)), nil
	default:
		return vector.StrDatum(s.names().FormatType(t, int32(args[1].Int))), nil
	}
}

// toObject reads a value of a reg* type, and gives NULL for an object that does not exist.
func toObject(class *types.Type) builtin.Impl {
	return query(func(s scope, args []datum) (any, error) {
		d, err := class.Parse(s.Values, args[0].Str)
		if err == nil {
			return d.Int, nil
		}
		switch pgerror.From(err).Code {
		case pgerror.UndefinedTable, pgerror.UndefinedObject, pgerror.UndefinedFunction, pgerror.AmbiguousFunction,
			pgerror.InvalidSchemaName, pgerror.InvalidName:
			return nil, nil
		}
		return nil, err
	})
}

func missingRelation(id oid) error {
	return pgerror.New(pgerror.UndefinedTable, "relation with OID %d does not exist", id)
}
