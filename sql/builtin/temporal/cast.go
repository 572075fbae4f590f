package temporal

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
)

func casts() []builtin.Func {
	const implicit, assignment = builtin.Implicit, builtin.Assignment
	return []builtin.Func{
		builtin.Fn("timestamp(date) timestamp", inZone(utc, toMidnight)).AsCast(implicit),
		builtin.Fn("timestamp(timestamptz) timestamp", inZone(sessionZone, toLocal)).AsCast(assignment).Stable(),
		builtin.Fn("timestamptz(date) timestamptz", inZone(sessionZone, toMidnight)).AsCast(implicit).Stable(),
		builtin.Fn("timestamptz(timestamp) timestamptz", inZone(sessionZone, fromLocal)).AsCast(implicit).Stable(),
		builtin.Fn("date(timestamp) date", inZone(utc, toDate)).AsCast(assignment),
		builtin.Fn("date(timestamptz) date", inZone(sessionZone, toDate)).AsCast(assignment).Stable(),
		builtin.Fn("time(timestamp) time", toClock.kernel(utc).Before(timeOfDay(utc, clockDatum))).AsCast(assignment),
		builtin.Fn("time(timestamptz) time", toClock.kernel(sessionZone).Before(timeOfDay(sessionZone, clockDatum))).AsCast(assignment).Stable(),
		builtin.Fn("time(timetz) time", builtin.Pure1(func(t string) int64 { return datetime.DecodeTimeTZ(t).Clock })).AsCast(assignment),
		builtin.Fn("time(interval) time", builtin.Try1(intervalToTime)).AsCast(assignment),
		builtin.Fn("timetz(time) timetz", builtin.With1(timeToTimeTZ)).AsCast(implicit).Stable(),
		builtin.Fn("timetz(timestamptz) timetz", timeOfDay(sessionZone, timeTZDatum)).AsCast(assignment).Stable(),
		builtin.Fn("interval(time) interval", builtin.Pure1(microsToInterval)).AsCast(implicit),
	}
}

// inZone lifts a conversion that depends on a zone.
func inZone(where zoneOf, convert conversion) builtin.Impl {
	return convert.kernel(where).Before(builtin.With1(func(c *builtin.Call, v int64) (int64, error) { return convert.one(v, where(c)) }))
}

// timeOfDay lifts a conversion from a timestamp's time. An infinite timestamp has none.
func timeOfDay(where zoneOf, convert func(datetime.TimeTZ) builtin.Datum) builtin.Impl {
	return builtin.Strict(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
		ts, z := args[0].Int, where(c)
		if !datetime.IsFinite(ts) {
			return vector.Null, nil
		}
		_, clock := datetime.WallClock(ts, z)
		return convert(datetime.TimeTZ{Clock: clock, Offset: datetime.OffsetAt(ts, z)}), nil
	})
}

func clockDatum(t datetime.TimeTZ) builtin.Datum  { return vector.IntDatum(t.Clock) }
func timeTZDatum(t datetime.TimeTZ) builtin.Datum { return vector.StrDatum(t.Encode()) }

func microsToInterval(micros int64) string { return datetime.Interval{Micros: micros}.Encode() }

func intervalToTime(span string) (int64, error) {
	iv := datetime.DecodeInterval(span)
	if !iv.IsFinite() {
		return 0, pgerror.New(pgerror.DatetimeFieldOverflow, "cannot convert infinite interval to time")
	}
	return datetime.AddToTime(0, iv)
}

// timeToTimeTZ gives a time the offset that it has today.
func timeToTimeTZ(c *builtin.Call, clock int64) (string, error) {
	z := sessionZone(c)
	today, _ := datetime.WallClock(now(c), z)
	return datetime.TimeTZ{Clock: clock, Offset: datetime.OffsetOn(today, clock, z)}.Encode(), nil
}
