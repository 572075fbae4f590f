package temporal

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// zoneFuncs declares AT TIME ZONE and AT LOCAL.
func zoneFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("timezone(text, timestamp) timestamptz", atZone(findZone, fromLocal)),
		builtin.Fn("timezone(interval, timestamp) timestamptz", atZone(intervalZone, fromLocal)),
		builtin.Fn("timezone(timestamp) timestamptz", inZone(sessionZone, fromLocal)).Stable(),
		builtin.Fn("timezone(text, timestamptz) timestamp", atZone(findZone, toLocal)),
		builtin.Fn("timezone(interval, timestamptz) timestamp", atZone(intervalZone, toLocal)),
		builtin.Fn("timezone(timestamptz) timestamp", inZone(sessionZone, toLocal)).Stable(),
		builtin.Fn("timezone(text, timetz) timetz", timeAtZone(findZone)).Stable(),
		builtin.Fn("timezone(interval, timetz) timetz", timeAtZone(intervalZone)),
		builtin.Fn("timezone(timetz) timetz", builtin.With1(func(c *builtin.Call, t string) (string, error) {
			return moveTime(c, t, sessionZone(c)), nil
		})).Stable(),
	}
}

// A zoneReader turns an argument into a zone.
type zoneReader func(c *builtin.Call, arg string) (zone.Zone, error)

func intervalZone(c *builtin.Call, span string) (zone.Zone, error) {
	iv := datetime.DecodeInterval(span)
	var problem string
	switch offset := iv.Micros / datetime.MicrosPerSecond; {
	case !iv.IsFinite():
		problem = "must be finite"
	case iv.Months != 0 || iv.Days != 0:
		problem = "must not include months or days"
	case max(offset, -offset) >= zone.OffsetLimit:
		problem = "is out of range"
	default:
		return zone.Fixed(offset), nil
	}
	return zone.Zone{}, pgerror.New(pgerror.InvalidParameterValue, `interval time zone "%s" %s`, iv.Append(nil, c.Env.IntervalStyle), problem)
}

func atZone(read zoneReader, convert conversion) builtin.Impl {
	return convert.namedZoneKernel(read).Before(builtin.With2(func(c *builtin.Call, arg string, ts int64) (int64, error) {
		if !datetime.IsFinite(ts) {
			return ts, nil
		}
		z, err := read(c, arg)
		if err != nil {
			return 0, err
		}
		return convert.one(ts, z)
	}))
}

func timeAtZone(read zoneReader) builtin.Impl {
	return builtin.With2(func(c *builtin.Call, arg, t string) (string, error) {
		z, err := read(c, arg)
		return moveTime(c, t, z), err
	})
}

// moveTime uses the offset that z has now, since a time has no date.
func moveTime(c *builtin.Call, t string, z zone.Zone) string {
	return datetime.DecodeTimeTZ(t).At(datetime.OffsetAt(now(c), z)).Encode()
}
