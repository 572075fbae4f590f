package jsonfn

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/jsonfn/patheval"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsonpath"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// A Question is what a Query asks of a path.
type Question string

// The questions, by their names in SQL.
const (
	Exists   Question = "JSON_EXISTS"
	Fragment Question = "JSON_QUERY"
	Scalar   Question = "JSON_VALUE"
)

// A Wrapper says when JSON_QUERY puts its items in an array: when there are at least so many.
type Wrapper int

// The wrappers.
const (
	NoWrapper Wrapper = iota
	UnconditionalWrapper
	ConditionalWrapper
)

// A Behavior is an ON EMPTY or ON ERROR clause. The zero value gives NULL.
type Behavior struct {
	Raise   bool
	Default bool   // Give the value of the clause's argument.
	JSON    string // Give this, converted to the result's type.
}

// A Query is a call of JSON_EXISTS, JSON_QUERY or JSON_VALUE.
type Query struct {
	Question
	Wrapper
	OmitQuotes       bool
	OnEmpty, OnError Behavior
	Typmod           int32    // Of the result.
	Datetimes        []string // The variables that are dates and times.
}

var errNoItem = pgerror.New(pgerror.NoSQLJSONItem, "no SQL/JSON item found for specified path")

// Impl is the body. It takes a document, a path, an object of variables, and the defaults on empty and on error.
func (q Query) Impl() builtin.Impl {
	return builtin.Lenient(func(c *call, args []datum) (datum, error) {
		if args[0].Null || args[1].Null {
			return q.convert(c, c.Result, "")
		}
		path, err := prepared(c, args[1].Str, patheval.New)
		if err != nil {
			return datum{}, err
		}
		item, found, err := q.find(c, path, queryInput(c, args[0].Str, args[2].Str, q.Datetimes))
		if err != nil {
			return q.recover(c, err, args[4])
		} else if !found {
			return q.behave(c, q.OnEmpty, errNoItem, args[3])
		}
		result, err := q.convert(c, c.Result, item)
		if err != nil {
			return q.recover(c, err, args[4])
		}
		return result, nil
	})
}

func queryInput(c *call, document, variables string, datetimes []string) patheval.Input {
	return patheval.Input{
		Env: c.Env, Interrupted: c.Interrupted, UseZone: true, Document: document, Variables: variables, Datetimes: datetimes,
	}
}

// isDataError tells bad data and violated constraints from the errors that no clause may hide.
func isDataError(err error) bool {
	class := pgerror.From(err).Code[:2]
	return class == "22" || class == "23"
}

func (q Query) recover(c *call, err error, fallback datum) (datum, error) {
	if !isDataError(err) {
		return datum{}, err
	}
	return q.behave(c, q.OnError, err, fallback)
}

func (q Query) behave(c *call, b Behavior, cause error, fallback datum) (datum, error) {
	switch {
	case b.Raise:
		return datum{}, cause
	case b.Default:
		return fallback, nil
	}
	d, err := q.convert(c, c.Result, b.JSON)
	if err != nil && isDataError(err) {
		err = pgerror.New(pgerror.DatatypeMismatch, "could not coerce ON EMPTY or ON ERROR expression to the RETURNING type").
			WithDetail("%s", pgerror.From(err).Message)
	}
	return d, err
}

// find returns the answer as JSON, or "" for NULL.
func (q Query) find(c *call, path *patheval.Evaluator, in patheval.Input) (item string, found bool, err error) {
	if q.Question == Exists {
		exists, _, err := path.Exists(in)
		if exists {
			return "true", true, err
		}
		return "false", true, err
	}
	items, err := path.Query(in)
	switch {
	case err != nil || len(items) == 0:
		return "", false, err
	case q.Wrapper != NoWrapper && len(items) >= int(q.Wrapper):
		item, err = jsonb.ArrayOf(items)
		return item, true, err
	case len(items) > 1:
		return "", false, pgerror.New(pgerror.MoreThanOneSQLJSONItem, "JSON path expression in %s must return single item", q.Question)
	case q.Question == Fragment:
		return items[0], true, nil
	}
	switch jsontext.KindOf(items[0]) {
	case jsontext.Array, jsontext.Object:
		return "", false, pgerror.New(pgerror.SQLJSONScalarRequired, "JSON path expression in JSON_VALUE must return single scalar item")
	case jsontext.Null:
		return "", true, nil
	}
	if t := c.Result.Underlying(); t == types.JSON || t == types.JSONB {
		return items[0], true, nil
	}
	return jsontext.Quote(path.SQLText()), true, nil
}

// convert makes a value of type t of what find returned.
func (q Query) convert(c *call, t *types.Type, item string) (d datum, err error) {
	switch {
	case t.Base != nil:
		q.Typmod = types.NoTypmod
		if d, err = q.convert(c, t.Base, item); err != nil {
			return d, err
		}
		return toDomain(c, t, d)
	case item == "":
		return vector.Null, nil
	case q.Question == Exists && t == types.Int4:
		return vector.BoolDatum(item == "true"), nil
	case q.OmitQuotes || q.Question == Scalar && t != types.JSON && t != types.JSONB:
		if jsontext.KindOf(item) == jsontext.String {
			item = jsontext.Unquote(item)
		}
	case t.IsArray():
		return populateArray(c, t, q.Typmod, item)
	case t.IsRow():
		return populateRow(c, t, item, vector.Null)
	}
	if d, err = t.Parse(c.Env, item); err != nil {
		return d, err
	}
	return t.ApplyTypmod(d, q.Typmod)
}

// ReadsDatetimes reports whether a path makes dates or times, whose meaning may depend on the session.
func ReadsDatetimes(path string) bool {
	parsed, err := jsonpath.Parse(path)
	return err != nil || parsed.Root.Contains(func(n *jsonpath.Node) bool { return n.Op >= jsonpath.Datetime })
}
