package template

import (
	"cmp"
	"strings"
	"time"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
)

// A Value is a timestamp or an interval, broken into fields.
type Value struct {
	isInterval                  bool
	date, year, month, day      int64
	hour, minute, second, micro int64
	instant, offset             int64
	location                    *time.Location
}

// SetTimestamp makes v a finite instant in a location, or none, that then has this offset.
func (v *Value) SetTimestamp(ts, offset int64, location *time.Location) {
	date, clock := datetime.Split(ts + offset*datetime.MicrosPerSecond)
	v.isInterval, v.date, v.instant, v.offset, v.location = false, date, ts, offset, location
	v.year, v.month, v.day = datetime.Civil(date)
	v.hour, v.minute, v.second, v.micro = datetime.ClockFields(clock)
}

// Interval returns the Value of a finite interval.
func Interval(iv datetime.Interval) Value {
	v := Value{isInterval: true, year: iv.Months / 12, month: iv.Months % 12, day: iv.Days}
	v.date = datetime.DateOf(v.year+(v.month+23)/12-2, (v.month+23)%12+1, v.day) // Month 0 is the December before.
	v.hour, v.minute, v.second, v.micro = datetime.ClockFields(iv.Micros)
	return v
}

var errNotForInterval = pgerror.New(pgerror.InvalidDatetimeFormat, "invalid format specification for an interval value").
	WithHint("Intervals are not tied to specific calendar dates.")

// Append appends v as the template describes.
func (t Template) Append(dst []byte, v *Value) ([]byte, error) {
	for i := range t {
		switch n := &t[i]; {
		case n.keyword == nil:
			dst = append(dst, n.text...)
		case v.isInterval && needsCalendar(n.field):
			return nil, errNotForInterval
		case n.isNumber():
			dst = v.appendNumber(dst, n)
		default:
			dst = v.appendText(dst, n)
		}
	}
	return dst, nil
}

func needsCalendar(f field) bool {
	switch f {
	case dayOfWeek, isoDayOfWeek, offsetMinute, offsetHour, offset, zoneName, era, monthName, dayName:
		return true
	}
	return false
}

func (v *Value) appendNumber(dst []byte, n *node) []byte {
	number, width := v.number(n), n.width
	switch {
	case n.field == quarter && v.month == 0:
		return dst
	case n.field == fraction || n.field == millisecond || n.field == microsecond:
		if number < 0 { // Here the sign takes the place of a digit.
			width--
		}
	case n.field == commaYear:
		dst = append(appendSigned(dst, number/1000, 1), ',')
		number, width = number%1000, 3
		if number < 0 {
			width--
		}
	case n.fill && n.field != offsetMinute || n.field == secondOfDay:
		width = 1
	case number < 0 && (n.field == dayOfMonth || n.field == dayOfYear || n.field == weekOfYear):
		width--
	case number >= 0 && v.isInterval && (n.field == hour12 && v.hour < 0 || n.field == year && v.year < 0 && width > 1):
		width++ // The sign is gone, but its place remains.
	}
	dst = appendSigned(dst, number, width)
	if n.ordinal == "" || n.field == offsetMinute {
		return dst
	}
	suffix := "th"
	if last := max(number, -number) % 100; last/10 != 1 && last%10 <= 3 {
		suffix = [...]string{"th", "st", "nd", "rd"}[last%10]
	}
	if n.ordinal == "TH" {
		suffix = strings.ToUpper(suffix)
	}
	return append(dst, suffix...)
}

func appendSigned(dst []byte, n int64, width int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	return datetime.AppendPadded(dst, n, width)
}

func (v *Value) number(n *node) int64 {
	switch n.field {
	case century:
		if v.isInterval {
			return v.year / 100
		}
		return datetime.CountFromOne(v.year, 100)
	case year, commaYear:
		return v.lastDigits(v.year, n.width)
	case isoYear:
		y, _ := datetime.ISOWeek(v.date)
		return v.lastDigits(y, n.width)
	case quarter:
		return (v.month-1)/3 + 1
	case month:
		return v.month
	case weekOfYear:
		return (v.dayOfYear()-1)/7 + 1
	case weekOfMonth:
		return (v.day-1)/7 + 1
	case isoWeek:
		_, week := datetime.ISOWeek(v.date)
		return week
	case dayOfYear:
		return v.dayOfYear()
	case isoDayOfYear:
		_, week := datetime.ISOWeek(v.date)
		return (week-1)*7 + datetime.ISOWeekday(v.date)
	case dayOfMonth:
		return v.day
	case dayOfWeek:
		return datetime.Weekday(v.date) + 1
	case isoDayOfWeek:
		return datetime.ISOWeekday(v.date)
	case julianDay:
		return v.date - datetime.JulianEpoch
	case hour12:
		return cmp.Or(v.hour%12, 12)
	case hour24:
		return v.hour
	case minute:
		return v.minute
	case second:
		return v.second
	case secondOfDay:
		return v.hour*3600 + v.minute*60 + v.second
	case offsetMinute:
		return max(v.offset, -v.offset) / 60 % 60
	default:
		return v.micro / datetime.Pow10(datetime.MaxPrecision-n.width)
	}
}

// lastDigits shortens a year to fewer than four digits.
func (v *Value) lastDigits(y int64, digits int) int64 {
	if !v.isInterval {
		y = datetime.YearOfEra(y)
	}
	if digits < 4 {
		return y % datetime.Pow10(digits)
	}
	return y
}

func (v *Value) dayOfYear() int64 {
	if v.isInterval {
		return (v.year*12+v.month)*30 + v.day
	}
	return datetime.DayOfYear(v.date)
}

func (v *Value) appendText(dst []byte, n *node) []byte {
	var index int64
	switch n.field {
	case fixedFormat:
		return dst
	case zoneName:
		if v.location == nil {
			return dst
		}
		abbreviation, _ := datetime.ZoneAt(v.instant, v.location)
		if n.text == "tz" {
			abbreviation = strings.ToLower(abbreviation)
		}
		return append(dst, abbreviation...)
	case offset, offsetHour:
		return v.appendOffset(dst, n)
	case meridiem:
		index = max(v.hour%24/12, 0)
	case era:
		index = 1 - max(0, min(v.year, 1))
	case dayName:
		index = datetime.Weekday(v.date)
	case monthName:
		index = v.month - 1
	default:
		switch { // An interval's months count from either end of the year.
		case v.month == 0 && v.year == 0:
			return dst
		case v.month < 0 || v.month == 0 && v.year < 0:
			index = (v.month + 12) % 12
		default:
			index = (v.month + 11) % 12
		}
	}
	name := n.names[index]
	dst = append(dst, name...)
	if !n.fill && (!n.local || n.field == romanMonth) {
		dst = append(dst, "         "[:max(n.width-len(name), 0)]...)
	}
	return dst
}

func (v *Value) appendOffset(dst []byte, n *node) []byte {
	sign, size, width := byte('+'), v.offset, n.width
	if size < 0 {
		sign, size = '-', -size
	}
	if n.fill && n.field == offset {
		width = 1
	}
	dst = datetime.AppendPadded(append(dst, sign), size/3600, width)
	if n.field == offset && size%3600 != 0 {
		dst = datetime.AppendPadded(append(dst, ':'), size/60%60, 2)
	}
	return dst
}
