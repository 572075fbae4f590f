package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// Settings are what the text forms of dates and times depend on.
type Settings struct {
	Zone  *time.Location
	Style string    // ISO, SQL, Postgres or German
	Order string    // MDY, DMY or YMD
	Now   time.Time // What "now" and "today" mean.
}

func (s *Settings) wallClock() (date, clock, offset int64) {
	now, z := FromTime(s.Now), zone.Of(s.Zone)
	date, clock = WallClock(now, z)
	return date, clock, OffsetAt(now, z)
}

// ParseDate reads a date. A time and a zone may follow it, and are dropped.
func (s *Settings) ParseDate(text string) (int64, error) {
	if date, ok := isoDate(text); ok && len(text) == isoDateLen {
		return date, nil
	}
	d := decoder{settings: *s}
	switch err := d.decode(text); {
	case err != nil:
		return 0, explain(err, "date", text)
	case d.special.kind != unknownWord:
		return DateAt(d.special.timestamp(), utc)
	case !DateInRange(d.date()):
		return 0, DateOverflow(text)
	}
	return d.date(), nil
}

// DateOverflow is the error for text that names a day beyond the range of dates.
func DateOverflow(text string) error { return overflow(`date out of range: "%s"`, text) }

// timestamp returns the value of epoch or an infinity.
func (k keyword) timestamp() int64 {
	switch {
	case k.kind == epochWord:
		return UnixEpoch * MicrosPerDay
	case k.value < 0:
		return TimestampNegInfinity
	}
	return TimestampInfinity
}

// ParseTimestamp reads a timestamp, and drops any zone.
func (s *Settings) ParseTimestamp(text string) (int64, error) {
	if local, _, _, ok := isoTimestamp(text); ok {
		return local, nil
	}
	return s.parseTimestamp(text, "timestamp", false)
}

// ParseTimestampTZ reads an instant. Text without a zone is in the session's.
func (s *Settings) ParseTimestampTZ(text string) (int64, error) {
	switch local, offset, hasOffset, ok := isoTimestamp(text); {
	case ok && hasOffset:
		return local - offset*MicrosPerSecond, nil
	case ok:
		return FromLocal(local, zone.Of(s.Zone))
	}
	return s.parseTimestamp(text, "timestamp with time zone", true)
}

func (s *Settings) parseTimestamp(text, typeName string, zoned bool) (int64, error) {
	d := decoder{settings: *s}
	if err := d.decode(text); err != nil {
		return 0, explain(err, typeName, text)
	}
	if d.special.kind != unknownWord {
		return d.special.timestamp(), nil
	}
	if !zoned {
		d.zone = utc
	}
	ts, err := Instant(d.date(), d.clock(), d.zone)
	if err != nil {
		return 0, overflow(`timestamp out of range: "%s"`, text)
	}
	return ts, nil
}

// ParseTime reads a time, and drops any date and zone.
func (s *Settings) ParseTime(text string) (int64, error) {
	if clock, rest, ok := isoClock(text); ok && rest == "" {
		return clock, nil
	}
	t, err := s.parseTime(text, "time")
	return t.Clock, err
}

// ParseTimeTZ reads a time with its offset. Text without a zone takes the session's offset on that day, or today.
func (s *Settings) ParseTimeTZ(text string) (TimeTZ, error) {
	return s.parseTime(text, "time with time zone")
}

func (s *Settings) parseTime(text, typeName string) (TimeTZ, error) {
	d := decoder{settings: *s, timeOnly: true}
	if err := d.decode(text); err != nil {
		return TimeTZ{}, explain(err, typeName, text)
	}
	return TimeTZ{d.clock(), OffsetOn(d.date(), d.clock(), d.zone)}, nil
}

// ParseZone reads the zone argument of make_timestamptz. Unlike in AT TIME ZONE, a bare offset counts eastward.
func ParseZone(text string, session *time.Location) (zone.Zone, error) {
	if isDigit(scanner(text).peek()) {
		return zone.Zone{}, pgerror.New(pgerror.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, text).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	}
	switch offset, err := readOffset(text); {
	case err == nil:
		return zone.Fixed(offset), nil
	case errors.Is(err, offsetOverflow):
		return zone.Zone{}, pgerror.New(pgerror.InvalidParameterValue, `numeric time zone "%s" out of range`, text)
	}
	return zone.Find(text, session)
}

// ResolveTimeZone returns the location that a value of the TimeZone setting names: an IANA name, a POSIX rule, a
// number of hours east, or INTERVAL '...'. Its String is the value that SHOW prints.
func ResolveTimeZone(value string) (*time.Location, error) {
	const keyword = "interval"
	invalid := pgerror.New(pgerror.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, value)
	seconds, err := strconv.ParseFloat(strings.TrimLeft(value, Spaces), 64)
	switch {
	case err == nil:
		seconds *= 3600
	case len(value) > len(keyword) && strings.EqualFold(value[:len(keyword)], keyword):
		iv, err := ParseInterval(strings.Trim(value[len(keyword):], Spaces+"'"), AllFields, "")
		switch {
		case err != nil:
			return nil, err
		case iv.Months != 0:
			return nil, invalid.WithDetail("Cannot specify months in time zone interval.")
		case iv.Days != 0:
			return nil, invalid.WithDetail("Cannot specify days in time zone interval.")
		}
		seconds = float64(iv.Micros / MicrosPerSecond)
	default:
		if loc := zone.Load(value); loc != nil {
			return loc, nil
		}
		return nil, invalid
	}
	if math.Abs(seconds) < math.MaxInt32 {
		if loc := zone.LoadOffset(int64(seconds)); loc != nil {
			return loc, nil
		}
	}
	return nil, invalid.WithDetail("UTC timezone offset is out of range.")
}
