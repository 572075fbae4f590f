package zone

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// MaxAbbreviationLen is the length of the longest abbreviation that is read or printed.
const MaxAbbreviationLen = 10

// An Abbreviation is the meaning of a word such as PST.
type Abbreviation struct {
	Zone
	Daylight bool
}

// A period is a stretch of a zone's history with one abbreviation and one offset.
type period struct {
	start, offset int64
	abbreviation  string
	daylight      bool
}

// FindAbbreviation returns what the word means in the session's zone or, if that never used it, what it commonly means.
func FindAbbreviation(word string, session *time.Location) (Abbreviation, bool) {
	word = strings.ToUpper(word)
	if session != time.UTC {
		if abbreviation, ok := usedIn(session, word); ok {
			return abbreviation, true
		}
	}
	if meaning, ok := commonAbbreviations()[word]; ok {
		return meaning(), true
	}
	return Abbreviation{}, false
}

var commonAbbreviations = sync.OnceValue(func() map[string]func() Abbreviation {
	meanings := map[string]func() Abbreviation{}
	for daylight, table := range map[bool]map[int64]string{false: standardAbbreviations, true: daylightAbbreviations} {
		for minutes, words := range table {
			for word := range strings.FieldsSeq(words) {
				meanings[word] = func() Abbreviation { return Abbreviation{Fixed(minutes * 60), daylight} }
			}
		}
	}
	for name, words := range historicalAbbreviations {
		for word := range strings.FieldsSeq(words) {
			meanings[word] = sync.OnceValue(func() Abbreviation {
				loc := Load(name)
				if abbreviation, ok := usedIn(loc, word); ok {
					return abbreviation
				}
				return Abbreviation{Zone: Of(loc)}
			})
		}
	}
	return meanings
})

func usedIn(loc *time.Location, word string) (Abbreviation, bool) {
	var meanings []period
	for _, p := range history(loc) {
		if p.abbreviation == word && (meanings == nil || meanings[len(meanings)-1].offset != p.offset) {
			meanings = append(meanings, p)
		}
	}
	switch len(meanings) {
	case 0:
		return Abbreviation{}, false
	case 1:
		return Abbreviation{Fixed(meanings[0].offset), meanings[0].daylight}, true
	}
	return Abbreviation{Zone: Zone{loc: loc, meanings: &meanings}}, true
}

func sameOffset(periods []period) bool {
	return !slices.ContainsFunc(periods, func(p period) bool { return p.offset != periods[0].offset })
}

func history(loc *time.Location) []period {
	if z, ok := byUpperName()[strings.ToUpper(loc.String())]; ok {
		return z.history()
	}
	return periods(loc, 2001, 2002) // A POSIX rule is the same every year.
}

func periods(loc *time.Location, fromYear, toYear int) (list []period) {
	for t := time.Date(fromYear, 1, 1, 0, 0, 0, 0, loc); t.Year() < toYear; {
		abbreviation, offset := t.Zone()
		list = append(list, period{t.Unix(), int64(offset), abbreviation, t.IsDST()})
		switch _, end := t.ZoneBounds(); {
		case end.IsZero():
			return list
		case end.After(t):
			t = end
		default: // Under a yearly rule, ZoneBounds ends a leap year one day early.
			t = t.Add(24 * time.Hour)
		}
	}
	return list
}
