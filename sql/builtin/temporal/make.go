package temporal

import (
	"math"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
)

func constructors() []builtin.Func {
	const fields = "year int4, month int4, mday int4, hour int4, min int4, sec float8"
	return []builtin.Func{
		builtin.Fn("make_date(year int4, month int4, day int4) date", builtin.Try3(makeDate)),
		builtin.Fn("make_time(hour int4, min int4, sec float8) time", builtin.Try3(makeTime)),
		builtin.Fn("make_timestamp("+fields+") timestamp", makeTimestamp(utc)),
		builtin.Fn("make_timestamptz("+fields+") timestamptz", makeTimestamp(sessionZone)).Stable(),
		builtin.Fn("make_timestamptz("+fields+", timezone text) timestamptz", makeTimestamp(sessionZone)).Stable(),
		builtin.Fn("make_interval(years int4 = 0, months int4 = 0, weeks int4 = 0, days int4 = 0, "+
			"hours int4 = 0, mins int4 = 0, secs float8 = 0) interval", builtin.Strict(makeInterval)),

		builtin.Fn("to_timestamp(float8) timestamptz", builtin.Try1(datetime.FromUnix)),
		builtin.Fn("timestamp(date, time) timestamp", builtin.Try2(datetime.Combine)),
		builtin.Fn("timestamptz(date, timetz) timestamptz", builtin.Try2(combineTimeTZ)),
		builtin.Fn("timestamptz(date, time) timestamptz", builtin.With2(func(c *builtin.Call, date, clock int64) (int64, error) {
			local, err := datetime.Combine(date, clock)
			if err != nil {
				return 0, err
			}
			return datetime.FromLocal(local, sessionZone(c))
		})).Stable(),
	}
}

// makeDate takes a negative year for one BC.
func makeDate(year, month, day int64) (int64, error) {
	valid := year != 0 && year != math.MinInt32
	if valid && year < 0 {
		year++
	}
	if !valid || !datetime.IsValidDay(year, month, day) {
		return 0, pgerror.New(pgerror.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
	}
	date := datetime.DateOf(year, month, day)
	if !datetime.DateInRange(date) {
		return 0, pgerror.New(pgerror.DatetimeFieldOverflow, "date out of range: %d-%02d-%02d", year, month, day)
	}
	return date, nil
}

func makeTime(hour, minute int64, seconds float64) (int64, error) {
	if micros := math.RoundToEven(seconds * 1e6); micros >= 0 && micros <= 60e6 {
		if second, micro := int64(micros)/1e6, int64(micros)%1e6; datetime.IsValidClock(hour, minute, second, micro) {
			return datetime.ClockOf(hour, minute, second, micro), nil
		}
	}
	return 0, pgerror.New(pgerror.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02.6g", hour, minute, seconds)
}

// makeTimestamp uses the zone in the seventh argument, if there is one.
func makeTimestamp(where zoneOf) builtin.Impl {
	return builtin.Strict(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
		date, err := makeDate(args[0].Int, args[1].Int, args[2].Int)
		if err != nil {
			return builtin.Datum{}, err
		}
		clock, err := makeTime(args[3].Int, args[4].Int, args[5].Float)
		z := where(c)
		if err == nil && len(args) == 7 {
			z, err = datetime.ParseZone(args[6].Str, c.Env.TimeZone)
		}
		if err != nil {
			return builtin.Datum{}, err
		}
		return intDatum(datetime.Instant(date, clock, z))
	})
}

func makeInterval(_ *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
	iv, err := datetime.MakeInterval(args[0].Int, args[1].Int, args[2].Int, args[3].Int, args[4].Int, args[5].Int, args[6].Float)
	return vector.StrDatum(iv.Encode()), err
}
