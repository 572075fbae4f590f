package builtin

import "github.com/tarn/tarn/kv/vector"

// An Accumulator holds one aggregate's state for many groups, numbered from 0.
type Accumulator interface {
	// Resize sets the number of groups. Groups that it adds are empty; Resize(0) forgets everything.
	Resize(groups int)
	// Add folds row i of args into group groups[i], in row order.
	Add(groups []int32, args []*vector.Vector) error
	// Result makes out the values of the groups [from, to). It changes no state: windows ask again after more rows.
	Result(from, to int, out *vector.Vector) error
}

// A Merger is an Accumulator that can run in parallel, because the order of its input does not matter.
type Merger interface {
	Accumulator
	// Merge folds group i of other, which the same function made, into group groups[i].
	Merge(groups []int32, other Accumulator) error
}

// ResizeStates is Accumulator.Resize for a slice with one state per group.
func ResizeStates[S any](states []S, groups int) []S {
	if groups <= len(states) {
		clear(states[groups:])
		return states[:groups]
	}
	return append(states, make([]S, groups-len(states))...)
}

// A Fold is an aggregate written for one group and one row at a time. The zero S is the empty group.
type Fold[S any] struct {
	// KeepNulls passes rows with a NULL argument to Add. Otherwise they are skipped.
	KeepNulls bool
	// Inexact is as in Impl.
	Inexact bool
	// Add must not keep args.
	Add func(c *Call, state *S, args []Datum) error
	// Merge is nil if the order of the input matters.
	Merge  func(c *Call, state, other *S) error
	Result func(c *Call, state *S) (Datum, error)
}

// Impl lifts the fold to many groups.
func (f Fold[S]) Impl() Impl {
	return Impl{Inexact: f.Inexact, Aggregate: func(c *Call) Accumulator {
		if f.Merge != nil {
			return &mergingFolder[S]{folder[S]{fold: &f, call: c}}
		}
		return &folder[S]{fold: &f, call: c}
	}}
}

type folder[S any] struct {
	fold   *Fold[S]
	call   *Call
	states []S
}

func (a *folder[S]) Resize(groups int) { a.states = ResizeStates(a.states, groups) }

func (a *folder[S]) Add(groups []int32, args []*vector.Vector) error {
	for i, group := range groups {
		if row, anyNull := a.call.row(args, i); a.fold.KeepNulls || !anyNull {
			if err := a.fold.Add(a.call, &a.states[group], row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *folder[S]) Result(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	for group := from; group < to; group++ {
		result, err := a.fold.Result(a.call, &a.states[group])
		if err != nil {
			return err
		}
		out.Set(group-from, result)
	}
	return nil
}

type mergingFolder[S any] struct{ folder[S] }

func (a *mergingFolder[S]) Merge(groups []int32, other Accumulator) error {
	states := other.(*mergingFolder[S]).states
	for i, group := range groups {
		if err := a.fold.Merge(a.call, &a.states[group], &states[i]); err != nil {
			return err
		}
	}
	return nil
}
