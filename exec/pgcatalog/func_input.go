package pgcatalog

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// inputFuncs test whether text is a value of a type.
func inputFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("pg_input_is_valid(text, text) bool", query(func(s scope, args []datum) (any, error) {
			refusal, err := s.tryInput(args[0].Str, args[1].Str)
			return refusal == nil, err
		})),
		builtin.Fn("pg_input_error_info(value text, type_name text) (message text, detail text, hint text, sql_error_code text)",
			builtin.Strict(func(c *call, args []datum) (datum, error) {
				refusal, err := in(c).tryInput(args[0].Str, args[1].Str)
				if refusal == nil {
					refusal = new(pgerror.Error)
				}
				var fields []datum
				for _, text := range []string{refusal.Message, refusal.Detail, refusal.Hint, string(refusal.Code)} {
					fields = append(fields, either(text != "", vector.StrDatum(text), vector.Null))
				}
				return c.Result.EncodeRow(fields), err
			})),
	}
}

// tryInput returns why text is no value of a type, or nil if it is one.
func (s scope) tryInput(text, typeName string) (refusal *pgerror.Error, err error) {
	f, err := s.names().Type(typeName)
	if err != nil {
		return nil, err
	} else if s.isConstrained(f.Type) {
		return nil, pgerror.Unsupported("testing input against the constraints of a domain")
	}
	t, typmod := bind.BaseType(s.Path.Catalog, f.Type, f.Typmod)
	var value datum
	if t == types.Interval {
		value, err = types.ParseInterval(s.Values, text, typmod)
	} else {
		value, err = t.Parse(s.Values, text)
	}
	if err == nil {
		_, err = t.ApplyTypmod(value, typmod)
	}
	if err == nil || pgerror.Is(err, pgerror.FeatureNotSupported) {
		return nil, err
	}
	return pgerror.From(err), nil
}

// isConstrained reports whether a type is or holds a domain that has constraints.
func (s scope) isConstrained(t *types.Type) bool {
	if t.Base != nil {
		domain := s.Path.Object(t.OID).(*catalog.Type)
		return domain.NotNull || domain.Checks != nil || s.isConstrained(s.Path.Type(domain.Base))
	}
	for _, f := range t.Fields {
		if s.isConstrained(f.Type) {
			return true
		}
	}
	return t.Elem != nil && s.isConstrained(t.Elem)
}
