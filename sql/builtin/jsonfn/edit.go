package jsonfn

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsonb"
)

func editFuncs() []builtin.Func {
	const target = "jsonb_in jsonb, path text[], replacement jsonb, "
	return []builtin.Func{
		builtin.Fn("jsonb_pretty(jsonb) text", builtin.Try1(jsonb.Pretty)),
		builtin.Fn("jsonb_concat(jsonb, jsonb) jsonb", builtin.Try2(jsonb.Concat)).Operator("||"),
		builtin.Op("jsonb - text -> jsonb", builtin.Try2(func(doc, key string) (string, error) { return jsonb.DeleteKeys(doc, key) })),
		builtin.Op("jsonb - text[] -> jsonb", builtin.Strict(func(_ *call, args []datum) (datum, error) {
			keys := types.Text.Array.DecodeArray(args[1])
			if len(keys.Dims) > 1 {
				return datum{}, errWrongDimensions
			}
			return deleteKeys(args[0], keys.Elems)
		})),
		builtin.Fn("jsonb_delete(from_json jsonb, path_elems ...text) jsonb", builtin.Lenient(func(_ *call, args []datum) (datum, error) {
			if args[0].Null || len(args) == 2 && args[1].Null { // With one key, it is the strict operator.
				return vector.Null, nil
			}
			return deleteKeys(args[0], args[1:])
		})),
		builtin.Fn("jsonb_delete(jsonb, int4) jsonb", builtin.Try2(func(doc string, index int64) (string, error) {
			return jsonb.DeleteIndex(doc, int(index))
		})).Operator("-"),
		builtin.Fn("jsonb_delete_path(jsonb, text[]) jsonb", builtin.Strict(deletePath)).Operator("#-"),
		builtin.Fn("jsonb_set("+target+"create_if_missing bool = true) jsonb", builtin.Strict(set)),
		builtin.Fn("jsonb_set_lax("+target+"create_if_missing bool = true, null_value_treatment text = use_json_null) jsonb",
			builtin.Lenient(setLax)),
		builtin.Fn("jsonb_insert("+target+"insert_after bool = false) jsonb", builtin.Strict(insert)),
	}
}

func deleteKeys(doc datum, keys []datum) (datum, error) {
	var names []string
	for _, key := range keys {
		if !key.Null {
			names = append(names, key.Str)
		}
	}
	return str(jsonb.DeleteKeys(doc.Str, names...))
}

// edit changes the first argument at the path in the second.
func edit(c *call, args []datum, action jsonb.Action, value string) (datum, error) {
	var buf [types.MaxArrayDims]types.Dim
	if dims, _ := types.SplitArray(args[1], buf[:0]); len(dims) > 1 {
		return datum{}, errWrongDimensions
	}
	return str(jsonb.Edit(args[0].Str, preparedPath(c, args[1].Str), action, value))
}

func deletePath(c *call, args []datum) (datum, error) { return edit(c, args, jsonb.Delete, "") }

func orJSONNull(d datum) string {
	if d.Null {
		return "null"
	}
	return d.Str
}

func set(c *call, args []datum) (datum, error) {
	action := jsonb.Replace
	if args[3].Int != 0 {
		action = jsonb.Create
	}
	return edit(c, args, action, orJSONNull(args[2]))
}

func insert(c *call, args []datum) (datum, error) {
	action := jsonb.InsertBefore
	if args[3].Int != 0 {
		action = jsonb.InsertAfter
	}
	return edit(c, args, action, args[2].Str)
}

func setLax(c *call, args []datum) (datum, error) {
	switch treatment := args[4]; {
	case args[0].Null || args[1].Null || args[3].Null:
		return vector.Null, nil
	case treatment.Null:
	case !args[2].Null || treatment.Str == "use_json_null":
		return set(c, args)
	case treatment.Str == "delete_key":
		return deletePath(c, args)
	case treatment.Str == "return_target":
		return args[0], nil
	case treatment.Str == "raise_exception":
		return datum{}, pgerror.New(pgerror.NullValueNotAllowed, "JSON value must not be null").
			WithDetail(`Exception was raised because null_value_treatment is "raise_exception".`)
	}
	return datum{}, invalidParameter(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
}

// AssignSubscript is the body of SET doc[s1]…[sn] = value. It takes jsonb, then the subscripts, each text or int4, then
// the jsonb value, and gives the new document.
var AssignSubscript = builtin.Impl{Scalar: func(c *call, args []*vector.Vector, out *vector.Vector) error {
	subscripts, values := args[1:len(args)-1], args[len(args)-1]
	out.Reset(c.Rows)
	for row := range c.Rows {
		for _, subscript := range subscripts {
			if subscript.IsNull(row) {
				return pgerror.New(pgerror.NullValueNotAllowed, "jsonb subscript in assignment must not be null")
			}
		}
		doc := args[0].Get(row)
		if doc.Null {
			if doc.Str = "{}"; subscripts[0].Kind == vector.Int {
				doc.Str = "[]"
			}
		}
		result, err := jsonb.Edit(doc.Str, preparedSteps(c, subscripts, row), jsonb.Assign, orJSONNull(values.Get(row)))
		if err != nil {
			return err
		}
		out.Strings()[row] = result
	}
	return nil
}}
