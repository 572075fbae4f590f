// Package ranges declares the constructors, functions and operators of range types.
//
// Every range that a body sees or returns is canonical, so none needs to know whether a type is discrete.
package ranges

import (
	"fmt"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

type (
	datum = types.Datum
	span  = types.RangeValue
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("lower(anyrange) anyelement", property(func(r span) datum { return r.Lower.Value })),
		builtin.Fn("upper(anyrange) anyelement", property(func(r span) datum { return r.Upper.Value })),
		builtin.Fn("isempty(anyrange) bool", test(func(r span) bool { return r.Empty })),
		builtin.Fn("lower_inc(anyrange) bool", test(func(r span) bool { return r.Lower.Inclusive })),
		builtin.Fn("upper_inc(anyrange) bool", test(func(r span) bool { return r.Upper.Inclusive })),
		builtin.Fn("lower_inf(anyrange) bool", test(func(r span) bool { return !r.Empty && r.Lower.Value.Null })),
		builtin.Fn("upper_inf(anyrange) bool", test(func(r span) bool { return !r.Empty && r.Upper.Value.Null })),

		builtin.Fn("range_contains_elem(anyrange, anyelement) bool", containsElem(0, 1)).Operator("@>"),
		builtin.Fn("elem_contained_by_range(anyelement, anyrange) bool", containsElem(1, 0)).Operator("<@"),
		relation("range_contains", "@>", contains),
		relation("range_contained_by", "<@", func(t *types.Type, a, b span) bool { return contains(t, b, a) }),
		relation("range_overlaps", "&&", overlaps),
		relation("range_before", "<<", before),
		relation("range_after", ">>", func(t *types.Type, a, b span) bool { return before(t, b, a) }),
		relation("range_overleft", "&<", endsNoLater),
		relation("range_overright", "&>", startsNoEarlier),
		relation("range_adjacent", "-|-", adjacent),

		operation("range_union", union).Operator("+"),
		operation("range_intersect", intersection).Operator("*"),
		operation("range_minus", difference).Operator("-"),
		operation("range_merge", hull),
		builtin.Fn("range_intersect_agg(anyrange) anyrange", intersectAgg.Impl()),
	}
	for _, t := range types.All() {
		if t.Category == types.RangeCategory {
			funcs = append(funcs, Constructors(t)...)
		}
	}
	for _, t := range []*types.Type{types.Int4Range, types.Int8Range, types.DateRange} {
		funcs = append(funcs, builtin.Fn(fmt.Sprintf("%[1]s_canonical(%[1]s) %[1]s", t.Name), builtin.Pure1(func(r string) string { return r })))
	}
	return funcs
}

// Constructors returns the functions that have the name of the range type t and make its values.
func Constructors(t *types.Type) []builtin.Func {
	params := []builtin.Param{{Type: t.Elem}, {Type: t.Elem}, {Type: types.Text}}
	short := builtin.Func{Name: t.Name, Args: params[:2], Result: t, Volatility: builtin.Immutable, DirectArgs: -1, Impl: builtin.Lenient(construct)}
	long := short
	long.Args = params
	return []builtin.Func{short, long}
}

func construct(c *builtin.Call, args []datum) (datum, error) {
	ends := datum{Str: "[)"}
	if len(args) > 2 {
		ends = args[2]
	}
	if ends.Null {
		return datum{}, pgerror.New(pgerror.DataException, "range constructor flags argument must not be null")
	}
	switch ends.Str {
	case "[)", "[]", "(]", "()":
		return c.Result.EncodeRange(types.NewRangeValue(args[0], args[1], ends.Str[0] == '[', ends.Str[1] == ']'))
	}
	return datum{}, pgerror.New(pgerror.SyntaxError, "invalid range bound flags").WithHint(`Valid values are "[]", "[)", "(]", and "()".`)
}

func property(f func(span) datum) builtin.Impl {
	return builtin.Strict(func(c *builtin.Call, args []datum) (datum, error) { return f(c.Args[0].DecodeRange(args[0])), nil })
}

func test(f func(span) bool) builtin.Impl {
	return property(func(r span) datum { return vector.BoolDatum(f(r)) })
}

func containsElem(rangeArg, elemArg int) builtin.Impl {
	return builtin.Strict(func(c *builtin.Call, args []datum) (datum, error) {
		t, point := c.Args[rangeArg], types.NewRangeValue(args[elemArg], args[elemArg], true, true)
		return vector.BoolDatum(contains(t, t.DecodeRange(args[rangeArg]), point)), nil
	})
}

func relation(name, symbol string, holds func(t *types.Type, a, b span) bool) builtin.Func {
	return builtin.Fn(name+"(anyrange, anyrange) bool", builtin.Strict(func(c *builtin.Call, args []datum) (datum, error) {
		t := c.Args[0]
		return vector.BoolDatum(holds(t, t.DecodeRange(args[0]), t.DecodeRange(args[1]))), nil
	})).Operator(symbol)
}

// A combiner makes one range of type t from two.
type combiner func(t *types.Type, a, b span) (span, error)

func (f combiner) apply(t *types.Type, a, b datum) (datum, error) {
	r, err := f(t, t.DecodeRange(a), t.DecodeRange(b))
	if err != nil {
		return datum{}, err
	}
	return t.Underlying().EncodeRange(r)
}

func operation(name string, f combiner) builtin.Func {
	return builtin.Fn(name+"(anyrange, anyrange) anyrange", builtin.Strict(func(c *builtin.Call, args []datum) (datum, error) {
		return f.apply(c.Args[0], args[0], args[1])
	}))
}

// The state of intersectAgg is a range, or "" before the first row.
var intersectAgg = builtin.Fold[string]{
	Add:   func(c *builtin.Call, state *string, args []datum) error { return narrow(c, state, &args[0].Str) },
	Merge: narrow,
	Result: func(_ *builtin.Call, state *string) (datum, error) {
		return datum{Null: *state == "", Str: *state}, nil
	},
}

func narrow(c *builtin.Call, state, other *string) error {
	if *state == "" || *other == "" {
		*state += *other
		return nil
	}
	d, err := combiner(intersection).apply(c.Args[0], datum{Str: *state}, datum{Str: *other})
	*state = d.Str
	return err
}
