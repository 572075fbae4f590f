package datetime

import (
	"strings"

	"github.com/tarn/tarn/sql/types/datetime/zone"
)

// parts is a set of the things that input can state. Stating one twice is an error.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	clockPart
	zonePart
	daylightPart
	meridiemPart
	eraPart
	weekdayPart

	dateParts = yearPart | monthPart | dayPart
)

// A decoder reads the tokens of a date, a time or both from left to right. What a token means depends on which
// parts are still missing.
type decoder struct {
	settings Settings
	timeOnly bool // The type is a time: a date is optional, and serves only to resolve the zone.

	seen     parts
	repeated bool
	label    keyword // A word that awaits its number.
	special  keyword // Epoch or an infinity, which stands for the whole value.

	year, month, day, dayOfYear int64
	hour, minute, second, micro int64
	halfDay, era                int64
	namedMonth                  bool
	shortYear                   bool // It has at most two digits, and so lacks its century.
	exactYear                   bool // It was computed rather than written, and so needs no era.

	zone        zone.Zone
	zoneByName  bool
	daylightAdd bool
}

func (d *decoder) has(p parts) bool { return d.seen&p == p }

func (d *decoder) mark(p parts) {
	d.repeated = d.repeated || d.seen&p != 0
	d.seen |= p
}

func (d *decoder) date() int64  { return DateOf(d.year, d.month, d.day) }
func (d *decoder) clock() int64 { return ClockOf(d.hour, d.minute, d.second, d.micro) }

func (d *decoder) setDate(date int64) {
	d.year, d.month, d.day = Civil(date)
	d.exactYear = true
	d.mark(dateParts)
}

func (d *decoder) setClock(clock int64) {
	d.hour, d.minute, d.second, d.micro = ClockFields(clock)
	d.mark(clockPart)
}

func (d *decoder) setZone(z zone.Zone) {
	d.zone = z
	d.mark(zonePart)
}

func (d *decoder) decode(text string) error {
	tokens, err := lex(make([]token, 0, maxTokens), text)
	if err != nil {
		return err
	}
	// A time's first token is a date only if something that looks like a time or a zone is left.
	last := len(tokens) - 1
	leadingDate := last > 0 && (tokens[last].kind == dateToken || tokens[0].kind == dateToken && tokens[1].kind == clockToken)
	for i, t := range tokens {
		switch t.kind {
		case dateToken:
			err = d.delimited(t.text, i == 0 && leadingDate)
		case clockToken:
			err = d.colonClock(t.text)
		case signedToken:
			err = d.offset(t.text)
		case numberToken:
			err = d.number(t.text, i == 0 && leadingDate)
		case wordToken:
			err = d.word(t.text)
		}
		if err != nil {
			return err
		}
		if d.repeated {
			return badSyntax
		}
	}
	if d.label.kind != unknownWord {
		return badSyntax
	}
	if d.special.kind != unknownWord {
		return nil
	}
	return d.finish()
}

// takeLabel returns the word that awaits a number, and forgets it.
func (d *decoder) takeLabel() keyword {
	label := d.label
	d.label = keyword{}
	return label
}

var julianLabel = keyword{labelWord, int64(Julian)}

// delimited reads a token of kind dateToken.
func (d *decoder) delimited(text string, leadingDate bool) error {
	label := d.takeLabel()
	switch {
	case label == julianLabel && !d.timeOnly:
		s := scanner(text)
		if err := d.julianDay(&s); err != nil {
			return err
		}
		d.setClock(0)
		return d.offset(string(s))
	case label.kind == labelWord:
		return badSyntax
	case d.timeOnly && leadingDate, !d.timeOnly && label.kind != timeWord && !d.has(monthPart|dayPart):
		return d.delimitedDate(text)
	case isDigit(text[0]) || label.kind == timeWord:
		at := strings.IndexByte(text, '-')
		if at < 0 || d.has(clockPart) {
			return badSyntax
		}
		if err := d.offset(text[at:]); err != nil {
			return err
		}
		return d.compact(text[:at], d.timeOnly)
	case !d.zoneNamed(text):
		return zone.NotRecognized(text)
	}
	return nil
}

func (d *decoder) zoneNamed(name string) bool {
	loc := zone.Load(name)
	if d.zoneByName = loc != nil; d.zoneByName {
		d.setZone(zone.Of(loc))
	}
	return d.zoneByName
}

func (d *decoder) julianDay(s *scanner) error {
	day, fits := s.integer(32)
	if !fits {
		return fieldOverflow
	}
	d.setDate(JulianEpoch + day)
	return nil
}

