package jsonfn

import (
	"errors"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func (f flavor) expandFuncs() []builtin.Func {
	return []builtin.Func{
		f.fn("%_typeof(%) text", builtin.Pure1(func(doc string) string { return jsontext.KindOf(jsontext.Trim(doc)).String() })),
		f.fn("%_array_length(%) int4", builtin.Try1(arrayLength)),
		f.fn("%_array_elements(from_json %) (value %)", f.elements(false)),
		f.fn("%_array_elements_text(from_json %) (value text)", f.elements(true)),
		f.fn("%_each(from_json %) (key text, value %)", f.each("_each", asJSON)),
		f.fn("%_each_text(from_json %) (key text, value text)", f.each("_each_text", jsontext.Text)),
		f.fn("%_object_keys(%) text", builtin.List(f.keys)),
		f.fn("%_strip_nulls(target %, strip_in_arrays bool = false) %", builtin.Strict(func(_ *call, args []datum) (datum, error) {
			doc, err := f.open(args[0].Str)
			return f.finish(jsontext.AppendWithoutNulls(make([]byte, 0, len(doc)), doc, args[1].Int != 0), err)
		})),
	}
}

// describe names a kind of value as errors do.
func describe(kind jsontext.Kind) string {
	if kind.IsScalar() {
		return "a scalar"
	}
	return "an " + kind.String()
}

func cannotCall(function string, on jsontext.Kind) error {
	return invalidParameter("cannot call %s on %s", function, describe(on))
}

func arrayLength(doc string) (int64, error) {
	doc = jsontext.Trim(doc)
	switch kind := jsontext.KindOf(doc); {
	case kind.IsScalar():
		return 0, invalidParameter("cannot get array length of a scalar")
	case kind == jsontext.Object:
		return 0, invalidParameter("cannot get array length of a non-array")
	}
	return int64(jsontext.Len(doc)), nil
}

func (f flavor) elements(asText bool) builtin.Impl {
	return builtin.Generate(func(_ *call, args []datum) (_ builtin.RowSource, err error) {
		doc, present := jsontext.Trim(args[0].Str), asJSON
		if kind := jsontext.KindOf(doc); kind != jsontext.Array {
			return nil, invalidParameter("cannot extract elements from %s", describe(kind))
		}
		if asText {
			doc, err = f.open(doc)
			present = jsontext.Text
		}
		at := jsontext.SkipSpace(doc, 1)
		return func(out *vector.Batch, limit int) error {
			for ; limit > 0 && doc[at] != ']'; limit-- {
				end := jsontext.Skip(doc, at)
				out.AppendRow([]datum{strOrNull(present(doc[at:end]))})
				at = jsontext.SkipSeparator(doc, end)
			}
			return nil
		}, err
	})
}

// members calls visit with each key and value of doc, the argument of the function with this suffix.
func (f flavor) members(suffix, doc string, visit func(key datum, value string)) error {
	doc, err := f.open(doc)
	if err != nil {
		return err
	}
	if kind := jsontext.KindOf(doc); kind != jsontext.Object {
		return cannotCall(string(f)+suffix, kind)
	}
	for key, value := range jsontext.Members(doc) {
		visit(vector.StrDatum(jsontext.Unquote(key)), value)
	}
	return nil
}

func (f flavor) each(suffix string, present presenter) builtin.Impl {
	return builtin.List(func(_ *call, args []datum, emit func(...datum)) error {
		return f.members(suffix, args[0].Str, func(key datum, value string) { emit(key, strOrNull(present(value))) })
	})
}

func (f flavor) keys(_ *call, args []datum, emit func(...datum)) error {
	return f.members("_object_keys", args[0].Str, func(key datum, _ string) { emit(key) })
}

// A Shape is what IS JSON asks a document to be.
type Shape uint8

// The shapes.
const (
	ObjectShape Shape = 1 << iota
	ArrayShape
	ScalarShape
	AnyShape = ObjectShape | ArrayShape | ScalarShape
)

// IsJSON returns the body of x IS JSON. It takes text, bytea, json or jsonb, and gives bool.
func IsJSON(shape Shape, uniqueKeys bool) builtin.Impl {
	checks := jsontext.SyntaxOnly
	if uniqueKeys {
		checks = jsontext.UniqueKeys | jsontext.Decodable
	}
	return builtin.With1(func(c *call, s string) (bool, error) {
		if c.Args[0].Underlying() == types.Bytea {
			if err := types.CheckEncoding(s); err != nil {
				return false, err
			}
		}
		if err := jsontext.Validate(s, checks); errors.Is(err, jsontext.ErrTooDeep) {
			return false, err
		} else if err != nil {
			return false, nil
		}
		switch jsontext.KindOf(jsontext.Trim(s)) {
		case jsontext.Object:
			return shape&ObjectShape != 0, nil
		case jsontext.Array:
			return shape&ArrayShape != 0, nil
		}
		return shape&ScalarShape != 0, nil
	})
}

// WithUniqueKeys is the body that passes on a json value, unless one of its objects has a key twice.
var WithUniqueKeys = builtin.Try1(func(v string) (string, error) {
	return v, jsontext.Validate(v, jsontext.UniqueKeys|jsontext.Decodable)
})
