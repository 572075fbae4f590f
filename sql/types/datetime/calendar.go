// Package datetime reads, prints and computes with dates, times, timestamps and intervals.
//
// Invariants:
//  1. A date is days since 2000-01-01, a timestamp is microseconds since then, and a time is microseconds since
//     midnight, up to 24:00. The extremes of int32 and int64 are the infinite dates and timestamps.
//  2. The calendar is Gregorian throughout, and year 0 is 1 BC.
//  3. Offsets from UTC are seconds east of Greenwich.
//  4. Exported operations take values in range and return values in range, or an error.
package datetime

import (
	"math"
	"time"

	"github.com/tarn/tarn/sql/pgerror"
)

// Lengths of time in microseconds.
const (
	MicrosPerSecond int64 = 1_000_000
	MicrosPerMinute       = 60 * MicrosPerSecond
	MicrosPerHour         = 60 * MicrosPerMinute
	MicrosPerDay          = 24 * MicrosPerHour
)

// SecondsPerDay ignores leap seconds, as everything here does.
const SecondsPerDay = 24 * 60 * 60

// The infinite values.
const (
	DateNegInfinity      int64 = math.MinInt32
	DateInfinity         int64 = math.MaxInt32
	TimestampNegInfinity int64 = math.MinInt64
	TimestampInfinity    int64 = math.MaxInt64
)

// Epochs, as dates.
const (
	JulianEpoch int64 = -2_451_545 // 4714-11-24 BC, which is also the earliest date.
	UnixEpoch   int64 = -10_957
)

const (
	dateEnd          = 2_145_031_949 // 5874898-01-01
	timestampEndDate = 106_751_983   // 294277-01-01
	timestampMin     = JulianEpoch * MicrosPerDay
	timestampEnd     = timestampEndDate * MicrosPerDay

	daysPerMonth = 30 // Wherever an interval must trade one for the other.
)

// The errors for results that their type cannot hold.
var (
	ErrDateRange      = overflow("date out of range")
	ErrTimeRange      = overflow("time out of range")
	ErrTimestampRange = overflow("timestamp out of range")
	ErrIntervalRange  = overflow("interval out of range")
)

func overflow(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.DatetimeFieldOverflow, format, args...)
}

// IsFiniteDate reports whether a date is neither infinity.
func IsFiniteDate(date int64) bool { return date != DateInfinity && date != DateNegInfinity }

// IsFinite reports whether a timestamp is neither infinity.
func IsFinite(ts int64) bool { return ts != TimestampInfinity && ts != TimestampNegInfinity }

// DateInRange reports whether a count of days is a finite date.
func DateInRange(date int64) bool { return JulianEpoch <= date && date < dateEnd }

// InRange reports whether a count of microseconds is a finite timestamp.
func InRange(ts int64) bool { return timestampMin <= ts && ts < timestampEnd }

// The conversions count from a 1 March so long ago that every year is positive and leap days come last.
const (
	daysPer400Years = 146_097
	cyclesBefore    = 1 << 30
	firstYear       = 2000 - 400*cyclesBefore
	firstDay        = 31 + 29 - daysPer400Years*cyclesBefore
)

// DateOf returns the date of a day in a month from 1 to 12. The day may lie outside the month.
func DateOf(year, month, day int64) int64 {
	if month <= 2 {
		year, month = year-1, month+12
	}
	y := uint64(year - firstYear)
	return firstDay + int64(y*365+y/4-y/100+y/400) + (979*month-2919)>>5 + day - 1
}

// Civil is the inverse of DateOf. It uses the affine functions of Neri and Schneider, and so needs no table or loop.
func Civil(date int64) (year, month, day int64) {
	quarterDays := 4*uint64(date-firstDay) + 3
	inCentury := uint32(quarterDays%daysPer400Years) | 3
	sinceMarch := inCentury % 1461 / 4
	monthDay := 2141*sinceMarch + 197_913
	year = firstYear + int64(quarterDays/daysPer400Years*100) + int64(inCentury/1461)
	month, day = int64(monthDay>>16), int64(monthDay&0xffff/2141+1)
	nextYear := (12 - month) >> 63 // A mask, since a branch would often be guessed wrong.
	return year - nextYear, month - 12&nextYear, day
}

