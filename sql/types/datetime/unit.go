package datetime

import "strings"

// A Unit is a length of time, or another field that can be extracted from a value.
type Unit uint8

// The units. Those from Microsecond to Millennium are lengths of time, in rising order.
const (
	NoUnit Unit = iota
	Microsecond
	Millisecond
	Second
	Minute
	Hour
	Day
	Week
	Month
	Quarter
	Year
	Decade
	Century
	Millennium
	Timezone
	TimezoneHour
	TimezoneMinute
	DOW
	DOY
	ISODOW
	ISOYear
	Julian
	Epoch
)

// significantLetters is how much of a unit's name counts, so that "microsecon" covers the singular and the plural.
const significantLetters = 10

var unitsByName = bySpelling(map[Unit]string{
	Microsecond:    "us usec usecs usecond useconds microsecon",
	Millisecond:    "ms msec msecs msecond mseconds millisecon",
	Second:         "s sec secs second seconds",
	Minute:         "m min mins minute minutes",
	Hour:           "h hr hrs hour hours",
	Day:            "d day days",
	Week:           "w week weeks",
	Month:          "mon mons month months",
	Quarter:        "qtr quarter",
	Year:           "y yr yrs year years",
	Decade:         "dec decs decade decades",
	Century:        "c cent century centuries",
	Millennium:     "mil mils millennia millennium",
	Timezone:       "timezone",
	TimezoneHour:   "timezone_h",
	TimezoneMinute: "timezone_m",
})

func bySpelling[T comparable](spellings map[T]string) map[string]T {
	meanings := map[string]T{}
	for meaning, words := range spellings {
		for word := range strings.FieldsSeq(words) {
			meanings[word] = meaning
		}
	}
	return meanings
}

// UnitNamed returns the unit with this lower-case name, as date_trunc knows them, or NoUnit.
func UnitNamed(name string) Unit { return unitsByName[name[:min(len(name), significantLetters)]] }

// FieldNamed is UnitNamed for extract, which knows more names.
func FieldNamed(name string) Unit {
	if unit := UnitNamed(name); unit != NoUnit {
		return unit
	}
	switch word := keywords[name]; word.kind {
	case labelWord:
		return Unit(word.value)
	case epochWord:
		return Epoch
	}
	return NoUnit
}

// micros returns the length of a unit up to Day.
func (u Unit) micros() int64 {
	return [...]int64{Microsecond: 1, 1000, MicrosPerSecond, MicrosPerMinute, MicrosPerHour, MicrosPerDay}[u]
}

// Months returns the length of a unit from Month to Millennium.
func (u Unit) Months() int64 { return [...]int64{Month: 1, 3, 12, 120, 1200, 12000}[u] }
