package temporal

import (
	"strings"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
)

func roundingFuncs() []builtin.Func {
	bin := builtin.Kernel(binKernel).Before(builtin.Try3(func(stride string, ts, origin int64) (int64, error) {
		return datetime.Bin(datetime.DecodeInterval(stride), ts, origin)
	}))
	binFromUnixEpoch := builtin.Kernel(binKernel).Before(builtin.Try2(func(stride string, ts int64) (int64, error) {
		return datetime.Bin(datetime.DecodeInterval(stride), ts, unixEpoch)
	}))
	return []builtin.Func{
		builtin.Fn("date_trunc(text, timestamp) timestamp", truncate(types.Timestamp, utc)),
		builtin.Fn("date_trunc(text, timestamptz) timestamptz", truncate(types.TimestampTZ, sessionZone)).Stable(),
		builtin.Fn("date_trunc(text, timestamptz, text) timestamptz", truncateKernel(types.TimestampTZ, utc).Before(builtin.With3(truncateInZone))),
		builtin.Fn("date_trunc(text, interval) interval", builtin.With2(truncateInterval)),

		builtin.Fn("date_bin(interval, timestamp, timestamp) timestamp", bin),
		builtin.Fn("date_bin(interval, timestamptz, timestamptz) timestamptz", bin),
		builtin.Fn("date_bin(interval, timestamp) timestamp", binFromUnixEpoch),
		builtin.Fn("date_bin(interval, timestamptz) timestamptz", binFromUnixEpoch),

		builtin.Fn("justify_hours(interval) interval", mapInterval(datetime.Interval.JustifyHours)),
		builtin.Fn("justify_days(interval) interval", mapInterval(datetime.Interval.JustifyDays)),
		builtin.Fn("justify_interval(interval) interval", mapInterval(datetime.Interval.Justify)),
	}
}

// truncation is the State of date_trunc.
type truncation struct {
	unit memo[datetime.Unit]
	zone zoneMemo
}

func truncationUnit(c *builtin.Call, name string, t *types.Type) (datetime.Unit, error) {
	return state[truncation](c).unit.get(name, func(name string) (datetime.Unit, error) {
		switch unit := datetime.UnitNamed(strings.ToLower(name)); {
		case unit == datetime.NoUnit || unit > datetime.Millennium:
			return 0, unitError(name, unit, t)
		case unit == datetime.Week && t == types.Interval:
			return 0, unitError(name, unit, t).WithDetail("Months usually have fractional weeks.")
		default:
			return unit, nil
		}
	})
}

func truncate(t *types.Type, where zoneOf) builtin.Impl {
	return truncateKernel(t, where).Before(builtin.With2(func(c *builtin.Call, name string, ts int64) (int64, error) {
		unit, err := truncationUnit(c, name, t)
		if err != nil {
			return 0, err
		}
		return datetime.Truncate(ts, unit, where(c))
	}))
}

func truncateInZone(c *builtin.Call, name string, ts int64, zoneName string) (int64, error) {
	z, err := state[truncation](c).zone.find(c, zoneName)
	if err != nil {
		return 0, err
	}
	unit, err := truncationUnit(c, name, types.TimestampTZ)
	if err != nil {
		return 0, err
	}
	return datetime.Truncate(ts, unit, z.Whole())
}

func truncateInterval(c *builtin.Call, name, span string) (string, error) {
	unit, err := truncationUnit(c, name, types.Interval)
	if err != nil {
		return "", err
	}
	return datetime.DecodeInterval(span).Truncate(unit).Encode(), nil
}