// YearOf returns the year of a date.
func YearOf(date int64) int64 {
	year, _, _ := Civil(date)
	return year
}

// DaysIn returns the length of a month from 1 to 12.
func DaysIn(year, month int64) int64 {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int64("\x1f\x1c\x1f\x1e\x1f\x1e\x1f\x1f\x1e\x1f\x1e\x1f"[month-1])
}

// IsValidDay reports whether the calendar has this day.
func IsValidDay(year, month, day int64) bool {
	return 1 <= month && month <= 12 && 1 <= day && day <= DaysIn(year, month)
}

// DayOfYear counts from 1 on 1 January.
func DayOfYear(date int64) int64 { return date - DateOf(YearOf(date), 1, 0) }

// Weekday counts from 0 on Sunday.
func Weekday(date int64) int64 { return floorMod(date+int64(time.Saturday), 7) }

// ISOWeekday counts from 1 on Monday.
func ISOWeekday(date int64) int64 { return Weekday(date-1) + 1 }

// ISOWeek returns the ISO 8601 year and week of a date: those of the Thursday in its week.
func ISOWeek(date int64) (year, week int64) {
	thursday := date - ISOWeekday(date) + int64(time.Thursday)
	return YearOf(thursday), (DayOfYear(thursday) + 6) / 7
}

// ISOYearStart returns the Monday of a year's first ISO 8601 week.
func ISOYearStart(year int64) int64 { return mondayOf(DateOf(year, 1, 4)) }

func mondayOf(date int64) int64 { return date - ISOWeekday(date) + 1 }

// YearOfEra returns the number by which a year is written, before BC or not.
func YearOfEra(year int64) int64 { return max(year, 1-year) }

// Split returns the date and the time of a finite timestamp.
func Split(ts int64) (date, clock int64) {
	date = FloorDiv(ts, MicrosPerDay)
	return date, ts - date*MicrosPerDay
}

// ClockOf returns the microseconds in so many hours, minutes, seconds and microseconds.
func ClockOf(hour, minute, second, micro int64) int64 {
	return hour*MicrosPerHour + minute*MicrosPerMinute + second*MicrosPerSecond + micro
}

// ClockFields is the inverse of ClockOf. Every field has the sign of micros.
func ClockFields(micros int64) (hour, minute, second, micro int64) {
	return micros / MicrosPerHour, micros / MicrosPerMinute % 60, micros / MicrosPerSecond % 60, micros % MicrosPerSecond
}

// IsValidClock reports whether the fields are a time of day. A 60th second and 24:00 are allowed.
func IsValidClock(hour, minute, second, micro int64) bool {
	return min(hour, minute, second, micro) >= 0 && hour <= 24 && minute < 60 && second <= 60 && micro <= MicrosPerSecond &&
		ClockOf(hour, minute, second, micro) <= MicrosPerDay
}

// FromTime returns the timestamp of an instant.
func FromTime(t time.Time) int64 { return t.UnixMicro() + UnixEpoch*MicrosPerDay }

// ToTime returns the instant of a finite timestamp, in UTC.
func ToTime(ts int64) time.Time {
	return time.Unix(unixSeconds(ts), floorMod(ts, MicrosPerSecond)*1000).UTC()
}

func unixSeconds(ts int64) int64 { return FloorDiv(ts, MicrosPerSecond) - UnixEpoch*SecondsPerDay }

// Round rounds microseconds to so many fractional digits of a second, halves away from zero.
func Round(micros int64, precision int32) int64 {
	if precision < 0 || precision >= MaxPrecision || !IsFinite(micros) {
		return micros
	}
	unit := Pow10(MaxPrecision - int(precision))
	return (micros + sign(micros)*unit/2) / unit * unit
}

// MaxPrecision is the number of fractional digits of a second that values hold.
const MaxPrecision = 6

// Pow10 returns ten to a power from 0 to MaxPrecision.
func Pow10(n int) int64 { return [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6}[n] }

// CountFromOne returns the number of the year, century or millennium in which a year falls, given its length in years.
// They count up from 1 AD and down from 1 BC, so none has the number zero.
func CountFromOne(year, length int64) int64 {
	if year > 0 {
		return (year-1)/length + 1
	}
	return year/length - 1
}
