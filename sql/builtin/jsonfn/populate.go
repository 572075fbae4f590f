package jsonfn

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// Domains is what the functions that fill rows from JSON need of Call.Session.
type Domains interface {
	// ToDomain applies a domain's modifier and constraints to d, a value of its underlying type or NULL.
	ToDomain(domain *types.Type, d types.Datum) (types.Datum, error)
}

func toDomain(c *call, domain *types.Type, d datum) (datum, error) {
	domains, ok := c.Session.(Domains)
	if !ok {
		return d, pgerror.Unsupported("reading domain %s from JSON here", domain)
	}
	return domains.ToDomain(domain, d)
}

func (f flavor) populateFuncs() []builtin.Func {
	params := "(base anyelement, from_json json, use_json_as_text bool = false)"
	if f == binary {
		params = "(anyelement, jsonb)"
	}
	function := func(suffix string, hasBase bool) populateFunc { return populateFunc{f, string(f) + suffix, hasBase} }
	funcs := []builtin.Func{
		f.fn("%_populate_record"+params+" anyelement", builtin.Lenient(function("_populate_record", true).one)).InSession(),
		f.fn("%_populate_recordset"+params+" anyelement", function("_populate_recordset", true).many()).InSession(),
		f.fn("%_to_record(%) record", builtin.Strict(function("_to_record", false).one)).InSession(),
		f.fn("%_to_recordset(%) record", function("_to_recordset", false).many()).InSession(),
	}
	if f == binary {
		funcs = append(funcs, f.fn("%_populate_record_valid"+params+" bool", builtin.Lenient(function("_populate_record_valid", true).valid)).InSession())
	}
	return funcs
}

// A populateFunc makes rows from JSON objects. If it has a base argument, that gives the fields that an object lacks.
type populateFunc struct {
	flavor
	name    string
	hasBase bool
}

// arguments returns the type of the rows to make, their base, and the document.
func (p populateFunc) arguments(c *call, args []datum) (row *types.Type, base, doc datum, err error) {
	row, base, doc = c.Result, vector.Null, args[0]
	if p.hasBase {
		base, doc = args[0], args[1]
		switch given := c.Args[0]; {
		case !given.Underlying().IsRow():
			err = pgerror.New(pgerror.DatatypeMismatch, "first argument of %s must be a row type", p.name)
		case given.Base != nil:
			row = given
		case given.Fields != nil || !base.Null:
			row = given.ShapeOf(base)
		}
	}
	switch fields := row.Underlying().Fields; {
	case err != nil:
	case fields == nil:
		err = pgerror.New(pgerror.FeatureNotSupported, "could not determine row type for result of %s", p.name).
			WithHint("Provide a non-null record argument, or call the function in the FROM clause using a column definition list.")
	case c.Result.Fields != nil && !slices.EqualFunc(fields, c.Result.Fields, func(a, b types.Field) bool { return a.Type.OID == b.Type.OID }):
		err = pgerror.New(pgerror.DatatypeMismatch, "function return row and query-specified return row do not match")
	case !doc.Null:
		doc.Str, err = p.open(doc.Str)
	}
	return row, base, doc, err
}

func (p populateFunc) one(c *call, args []datum) (datum, error) {
	row, base, doc, err := p.arguments(c, args)
	if err != nil || doc.Null {
		return base, err
	}
	return populateDocument(c, row, doc.Str, base)
}

func (p populateFunc) valid(c *call, args []datum) (datum, error) {
	row, base, doc, err := p.arguments(c, args)
	if err != nil || doc.Null {
		return datum{Int: 1, Null: base.Null}, err
	}
	if _, err = populateDocument(c, row, doc.Str, base); err == nil {
		return vector.BoolDatum(true), nil
	}
	if isDataError(err) {
		err = nil
	}
	return vector.BoolDatum(false), err
}

func (p populateFunc) many() builtin.Impl {
	impl := builtin.List(func(c *call, args []datum, emit func(...datum)) error {
		row, base, doc, err := p.arguments(c, args)
		if err != nil || doc.Null {
			return err
		}
		if kind := jsontext.KindOf(doc.Str); kind != jsontext.Array {
			return cannotCall(p.name, kind)
		}
		for object := range jsontext.Values(doc.Str) {
			if jsontext.KindOf(object) != jsontext.Object {
				return invalidParameter("argument of %s must be an array of objects", p.name)
			}
			result, err := populate(c, row, types.NoTypmod, object, base)
			if err != nil {
				return err
			}
			emit(result)
		}
		return nil
	})
	impl.Strict = false
	return impl
}

