package jsonfn

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/jsonfn/patheval"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func pathFuncs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("jsonb_path_exists_opr(jsonb, jsonpath) bool", pathScalar(false, pathExists)).Operator("@?"),
		builtin.Fn("jsonb_path_match_opr(jsonb, jsonpath) bool", pathScalar(false, pathMatch)).Operator("@@"),
	}
	for _, suffix := range []string{"", "_tz"} {
		useZone := suffix != ""
		declare := func(name, result string, impl builtin.Impl) {
			f := builtin.Fn(name+suffix+"(target jsonb, path jsonpath, vars jsonb = {}, silent bool = false) "+result, impl)
			if useZone {
				f = f.Stable()
			}
			funcs = append(funcs, f)
		}
		declare("jsonb_path_exists", "bool", pathScalar(useZone, pathExists))
		declare("jsonb_path_match", "bool", pathScalar(useZone, pathMatch))
		declare("jsonb_path_query_array", "jsonb", pathScalar(useZone, pathArray))
		declare("jsonb_path_query_first", "jsonb", pathScalar(useZone, pathFirst))
		declare("jsonb_path_query", "jsonb", pathSet(useZone))
	}
	return funcs
}

// pathArguments prepares the path and gathers the rest. The operators have no variables, and are silent.
func pathArguments(c *call, args []datum, useZone bool) (*patheval.Evaluator, patheval.Input, error) {
	in := patheval.Input{Env: c.Env, Interrupted: c.Interrupted, UseZone: useZone, Document: args[0].Str, Variables: "{}", Silent: true}
	if len(args) > 2 {
		in.Variables, in.Silent = args[2].Str, args[3].Int != 0
	}
	if jsontext.KindOf(in.Variables) != jsontext.Object {
		return nil, in, invalidParameter(`"vars" argument is not an object`).
			WithDetail(`Jsonpath parameters should be encoded as key-value pairs of "vars" object.`)
	}
	e, err := prepared(c, args[1].Str, patheval.New)
	return e, in, err
}

func pathScalar(useZone bool, answer func(*patheval.Evaluator, patheval.Input) (datum, error)) builtin.Impl {
	return builtin.Strict(func(c *call, args []datum) (datum, error) {
		e, in, err := pathArguments(c, args, useZone)
		if err != nil {
			return datum{}, err
		}
		return answer(e, in)
	})
}

func pathSet(useZone bool) builtin.Impl {
	return builtin.List(func(c *call, args []datum, emit func(...datum)) error {
		e, in, err := pathArguments(c, args, useZone)
		if err != nil {
			return err
		}
		items, err := e.Query(in)
		for _, item := range items {
			emit(vector.StrDatum(item))
		}
		return err
	})
}

func pathExists(e *patheval.Evaluator, in patheval.Input) (datum, error) {
	exists, known, err := e.Exists(in)
	return datum{Int: vector.BoolInt(exists), Null: !known}, err
}

func pathMatch(e *patheval.Evaluator, in patheval.Input) (datum, error) {
	switch items, err := e.Query(in); {
	case err != nil:
		return datum{}, err
	case len(items) == 1 && jsontext.KindOf(items[0]) == jsontext.Boolean:
		return vector.BoolDatum(items[0] == "true"), nil
	case in.Silent || len(items) == 1 && items[0] == "null":
		return vector.Null, nil
	}
	return datum{}, pgerror.New(pgerror.SingletonSQLJSONItemRequired, "single boolean result is expected")
}

func pathArray(e *patheval.Evaluator, in patheval.Input) (datum, error) {
	items, err := e.Query(in)
	if err != nil {
		return datum{}, err
	}
	return str(jsonb.ArrayOf(items))
}

func pathFirst(e *patheval.Evaluator, in patheval.Input) (datum, error) {
	items, err := e.Query(in)
	if len(items) == 0 {
		return vector.Null, err
	}
	return str(items[0], err)
}
