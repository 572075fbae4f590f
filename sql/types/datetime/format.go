package datetime

import (
	"strconv"
	"time"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// AppendPadded appends a number that is not negative, with leading zeros up to a width.
func AppendPadded(dst []byte, n int64, width int) []byte {
	if width == 2 && n < 100 {
		return appendTwo(dst, n)
	}
	for rest := n / 10; width > 1; rest, width = rest/10, width-1 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return decimal.AppendInt(dst, n)
}

func appendTwo(dst []byte, n int64) []byte { return append(dst, '0'+byte(n)/10, '0'+byte(n)%10) }

func appendYear(dst []byte, year int64) []byte {
	if year = YearOfEra(year); year < 10_000 {
		return appendTwo(appendTwo(dst, year/100), year%100)
	}
	return strconv.AppendInt(dst, year, 10)
}

func appendEra(dst []byte, year int64) []byte {
	if year <= 0 {
		return append(dst, " BC"...)
	}
	return dst
}

func appendInfinity(dst []byte, sign int64) []byte {
	if sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

// appendFraction appends the microseconds of a second, without trailing zeros.
func appendFraction(dst []byte, micro int64) []byte {
	if micro == 0 {
		return dst
	}
	dst = appendTwo(appendTwo(appendTwo(append(dst, '.'), micro/10_000), micro/100%100), micro%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// appendAfterHour appends the minutes and seconds of a length of time, without its sign.
func appendAfterHour(dst []byte, micros int64) []byte {
	_, minute, second, micro := ClockFields(abs(micros % MicrosPerHour))
	return appendFraction(appendTwo(append(appendTwo(append(dst, ':'), minute), ':'), second), micro)
}

// AppendTime appends a time, which is the same in every style.
func AppendTime(dst []byte, clock int64) []byte {
	return appendAfterHour(appendTwo(dst, clock/MicrosPerHour), clock)
}

// AppendTimeTZ appends a time with its offset.
func AppendTimeTZ(dst []byte, t TimeTZ) []byte {
	return appendOffset(AppendTime(dst, t.Clock), t.Offset)
}

func appendOffset(dst []byte, offset int64) []byte {
	if offset < 0 {
		dst, offset = append(dst, '-'), -offset
	} else {
		dst = append(dst, '+')
	}
	dst = AppendPadded(dst, offset/3600, 2)
	if offset%3600 != 0 {
		dst = appendTwo(append(dst, ':'), offset/60%60)
	}
	if offset%60 != 0 {
		dst = appendTwo(append(dst, ':'), offset%60)
	}
	return dst
}

// AppendDate appends a date.
func (s *Settings) AppendDate(dst []byte, date int64) []byte {
	if !IsFiniteDate(date) {
		return appendInfinity(dst, date)
	}
	year, month, day := Civil(date)
	return appendEra(s.appendNumericDate(dst, year, month, day), year)
}

func (s *Settings) appendNumericDate(dst []byte, year, month, day int64) []byte {
	separator := byte('-')
	switch s.Style {
	case "ISO":
		return appendTwo(append(appendTwo(append(appendYear(dst, year), '-'), month), '-'), day)
	case "SQL":
		separator = '/'
	case "German":
		separator = '.'
	}
	first, second := month, day
	if s.Style == "German" || s.Order == "DMY" {
		first, second = day, month
	}
	return appendYear(append(appendTwo(append(appendTwo(dst, first), separator), second), separator), year)
}

// AppendTimestamp appends a timestamp without a zone.
func (s *Settings) AppendTimestamp(dst []byte, ts int64) []byte {
	if !IsFinite(ts) {
		return appendInfinity(dst, ts)
	}
	return appendEra(s.appendWallClock(dst, ts))
}

// AppendTimestampTZ appends an instant as it is seen in the session's zone.
func (s *Settings) AppendTimestampTZ(dst []byte, ts int64) []byte {
	if !IsFinite(ts) {
		return appendInfinity(dst, ts)
	}
	offset := OffsetAt(ts, zone.Of(s.Zone))
	dst, year := s.appendWallClock(dst, ts+offset*MicrosPerSecond)
	if s.Style == "ISO" {
		dst = appendOffset(dst, offset)
	} else {
		abbreviation, _ := ZoneAt(ts, s.Zone)
		dst = append(append(dst, ' '), abbreviation[:min(len(abbreviation), zone.MaxAbbreviationLen)]...)
	}
	return appendEra(dst, year)
}

func (s *Settings) appendWallClock(dst []byte, local int64) (_ []byte, year int64) {
	date, clock := Split(local)
	year, month, day := Civil(date)
	if s.Style != "Postgres" {
		return AppendTime(append(s.appendNumericDate(dst, year, month, day), ' '), clock), year
	}
	dst = append(append(dst, time.Weekday(Weekday(date)).String()[:3]...), ' ')
	if name := time.Month(month).String()[:3]; s.Order == "DMY" {
		dst = append(append(appendTwo(dst, day), ' '), name...)
	} else {
		dst = appendTwo(append(append(dst, name...), ' '), day)
	}
	return appendYear(append(AppendTime(append(dst, ' '), clock), ' '), year), year
}
