package aggregate

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

func reductionFuncs() []builtin.Func {
	var (
		and = reduce(func(x, y int64) int64 { return x & y })
		or  = reduce(func(x, y int64) int64 { return x | y })
		xor = reduce(func(x, y int64) int64 { return x ^ y })
	)
	funcs := []builtin.Func{
		builtin.Fn("any_value(anyelement) anyelement", firstValue.Impl()),
		builtin.Fn("bool_and(bool) bool", and),
		builtin.Fn("every(bool) bool", and),
		builtin.Fn("bool_or(bool) bool", or),
	}
	for _, typ := range integerTypes {
		funcs = append(funcs, fn(and, "bit_and(%s) %[1]s", typ), fn(or, "bit_or(%s) %[1]s", typ), fn(xor, "bit_xor(%s) %[1]s", typ))
	}
	return funcs
}

// reduce is the aggregate that combines its integers two at a time.
func reduce(combine func(x, y int64) int64) builtin.Impl {
	type state = candidate[int64]
	add := func(s *state, value int64) {
		if s.seen {
			value = combine(s.value, value)
		}
		*s = state{value, true}
	}
	return builtin.Fold[state]{
		AddBatch: func(_ *builtin.Call, states []state, groups []int32, args []*vector.Vector) error {
			for i, x := range args[0].Ints[:len(groups)] {
				add(&states[groups[i]], x)
			}
			return nil
		},
		Merge: func(_ *builtin.Call, s, other *state) error {
			if other.seen {
				add(s, other.value)
			}
			return nil
		},
		Result: func(_ *builtin.Call, s *state) (builtin.Datum, error) {
			return builtin.Datum{Int: s.value, Null: !s.seen}, nil
		},
	}.Impl()
}

type anyValue = candidate[builtin.Datum]

var firstValue = builtin.Fold[anyValue]{
	AddBatch: func(_ *builtin.Call, states []anyValue, groups []int32, args []*vector.Vector) error {
		for i, group := range groups {
			if !states[group].seen {
				states[group] = anyValue{args[0].Get(i), true}
			}
		}
		return nil
	},
	Merge: func(_ *builtin.Call, s, other *anyValue) error {
		if !s.seen {
			*s = *other
		}
		return nil
	},
	Result: func(_ *builtin.Call, s *anyValue) (builtin.Datum, error) {
		if !s.seen {
			return vector.Null, nil
		}
		return s.value, nil
	},
}
