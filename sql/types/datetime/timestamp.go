package datetime

import (
	"cmp"
	"math"
	"time"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// utc is the zone in which timestamps without a zone are computed.
var utc zone.Zone

func checkRange(ts int64) (int64, error) {
	if !InRange(ts) {
		return 0, ErrTimestampRange
	}
	return ts, nil
}

// OffsetAt returns the offset of z at a finite instant.
func OffsetAt(ts int64, z zone.Zone) int64 { return z.OffsetAt(unixSeconds(ts)) }

// ZoneAt returns the abbreviation and the offset of loc at a finite instant.
func ZoneAt(ts int64, loc *time.Location) (abbreviation string, offset int64) {
	return zone.At(loc, unixSeconds(ts))
}

// OffsetOn returns the offset of z when its clocks show this date and time.
func OffsetOn(date, clock int64, z zone.Zone) int64 {
	return z.OffsetOfLocal(date*SecondsPerDay + unixSeconds(clock))
}

// WallClock returns the date and time that clocks in z show at a finite instant.
func WallClock(ts int64, z zone.Zone) (date, clock int64) {
	return Split(ts + OffsetAt(ts, z)*MicrosPerSecond)
}

// Instant returns the timestamp at which clocks in z show this date and time.
func Instant(date, clock int64, z zone.Zone) (int64, error) {
	return checkRange(unboundedInstant(date, clock, z))
}

// unboundedInstant is Instant for comparisons: far out of range, it stops just short of infinity.
func unboundedInstant(date, clock int64, z zone.Zone) int64 {
	switch {
	case date > timestampEndDate:
		return TimestampInfinity - 1
	case date < 2*JulianEpoch:
		return TimestampNegInfinity + 1
	}
	return date*MicrosPerDay + clock - OffsetOn(date, clock, z)*MicrosPerSecond
}

// ToLocal converts an instant to the wall-clock timestamp in z.
func ToLocal(ts int64, z zone.Zone) (int64, error) {
	if !IsFinite(ts) {
		return ts, nil
	}
	return checkRange(ts + OffsetAt(ts, z)*MicrosPerSecond)
}

// FromLocal converts a wall-clock timestamp in z to an instant.
func FromLocal(local int64, z zone.Zone) (int64, error) {
	if !IsFinite(local) {
		return local, nil
	}
	return checkRange(ComparableLocal(local, z))
}

// ComparableLocal is FromLocal for comparing with an instant: it never fails, but may be out of range.
func ComparableLocal(local int64, z zone.Zone) int64 {
	if !IsFinite(local) {
		return local
	}
	return local - z.OffsetOfLocal(unixSeconds(local))*MicrosPerSecond
}

// ComparableDate is Midnight for comparing with an instant: it never fails, but may be out of range.
func ComparableDate(date int64, z zone.Zone) int64 {
	switch date {
	case DateInfinity:
		return TimestampInfinity
	case DateNegInfinity:
		return TimestampNegInfinity
	}
	return unboundedInstant(date, 0, z)
}

// Midnight returns the instant at which a date starts in z.
func Midnight(date int64, z zone.Zone) (int64, error) {
	ts := ComparableDate(date, z)
	if !InRange(ts) && IsFinite(ts) {
		return 0, errDateForTimestamp
	}
	return ts, nil
}

var errDateForTimestamp = overflow("date out of range for timestamp")

// DateAt returns the date in z at an instant.
func DateAt(ts int64, z zone.Zone) (int64, error) {
	if !IsFinite(ts) {
		return max(DateNegInfinity, min(ts, DateInfinity)), nil
	}
	date, _ := WallClock(ts, z)
	if !DateInRange(date) {
		return 0, ErrDateRange
	}
	return date, nil
}

// Combine returns the timestamp of a time on a date.
func Combine(date, clock int64) (int64, error) {
	ts, err := Midnight(date, utc)
	if err != nil || !IsFinite(ts) {
		return ts, err
	}
	return checkRange(ts + clock)
}

// FromUnix returns the instant so many seconds after 1970 began.
func FromUnix(seconds float64) (int64, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, overflow("timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return TimestampInfinity, nil
	case math.IsInf(seconds, -1):
		return TimestampNegInfinity, nil
	}
	var c checked
	ts := c.truncate(math.RoundToEven((seconds + float64(UnixEpoch*SecondsPerDay)) * 1e6))
	if c.overflowed || !InRange(ts) {
		return 0, overflow(`timestamp out of range: "%.6g"`, seconds)
	}
	return ts, nil
}

// AddDays returns the date so many days later.
func AddDays(date, days int64) (int64, error) {
	switch {
	case !IsFiniteDate(date):
		return date, nil
	case !DateInRange(date + days):
		return 0, ErrDateRange
	}
	return date + days, nil
}

// DaysBetween returns a - b.
func DaysBetween(a, b int64) (int64, error) {
	if !IsFiniteDate(a) || !IsFiniteDate(b) {
		return 0, overflow("cannot subtract infinite dates")
	}
	return a - b, nil
}

// Add moves the wall clock in z by the interval's months and then its days, and then lets its microseconds pass.
func Add(ts int64, iv Interval, z zone.Zone) (_ int64, err error) {
	switch {
	case !iv.IsFinite() && !IsFinite(ts) && ts != iv.Micros:
		return 0, ErrTimestampRange
	case !iv.IsFinite():
		return iv.Micros, nil
	case !IsFinite(ts):
		return ts, nil
	}
	if iv.Months != 0 {
		date, clock := WallClock(ts, z)
		year, month, day := Civil(date)
		months := year*12 + month - 1 + iv.Months
		year, month = FloorDiv(months, 12), floorMod(months, 12)+1
		if ts, err = Instant(DateOf(year, month, min(day, DaysIn(year, month))), clock, z); err != nil {
			return 0, err
		}
	}
	if iv.Days != 0 {
		date, clock := WallClock(ts, z)
		if ts, err = Instant(date+iv.Days, clock, z); err != nil {
			return 0, err
		}
	}
	var c checked
	if ts = c.add(ts, iv.Micros); c.overflowed {
		return 0, ErrTimestampRange
	}
	return checkRange(ts)
}

// Subtract is Add with the interval negated.
func Subtract(ts int64, iv Interval, z zone.Zone) (int64, error) {
	iv, err := iv.Negate()
	if err != nil {
		return 0, err
	}
	return Add(ts, iv, z)
}

// Between returns a - b in days and microseconds.
func Between(a, b int64) (Interval, error) {
	if !IsFinite(a) || !IsFinite(b) {
		return infiniteDifference(a, b)
	}
	var c checked
	micros := c.sub(a, b)
	return c.interval(0, micros/MicrosPerDay, micros%MicrosPerDay)
}

func infiniteDifference(a, b int64) (Interval, error) { return infiniteInterval(cmp.Compare(a, b)) }

// Age returns a - b in months, days and microseconds, by the wall clock in z.
func Age(a, b int64, z zone.Zone) (Interval, error) {
	if !IsFinite(a) || !IsFinite(b) {
		return infiniteDifference(a, b)
	}
	lateDate, lateClock := WallClock(max(a, b), z)
	earlyDate, earlyClock := WallClock(min(a, b), z)
	lateYear, lateMonth, lateDay := Civil(lateDate)
	year, month, day := Civil(earlyDate)
	age := Interval{(lateYear-year)*12 + lateMonth - month, lateDay - day, lateClock - earlyClock}
	if age.Micros < 0 {
		age.Days, age.Micros = age.Days-1, age.Micros+MicrosPerDay
	}
	for age.Days < 0 {
		age.Months, age.Days = age.Months-1, age.Days+DaysIn(year, month)
	}
	if a < b {
		return age.Negate()
	}
	return age, nil
}

// Bin returns the latest instant not after ts that is a whole number of strides from origin.
func Bin(stride Interval, ts, origin int64) (int64, error) {
	switch {
	case !IsFinite(ts):
		return ts, nil
	case !IsFinite(origin):
		return 0, overflow("origin out of range")
	case !stride.IsFinite():
		return 0, overflow("timestamps cannot be binned into infinite intervals")
	case stride.Months != 0:
		return 0, pgerror.New(pgerror.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	}
	var c checked
	width := c.add(c.scale(stride.Days, MicrosPerDay), stride.Micros)
	if !c.overflowed && width <= 0 {
		return 0, overflow("stride must be greater than zero")
	}
	distance := c.sub(ts, origin)
	if c.overflowed {
		return 0, ErrIntervalRange
	}
	if ts = c.sub(ts, floorMod(distance, width)); c.overflowed {
		return 0, ErrTimestampRange
	}
	return checkRange(ts)
}
