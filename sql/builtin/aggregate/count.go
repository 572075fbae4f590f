package aggregate

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

func countFuncs() []builtin.Func {
	count := builtin.Impl{Aggregate: func(*builtin.Call) builtin.Accumulator { return &counter{} }}
	return []builtin.Func{
		builtin.Fn("count() int8", count),
		builtin.Fn("count(any) int8", count),
		builtin.Fn("regr_count(float8, float8) int8", count),
	}
}

// A counter counts the rows in which no argument is NULL.
type counter struct {
	counts  []int64
	skipped vector.Vector // Only its NULL flags are used.
}

func (a *counter) Resize(groups int) { a.counts = builtin.ResizeStates(a.counts, groups) }

func (a *counter) Add(groups []int32, args []*vector.Vector) error {
	a.skipped.Reset(0)
	for _, arg := range args {
		a.skipped.AddNulls(arg)
	}
	switch counts, nulls := a.counts, a.skipped.Nulls; {
	case len(counts) == 1:
		live := int64(len(groups))
		for _, null := range nulls {
			live -= vector.BoolInt(null)
		}
		counts[0] += live
	case len(nulls) == 0 && len(counts) <= fewGroups && len(groups) >= 2*fewGroups:
		countInFew(counts, groups)
	case len(nulls) == 0:
		for _, group := range groups {
			counts[group]++
		}
	default:
		for i, group := range groups {
			counts[group] += vector.BoolInt(!nulls[i])
		}
	}
	return nil
}

// countInFew keeps neighbours apart, as addToFew does.
func countInFew(counts []int64, groups []int32) {
	var lanes [4][fewGroups]int32
	for i, group := range groups {
		lanes[i%4][uint8(group)]++
	}
	for group := range counts {
		counts[group] += int64(lanes[0][group] + lanes[1][group] + lanes[2][group] + lanes[3][group])
	}
}

func (a *counter) Merge(groups []int32, other builtin.Accumulator) error {
	counts := other.(*counter).counts
	for i, group := range groups {
		a.counts[group] += counts[i]
	}
	return nil
}

func (a *counter) Result(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	copy(out.Ints, a.counts[from:to])
	return nil
}
