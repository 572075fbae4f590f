package template

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// A calendar is one of the two ways to name a day, which a template may not mix.
type calendar uint8

const (
	gregorian calendar = iota + 1
	isoWeeks
)

var calendars = [fixedFormat + 1]calendar{
	year: gregorian, commaYear: gregorian, month: gregorian, monthName: gregorian, romanMonth: gregorian,
	weekOfYear: gregorian, weekOfMonth: gregorian, dayOfYear: gregorian, dayOfMonth: gregorian, dayOfWeek: gregorian,
	isoYear: isoWeeks, isoWeek: isoWeeks, isoDayOfYear: isoWeeks, isoDayOfWeek: isoWeeks,
}

// A scanner collects the fields of one text.
type scanner struct {
	session *time.Location
	text    string
	pos     int
	// exact is set from FX on. Until then, white space is free and separators need not match.
	exact bool
	// slack is how many more characters have been skipped since the last field than the template had.
	slack int

	// values are by field, with zero for one that is absent. Synonyms, such as year and isoYear, share the first.
	values     [fixedFormat]int64
	calendar   calendar
	twelveHour bool
	yearDigits int
	precision  int32
	offsetSign int64
	zone       *zone.Zone
}

func badFormat(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.InvalidDatetimeFormat, format, args...)
}

func invalidValue(value string, n *node) *pgerror.Error {
	return badFormat(`invalid value "%s" for "%s"`, value, n.text)
}

func (s *scanner) rest() string { return s.text[s.pos:] }

func (s *scanner) accept(set string) bool {
	found := s.pos < len(s.text) && strings.IndexByte(set, s.text[s.pos]) >= 0
	if found {
		s.pos++
	}
	return found
}

func (s *scanner) skipCharacter() {
	_, size := utf8.DecodeRuneInString(s.rest())
	s.pos += size
}

func (s *scanner) skipFreeSpace() {
	for !s.exact && s.accept(datetime.Spaces) {
		s.slack++
	}
}

// scan stops at the end of the text or of the template, whichever comes first.
func (s *scanner) scan(t Template) error {
	for i := 0; i < len(t) && s.pos < len(s.text); i++ {
		n := &t[i]
		if n.keyword == nil {
			if i == 0 {
				s.skipFreeSpace()
			}
			s.skipLiteral(n)
			continue
		}
		s.exact = s.exact || n.field == fixedFormat
		s.skipFreeSpace()
		if c := calendars[n.field]; c != 0 {
			if s.calendar = cmp.Or(s.calendar, c); s.calendar != c {
				return badFormat("invalid combination of date conventions").
					WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
			}
		}
		if err := s.scanField(n, n.fill || n.ordinal != "" || !t[i+1:].startsWithDigit()); err != nil {
			return err
		}
		if n.ordinal != "" && n.isNumber() {
			s.skipCharacter()
			s.skipCharacter()
		}
		s.slack = 0
		s.skipFreeSpace()
	}
	return nil
}

func (t Template) startsWithDigit() bool {
	return len(t) > 0 && (t[0].keyword != nil && t[0].isNumber() || t[0].keyword == nil && isDigit(t[0].text[0]))
}

func (s *scanner) skipLiteral(n *node) {
	switch {
	case s.exact:
		s.skipCharacter()
	case !n.quoted && isSeparator(n.text[0]):
		if s.pos < len(s.text) && isSeparator(s.text[s.pos]) {
			s.pos++
		} else {
			s.slack--
		}
	case s.slack > 0:
		s.slack--
	default:
		s.skipCharacter()
	}
}

// scanField reads one field. A number that is delimited takes all the digits it finds, and any other its width.
func (s *scanner) scanField(n *node, delimited bool) error {
	switch n.field {
	case fixedFormat:
		return nil
	case commaYear:
		return s.scanCommaYear(n)
	case zoneName, offset, offsetHour:
		return s.scanZone(n, delimited)
	case meridiem, era, monthName, romanMonth, dayName:
		return s.scanName(n)
	}
	value, length, err := s.integer(n, n.width, delimited)
	if err != nil {
		return err
	}
	target := n.field
	switch n.field {
	case quarter: // It does not say which day, so it is not used.
		return nil
	case year, isoYear:
		if target, s.yearDigits = year, n.width; n.width < 4 && length < 4 {
			value = nearest2020(value)
		}
	case isoWeek:
		target = weekOfYear
	case isoDayOfYear:
		target = dayOfYear
	case isoDayOfWeek:
		if target, value = dayOfWeek, value+1; value > 7 {
			value = 1
		}
	case hour12:
		target, s.twelveHour = hour24, true
	case millisecond:
		value *= datetime.Pow10(max(3-length, 0))
	case fraction, microsecond:
		target, value = microsecond, value*datetime.Pow10(max(datetime.MaxPrecision-length, 0))
		if n.field == fraction {
			s.precision = int32(n.width)
		}
	case offsetMinute:
		s.offsetSign = cmp.Or(s.offsetSign, 1)
	}
	return s.set(target, value, n)
}

