package windowfn

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// Each body compares a value with base ± offset. An infinite offset from the opposite infinity reaches every value, so
// there they return 0.
func inRangeFuncs() []builtin.Func {
	integers, floats := builtin.InRange(compareIntegers), builtin.InRange(compareFloats)
	inRange := func(key, offset string, impl builtin.Impl) builtin.Func {
		return builtin.Fn(fmt.Sprintf("in_range(%s, %[1]s, %s, bool, bool) bool", key, offset), impl)
	}
	return []builtin.Func{
		inRange("int8", "int8", integers),
		inRange("int4", "int8", integers), inRange("int4", "int4", integers), inRange("int4", "int2", integers),
		inRange("int2", "int8", integers), inRange("int2", "int4", integers), inRange("int2", "int2", integers),
		inRange("float8", "float8", floats), inRange("float4", "float8", floats),
		inRange("numeric", "numeric", builtin.InRange(compareNumerics)),
		inRange("date", "interval", builtin.InRange(compareDates)),
		inRange("timestamp", "interval", builtin.InRange(func(_ *builtin.Call, value, base int64, offset string, subtract bool) (int, error) {
			return compareInstants(value, base, offset, subtract, zone.Zone{})
		})),
		inRange("timestamptz", "interval", builtin.InRange(func(c *builtin.Call, value, base int64, offset string, subtract bool) (int, error) {
			return compareInstants(value, base, offset, subtract, zone.Of(c.Env.TimeZone))
		})).Stable(),
		inRange("interval", "interval", builtin.InRange(compareIntervals)),
		inRange("time", "interval", builtin.InRange(compareTimes)),
		inRange("timetz", "interval", builtin.InRange(compareZonedTimes)),
	}
}

var errOffset = pgerror.New(pgerror.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")

func compareIntegers(_ *builtin.Call, value, base, offset int64, subtract bool) (int, error) {
	switch {
	case offset < 0:
		return 0, errOffset
	case subtract && base < math.MinInt64+offset:
		return 1, nil
	case subtract:
		return cmp.Compare(value, base-offset), nil
	case base > math.MaxInt64-offset:
		return -1, nil
	}
	return cmp.Compare(value, base+offset), nil
}

func compareFloats(_ *builtin.Call, value, base, offset float64, subtract bool) (int, error) {
	if offset < 0 || math.IsNaN(offset) {
		return 0, errOffset
	}
	if subtract {
		offset = -offset
	}
	switch bound := base + offset; {
	case math.IsNaN(value) || math.IsNaN(base):
		return vector.CompareFloats(value, base), nil
	case math.IsNaN(bound):
		return 0, nil
	default:
		return cmp.Compare(value, bound), nil
	}
}

func compareNumerics(_ *builtin.Call, value, base, offset decimal.Decimal, subtract bool) (int, error) {
	if offset.Form() == decimal.NaN || offset.Sign() < 0 {
		return 0, errOffset
	}
	if subtract {
		offset = offset.Neg()
	}
	switch bound := base.Add(offset); {
	case value.Form() == decimal.NaN || base.Form() == decimal.NaN:
		return value.Cmp(base), nil
	case bound.Form() == decimal.NaN:
		return 0, nil
	default:
		return value.Cmp(bound), nil
	}
}

func compareDates(_ *builtin.Call, value, base int64, offset string, subtract bool) (int, error) {
	value, valueErr := datetime.Midnight(value, zone.Zone{})
	base, baseErr := datetime.Midnight(base, zone.Zone{})
	order, err := compareInstants(value, base, offset, subtract, zone.Zone{})
	return order, cmp.Or(valueErr, baseErr, err)
}

func compareInstants(value, base int64, offset string, subtract bool, z zone.Zone) (int, error) {
	distance, move, opposite := datetime.DecodeInterval(offset), datetime.Add, datetime.TimestampNegInfinity
	if subtract {
		move, opposite = datetime.Subtract, datetime.TimestampInfinity
	}
	switch {
	case distance.Sign() < 0:
		return 0, errOffset
	case base == opposite && !distance.IsFinite():
		return 0, nil
	}
	bound, err := move(base, distance, z)
	return cmp.Compare(value, bound), err
}

func compareIntervals(_ *builtin.Call, value, base, offset string, subtract bool) (int, error) {
	start, distance := datetime.DecodeInterval(base), datetime.DecodeInterval(offset)
	move, opposite := datetime.Interval.Add, datetime.IntervalNegInfinity
	if subtract {
		move, opposite = datetime.Interval.Subtract, datetime.IntervalInfinity
	}
	switch {
	case distance.Sign() < 0:
		return 0, errOffset
	case start == opposite && !distance.IsFinite():
		return 0, nil
	}
	bound, err := move(start, distance)
	return strings.Compare(datetime.DecodeInterval(value).SortKey(), bound.SortKey()), err
}

// compareTimes ignores the offset's months and days, and does not wrap around midnight.
func compareTimes(c *builtin.Call, value, base int64, offset string, subtract bool) (int, error) {
	return compareIntegers(c, value, base, datetime.DecodeInterval(offset).Micros, subtract)
}

func compareZonedTimes(c *builtin.Call, value, base, offset string, subtract bool) (int, error) {
	v, b := datetime.DecodeTimeTZ(value), datetime.DecodeTimeTZ(base)
	order, err := compareTimes(c, v.UTC(), b.UTC(), offset, subtract)
	if order == 0 { // Of two equal instants, the zones decide.
		b.Clock += v.UTC() - b.UTC()
		order = strings.Compare(v.SortKey(), b.SortKey())
	}
	return order, err
}
