package builtin

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
)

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
	// Merge folds group i of other, which the same function made, into group groups[i]. Other may have more groups.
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
	// AddBatch, for a fold whose speed matters, stands in place of Add. It gets no row with a NULL argument.
	AddBatch func(c *Call, states []S, groups []int32, args []*vector.Vector) error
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
	nulls  NullFilter
}

func (a *folder[S]) Resize(groups int) { a.states = ResizeStates(a.states, groups) }

func (a *folder[S]) Add(groups []int32, args []*vector.Vector) error {
	if a.fold.AddBatch != nil {
		groups, args = a.nulls.Live(groups, args)
		return a.fold.AddBatch(a.call, a.states, groups, args)
	}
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
		Store(out, group-from, &result)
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

// A NullFilter drops the rows of a batch that have a NULL argument, so that the loops after it need not look for them.
type NullFilter struct {
	skipped      vector.Vector // Only its NULL flags are used.
	rows, groups []int32
	args         []*vector.Vector
}

// Live returns the groups and the arguments of the other rows. They are valid until the next call.
func (f *NullFilter) Live(groups []int32, args []*vector.Vector) ([]int32, []*vector.Vector) {
	if !slices.ContainsFunc(args, (*vector.Vector).HasNulls) {
		return groups, args
	}
	f.skipped.Reset(0)
	for _, arg := range args {
		f.skipped.AddNulls(arg)
	}
	rows, liveGroups, n := vector.Resize(f.rows, len(groups)), vector.Resize(f.groups, len(groups)), int64(0)
	for i, null := range f.skipped.Nulls[:len(groups)] {
		rows[n], liveGroups[n] = int32(i), groups[i]
		n += vector.BoolInt(!null)
	}
	f.rows, f.groups = rows[:n], liveGroups[:n]
	for i, arg := range args {
		if i == len(f.args) {
			f.args = append(f.args, vector.New(arg.Kind))
		}
		f.args[i].Gather(arg, f.rows)
	}
	return f.groups, f.args
}
