// Package jsonfn declares the functions, operators, casts and aggregates of json, jsonb and jsonpath.
//
// Both json and jsonb are held as text, so most bodies are written once, over a flavor.
package jsonfn

import (
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsontext"
)

type (
	call  = builtin.Call
	datum = builtin.Datum
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	funcs := slices.Concat(conversionFuncs(), searchFuncs(), editFuncs(), castFuncs(), pathFuncs())
	for _, f := range []flavor{plain, binary} {
		funcs = slices.Concat(funcs, f.extractFuncs(), f.expandFuncs(), f.buildFuncs(), f.aggregateFuncs(), f.populateFuncs())
	}
	return funcs
}

// A flavor is json or jsonb, by name.
type flavor string

const (
	plain  flavor = "json"
	binary flavor = "jsonb"
)

// fn declares a function whose signature has % for the flavor.
func (f flavor) fn(signature string, impl builtin.Impl) builtin.Func {
	return builtin.Fn(strings.ReplaceAll(signature, "%", string(f)), impl)
}

// open readies a document for a function that may decode its strings.
func (f flavor) open(doc string) (string, error) {
	if f == binary {
		return doc, nil
	}
	return jsontext.Trim(doc), jsontext.CheckDecodable(doc)
}

// finish makes a value of newly written JSON text, which it may keep.
func (f flavor) finish(text []byte, err error) (datum, error) {
	v := codec.String(text)
	if err == nil {
		err = jsontext.CheckLimits(v)
	}
	if err == nil && f == binary {
		v, err = jsonb.Parse(v)
	}
	return str(v, err)
}

func str(v string, err error) (datum, error) { return vector.StrDatum(v), err }

// strOrNull is v if ok, and otherwise NULL.
func strOrNull(v string, ok bool) datum { return datum{Str: v, Null: !ok} }

func invalidParameter(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, format, args...)
}

// A memo is an argument as it was last prepared.
type memo[T any] struct {
	arg      string
	prepared T
}

// prepared returns prepare(arg), which it keeps in c for as long as arg stays the same.
func prepared[T any](c *call, arg string, prepare func(string) (T, error)) (T, error) {
	m, ok := c.State.(*memo[T])
	if ok && m.arg == arg {
		return m.prepared, nil
	}
	result, err := prepare(arg)
	if err != nil {
		return result, err
	}
	if !ok {
		m = &memo[T]{}
		c.State = m
	}
	m.arg, m.prepared = arg, result
	return result, nil
}
