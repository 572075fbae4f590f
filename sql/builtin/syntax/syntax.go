// Package syntax holds the bodies behind SQL syntax that evaluates all its operands, and so can be a call.
//
// These functions have no signature and are in no catalog. The name of each says all that it does, so two calls are
// the same if their names, types and arguments are.
package syntax

import (
	"fmt"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/array"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

type (
	call  = builtin.Call
	datum = builtin.Datum
)

// Named makes a function of a body.
func Named(name string, impl builtin.Impl) *builtin.Func {
	return &builtin.Func{Name: name, Volatility: builtin.Immutable, DirectArgs: -1, Impl: impl}
}

// The functions that are the same wherever they are used.
var (
	Array       = Named("ARRAY", array.Construct)
	NestedArray = Named("ARRAY", array.ConstructNested)
	Row         = Named("ROW", builtin.Lenient(func(c *call, args []datum) (datum, error) { return c.Result.EncodeRow(args), nil }))
	Greatest    = Named("GREATEST", extreme(1))
	Least       = Named("LEAST", extreme(-1))
	// A row IS NULL if all its fields are, and IS NOT NULL if none is.
	RowIsNull    = Named("IS NULL", allFields(true))
	RowIsNotNull = Named("IS NOT NULL", allFields(false))
	// ThroughText casts by printing a value and reading it again.
	ThroughText = new(Named("CAST", builtin.ByRows(throughText)).Stable())
)

func throughText(c *call, live []int32, args []*vector.Vector, out *vector.Vector) error {
	from := c.Args[0]
	for _, i := range live {
		var text string
		if from == types.Text {
			text = args[0].Strings()[i]
		} else {
			text = c.Finish(from.FormatRow(c.Env, c.Buffer(), args[0], int(i)))
		}
		if c.Result == types.Text {
			out.Strings()[i] = text
		} else if err := c.Result.ParseRow(c.Env, text, out, int(i)); err != nil {
			return err
		}
	}
	return nil
}

// NameByte subscripts a name, which PostgreSQL holds as bytes that count from 0 and are padded with zeros.
var NameByte = Named("name subscript", builtin.Strict(func(_ *call, args []datum) (datum, error) {
	name, at := args[0].Str, int(args[1].Int)
	if at < 0 || at > types.MaxNameBytes {
		return vector.Null, nil
	}
	return vector.StrDatum(name[min(at, len(name)):min(at+1, len(name))]), nil
}))

func allFields(null bool) builtin.Impl {
	return builtin.Lenient(func(c *call, args []datum) (datum, error) {
		if args[0].Null {
			return vector.BoolDatum(null), nil
		}
		all := true
		c.Args[0].Underlying().EachField(args[0], func(_ int, _ *types.Type, field datum) { all = all && field.Null == null })
		return vector.BoolDatum(all), nil
	})
}

// How the names of the functions that Field and Fit make begin.
const (
	FieldPrefix = "field "
	FitPrefix   = "fit "
)

// Field selects a field of a row.
func Field(i int) *builtin.Func {
	return Named(fmt.Sprint(FieldPrefix, i+1), builtin.Strict(func(c *call, args []datum) (datum, error) {
		return c.Args[0].Underlying().RowField(args[0], i), nil
	}))
}

// Raise fails whenever it is evaluated.
func Raise(err *pgerror.Error) *builtin.Func {
	return Named("raise "+err.Message, builtin.Lenient(func(*call, []datum) (datum, error) { return vector.Null, err }))
}

// Fit rounds, pads or checks a value for a type modifier.
func Fit(typmod int32, explicit bool) *builtin.Func {
	impl := builtin.Kernel(func(c *call, args []*vector.Vector, out *vector.Vector) bool {
		return out.Kind == vector.Decimal && fitSmall(args[0], c.Result.Stored(typmod), out)
	}).Before(builtin.Strict(func(c *call, args []datum) (datum, error) { return c.Result.Modifier.Apply(args[0], typmod, explicit) }))
	return Named(fmt.Sprint(FitPrefix, typmod, " ", explicit), impl)
}

// fitSmall fits decimals to a precision that an int64 holds, and reports whether they were all in range.
func fitSmall(in *vector.Vector, to vector.Type, out *vector.Vector) bool {
	if to.Precision == 0 || to.Precision > decimal.MaxSmallDigits {
		return false
	}
	coefs := out.ResetScaled(in.Len(), to.Scale)
	if scale, scaled := in.Scaled(); scaled && scale <= to.Scale {
		factor, limit := decimal.Pow10[to.Scale-scale], decimal.Pow10[to.Precision-(to.Scale-scale)]
		for i, coef := range in.Ints {
			if (coef <= -limit || coef >= limit) && !in.IsNull(i) {
				return false
			}
			coefs[i] = coef * factor
		}
		return true
	}
	limit := decimal.Pow10[to.Precision]
	for i, d := range in.Decimals() {
		if in.IsNull(i) {
			continue
		}
		coef, small := d.Round(to.Scale).Small()
		if coefs[i] = coef; !small || coef <= -limit || coef >= limit {
			return false
		}
	}
	return true
}

// Spread calls a variadic function with the elements of its last argument, as f(VARIADIC array) does.
func Spread(f *builtin.Func) *builtin.Func {
	spread := Named(f.Name+" VARIADIC", builtin.Lenient(func(c *call, args []datum) (datum, error) {
		fixed := len(args) - 1
		// For format(), a NULL array is no arguments.
		if args[fixed].Null && f.Name != "format" {
			return vector.Null, nil
		}
		inner := call{Env: c.Env, Args: c.Args[:fixed:fixed], Result: c.Result, Rows: 1, Interrupted: c.Interrupted, Session: c.Session}
		values := args[:fixed:fixed]
		if arrayType := c.Args[fixed].Underlying(); !args[fixed].Null {
			for _, element := range arrayType.DecodeArray(args[fixed]).Elems {
				inner.Args, values = append(inner.Args, arrayType.Elem), append(values, element)
			}
		}
		vectors := make([]*vector.Vector, len(values))
		for i, value := range values {
			vectors[i] = vector.New(inner.Args[i].Kind())
			vectors[i].Fill(value, 1)
		}
		out := vector.New(c.Result.Kind())
		if err := f.Scalar(&inner, vectors, out); err != nil {
			return vector.Null, err
		}
		return out.Get(0), nil
	}))
	spread.Volatility, spread.UsesSession = f.Volatility, f.UsesSession
	return spread
}
