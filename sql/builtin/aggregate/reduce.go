package aggregate

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

func reductionFuncs() []builtin.Func {
	var (
		and = reduce(func(x, y builtin.Datum) builtin.Datum { return vector.IntDatum(x.Int & y.Int) })
		or  = reduce(func(x, y builtin.Datum) builtin.Datum { return vector.IntDatum(x.Int | y.Int) })
		xor = reduce(func(x, y builtin.Datum) builtin.Datum { return vector.IntDatum(x.Int ^ y.Int) })
	)
	funcs := []builtin.Func{
		builtin.Fn("any_value(anyelement) anyelement", reduce(func(first, _ builtin.Datum) builtin.Datum { return first })),
		builtin.Fn("bool_and(bool) bool", and),
		builtin.Fn("every(bool) bool", and),
		builtin.Fn("bool_or(bool) bool", or),
	}
	for _, typ := range integerTypes {
		funcs = append(funcs, fn(and, "bit_and(%s) %[1]s", typ), fn(or, "bit_or(%s) %[1]s", typ), fn(xor, "bit_xor(%s) %[1]s", typ))
	}
	return funcs
}

// reduce is the aggregate that combines its values two at a time.
func reduce(combine func(x, y builtin.Datum) builtin.Datum) builtin.Impl {
	type state = candidate[builtin.Datum]
	add := func(s *state, value builtin.Datum) {
		if s.seen {
			value = combine(s.value, value)
		}
		*s = state{value, true}
	}
	return builtin.Fold[state]{
		Add: func(_ *builtin.Call, s *state, args []builtin.Datum) error {
			add(s, args[0])
			return nil
		},
		Merge: func(_ *builtin.Call, s, other *state) error {
			if other.seen {
				add(s, other.value)
			}
			return nil
		},
		Result: func(_ *builtin.Call, s *state) (builtin.Datum, error) {
			if !s.seen {
				return vector.Null, nil
			}
			return s.value, nil
		},
	}.Impl()
}