// delimitedDate reads a whole date from one token. A month's name is read first, since it settles the order.
func (d *decoder) delimitedDate(text string) error {
	numbers, namedMonth := make([]string, 0, 3), false
	for s := scanner(text); s != ""; s = s[min(1, len(s)):] {
		s.run("+-/_.:")
		if number := s.run(digits); number != "" {
			numbers = append(numbers, number)
			continue
		}
		word := keywords[s.run(letters)]
		if word.kind != monthWord {
			return badSyntax
		}
		d.month, namedMonth = word.value, true
		d.mark(monthPart)
	}
	for _, number := range numbers {
		if d.repeated {
			return badSyntax
		}
		if err := d.dateField(number, namedMonth); err != nil {
			return err
		}
	}
	if d.seen&^zonePart != dateParts {
		return badSyntax
	}
	return nil
}

// number reads a token of kind numberToken.
func (d *decoder) number(text string, leadingDate bool) error {
	whole, _, hasPoint := strings.Cut(text, ".")
	switch label := d.takeLabel(); {
	case label == julianLabel:
		s := scanner(text)
		if err := d.julianDay(&s); err != nil || !hasPoint {
			return err
		}
		fraction, err := s.fraction()
		d.setClock(int64(fraction * float64(MicrosPerDay)))
		return err
	case label.kind == labelWord:
		return badSyntax
	case label.kind == timeWord:
		return d.compact(text, true)
	case hasPoint && (d.timeOnly && leadingDate || !d.timeOnly && d.seen&dateParts == 0):
		return d.delimitedDate(text)
	case d.timeOnly, hasPoint && len(whole) > 2, len(text) >= 6 && (d.seen&dateParts == 0 || !d.has(clockPart)):
		return d.compact(text, d.timeOnly)
	}
	return d.dateField(text, d.namedMonth)
}

// dateField reads a number as the next part of a date or, once the date is whole, as a time.
func (d *decoder) dateField(text string, namedMonth bool) (err error) {
	s := scanner(text)
	n, fits := s.integer(32)
	switch {
	case !fits:
		return fieldOverflow
	case len(s) == len(text):
		return badSyntax
	case s != "":
		if d.micro, err = s.fractionalMicros(); err != nil {
			return err
		}
	}
	long := len(text) >= 3
	likeYear := long || d.settings.Order == "YMD"
	switch known := d.seen & dateParts; {
	case known == dateParts:
		return d.compact(text, true)
	case known == yearPart && len(text) == 3 && 1 <= n && n <= 366:
		d.dayOfYear = n
		d.mark(monthPart | dayPart)
	case known == yearPart|monthPart && namedMonth && long && d.shortYear: // 08-Jan-1999: the first number was the day.
		d.day, d.year, d.shortYear = d.year, n, false
		d.mark(dayPart)
	case known == monthPart|dayPart, likeYear && (known == 0 || known == monthPart && namedMonth):
		d.year, d.shortYear = n, !long
		d.mark(yearPart)
	case known&monthPart != 0, known == 0 && d.settings.Order == "DMY":
		d.day = n
		d.mark(dayPart)
	case known == yearPart|dayPart:
		return badSyntax
	default:
		d.month = n
		d.mark(monthPart)
	}
	return nil
}

// compact reads fields that run together: yyyymmdd or yymmdd while a date is wanted, else hhmmss or hhmm.
func (d *decoder) compact(text string, clockOnly bool) (err error) {
	s := scanner(text)
	whole := s.run(digits)
	field := func(text scanner) int64 {
		n, _ := text.integer(32)
		return n
	}
	switch n := len(whole); {
	case s == "" && n >= 6 && !clockOnly && !d.has(dateParts):
		d.year, d.month, d.day = field(scanner(whole[:n-4])), field(scanner(whole[n-4:n-2])), field(scanner(whole[n-2:]))
		d.shortYear = n == 6
		d.mark(dateParts)
	case n == 6 || n == 4:
		d.hour, d.minute, d.second = field(scanner(whole[:2])), field(scanner(whole[2:4])), field(scanner(whole[4:]))
		d.micro, err = s.fractionalMicros()
		d.mark(clockPart)
	default:
		return badSyntax
	}
	return err
}

func (d *decoder) colonClock(text string) (err error) {
	if d.takeLabel().kind == labelWord {
		return badSyntax
	}
	if d.hour, d.minute, d.second, d.micro, err = readClock(text, false); err != nil {
		return err
	}
	if !d.timeOnly && !IsValidClock(d.hour, d.minute, d.second, d.micro) {
		return fieldOverflow
	}
	d.mark(clockPart)
	return nil
}

// readClock reads h:m, m:s.f or h:m:s.f. The hours have no limit. With noHours, two fields are always m:s.
func readClock(text string, noHours bool) (hour, minute, second, micro int64, err error) {
	s := scanner(text)
	hour, hourFits := s.integer(64)
	if !s.accept(':') {
		return 0, 0, 0, 0, badSyntax
	}
	minute, _ = s.integer(32)
	if s.accept(':') {
		second, _ = s.integer(32)
	} else if s != "" || noHours {
		hour, minute, second = 0, hour, minute
	}
	if micro, err = s.fractionalMicros(); err == nil && (!hourFits || min(minute, second) < 0 || minute > 59 || second > 60) {
		err = fieldOverflow
	}
	return hour, minute, second, micro, err
}

