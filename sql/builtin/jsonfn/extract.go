package jsonfn

import (
	"strconv"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func (f flavor) extractFuncs() []builtin.Func {
	return []builtin.Func{
		f.fn("%_object_field(from_json %, field_name text) %", f.fieldExtraction(asJSON)).Operator("->"),
		f.fn("%_object_field_text(from_json %, field_name text) text", f.fieldExtraction(jsontext.Text)).Operator("->>"),
		f.fn("%_array_element(from_json %, element_index int4) %", f.extraction(f.element, asJSON)).Operator("->"),
		f.fn("%_array_element_text(from_json %, element_index int4) text", f.extraction(f.element, jsontext.Text)).Operator("->>"),
		f.fn("(%, text[]) %", f.extraction(f.atPath, asJSON)).Operator("#>"),
		f.fn("(%, text[]) text", f.extraction(f.atPath, jsontext.Text)).Operator("#>>"),
		f.fn("%_extract_path(from_json %, path_elems ...text) %", f.extraction(f.atSteps, asJSON)),
		f.fn("%_extract_path_text(from_json %, path_elems ...text) text", f.extraction(f.atSteps, jsontext.Text)),
	}
}

// A finder returns the part of doc that the other arguments name in the given row.
type finder func(c *call, doc string, args []*vector.Vector, row int) (part string, found bool)

// A presenter turns a part of a document into a result, which may be NULL.
type presenter func(part string) (result string, ok bool)

func asJSON(part string) (string, bool) { return part, true }

func (f flavor) extraction(find finder, present presenter) builtin.Impl {
	return builtin.Impl{Strict: true, Scalar: func(c *call, args []*vector.Vector, out *vector.Vector) error {
		builtin.BeginStrict(c, args, out)
		results := out.Strings()
		for i, doc := range args[0].Strings() {
			if out.IsNull(i) {
				continue
			}
			doc, err := f.open(doc)
			if err != nil {
				return err
			}
			part, ok := find(c, doc, args[1:], i)
			if ok {
				results[i], ok = present(part)
			}
			if !ok {
				out.SetNull(i)
			}
		}
		return nil
	}}
}

// fieldExtraction has a loop of its own for jsonb and one key, which is how documents are mostly read.
func (f flavor) fieldExtraction(present presenter) builtin.Impl {
	return builtin.Kernel(func(c *call, args []*vector.Vector, out *vector.Vector) bool {
		if f != binary || !builtin.IsConstant(args[1]) {
			return false
		}
		builtin.BeginStrict(c, args, out)
		key, results := preparedKey(c, args[1].Strings()[0]), out.Strings()
		for i, doc := range args[0].Strings() {
			if out.IsNull(i) {
				continue
			}
			part, ok := key.In(doc)
			if ok {
				results[i], ok = present(part)
			}
			if !ok {
				out.SetNull(i)
			}
		}
		return true
	}).Before(f.extraction(f.field, present))
}

func preparedKey(c *call, name string) jsonb.Key {
	key, _ := prepared(c, name, func(name string) (jsonb.Key, error) { return jsonb.NewKey(name), nil })
	return key
}

func (f flavor) field(c *call, doc string, args []*vector.Vector, row int) (string, bool) {
	name := args[0].Strings()[row]
	switch {
	case jsontext.KindOf(doc) != jsontext.Object:
		return "", false
	case f == binary:
		return preparedKey(c, name).In(doc)
	}
	return jsontext.Field(doc, name)
}

func (f flavor) element(_ *call, doc string, args []*vector.Vector, row int) (string, bool) {
	index, kind := args[0].Ints[row], jsontext.KindOf(doc)
	if kind == jsontext.Array {
		return jsontext.Element(doc, int(index))
	}
	return doc, f == binary && kind.IsScalar() && (index == 0 || index == -1) // To jsonb, a scalar is an array of one.
}

func preparedPath(c *call, array string) []jsonb.Step {
	path, _ := prepared(c, array, func(array string) (path []jsonb.Step, _ error) {
		for _, d := range types.ArrayElements(vector.StrDatum(array)).All() {
			step := jsonb.NewStep(d.Str)
			step.Null = d.Null
			path = append(path, step)
		}
		return path, nil
	})
	return path
}

// preparedSteps returns the path that has one step, text or integer, in each of args.
func preparedSteps(c *call, args []*vector.Vector, row int) []jsonb.Step {
	path, ok := c.State.([]jsonb.Step)
	if !ok {
		path = make([]jsonb.Step, len(args))
		c.State = path
	}
	for i, arg := range args {
		switch d, step := arg.Get(row), &path[i]; {
		case arg.Kind == vector.Int && (!step.IsIndex || step.Index != int(d.Int)):
			*step = jsonb.NewStep(strconv.FormatInt(d.Int, 10))
		case arg.Kind == vector.Bytes && (!ok || step.Name != d.Str):
			*step = jsonb.NewStep(d.Str)
		}
	}
	return path
}

func (f flavor) atPath(c *call, doc string, args []*vector.Vector, row int) (string, bool) {
	return f.get(doc, preparedPath(c, args[0].Strings()[row]))
}

func (f flavor) atSteps(c *call, doc string, args []*vector.Vector, row int) (string, bool) {
	return f.get(doc, preparedSteps(c, args, row))
}

func (f flavor) get(doc string, path []jsonb.Step) (part string, found bool) {
	if f == binary || len(path) == 0 {
		return jsonb.Get(doc, path)
	}
	switch step, kind := &path[0], jsontext.KindOf(doc); {
	case step.Null:
	case kind == jsontext.Array && step.IsIndex:
		if element, ok := jsontext.Element(doc, step.Index); ok {
			return f.get(element, path[1:])
		}
	case kind == jsontext.Object:
		for key, value := range jsontext.Members(doc) { // Keys may repeat: the last that leads anywhere wins.
			if jsontext.Unquote(key) != step.Name {
				continue
			}
			if v, ok := f.get(value, path[1:]); ok {
				part, found = v, true
			}
		}
	}
	return part, found
}

// Subscript is the body of doc[s1]…[sn]. It takes jsonb and then the subscripts, each text or int4, and gives jsonb.
var Subscript = binary.extraction(binary.atSteps, asJSON)

func searchFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("jsonb_contains(jsonb, jsonb) bool", builtin.Pure2(jsonb.Contains)).Operator("@>"),
		builtin.Fn("jsonb_contained(jsonb, jsonb) bool", builtin.Pure2(func(part, doc string) bool {
			return jsonb.Contains(doc, part)
		})).Operator("<@"),
		builtin.Fn("jsonb_exists(jsonb, text) bool", builtin.With2(func(c *call, doc, name string) (bool, error) {
			return preparedKey(c, name).ExistsIn(doc), nil
		})).Operator("?"),
		builtin.Fn("jsonb_exists_any(jsonb, text[]) bool", keysExist(true)).Operator("?|"),
		builtin.Fn("jsonb_exists_all(jsonb, text[]) bool", keysExist(false)).Operator("?&"),
		builtin.Fn("jsonb_cmp(jsonb, jsonb) int4", builtin.Pure2(func(a, b string) int64 {
			return int64(types.JSONB.Compare(vector.StrDatum(a), vector.StrDatum(b)))
		})),
	}
}

// keysExist tests keys until one gives the decisive answer.
func keysExist(decisive bool) builtin.Impl {
	return builtin.With2(func(c *call, doc, names string) (bool, error) {
		for _, step := range preparedPath(c, names) {
			if !step.Null && step.Key.ExistsIn(doc) == decisive {
				return decisive, nil
			}
		}
		return !decisive, nil
	})
}
