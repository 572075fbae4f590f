package jsonfn

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func (f flavor) buildFuncs() []builtin.Func {
	b := Builder{Binary: f == binary}
	return []builtin.Func{
		f.fn("%_build_array() %", b.Array()).Stable(),
		f.fn("%_build_array(...any) %", b.Array()).Stable(),
		f.fn("%_build_object() %", b.Object()).Stable(),
		f.fn("%_build_object(...any) %", b.Object()).Stable(),
		f.fn("%_object(text[]) %", builtin.Strict(b.objectOfPairs)),
		f.fn("%_object(text[], text[]) %", builtin.Strict(b.objectOfLists)),
	}
}

func (f flavor) aggregateFuncs() (funcs []builtin.Func) {
	for _, strict := range []string{"", "_strict"} {
		b := Builder{Binary: f == binary, AbsentOnNull: strict != ""}
		funcs = append(funcs, f.fn("%_agg"+strict+"(anyelement) %", b.ArrayAgg()).Stable())
		for _, unique := range []string{"", "_unique"} {
			b.UniqueKeys = unique != ""
			funcs = append(funcs, f.fn("%_object_agg"+unique+strict+"(key any, value any) %", b.ObjectAgg()).Stable())
		}
	}
	return funcs
}

// A Builder makes the bodies that put arrays and objects together. Its options are those of the SQL/JSON
// constructors JSON_ARRAY, JSON_OBJECT, JSON_ARRAYAGG and JSON_OBJECTAGG.
type Builder struct {
	Binary       bool // The result is jsonb.
	AbsentOnNull bool
	UniqueKeys   bool
}

// A container is an array or object being written.
type container struct {
	text    []byte // From the opening bracket on.
	entries int
	keys    map[string]bool // Those seen, if they must be unique.
}

func (c *container) separate() error {
	if c.entries++; c.entries > 1 {
		c.text = append(c.text, ", "...)
	}
	if len(c.text) > jsontext.MaxBytes {
		return jsontext.ErrTooLarge
	}
	return nil
}

func (b Builder) finish(text []byte, err error) (datum, error) {
	if b.Binary {
		return binary.finish(text, err)
	}
	return plain.finish(text, err)
}

func (b Builder) addElement(env *types.Env, array *container, t *types.Type, d datum, ownLine bool) error {
	if d.Null && b.AbsentOnNull {
		return nil
	}
	err := array.separate()
	if ownLine && array.entries > 1 && !d.Null {
		array.text = append(array.text, "\n "...)
	}
	array.text = Append(env, array.text, t, d)
	return err
}

var errNullKey = pgerror.New(pgerror.NullValueNotAllowed, "null value not allowed for object key")

// addMember adds the key and value with which pair starts.
func (b Builder) addMember(env *types.Env, object *container, pairTypes []*types.Type, pair []datum) error {
	if pair[0].Null {
		return errNullKey
	}
	if b.UniqueKeys {
		key, err := appendKey(env, nil, pairTypes[0], pair[0])
		switch {
		case err != nil:
			return err
		case object.keys[string(key)]:
			return pgerror.New(pgerror.DuplicateJSONObjectKeyValue, "duplicate JSON object key value: %s", key)
		case object.keys == nil:
			object.keys = map[string]bool{}
		}
		object.keys[string(key)] = true
	}
	if pair[1].Null && b.AbsentOnNull {
		return nil
	}
	err := object.separate()
	if err == nil {
		object.text, err = appendKey(env, object.text, pairTypes[0], pair[0])
	}
	object.text = Append(env, append(object.text, " : "...), pairTypes[1], pair[1])
	return err
}

// begin opens a container with room for the given values.
func begin(bracket byte, values []datum) container {
	size := 2
	for _, d := range values {
		size += len(d.Str) + 8
	}
	return container{text: append(make([]byte, 0, min(size, jsontext.MaxBytes)), bracket)}
}

