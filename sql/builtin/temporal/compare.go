package temporal

import (
	"cmp"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// comparisons declares those between different types. Casting one side instead would fail where the other type's
// range ends. They leave Func.Comparison unset, since their operands are not in the same unit.
func comparisons() (funcs []builtin.Func) {
	for _, op := range []struct {
		symbol     string
		comparison builtin.Comparison
	}{
		{"<", builtin.Less}, {"<=", builtin.LessEqual}, {"=", builtin.Equal},
		{"<>", builtin.NotEqual}, {">=", builtin.GreaterEqual}, {">", builtin.Greater},
	} {
		declare := func(left, right string, impl builtin.Impl) builtin.Func {
			return builtin.Op(left+" "+op.symbol+" "+right+" -> bool", impl)
		}
		holds, flipped := op.comparison, op.comparison.Flip()
		funcs = append(funcs,
			rounding(declare("date", "timestamp", compareDate(holds)), holds, 1),
			rounding(declare("timestamp", "date", swapped(compareDate(flipped))), holds, 0),
			declare("date", "timestamptz", compareLocal(holds, datetime.ComparableDate)).Stable(),
			declare("timestamptz", "date", swapped(compareLocal(flipped, datetime.ComparableDate))).Stable(),
			declare("timestamp", "timestamptz", compareLocal(holds, datetime.ComparableLocal)).Stable(),
			declare("timestamptz", "timestamp", swapped(compareLocal(flipped, datetime.ComparableLocal))).Stable(),
		)
	}
	return append(funcs,
		builtin.Fn("isfinite(date) bool", builtin.Pure1(datetime.IsFiniteDate)),
		builtin.Fn("isfinite(timestamp) bool", builtin.Pure1(datetime.IsFinite)),
		builtin.Fn("isfinite(timestamptz) bool", builtin.Pure1(datetime.IsFinite)),
		builtin.Fn("isfinite(interval) bool", builtin.Pure1(func(span string) bool { return datetime.DecodeInterval(span).IsFinite() })),
		builtin.Fn("interval_hash(interval) int4", builtin.Pure1(func(span string) int64 {
			return int64(int32(xxh3.HashString(types.Interval.SortKey(span))))
		})),
	)
}

func compareDate(comparison builtin.Comparison) builtin.Impl {
	return builtin.Pure2(func(date, ts int64) bool { return comparison.Holds(cmp.Compare(2*date, halfDays(ts))) })
}

// rounding lets a range of dates be found by the store when its end is a timestamp, as a date plus an interval is.
func rounding(f builtin.Func, comparison builtin.Comparison, timestampOperand int) builtin.Func {
	ofDate := comparison
	if timestampOperand == 0 {
		ofDate = comparison.Flip()
	}
	name, up := "floor_date", vector.BoolInt(ofDate == builtin.Less || ofDate == builtin.GreaterEqual)
	if up == 1 {
		name = "ceiling_date"
	}
	if comparison != builtin.Equal && comparison != builtin.NotEqual {
		round := builtin.Fn(name+"(timestamp) date", builtin.Pure1(func(ts int64) int64 { return (halfDays(ts) + up) >> 1 }))
		f.Rounding = &builtin.Rounding{Comparison: comparison, Operand: timestampOperand, Round: &round}
	}
	return f
}

// halfDays returns twice the date of a timestamp, plus one if it is past midnight.
func halfDays(ts int64) int64 {
	if !datetime.IsFinite(ts) {
		return 2 * max(datetime.DateNegInfinity, min(ts, datetime.DateInfinity))
	}
	date, clock := datetime.Split(ts)
	return 2*date + min(clock, 1)
}

// compareLocal compares a value on the session's wall clock with an instant.
func compareLocal(comparison builtin.Comparison, toInstant func(int64, zone.Zone) int64) builtin.Impl {
	return builtin.With2(func(c *builtin.Call, local, ts int64) (bool, error) {
		return comparison.Holds(cmp.Compare(toInstant(local, sessionZone(c)), ts)), nil
	})
}

func overlapFuncs() []builtin.Func {
	funcs := []builtin.Func{builtin.Fn("overlaps(timetz, timetz, timetz, timetz) bool", overlaps(nil))}
	for _, point := range []struct {
		name  string
		where zoneOf
		add   func(int64, datetime.Interval, zone.Zone) (int64, error)
	}{
		{"time", utc, func(clock int64, iv datetime.Interval, _ zone.Zone) (int64, error) {
			return datetime.AddToTime(clock, iv)
		}},
		{"timestamp", utc, datetime.Add},
		{"timestamptz", sessionZone, datetime.Add},
	} {
		impl := overlaps(func(c *builtin.Call, start int64, length datetime.Interval) (int64, error) {
			return point.add(start, length, point.where(c))
		})
		for _, first := range []string{point.name, "interval"} {
			for _, second := range []string{point.name, "interval"} {
				f := builtin.Fn(fmt.Sprintf("overlaps(%[1]s, %[2]s, %[1]s, %[3]s) bool", point.name, first, second), impl)
				if point.name == "timestamptz" && (first == "interval" || second == "interval") {
					f = f.Stable()
				}
				funcs = append(funcs, f)
			}
		}
	}
	return funcs
}

// overlaps tests two half-open periods, each given by two ends in either order or by a start and a length. The result
// is NULL only if the missing ends could change it.
func overlaps(add func(c *builtin.Call, start int64, length datetime.Interval) (int64, error)) builtin.Impl {
	return builtin.Lenient(func(c *builtin.Call, args []builtin.Datum) (_ builtin.Datum, err error) {
		compare := c.Args[0].Compare
		var periods [2]struct{ start, end builtin.Datum }
		for i := range periods {
			start, end := args[2*i], args[2*i+1]
			if c.Args[2*i+1].Underlying() == types.Interval {
				if start.Null || end.Null {
					end = vector.Null
				} else if end, err = intDatum(add(c, start.Int, datetime.DecodeInterval(end.Str))); err != nil {
					return end, err
				}
			}
			if start.Null || !end.Null && compare(start, end) > 0 {
				start, end = end, start
			}
			periods[i].start, periods[i].end = start, end
		}
		early, late := periods[0], periods[1]
		if early.start.Null || late.start.Null {
			return vector.Null, nil
		}
		order := compare(early.start, late.start)
		if order > 0 {
			early, late = late, early
		}
		switch {
		case order != 0 && !early.end.Null && compare(late.start, early.end) < 0:
			return vector.BoolDatum(true), nil
		case early.end.Null || late.end.Null:
			return vector.Null, nil
		}
		return vector.BoolDatum(order == 0), nil
	})
}