// nearest2020 completes a year of up to three digits.
func nearest2020(y int64) int64 {
	switch {
	case y < 70, 100 <= y && y < 520:
		return y + 2000
	case y < 100:
		return y + 1900
	}
	return y + 1000
}

func (s *scanner) set(f field, value int64, n *node) error {
	if s.values[f] != 0 && s.values[f] != value {
		return badFormat(`conflicting values for "%s" field in formatting string`, n.text).
			WithDetail("This value contradicts a previous setting for the same field type.")
	}
	s.values[f] = value
	return nil
}

// leadingInteger returns the signed digits that start text, if any.
func leadingInteger(text string) string {
	start := 0
	if text != "" && (text[0] == '-' || text[0] == '+') {
		start = 1
	}
	end := start
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	if end == start {
		return ""
	}
	return text[:end]
}

// integer reads a number, and returns it with the count of characters that it took.
func (s *scanner) integer(n *node, width int, delimited bool) (value int64, length int, err error) {
	const hint = `If your source string is not fixed-width, try using the "FM" modifier.`
	text := strings.TrimLeft(s.rest(), datetime.Spaces)
	window := text[:min(width, len(text))]
	number := leadingInteger(text)
	if !delimited {
		switch number = leadingInteger(window); {
		case len(window) < width:
			return 0, 0, badFormat(`source string too short for "%s" formatting field`, n.text).
				WithDetail("Field requires %d characters, but only %d remain.", width, len(window)).WithHint(hint)
		case number != "" && len(number) < width:
			return 0, 0, invalidValue(strings.ToValidUTF8(window, ""), n).
				WithDetail("Field requires %d characters, but only %d could be parsed.", width, len(number)).WithHint(hint)
		}
	}
	if number == "" {
		return 0, 0, invalidValue(strings.ToValidUTF8(window, ""), n).WithDetail("Value must be an integer.")
	}
	if value, err = strconv.ParseInt(number, 10, 32); err != nil {
		return 0, 0, valueOutOfRange(n).WithDetail("Value must be in the range -2147483648 to 2147483647.")
	}
	length = len(s.rest()) - len(text) + len(number)
	s.pos += length
	return value, length, nil
}

func valueOutOfRange(n *node) *pgerror.Error {
	return pgerror.New(pgerror.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, n.text)
}

func (s *scanner) scanCommaYear(n *node) error {
	thousands := leadingInteger(s.rest())
	rest, hasComma := strings.CutPrefix(s.rest()[len(thousands):], ",")
	units := leadingInteger(rest[:min(3, len(rest))])
	if thousands == "" || !hasComma || units == "" {
		return invalidValue(s.rest(), n)
	}
	high, _ := strconv.ParseInt(thousands, 10, 32)
	low, _ := strconv.ParseInt(units, 10, 32)
	value := high*1000 + low
	if value != int64(int32(value)) {
		return valueOutOfRange(n)
	}
	s.pos, s.yearDigits = s.pos+len(thousands+","+units), 4
	return s.set(year, value, n)
}

func (s *scanner) scanName(n *node) error {
	index, length, rest := int64(0), 0, s.rest()
	for i, name := range n.names {
		if length < len(name) && len(name) <= len(rest) && strings.EqualFold(rest[:len(name)], name) {
			index, length = int64(i), len(name)
		}
	}
	if length == 0 {
		if end := strings.IndexAny(rest, datetime.Spaces); end >= 0 {
			rest = rest[:end]
		}
		return invalidValue(rest, n).WithDetail("The given value did not match any of the allowed values for this field.")
	}
	s.pos += length
	switch n.field {
	case dayName:
		return s.set(dayOfWeek, index+1, n)
	case monthName, romanMonth:
		return s.set(month, index+1, n)
	}
	s.twelveHour = s.twelveHour || n.field == meridiem
	return s.set(n.field, index, n)
}

// scanZone reads an abbreviation if the field allows one, and otherwise an offset.
func (s *scanner) scanZone(n *node, delimited bool) error {
	if rest := s.rest(); n.field == zoneName && rest != "" && isLetter(rest[0]) {
		for length := min(len(rest), zone.MaxAbbreviationLen); length > 0; length-- {
			if abbreviation, ok := zone.FindAbbreviation(rest[:length], s.session); ok {
				s.pos, s.zone, s.offsetSign = s.pos+length, &abbreviation.Zone, 0
				return nil
			}
		}
		return invalidValue(rest, n).WithDetail("Time zone abbreviation is not recognized.")
	}
	// A minus that was skipped as a spare separator is the sign after all.
	if s.offsetSign = 1; !s.accept("+ ") && (s.accept("-") || s.slack > 0 && s.text[s.pos-1] == '-') {
		s.offsetSign = -1
	}
	part := func(f field) error {
		value, _, err := s.integer(n, 2, delimited)
		if err != nil {
			return err
		}
		return s.set(f, value, n)
	}
	if err := part(offsetHour); err != nil || n.field == offsetHour || !s.accept(":") {
		return err
	}
	return part(offsetMinute)
}
