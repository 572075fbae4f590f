package jsonfn

import (
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func conversionFuncs() []builtin.Func {
	convert := func(f flavor) builtin.Impl {
		return builtin.Strict(func(c *call, args []datum) (datum, error) {
			separator := ","
			if len(args) > 1 && args[1].Int != 0 {
				separator = ",\n "
			}
			return f.finish(appendSeparated(c.Env, make([]byte, 0, 2*len(args[0].Str)+16), c.Args[0], args[0], separator), nil)
		})
	}
	return []builtin.Func{
		builtin.Fn("to_json(anyelement) json", convert(plain)).Stable(),
		builtin.Fn("to_jsonb(anyelement) jsonb", convert(binary)).Stable(),
		builtin.Fn("array_to_json(anyarray) json", convert(plain)).Stable(),
		builtin.Fn("array_to_json(anyarray, bool) json", convert(plain)).Stable(),
		builtin.Fn("row_to_json(record) json", convert(plain)).Stable(),
		builtin.Fn("row_to_json(record, bool) json", convert(plain)).Stable(),
	}
}

// Append appends d, a value of type t or NULL, as to_json gives it.
func Append(env *types.Env, dst []byte, t *types.Type, d types.Datum) []byte {
	return appendSeparated(env, dst, t, d, ",")
}

// appendSeparated is Append with a choice of what stands between the outermost elements or fields.
func appendSeparated(env *types.Env, dst []byte, t *types.Type, d datum, separator string) []byte {
	if d.Null {
		return append(dst, "null"...)
	}
	start := len(dst)
	switch t = t.Underlying(); t {
	case types.Text, types.Varchar, types.Unknown:
		return jsontext.AppendQuoted(dst, d.Str)
	case types.JSON, types.JSONB:
		return append(dst, d.Str...)
	case types.Bool:
		if d.Int != 0 {
			return append(dst, "true"...)
		}
		return append(dst, "false"...)
	case types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric:
		if dst = t.Format(env, dst, d); dst[len(dst)-1] <= '9' {
			return dst
		}
		return quoteFrom(dst, start) // JSON has no NaN or Infinity.
	case types.Date, types.Timestamp, types.TimestampTZ:
		return append(t.AppendISO8601(env, append(dst, '"'), d), '"')
	}
	switch {
	case t.IsArray():
		var buf [types.MaxArrayDims]types.Dim
		dims, elements := types.SplitArray(d, buf[:0])
		return appendArray(env, dst, t.Elem, dims, &elements, separator)
	case t.IsRow():
		return appendRow(env, dst, t.ShapeOf(d), d, separator)
	}
	return quoteFrom(t.Format(env, dst, d), start)
}

// quoteFrom makes a JSON string of the text that ends dst.
func quoteFrom(dst []byte, start int) []byte {
	end := len(dst)
	return slices.Delete(jsontext.AppendQuoted(dst, codec.String(dst[start:])), start, end)
}

func appendArray(env *types.Env, dst []byte, elem *types.Type, dims []types.Dim, elements *types.Elements, separator string) []byte {
	dst = append(dst, '[')
	for i := int32(0); len(dims) > 0 && i < dims[0].Len; i++ {
		if i > 0 {
			dst = append(dst, separator...)
		}
		if len(dims) > 1 {
			dst = appendArray(env, dst, elem, dims[1:], elements, ",")
		} else {
			dst = Append(env, dst, elem, elements.Next())
		}
	}
	return append(dst, ']')
}

func appendRow(env *types.Env, dst []byte, t *types.Type, row datum, separator string) []byte {
	dst = append(dst, '{')
	t.EachField(row, func(i int, field *types.Type, value datum) {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = Append(env, append(jsontext.AppendQuoted(dst, t.Fields[i].Name), ':'), field, value)
	})
	return append(dst, '}')
}

// appendKey appends a value that is not NULL as an object key.
func appendKey(env *types.Env, dst []byte, t *types.Type, d datum) ([]byte, error) {
	if t = t.Underlying(); t.IsArray() || t.IsRow() || t == types.JSON || t == types.JSONB {
		return nil, invalidParameter("key value must be scalar, not array, composite, or json")
	}
	start := len(dst)
	if dst = Append(env, dst, t, d); dst[start] != '"' {
		dst = quoteFrom(dst, start)
	}
	return dst, nil
}
