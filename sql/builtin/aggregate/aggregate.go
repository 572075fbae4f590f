// Package aggregate declares the aggregates over numbers and booleans, and those that take any type.
//
// Invariants:
//  1. Rows with a NULL argument are skipped, and a group with no other rows gives NULL. Only counts give 0.
//  2. Sums of integers and numerics are exact, so neither batching nor parallelism changes them. Sums of floats are
//     rounded at each step, in the order of the rows.
package aggregate

import (
	"fmt"
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	return slices.Concat(
		countFuncs(), exactSumFuncs(), floatSumFuncs(), extremeFuncs(), reductionFuncs(),
		varianceFuncs(), regressionFuncs(), transitionFuncs(), orderedSetFuncs(),
	)
}

var integerTypes = []string{"int2", "int4", "int8"}

// fn is builtin.Fn for a signature with blanks to fill.
func fn(impl builtin.Impl, signature string, args ...any) builtin.Func {
	return builtin.Fn(fmt.Sprintf(signature, args...), impl)
}

// fillResults is Accumulator.Result for a function that gives the value of one group.
func fillResults(from, to int, out *vector.Vector, result func(group int) (builtin.Datum, error)) error {
	out.Reset(to - from)
	for group := from; group < to; group++ {
		value, err := result(group)
		if err != nil {
			return err
		}
		builtin.Store(out, group-from, &value)
	}
	return nil
}

// resizeWith is builtin.ResizeStates for states whose empty value is not zero.
func resizeWith[S any](states []S, groups int, empty S) []S {
	kept := len(states)
	states = builtin.ResizeStates(states, groups)
	for group := kept; group < groups; group++ {
		states[group] = empty
	}
	return states
}

// A nullFilter is for the aggregates of one argument.
type nullFilter struct{ nulls builtin.NullFilter }

func (f *nullFilter) live(groups []int32, args []*vector.Vector) ([]int32, *vector.Vector) {
	groups, args = f.nulls.Live(groups, args)
	return groups, args[0]
}
