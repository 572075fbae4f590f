package temporal

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

func operators() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("date_mi(date, date) int4", builtin.Try2(datetime.DaysBetween)).Operator("-"),
		builtin.Fn("date_mii(date, int4) date", builtin.Try2(func(date, days int64) (int64, error) { return datetime.AddDays(date, -days) })).Operator("-"),
		builtin.Fn("date_mi_interval(date, interval) timestamp", shiftDate(earlier)).Operator("-"),
		builtin.Fn("time_mi_time(time, time) interval", builtin.Pure2(func(a, b int64) string { return microsToInterval(a - b) })).Operator("-"),
		builtin.Fn("time_mi_interval(time, interval) time", shiftTime(datetime.SubtractFromTime)).Operator("-"),
		builtin.Fn("timetz_mi_interval(timetz, interval) timetz", shiftTimeTZ(datetime.SubtractFromTime)).Operator("-"),
		builtin.Fn("timestamp_mi(timestamp, timestamp) interval", builtin.With2(between)).Operator("-"),
		builtin.Fn("timestamptz_mi(timestamptz, timestamptz) interval", builtin.With2(between)).Operator("-"),
		builtin.Fn("timestamp_mi_interval(timestamp, interval) timestamp", shift(utc, earlier)).Operator("-"),
		builtin.Fn("timestamptz_mi_interval(timestamptz, interval) timestamptz", shift(sessionZone, earlier)).Operator("-").Stable(),

		builtin.Fn("interval_um(interval) interval", mapInterval(datetime.Interval.Negate)).Operator("-"),
		builtin.Fn("interval_pl(interval, interval) interval", combineIntervals(datetime.Interval.Add)).Operator("+"),
		builtin.Fn("interval_mi(interval, interval) interval", combineIntervals(datetime.Interval.Subtract)).Operator("-"),
		builtin.Fn("interval_div(interval, float8) interval", scaleInterval(datetime.Interval.Divide)).Operator("/"),

		builtin.Fn("date_add(timestamptz, interval) timestamptz", shift(sessionZone, later)).Stable(),
		builtin.Fn("date_add(timestamptz, interval, text) timestamptz", shiftInZone(later)),
		builtin.Fn("date_subtract(timestamptz, interval) timestamptz", shift(sessionZone, earlier)).Stable(),
		builtin.Fn("date_subtract(timestamptz, interval, text) timestamptz", shiftInZone(earlier)),

		builtin.Fn("age(timestamp, timestamp) interval", age(utc)),
		builtin.Fn("age(timestamptz, timestamptz) interval", age(sessionZone)).Stable(),
		builtin.Fn("age(timestamp) interval", ageToday(utc)).Stable(),
		builtin.Fn("age(timestamptz) interval", ageToday(sessionZone)).Stable(),
	}
	return slices.Concat(funcs,
		commutative("integer_pl_date", builtin.Fn("date_pli(date, int4) date", builtin.Try2(datetime.AddDays)).Operator("+")),
		commutative("interval_pl_date", builtin.Fn("date_pl_interval(date, interval) timestamp", shiftDate(later)).Operator("+")),
		commutative("timedate_pl", builtin.Fn("datetime_pl(date, time) timestamp", builtin.Try2(datetime.Combine)).Operator("+")),
		commutative("timetzdate_pl", builtin.Fn("datetimetz_pl(date, timetz) timestamptz", builtin.Try2(combineTimeTZ)).Operator("+")),
		commutative("interval_pl_time", builtin.Fn("time_pl_interval(time, interval) time", shiftTime(datetime.AddToTime)).Operator("+")),
		commutative("interval_pl_timetz", builtin.Fn("timetz_pl_interval(timetz, interval) timetz", shiftTimeTZ(datetime.AddToTime)).Operator("+")),
		commutative("interval_pl_timestamp",
			builtin.Fn("timestamp_pl_interval(timestamp, interval) timestamp", shift(utc, later)).Operator("+")),
		commutative("interval_pl_timestamptz",
			builtin.Fn("timestamptz_pl_interval(timestamptz, interval) timestamptz", shift(sessionZone, later)).Operator("+").Stable()),
		commutative("mul_d_interval", builtin.Fn("interval_mul(interval, float8) interval", scaleInterval(datetime.Interval.Multiply)).Operator("*")),
	)
}

