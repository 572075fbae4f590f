package aggregate

import (
	"math"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

func floatSumFuncs() []builtin.Func {
	impl := func(single, average bool) builtin.Impl {
		return builtin.Impl{Inexact: true, Aggregate: func(*builtin.Call) builtin.Accumulator { return &floatSum{single: single, average: average} }}
	}
	return []builtin.Func{
		builtin.Fn("sum(float4) float4", impl(true, false)),
		builtin.Fn("sum(float8) float8", impl(false, false)),
		builtin.Fn("avg(float4) float8", impl(false, true)),
		builtin.Fn("avg(float8) float8", impl(false, true)),
	}
}

var errFloatOverflow = pgerror.New(pgerror.NumericValueOutOfRange, "value out of range: overflow")

func isInf(x float64) bool { return math.IsInf(x, 0) }

func isFinite(x float64) bool { return x*0 == 0 }

type floatTotal struct {
	sum   float64
	count int64
}

// add reports false if finite numbers have added up to an infinity.
func (t *floatTotal) add(x float64, count int64, single bool) bool {
	before, sum := t.sum, t.sum+x
	if single {
		sum = float64(float32(sum))
	}
	t.sum, t.count = sum, t.count+count
	return isFinite(sum) || !isFinite(before) || !isFinite(x)
}

// A floatSum is sum or avg of floats.
type floatSum struct {
	single, average bool
	totals          []floatTotal
	nullFilter
}

func (a *floatSum) Resize(groups int) {
	var empty floatTotal
	if !a.average {
		empty.sum = math.Copysign(0, -1) // Adding it changes nothing, not even -0.
	}
	a.totals = resizeWith(a.totals, groups, empty)
}

func (a *floatSum) Add(groups []int32, args []*vector.Vector) error {
	groups, v := a.live(groups, args)
	totals, xs, single := a.totals, v.Floats[:len(groups)], a.single
	if len(totals) == 1 && !single {
		sum := totals[0].sum
		for _, x := range xs {
			sum += x
		}
		if isFinite(sum) {
			totals[0] = floatTotal{sum, totals[0].count + int64(len(xs))}
			return nil
		}
	}
	for i, group := range groups {
		if !totals[group].add(xs[i], 1, single) {
			return errFloatOverflow
		}
	}
	return nil
}

func (a *floatSum) Merge(groups []int32, other builtin.Accumulator) error {
	totals := other.(*floatSum).totals
	for i, group := range groups {
		if !a.totals[group].add(totals[i].sum, totals[i].count, a.single) {
			return errFloatOverflow
		}
	}
	return nil
}

func (a *floatSum) Result(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	for i, total := range a.totals[from:to] {
		switch {
		case total.count == 0:
			out.SetNull(i)
		case a.average:
			out.Floats[i] = total.sum / float64(total.count)
		default:
			out.Floats[i] = total.sum
		}
	}
	return nil
}
