package temporal

import (
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
)

func roundingFuncs() []builtin.Func {
	bin := builtin.Try3(func(stride string, ts, origin int64) (int64, error) {
		return datetime.Bin(datetime.DecodeInterval(stride), ts, origin)
	})
	binFromUnixEpoch := builtin.Try2(func(stride string, ts int64) (int64, error) {
		return datetime.Bin(datetime.DecodeInterval(stride), ts, datetime.UnixEpoch*datetime.MicrosPerDay)
	})
	return []builtin.Func{
		builtin.Fn("date_trunc(text, timestamp) timestamp", truncate(types.Timestamp, utc)),
		builtin.Fn("date_trunc(text, timestamptz) timestamptz", truncate(types.TimestampTZ, sessionZone)).Stable(),
		builtin.Fn("date_trunc(text, timestamptz, text) timestamptz", builtin.With3(truncateInZone)),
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

// truncate has a loop of its own for the usual case of one unit, since reports group by it.
func truncate(t *types.Type, where zoneOf) builtin.Impl {
	impl := builtin.With2(func(c *builtin.Call, name string, ts int64) (int64, error) {
		unit, err := truncationUnit(c, name, t)
		if err != nil {
			return 0, err
		}
		return datetime.Truncate(ts, unit, where(c))
	})
	byRow := impl.Scalar
	impl.Scalar = func(c *builtin.Call, args []*vector.Vector, out *vector.Vector) error {
		name, ok := constantText(args[0])
		if !ok {
			return byRow(c, args, out)
		}
		unit, err := truncationUnit(c, name, t)
		if err != nil {
			return byRow(c, args, out) // It is an error only if some row is not NULL.
		}
		builtin.BeginStrict(c, args, out)
		z := where(c)
		for i := 0; i < c.Rows && err == nil; i++ {
			if !out.IsNull(i) {
				out.Ints[i], err = datetime.Truncate(args[1].Ints[i], unit, z)
			}
		}
		return err
	}
	return impl
}

// constantText returns the value of a vector that is known to have only one.
func constantText(v *vector.Vector) (string, bool) {
	if v.Len() == 0 || !v.Const && v.Len() > 1 || v.IsNull(0) {
		return "", false
	}
	return v.Get(0).Str, true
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
