package datetime

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/sql/pgerror"
)

// ParseInterval reads an interval. The fields say what numbers without a unit mean; the IntervalStyle says whether
// a leading minus covers everything.
func ParseInterval(text string, fields Fields, style string) (Interval, error) {
	var sum intervalSum
	err := sum.readWords(text, fields, style)
	if errors.Is(err, badSyntax) && !sum.overflowed {
		sum = intervalSum{}
		err = sum.readISO(scanner(text))
	}
	switch {
	case sum.overflowed || errors.Is(err, fieldOverflow):
		return Interval{}, pgerror.New(pgerror.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case err != nil:
		return Interval{}, explain(err, "interval", text)
	case sum.infinity != 0:
		return infiniteInterval(int(sum.infinity))
	}
	iv := Interval{sum.narrow(sum.years*12 + sum.months), sum.days, sum.micros}
	if sum.overflowed {
		return Interval{}, ErrIntervalRange
	}
	return iv, nil
}

// An intervalSum adds up the quantities in an interval's text.
type intervalSum struct {
	checked
	years, months, days, micros int64
	infinity                    int64 // Its sign, if the text is one.
}

// addQuantity adds whole+fraction units. The fraction spills into smaller fields, but from years only into months.
func (sum *intervalSum) addQuantity(whole int64, fraction float64, unit Unit) {
	addTo := func(field *int64, n int64) { *field = sum.narrow(*field + sum.narrow(n)) }
	spillDays := func(days float64) {
		addTo(&sum.days, int64(days))
		sum.addMicros(0, days-math.Trunc(days), Day)
	}
	switch {
	case unit < Day:
		sum.addMicros(whole, fraction, unit)
	case unit == Day:
		addTo(&sum.days, whole)
		sum.addMicros(0, fraction, Day)
	case unit == Week:
		addTo(&sum.days, sum.scale(whole, 7))
		spillDays(fraction * 7)
	case unit == Month:
		addTo(&sum.months, whole)
		spillDays(fraction * daysPerMonth)
	default:
		years := unit.Months() / 12
		addTo(&sum.years, sum.scale(whole, years))
		addTo(&sum.months, int64(math.RoundToEven(fraction*float64(years)*12)))
	}
}

func (sum *intervalSum) addMicros(whole int64, fraction float64, unit Unit) {
	micros, rest := math.Modf(fraction * float64(unit.micros()))
	if math.Abs(rest) > 0.5 {
		micros += math.Copysign(1, rest)
	}
	sum.micros = sum.add(sum.add(sum.micros, sum.scale(whole, unit.micros())), int64(micros))
}

// Sets of units, for noticing one that is given twice.
const (
	secondUnits = 1<<Second | 1<<Millisecond | 1<<Microsecond
	clockUnits  = 1<<Hour | 1<<Minute | secondUnits
)

// readWords reads the traditional and the SQL forms. It goes from right to left, so as to meet each unit before its
// number.
func (sum *intervalSum) readWords(text string, fields Fields, style string) error {
	tokens, err := lex(make([]token, 0, maxTokens), text)
	if err != nil || len(tokens) == 0 {
		return badSyntax
	}
	isSigned := func(t token) bool { return t.text[0] == '-' || t.text[0] == '+' }
	allNegative := style == sqlStandard && tokens[0].text[0] == '-' && !slices.ContainsFunc(tokens[1:], isSigned)

	unit, awaitsNumber, ago, seen := fields.least(), false, false, 0
	for i, t := range slices.Backward(tokens) {
		isLast, negative, stated := i == len(tokens)-1, t.text[0] == '-' || allNegative, 0
		switch {
		case t.kind != wordToken && strings.Contains(t.text, ":"):
			err = sum.readClock(t, negative, fields)
			unit, awaitsNumber, stated = Day, false, clockUnits
		case t.kind != wordToken:
			unit, stated, err = sum.readQuantity(scanner(t.text), negative, unit)
			awaitsNumber = false
		case awaitsNumber:
			return badSyntax
		case t.text == "ago" && isLast:
			unit, ago = NoUnit, true
		case keywords[t.text].kind == infinityWord && isLast:
			unit, stated, sum.infinity = NoUnit, -1, keywords[t.text].value
		case keywords[t.text].kind == noiseWord:
			unit = fields.least()
		case FieldNamed(t.text) == NoUnit:
			return badSyntax
		default:
			unit, awaitsNumber = FieldNamed(t.text), true
		}
		if err != nil {
			return err
		}
		if seen&stated != 0 {
			return badSyntax
		}
		seen |= stated
	}
	if seen == 0 || awaitsNumber {
		return badSyntax
	}
	if ago {
		sum.years, sum.months, sum.days = sum.narrow(-sum.years), sum.narrow(-sum.months), sum.narrow(-sum.days)
		sum.micros = sum.sub(0, sum.micros)
	}
	return nil
}

func (sum *intervalSum) readClock(t token, negative bool, fields Fields) error {
	hour, minute, second, micro, err := readClock(strings.TrimLeft(t.text, "+-"), fields == minuteField|secondField)
	var c checked
	micros := c.add(c.scale(hour, MicrosPerHour), ClockOf(0, minute, second, micro))
	switch {
	case t.kind == signedToken && (err != nil || c.overflowed):
		return badSyntax
	case err == nil && c.overflowed:
		return fieldOverflow
	case negative:
		micros = -micros
	}
	sum.micros = micros // As in PostgreSQL, this replaces what the fraction of a later field spilled.
	return err
}

// readQuantity reads a number of units, or years-months. It returns the unit of a bare number to its left.
func (sum *intervalSum) readQuantity(s scanner, negative bool, unit Unit) (next Unit, stated int, err error) {
	whole, fits := s.integer(64)
	sum.require(fits)
	direction := int64(1)
	if negative {
		whole, direction = min(whole, -whole), -1
	}
	if s.accept('-') {
		months, _ := s.integer(32)
		if sum.require(0 <= months && months < 12); s != "" {
			return NoUnit, 0, badSyntax
		}
		whole, unit = sum.add(sum.scale(whole, 12), direction*months), Month
	}
	fraction, err := s.fraction()
	if err != nil || unit == NoUnit || unit == Quarter || unit > Millennium {
		return NoUnit, 0, badSyntax
	}
	sum.addQuantity(whole, float64(direction)*fraction, unit)
	switch {
	case unit == Hour:
		return Day, 1 << Hour, nil
	case unit == Second && fraction != 0:
		return Second, secondUnits, nil
	}
	return unit, 1 << unit, nil
}

// An isoHalf describes the date or the time of an ISO 8601 duration.
type isoHalf struct {
	designators  string
	units        [4]Unit // By designator. The first three are also the fields of the alternative forms.
	separator    byte
	compactWidth int
}

var (
	isoDateHalf = &isoHalf{"YMDW", [4]Unit{Year, Month, Day, Week}, '-', len("yyyymmdd")}
	isoTimeHalf = &isoHalf{"HMS", [4]Unit{Hour, Minute, Second}, ':', len("hhmmss")}
)

// readISO reads P1Y2M3DT4H5M6S and its alternative forms, P0001-02-03T04:05:06 and P00010203T040506.
func (sum *intervalSum) readISO(s scanner) error {
	if !s.accept('P') || s == "" {
		return badSyntax
	}
	for half, designated := isoDateHalf, false; s != ""; {
		if s.accept('T') {
			half, designated = isoTimeHalf, false
			continue
		}
		width := len(s) - len(strings.TrimLeft(strings.TrimPrefix(string(s), "-"), digits))
		if s[0] == '-' {
			width--
		}
		whole, fraction, err := s.isoNumber()
		if err != nil {
			return err
		}
		if i := strings.IndexByte(half.designators, s.peek()); i >= 0 {
			sum.addQuantity(whole, fraction, half.units[i])
			s, designated = s[1:], true
			continue
		}
		if designated {
			return badSyntax
		}
		if width == half.compactWidth && s.peek() != half.separator {
			sum.addCompact(whole, fraction, half)
		} else if err := sum.readSeparated(&s, whole, fraction, half); err != nil {
			return err
		}
		if s != "" && (half == isoTimeHalf || s[0] != 'T') {
			return badSyntax
		}
	}
	return nil
}

func (sum *intervalSum) addCompact(whole int64, fraction float64, half *isoHalf) {
	if half == isoTimeHalf {
		fraction /= 1e6 // PostgreSQL takes it for the fraction of a microsecond.
	}
	sum.addQuantity(whole/10_000, 0, half.units[0])
	sum.addQuantity(whole/100%100, 0, half.units[1])
	sum.addQuantity(whole%100, fraction, half.units[2])
}

// readSeparated adds the first field, which has been read, and up to two more.
func (sum *intervalSum) readSeparated(s *scanner, whole int64, fraction float64, half *isoHalf) (err error) {
	for i := 0; err == nil; i++ {
		if sum.addQuantity(whole, fraction, half.units[i]); i == 2 || !s.accept(half.separator) {
			return nil
		}
		whole, fraction, err = s.isoNumber()
	}
	return err
}

// isoNumber consumes a floating-point number whose whole part is exact.
func (s *scanner) isoNumber() (whole int64, fraction float64, err error) {
	start := *s
	s.accept('-')
	if s.run(digits); s.accept('.') {
		s.run(digits)
	}
	if s.accept('e') || s.accept('E') {
		s.integer(64)
	}
	f, err := strconv.ParseFloat(string(start[:len(start)-len(*s)]), 64)
	switch {
	case err != nil:
		return 0, 0, badSyntax
	case math.Abs(f) > 1e15:
		return 0, 0, fieldOverflow
	}
	return int64(f), f - math.Trunc(f), nil
}
