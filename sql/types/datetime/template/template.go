// Package template prints and reads dates and times by the patterns of to_char, to_date and to_timestamp.
//
// A Template is immutable. Names are English, with or without the TM prefix.
package template

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
)

// A Template is a compiled pattern.
type Template []node

// A node is a field with its modifiers, or one literal character.
type node struct {
	*keyword        // Nil for a literal.
	text     string // The keyword as written, or the character.
	quoted   bool
	fill     bool   // FM: no padding.
	local    bool   // TM: names are not padded.
	ordinal  string // TH or th.
}

// A field is what a keyword stands for. Those before firstText are numbers.
type field uint8

const (
	century field = iota
	year
	commaYear
	isoYear
	quarter
	month
	weekOfYear
	weekOfMonth
	isoWeek
	dayOfYear
	isoDayOfYear
	dayOfMonth
	dayOfWeek
	isoDayOfWeek
	julianDay
	hour12
	hour24
	minute
	second
	secondOfDay
	millisecond
	microsecond
	fraction
	offsetMinute

	offsetHour
	offset
	zoneName
	meridiem
	era
	monthName
	romanMonth
	dayName
	fixedFormat

	firstText = offsetHour
)

type keyword struct {
	field field
	// width is a number's usual count of digits, or the length to which a name is padded.
	width int
	names []string // In the case in which they are printed.
}

func (k *keyword) isNumber() bool { return k.field < firstText }

const longestKeyword = len("SSSSS")

var keywords = func() map[string]*keyword {
	var months, days []string
	for m := time.January; m <= time.December; m++ {
		months = append(months, m.String())
	}
	for d := time.Sunday; d <= time.Saturday; d++ {
		days = append(days, d.String())
	}
	each := func(names []string, change func(string) string) (changed []string) {
		for _, name := range names {
			changed = append(changed, change(name))
		}
		return changed
	}
	short := func(name string) string { return name[:3] }

	all := map[string]*keyword{}
	for spellings, k := range map[string]keyword{
		"CC": {century, 2, nil}, "Y,YYY": {commaYear, 5, nil}, "Q": {quarter, 1, nil}, "MM": {month, 2, nil},
		"YYYY": {year, 4, nil}, "YYY": {year, 3, nil}, "YY": {year, 2, nil}, "Y": {year, 1, nil},
		"IYYY": {isoYear, 4, nil}, "IYY": {isoYear, 3, nil}, "IY": {isoYear, 2, nil}, "I": {isoYear, 1, nil},
		"WW": {weekOfYear, 2, nil}, "W": {weekOfMonth, 1, nil}, "IW": {isoWeek, 2, nil},
		"DDD": {dayOfYear, 3, nil}, "IDDD": {isoDayOfYear, 3, nil}, "DD": {dayOfMonth, 2, nil},
		"D": {dayOfWeek, 1, nil}, "ID": {isoDayOfWeek, 1, nil}, "J": {julianDay, 1, nil},
		"HH HH12": {hour12, 2, nil}, "HH24": {hour24, 2, nil}, "MI": {minute, 2, nil}, "SS": {second, 2, nil},
		"SSSS": {secondOfDay, 4, nil}, "SSSSS": {secondOfDay, 5, nil}, "MS": {millisecond, 3, nil}, "US": {microsecond, 6, nil},
		"FF1": {fraction, 1, nil}, "FF2": {fraction, 2, nil}, "FF3": {fraction, 3, nil},
		"FF4": {fraction, 4, nil}, "FF5": {fraction, 5, nil}, "FF6": {fraction, 6, nil},
		"TZH": {offsetHour, 2, nil}, "TZM": {offsetMinute, 2, nil}, "OF": {offset, 2, nil}, "TZ": {zoneName, 0, nil},
		"FX":    {fixedFormat, 0, nil},
		"AM PM": {meridiem, 0, []string{"AM", "PM"}}, "A.M. P.M.": {meridiem, 0, []string{"A.M.", "P.M."}},
		"AD BC": {era, 0, []string{"AD", "BC"}}, "A.D. B.C.": {era, 0, []string{"A.D.", "B.C."}},
		"Month": {monthName, 9, months}, "Mon": {monthName, 3, each(months, short)},
		"Day": {dayName, 9, days}, "Dy": {dayName, 3, each(days, short)},
		"RM": {romanMonth, 4, strings.Fields("I II III IV V VI VII VIII IX X XI XII")},
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			all[spelling] = &k
			all[strings.ToUpper(spelling)] = &keyword{k.field, k.width, each(k.names, strings.ToUpper)}
			all[strings.ToLower(spelling)] = &keyword{k.field, k.width, each(k.names, strings.ToLower)}
		}
	}
	return all
}()

// maxPatternLen keeps a compiled pattern, and whatever it prints, within a gigabyte.
const maxPatternLen = 1 << 24

// Compile compiles a pattern. Whatever is no keyword stands for itself.
func Compile(pattern string) (Template, error) {
	if len(pattern) > maxPatternLen {
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "datetime format is too long")
	}
	var t Template
	take := func(n int) (taken string) {
		taken, pattern = pattern[:n], pattern[n:]
		return taken
	}
	takeAny := func(options ...string) string {
		for _, option := range options {
			if strings.HasPrefix(pattern, option) {
				return take(len(option))
			}
		}
		return ""
	}
	takeLiteral := func(quoted bool) {
		if len(pattern) > 1 && pattern[0] == '\\' && (quoted || pattern[1] == '"') {
			take(1)
		}
		_, size := utf8.DecodeRuneInString(pattern)
		t = append(t, node{text: take(size), quoted: quoted})
	}
	for pattern != "" {
		n := node{fill: takeAny("FM", "fm") != ""}
		n.local = !n.fill && takeAny("TM", "tm") != ""
		for size := min(longestKeyword, len(pattern)); size > 0 && n.keyword == nil; size-- {
			if n.keyword = keywords[pattern[:size]]; n.keyword != nil {
				n.text = take(size)
			}
		}
		switch {
		case n.keyword != nil:
			if n.ordinal = takeAny("TH", "th"); n.ordinal == "" {
				takeAny("SP") // Accepted, and without effect.
			}
			t = append(t, n)
		case takeAny(`"`) != "":
			for pattern != "" && takeAny(`"`) == "" {
				takeLiteral(true)
			}
		case pattern != "":
			takeLiteral(false)
		}
	}
	return t, nil
}

func isSpace(c byte) bool  { return strings.IndexByte(datetime.Spaces, c) >= 0 }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// isSeparator reports whether c is white space or punctuation.
func isSeparator(c byte) bool {
	return isSpace(c) || ' ' < c && c <= '~' && !isDigit(c) && !isLetter(c)
}