// commutative returns f and its twin, which takes the two operands in the other order.
func commutative(twinName string, f builtin.Func) []builtin.Func {
	twin := f
	twin.Name, twin.Args, twin.Impl = twinName, []builtin.Param{f.Args[1], f.Args[0]}, swapped(f.Impl)
	return []builtin.Func{f, twin}
}

// swapped returns a strict body of two arguments that takes them in the other order.
func swapped(impl builtin.Impl) builtin.Impl {
	return builtin.Impl{Strict: true, Scalar: func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) error {
		return impl.Scalar(c, []*vector.Vector{args[1], args[0]}, out)
	}}
}

// A direction turns an operand into the interval to add.
type direction func(datetime.Interval) (datetime.Interval, error)

func later(iv datetime.Interval) (datetime.Interval, error)   { return iv, nil }
func earlier(iv datetime.Interval) (datetime.Interval, error) { return iv.Negate() }

func (by direction) move(ts int64, span string, z zone.Zone) (int64, error) {
	iv, err := by(datetime.DecodeInterval(span))
	if err != nil {
		return 0, err
	}
	return datetime.Add(ts, iv, z)
}

func shift(where zoneOf, by direction) builtin.Impl {
	return shiftKernel(where, by, false).Before(builtin.With2(func(c *builtin.Call, ts int64, span string) (int64, error) {
		return by.move(ts, span, where(c))
	}))
}

func shiftInZone(by direction) builtin.Impl {
	return builtin.With3(func(c *builtin.Call, ts int64, span, zoneName string) (int64, error) {
		z, err := findZone(c, zoneName)
		if err != nil {
			return 0, err
		}
		return by.move(ts, span, z.Whole())
	})
}

func shiftDate(by direction) builtin.Impl {
	return shiftKernel(utc, by, true).Before(builtin.Try2(func(date int64, span string) (int64, error) {
		ts, err := datetime.Midnight(date, zone.Zone{})
		if err != nil {
			return 0, err
		}
		return by.move(ts, span, zone.Zone{})
	}))
}

func shiftTime(by func(int64, datetime.Interval) (int64, error)) builtin.Impl {
	return builtin.Try2(func(clock int64, span string) (int64, error) { return by(clock, datetime.DecodeInterval(span)) })
}

func shiftTimeTZ(by func(int64, datetime.Interval) (int64, error)) builtin.Impl {
	return builtin.Try2(func(value, span string) (_ string, err error) {
		t := datetime.DecodeTimeTZ(value)
		t.Clock, err = by(t.Clock, datetime.DecodeInterval(span))
		return t.Encode(), err
	})
}

func combineTimeTZ(date int64, t string) (int64, error) { return datetime.DecodeTimeTZ(t).On(date) }

func between(c *builtin.Call, a, b int64) (string, error) {
	iv, err := datetime.Between(a, b)
	return encode(c, iv), err
}

func age(where zoneOf) builtin.Impl {
	return builtin.With2(func(c *builtin.Call, a, b int64) (string, error) {
		iv, err := datetime.Age(a, b, where(c))
		return encode(c, iv), err
	})
}

func ageToday(where zoneOf) builtin.Impl {
	return builtin.With1(func(c *builtin.Call, ts int64) (string, error) {
		today, _ := datetime.WallClock(now(c), sessionZone(c))
		return encoded(datetime.Age(datetime.ComparableDate(today, where(c)), ts, where(c)))
	})
}

func mapInterval(f func(datetime.Interval) (datetime.Interval, error)) builtin.Impl {
	return builtin.Try1(func(span string) (string, error) { return encoded(f(datetime.DecodeInterval(span))) })
}

func combineIntervals(f func(a, b datetime.Interval) (datetime.Interval, error)) builtin.Impl {
	return builtin.With2(func(c *builtin.Call, a, b string) (string, error) {
		iv, err := f(datetime.DecodeInterval(a), datetime.DecodeInterval(b))
		return encode(c, iv), err
	})
}

func scaleInterval(f func(datetime.Interval, float64) (datetime.Interval, error)) builtin.Impl {
	return builtin.With2(func(c *builtin.Call, span string, x float64) (string, error) {
		iv, err := f(datetime.DecodeInterval(span), x)
		return encode(c, iv), err
	})
}