func errNotAnObject(v string) error { return cannotCall("populate_composite", jsontext.KindOf(v)) }

func populateDocument(c *call, row *types.Type, doc string, base datum) (datum, error) {
	if jsontext.KindOf(doc) != jsontext.Object {
		return datum{}, errNotAnObject(doc)
	}
	return populate(c, row, types.NoTypmod, doc, base)
}

// populate converts the JSON value v to type t. If that is a row type, base gives the fields that v lacks.
func populate(c *call, t *types.Type, typmod int32, v string, base datum) (d datum, err error) {
	switch kind := jsontext.KindOf(v); {
	case t.Base != nil:
		if d, err = populate(c, t.Base, types.NoTypmod, v, base); err != nil {
			return d, err
		}
		return toDomain(c, t, d)
	case kind == jsontext.Null:
		return vector.Null, nil
	case kind != jsontext.String && t.IsArray():
		return populateArray(c, t, typmod, v)
	case kind != jsontext.String && t.IsRow():
		return populateRow(c, t, v, base)
	case kind == jsontext.String && t != types.JSON && t != types.JSONB:
		v = jsontext.Unquote(v)
	}
	if d, err = t.Parse(c.Env, v); err != nil {
		return d, err
	}
	return t.ApplyTypmod(d, typmod)
}

func populateRow(c *call, t *types.Type, object string, base datum) (_ datum, err error) {
	if jsontext.KindOf(object) != jsontext.Object {
		return datum{}, errNotAnObject(object)
	}
	values := slices.Repeat([]datum{vector.Null}, len(t.Fields))
	if !base.Null {
		t = t.ShapeOf(base)
		values = t.DecodeRow(base)
	} else if t.Fields == nil {
		return datum{}, pgerror.New(pgerror.WrongObjectType, "record type has not been registered")
	}
	given := make([]string, len(t.Fields))
	for key, value := range jsontext.Members(object) {
		key = jsontext.Unquote(key)
		for i := range t.Fields {
			if t.Fields[i].Name == key {
				given[i] = value
			}
		}
	}
	for i, field := range t.Fields {
		if given[i] == "" && !base.Null {
			continue
		}
		if values[i], err = populate(c, field.Type, field.Typmod, cmp.Or(given[i], "null"), values[i]); err != nil {
			return datum{}, err
		}
	}
	return t.EncodeRow(values), nil
}

var (
	errExpectedArray  = pgerror.New(pgerror.InvalidTextRepresentation, "expected JSON array")
	errMalformedArray = pgerror.New(pgerror.InvalidTextRepresentation, "malformed JSON array").
				WithDetail("Multidimensional arrays must have sub-arrays with matching dimensions.")
)

// populateArray takes the dimensions from the first element at each depth.
func populateArray(c *call, t *types.Type, typmod int32, v string) (datum, error) {
	var array types.ArrayValue
	for first, ok := v, true; ok && jsontext.KindOf(first) == jsontext.Array; first, ok = jsontext.Element(first, 0) {
		if len(array.Dims) == types.MaxArrayDims {
			return datum{}, types.TooManyDims(len(array.Dims) + 1)
		}
		array.Dims = append(array.Dims, types.Dim{Len: int32(jsontext.Len(first)), Lower: 1})
	}
	if len(array.Dims) == 0 {
		return datum{}, errExpectedArray
	}
	if types.Cardinality(array.Dims) > types.MaxArrayLen {
		return datum{}, types.ErrArrayTooLarge
	}
	var fill func(v string, dims []types.Dim) error
	fill = func(v string, dims []types.Dim) error {
		switch {
		case len(dims) == 0:
			element, err := populate(c, t.Elem, typmod, v, vector.Null)
			array.Elems = append(array.Elems, element)
			return err
		case jsontext.KindOf(v) != jsontext.Array:
			return errExpectedArray
		case jsontext.Len(v) != int(dims[0].Len):
			return errMalformedArray
		}
		for element := range jsontext.Values(v) {
			if err := fill(element, dims[1:]); err != nil {
				return err
			}
		}
		return nil
	}
	if err := fill(v, array.Dims); err != nil {
		return datum{}, err
	}
	if len(array.Elems) == 0 {
		array.Dims = nil
	}
	return t.EncodeArray(array), nil
}
