package pgcatalog

import (
	"fmt"
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/objectname"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// nameFuncs go between objects and their names.
func nameFuncs() []builtin.Func {
	funcVisible := fact(func(s scope, args []datum) any {
		f := s.names().Func(oid(args[0].Int))
		return when(f != nil, f != nil && s.names().FuncVisible(f))
	})
	funcs := []builtin.Func{
		builtin.Fn("format_type(oid, int4) text", builtin.Lenient(formatType)),
		builtin.Fn("pg_get_userbyid(oid) name", fact(func(s scope, args []datum) any {
			return s.roleName(oid(args[0].Int))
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
			return when(slices.ContainsFunc(bind.Collations(), func(name string) bool { return collationOID(name) == oid(args[0].Int) }), true)
		})),
	}
	for _, class := range types.All() {
		if class.IsObjectName() {
			funcs = append(funcs, builtin.Fn(fmt.Sprintf("to_%s(text) %[1]s", class.Name), toObject(class)))
		}
	}
	return funcs
}

func (s scope) roleName(id oid) string {
	switch id {
	case objectname.Role:
		return s.User()
	case objectname.DatabaseOwner:
		return objectname.DatabaseOwnerName
	}
	return fmt.Sprintf("unknown (OID=%d)", id)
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
