package datetime

// The functions here read the forms that programs write, without tokens or allocation. They decline whatever is
// unusual or wrong, and leave it to the decoder.

const (
	isoDateLen  = len("2006-01-02")
	isoClockLen = len("15:04:05")
)

// twoDigits returns the number at s[i:i+2], or one so far below zero that no sum with it is valid.
func twoDigits(s string, i int) int64 {
	tens, ones := s[i]-'0', s[i+1]-'0'
	if tens > 9 || ones > 9 {
		return -1 << 32
	}
	return int64(tens*10 + ones)
}

// isoDate reads the start of s.
func isoDate(s string) (date int64, ok bool) {
	if len(s) < isoDateLen || s[4] != '-' || s[7] != '-' {
		return 0, false
	}
	year, month, day := twoDigits(s, 0)*100+twoDigits(s, 2), twoDigits(s, 5), twoDigits(s, 8)
	if year < 1 || !IsValidDay(year, month, day) {
		return 0, false
	}
	return DateOf(year, month, day), true
}

// isoClock reads the start of s, with up to six fractional digits.
func isoClock(s string) (clock int64, rest string, ok bool) {
	if len(s) < isoClockLen || s[2] != ':' || s[5] != ':' {
		return 0, "", false
	}
	hour, minute, second := twoDigits(s, 0), twoDigits(s, 3), twoDigits(s, 6)
	if uint64(hour) > 23 || uint64(minute) > 59 || uint64(second) > 59 {
		return 0, "", false
	}
	clock, rest = ClockOf(hour, minute, second, 0), s[isoClockLen:]
	if rest != "" && rest[0] == '.' {
		rest = rest[1:]
		for unit := MicrosPerSecond / 10; unit > 0 && rest != "" && isDigit(rest[0]); unit /= 10 {
			clock, rest = clock+int64(rest[0]-'0')*unit, rest[1:]
		}
	}
	return clock, rest, true
}

// isoTimestamp reads a date, then perhaps a time, then perhaps Z, +hh or +hh:mm.
func isoTimestamp(s string) (local, offset int64, hasOffset, ok bool) {
	date, ok := isoDate(s)
	if !ok || len(s) == isoDateLen {
		return date * MicrosPerDay, 0, false, ok
	}
	clock, rest, ok := isoClock(s[isoDateLen+1:])
	if !ok || s[isoDateLen] != ' ' && s[isoDateLen] != 'T' {
		return 0, 0, false, false
	}
	if rest != "" && rest != "Z" {
		offset, ok = isoOffset(rest)
	}
	return date*MicrosPerDay + clock, offset, rest != "", ok
}

func isoOffset(s string) (offset int64, ok bool) {
	var minute int64
	if len(s) == len("+hh:mm") && s[3] == ':' {
		minute = twoDigits(s, 4)
	} else if len(s) != len("+hh") {
		return 0, false
	}
	offset = twoDigits(s, 1)*3600 + minute*60
	ok = uint64(offset) <= MaxOffset && minute < 60
	if s[0] == '-' {
		return -offset, ok
	}
	return offset, ok && s[0] == '+'
}
