// Package send declares the functions that give the binary form of a value, one for each built-in type.
package send

import (
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// joined are the types whose functions are named without an underscore.
var joined = []string{
	"bool", "bytea", "char", "name", "int2", "int4", "int8", "oid", "float4", "float8", "text", "bpchar", "varchar",
	"int2vector", "oidvector",
}

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	impl := builtin.Strict(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
		return vector.StrDatum(codec.String(c.Args[0].Send(c.Env, nil, args[0]))), nil
	})
	funcs := []builtin.Func{
		builtin.Fn("array_send(anyarray) bytea", impl),
		builtin.Fn("enum_send(anyenum) bytea", impl).Stable(),
		builtin.Fn("range_send(anyrange) bytea", impl),
		builtin.Fn("record_send(record) bytea", impl),
	}
	for _, t := range types.All() {
		switch {
		case slices.Contains(joined, t.Name) || t.IsObjectName():
			funcs = append(funcs, builtin.Fn(t.Name+"send("+t.Name+") bytea", impl))
		case t.Elem == nil && t.Category != types.PseudoCategory && t != types.Unknown:
			funcs = append(funcs, builtin.Fn(t.Name+"_send("+t.Name+") bytea", impl))
		}
	}
	return funcs
}