// Array is the body that makes an array of its arguments.
func (b Builder) Array() builtin.Impl {
	return builtin.Lenient(func(c *call, args []datum) (_ datum, err error) {
		array := begin('[', args)
		for i := 0; i < len(args) && err == nil; i++ {
			err = b.addElement(c.Env, &array, c.Args[i], args[i], false)
		}
		return b.finish(append(array.text, ']'), err)
	})
}

// Object is the body that makes an object of its arguments, which are keys and values in turn.
func (b Builder) Object() builtin.Impl {
	return builtin.Lenient(func(c *call, args []datum) (_ datum, err error) {
		if len(args)%2 != 0 {
			return datum{}, invalidParameter("argument list must have even number of elements").
				WithHint("The arguments must consist of alternating keys and values.")
		}
		object := begin('{', args)
		for i := 0; i < len(args) && err == nil; i += 2 {
			if b.Binary && args[i].Null {
				return datum{}, invalidParameter("argument %d: key must not be null", i+1)
			}
			err = b.addMember(c.Env, &object, c.Args[i:], args[i:])
		}
		return b.finish(append(object.text, '}'), err)
	})
}

// ArrayAgg is the body of the aggregate that makes an array.
func (b Builder) ArrayAgg() builtin.Impl {
	return b.aggregate("[", "]", func(c *call, array *container, args []datum) error {
		t := c.Args[0].Underlying()
		return b.addElement(c.Env, array, t, args[0], t.IsArray() || t.IsRow())
	})
}

// ObjectAgg is the body of the aggregate that makes an object of keys and values.
func (b Builder) ObjectAgg() builtin.Impl {
	return b.aggregate("{ ", " }", func(c *call, object *container, args []datum) error {
		if b.Binary && args[0].Null {
			return invalidParameter("field name must not be null")
		}
		return b.addMember(c.Env, object, c.Args, args)
	})
}

func (b Builder) aggregate(opening, closing string, add func(*call, *container, []datum) error) builtin.Impl {
	return builtin.Fold[container]{
		KeepNulls: true,
		Add: func(c *call, state *container, args []datum) error {
			if state.text == nil {
				state.text = []byte(opening)
			}
			return add(c, state, args)
		},
		Result: func(_ *call, state *container) (datum, error) {
			if state.text == nil {
				return vector.Null, nil
			}
			return b.finish(slices.Concat(state.text, []byte(closing)), nil)
		},
	}.Impl()
}

func subscriptError(message string) error {
	return pgerror.New(pgerror.ArraySubscriptError, "%s", message)
}

var errWrongDimensions = subscriptError("wrong number of array subscripts")

func (b Builder) objectOfPairs(c *call, args []datum) (datum, error) {
	dims, elements := types.SplitArray(args[0], nil)
	switch {
	case len(dims) > 2:
		return datum{}, errWrongDimensions
	case len(dims) == 2 && dims[1].Len != 2:
		return datum{}, subscriptError("array must have two columns")
	case len(dims) == 1 && dims[0].Len%2 != 0:
		return datum{}, subscriptError("array must have even number of elements")
	}
	return b.objectOfTexts(c, args, &elements, &elements)
}

func (b Builder) objectOfLists(c *call, args []datum) (datum, error) {
	keyDims, keys := types.SplitArray(args[0], nil)
	valueDims, values := types.SplitArray(args[1], nil)
	switch {
	case len(keyDims) > 1 || len(keyDims) != len(valueDims):
		return datum{}, errWrongDimensions
	case types.Cardinality(keyDims) != types.Cardinality(valueDims):
		return datum{}, subscriptError("mismatched array dimensions")
	}
	return b.objectOfTexts(c, args, &keys, &values)
}

func (b Builder) objectOfTexts(c *call, args []datum, keys, values *types.Elements) (_ datum, err error) {
	object := begin('{', args)
	for *keys != "" && err == nil {
		err = b.addMember(c.Env, &object, []*types.Type{types.Text, types.Text}, []datum{keys.Next(), values.Next()})
	}
	return b.finish(append(object.text, '}'), err)
}