func (d *decoder) offset(text string) error {
	offset, err := readOffset(text)
	d.setZone(zone.Fixed(offset))
	return err
}

// readOffset reads a sign and then h, hhmm, h:m or h:m:s.
func readOffset(text string) (int64, error) {
	s := scanner(text)
	if !s.accept('+') && !s.accept('-') {
		return 0, badSyntax
	}
	var minute, second int64
	hour, _ := s.integer(32)
	if s.accept(':') {
		if minute, _ = s.integer(32); s.accept(':') {
			second, _ = s.integer(32)
		}
	} else if s == "" && len(text) > len("+hh") {
		hour, minute = hour/100, hour%100
	}
	switch offset := hour*3600 + minute*60 + second; {
	case min(hour, minute, second) < 0 || max(minute, second) > 59 || offset > MaxOffset:
		return 0, offsetOverflow
	case s != "":
		return 0, badSyntax
	case text[0] == '-':
		return -offset, nil
	default:
		return offset, nil
	}
}

func (d *decoder) word(text string) error {
	word, isKeyword := keywords[text]
	if !isKeyword {
		if abbreviation, ok := zone.FindAbbreviation(text, d.settings.Zone); ok {
			d.setZone(abbreviation.Zone)
			if abbreviation.Daylight {
				d.mark(daylightPart)
			}
		} else if !d.zoneNamed(text) {
			return badSyntax
		}
		return nil
	}
	switch word.kind {
	case noiseWord:
	case meridiemWord:
		d.halfDay = word.value
		d.mark(meridiemPart)
	case eraWord:
		d.era = word.value
		d.mark(eraPart)
	case daylightWord:
		d.daylightAdd = true
		d.mark(daylightPart)
	case labelWord, timeWord:
		if d.label.kind != unknownWord || word.kind == timeWord && !d.timeOnly && !d.has(dateParts) {
			return badSyntax
		}
		d.label = word
	case midnightWord:
		d.setClock(0)
		d.setZone(zone.Fixed(0))
	case nowWord:
		date, clock, offset := d.settings.wallClock()
		if d.setClock(clock); !d.timeOnly {
			d.setDate(date)
			d.setZone(zone.Fixed(offset))
		}
	default:
		if d.timeOnly {
			return badSyntax
		}
		d.dateWord(word)
	}
	return nil
}

func (d *decoder) dateWord(word keyword) {
	switch word.kind {
	case weekdayWord:
		d.mark(weekdayPart)
	case dayWord:
		today, _, _ := d.settings.wallClock()
		d.setDate(today + word.value)
	case monthWord:
		if d.seen&(monthPart|dayPart) == monthPart && !d.namedMonth && 1 <= d.month && d.month <= 31 {
			d.day = d.month // 8 January: the number was taken for the month.
			d.mark(dayPart)
		} else {
			d.mark(monthPart)
		}
		d.month, d.namedMonth = word.value, true
	default:
		d.special = word
		d.mark(dateParts | clockPart | zonePart)
	}
}

// finish checks the parts against each other, and fills in what they leave to convention.
func (d *decoder) finish() error {
	if err := d.finishDate(); err != nil {
		return err
	}
	if d.has(meridiemPart) {
		if d.hour > 12 {
			return fieldOverflow
		}
		d.hour = d.hour%12 + d.halfDay
	}
	switch {
	case d.timeOnly && !IsValidClock(d.hour, d.minute, d.second, d.micro):
		return fieldOverflow
	case d.timeOnly && !d.has(clockPart), !d.timeOnly && !d.has(dateParts):
		return badSyntax
	case d.daylightAdd && (!d.has(zonePart) || d.zoneByName || !d.zone.IsFixed()):
		return badSyntax
	case d.daylightAdd:
		d.zone = zone.Fixed(d.zone.OffsetAt(0) + 3600)
	case !d.has(zonePart):
		d.zone = zone.Of(d.settings.Zone)
	}
	if !d.has(dateParts) {
		if d.zoneByName && !d.zone.IsFixed() {
			return badSyntax
		}
		today, _, _ := d.settings.wallClock()
		d.setDate(today)
	}
	return nil
}

func (d *decoder) finishDate() error {
	switch {
	case !d.has(yearPart) || d.exactYear:
	case d.shortYear && d.era >= 0:
		d.year = 1970 + floorMod(d.year-70, 100)
	case d.year == 0:
		return fieldOverflow
	case d.era < 0:
		d.year = 1 - d.year
	}
	if d.dayOfYear != 0 {
		d.year, d.month, d.day = Civil(DateOf(d.year, 1, d.dayOfYear))
	}
	switch {
	case d.has(monthPart) && (d.month < 1 || d.month > 12), d.has(dayPart) && (d.day < 1 || d.day > 31):
		return monthDayOverflow
	case d.has(dateParts) && d.day > DaysIn(d.year, d.month):
		return fieldOverflow
	}
	return nil
}
