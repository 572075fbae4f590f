package jsonfn

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func castFuncs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Cast("json", "jsonb", builtin.Assignment, builtin.Try1(jsonb.Parse)),
		builtin.Cast("jsonb", "json", builtin.Assignment, builtin.Relabel),
		scalarCast(types.Bool, jsontext.Boolean),
	}
	for _, t := range []*types.Type{types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric} {
		funcs = append(funcs, scalarCast(t, jsontext.Number))
	}
	return funcs
}

func scalarCast(to *types.Type, from jsontext.Kind) builtin.Func {
	return builtin.Fn(to.Name+"(jsonb) "+to.Name, builtin.Strict(func(c *call, args []datum) (datum, error) {
		v := args[0].Str
		switch kind := jsontext.KindOf(v); {
		case kind == jsontext.Null:
			return vector.Null, nil
		case kind != from && kind == jsontext.Number:
			return datum{}, invalidParameter("cannot cast jsonb numeric to type %s", to)
		case kind != from:
			return datum{}, invalidParameter("cannot cast jsonb %s to type %s", kind, to)
		case kind == jsontext.Number && to.Kind() == vector.Int:
			n, ok := jsonb.Integer(v, 8*int(to.Len))
			if !ok {
				return datum{}, pgerror.New(pgerror.NumericValueOutOfRange, "%s out of range", to)
			}
			return vector.IntDatum(n), nil
		}
		return to.Parse(c.Env, v)
	})).AsCast(builtin.Explicit)
}
