package template

import (
	"cmp"
	"time"

	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// ParseDate reads a date as the template describes.
func (t Template) ParseDate(text string, session *time.Location) (int64, error) {
	s := scanner{session: session, text: text}
	date, _, _, err := s.read(t)
	if err == nil && !datetime.DateInRange(date) {
		return 0, datetime.DateOverflow(text)
	}
	return date, err
}

// ParseTimestamp reads an instant as the template describes. Text without a zone is in the session's.
func (t Template) ParseTimestamp(text string, session *time.Location) (int64, error) {
	s := scanner{session: session, text: text, precision: datetime.MaxPrecision}
	date, clock, z, err := s.read(t)
	if err != nil {
		return 0, err
	}
	ts, err := datetime.Instant(date, clock, z)
	return datetime.Round(ts, s.precision), err
}

func (s *scanner) read(t Template) (date, clock int64, z zone.Zone, err error) {
	if err = s.scan(t); err == nil {
		clock, err = s.clock()
	}
	if err == nil {
		date, err = s.date()
	}
	switch hours, minutes := s.values[offsetHour], s.values[offsetMinute]; {
	case err != nil:
	case min(hours, minutes) < 0 || minutes > 59 || hours*3600 > datetime.MaxOffset:
		err = datetime.OffsetOverflow(s.text)
	case s.offsetSign != 0:
		z = zone.Fixed(s.offsetSign * (hours*3600 + minutes*60))
	case s.zone != nil:
		z = *s.zone
	default:
		z = zone.Of(s.session)
	}
	return date, clock, z, err
}

func (s *scanner) clock() (int64, error) {
	v := &s.values
	h, m, sec := cmp.Or(v[hour24], v[secondOfDay]/3600), cmp.Or(v[minute], v[secondOfDay]/60%60), cmp.Or(v[second], v[secondOfDay]%60)
	if s.twelveHour {
		if h < 1 || h > 12 {
			return 0, badFormat(`hour "%d" is invalid for the 12-hour clock`, h).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		h = h%12 + 12*v[meridiem]
	}
	micro := v[millisecond]*1000 + v[microsecond]
	if min(h, m, sec, micro) < 0 || h > 23 || max(m, sec) > 59 || micro >= datetime.MicrosPerSecond {
		return 0, datetime.FieldOverflow(s.text)
	}
	return datetime.ClockOf(h, m, sec, micro), nil
}

// year combines the year, the century and the era. With none of them it is 1 BC.
func (s *scanner) year() int64 {
	eraSign := 1 - 2*s.values[era]
	y, c := s.values[year], s.values[century]*eraSign
	switch {
	case c == 0 || y != 0 && s.yearDigits > 2:
		y *= eraSign
	case y == 0 && c > 0:
		y = c*100 - 99
	case y%100 == 0:
		y = c * 100
	case c > 0:
		y = (c-1)*100 + y%100
	default:
		y = (c+1)*100 - y%100
	}
	if y < 0 {
		return y + 1
	}
	return y
}

// date lets each field override the less specific ones.
func (s *scanner) date() (int64, error) {
	v := &s.values
	y, m, d := s.year(), int64(1), int64(1)
	hasYear := v[year] != 0 || v[century] != 0
	if y != int64(int32(y)) {
		return 0, datetime.FieldOverflow(s.text)
	}
	setDate := func(date int64) {
		y, m, d = datetime.Civil(date)
		hasYear = true
	}
	if v[julianDay] != 0 {
		setDate(datetime.JulianEpoch + v[julianDay])
	}
	ordinal := v[dayOfYear]
	switch week := v[weekOfYear]; {
	case week != 0 && s.calendar == isoWeeks:
		setDate(datetime.ISOYearStart(y) + (week-1)*7 + (cmp.Or(v[dayOfWeek], 2)+5)%7)
	case week != 0:
		ordinal = (week-1)*7 + 1
	}
	if v[weekOfMonth] != 0 {
		d = (v[weekOfMonth]-1)*7 + 1
	} else {
		d = cmp.Or(v[dayOfMonth], d)
	}
	m = cmp.Or(v[month], m)

	switch {
	case ordinal == 0 || m > 1 && d > 1:
	case y == 0 && v[era] == 0:
		return 0, badFormat("cannot calculate day of year without year information")
	case s.calendar == isoWeeks:
		setDate(datetime.ISOYearStart(y) + ordinal - 1)
	default:
		ordinalYear, ordinalMonth, ordinalDay := datetime.Civil(datetime.DateOf(y, 1, ordinal))
		if ordinalYear != y {
			return 0, datetime.FieldOverflow(s.text)
		}
		if m <= 1 {
			m = ordinalMonth
		}
		if d <= 1 {
			d = ordinalDay
		}
	}
	// Without a year, a day past the end of its month runs into the next.
	if m < 1 || m > 12 || d < 1 || d > 31 || hasYear && d > datetime.DaysIn(y, m) {
		return 0, datetime.FieldOverflow(s.text)
	}
	return datetime.DateOf(y, m, d), nil
}
