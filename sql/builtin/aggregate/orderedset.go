package aggregate

import (
	"math"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

func orderedSetFuncs() []builtin.Func {
	return append(
		ContinuousPercentiles("float8", func(low, high builtin.Datum, share float64) (builtin.Datum, error) {
			return vector.FloatDatum(low.Float + share*(high.Float-low.Float)), nil
		}),
		builtin.Fn("percentile_disc(float8, anyelement) anyelement", percentile(discrete)).WithinGroup(1),
		builtin.Fn("percentile_disc(float8[], anyelement) anyarray", percentile(discrete)).WithinGroup(1),
		builtin.Fn("mode(anyelement) anyelement", builtin.Fold[runs]{Add: addToRun, Result: longestRun}.Impl()).WithinGroup(0),
	)
}

// ContinuousPercentiles declares percentile_cont for a type, given the value that lies a share of the way from one of
// its values to another.
func ContinuousPercentiles(typeName string, interpolate func(low, high builtin.Datum, share float64) (builtin.Datum, error)) []builtin.Func {
	impl := percentile(func(sorted *vector.Vector, fraction float64) (builtin.Datum, error) {
		row, share := math.Modf(fraction * float64(sorted.Len()-1))
		if share == 0 {
			return sorted.Get(int(row)), nil
		}
		return interpolate(sorted.Get(int(row)), sorted.Get(int(row)+1), share)
	})
	return []builtin.Func{
		fn(impl, "percentile_cont(float8, %s) %[1]s", typeName).WithinGroup(1),
		fn(impl, "percentile_cont(float8[], %s) %[1]s[]", typeName).WithinGroup(1),
	}
}

func discrete(sorted *vector.Vector, fraction float64) (builtin.Datum, error) {
	return sorted.Get(max(int(math.Ceil(fraction*float64(sorted.Len())))-1, 0)), nil
}

// A sample is the values of one group, in order, and the fraction or array of fractions asked of it.
type sample struct {
	fractions builtin.Datum
	sorted    *vector.Vector
}

// addToSamples copies each run of rows of one group at once, so it is fastest if the rows come group by group.
func addToSamples(_ *builtin.Call, samples []sample, groups []int32, args []*vector.Vector) error {
	for from, to := 0, 0; from < len(groups); from = to {
		for to < len(groups) && groups[to] == groups[from] {
			to++
		}
		s := &samples[groups[from]]
		if s.sorted == nil {
			*s = sample{args[0].Get(from), vector.New(args[1].Kind)}
		}
		s.sorted.AppendRange(args[1], from, to)
	}
	return nil
}

func percentile(pick func(sorted *vector.Vector, fraction float64) (builtin.Datum, error)) builtin.Impl {
	return builtin.Fold[sample]{
		AddBatch: addToSamples,
		Result: func(c *builtin.Call, s *sample) (builtin.Datum, error) {
			at := func(fraction builtin.Datum) (builtin.Datum, error) {
				if f := fraction.Float; f < 0 || f > 1 || math.IsNaN(f) {
					return builtin.Datum{}, pgerror.New(pgerror.NumericValueOutOfRange, "percentile value %.6g is not between 0 and 1", f)
				}
				return pick(s.sorted, fraction.Float)
			}
			switch {
			case s.sorted == nil:
				return vector.Null, nil
			case c.Args[0].Underlying().IsArray():
				return c.Result.MapArray(s.fractions, at)
			}
			return at(s.fractions)
		},
	}.Impl()
}

// runs follows sorted values, in which equal ones are adjacent. The first of the longest runs is the mode.
type runs struct{ current, longest run }

type run struct {
	value, key builtin.Datum
	length     int64
}

func addToRun(c *builtin.Call, r *runs, args []builtin.Datum) error {
	typ := c.Args[0].Underlying()
	if key := typ.Comparable(args[0]); r.current.length == 0 || vector.Compare(typ.Kind(), key, r.current.key) != 0 {
		r.current = run{value: args[0], key: key}
	}
	if r.current.length++; r.current.length > r.longest.length {
		r.longest = r.current
	}
	return nil
}

func longestRun(_ *builtin.Call, r *runs) (builtin.Datum, error) {
	if r.longest.length == 0 {
		return vector.Null, nil
	}
	return r.longest.value, nil
}
