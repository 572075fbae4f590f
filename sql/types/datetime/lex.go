package datetime

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tarn/tarn/sql/pgerror"
)

// A fault is why text is not a value. It becomes an error once the whole text and the type are at hand.
type fault uint8

const (
	badSyntax fault = iota + 1
	fieldOverflow
	monthDayOverflow // Perhaps the two were swapped.
	offsetOverflow
)

func (fault) Error() string { return "invalid date or time" }

// explain turns a fault into the error that the user sees, and returns any other error as it is.
func explain(err error, typeName, text string) error {
	f, _ := errors.AsType[fault](err)
	switch f {
	case badSyntax:
		return pgerror.New(pgerror.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
	case fieldOverflow:
		return FieldOverflow(text)
	case monthDayOverflow:
		return FieldOverflow(text).WithHint(`Perhaps you need a different "DateStyle" setting.`)
	case offsetOverflow:
		return OffsetOverflow(text)
	}
	return err
}

// FieldOverflow is the error for text in which a field is too large or too small.
func FieldOverflow(text string) *pgerror.Error {
	return overflow(`date/time field value out of range: "%s"`, text)
}

// OffsetOverflow is the error for text whose offset from UTC is beyond MaxOffset.
func OffsetOverflow(text string) error {
	return pgerror.New(pgerror.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
}

// A token is a piece of input in lower case. Its kind tells its shape: what it means depends on its neighbours.
type token struct {
	kind tokenKind
	text string
}

type tokenKind uint8

const (
	numberToken tokenKind = iota // 1999, 1999.008, .5
	wordToken                    // january, -infinity
	dateToken                    // 1999-01-08, 8/jan/99, and also 040506-08 and america/new_york
	clockToken                   // 04:05:06.789
	signedToken                  // -8, +05:30, -1-2
)

const (
	maxTokens   = 25
	maxTokenLen = 256 // Of all tokens together.

	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyz"
	// Spaces are the characters that count as white space in dates and times.
	Spaces = " \t\n\v\f\r"
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

// A scanner is the text that is still to be read.
type scanner string

// peek returns the next byte, or 0 at the end.
func (s scanner) peek() byte {
	if s == "" {
		return 0
	}
	return s[0]
}

// accept consumes the next byte if it is c.
func (s *scanner) accept(c byte) bool {
	found := *s != "" && (*s)[0] == c
	if found {
		*s = (*s)[1:]
	}
	return found
}

// run consumes and returns the leading bytes that are in set.
func (s *scanner) run(set string) string {
	text := string(*s)
	*s = scanner(strings.TrimLeft(text, set))
	return text[:len(text)-len(*s)]
}

// integer consumes a signed integer and reports whether it fits so many bits. No digits read as zero.
func (s *scanner) integer(bits int) (n int64, fits bool) {
	rest := *s
	_ = rest.accept('-') || rest.accept('+')
	if rest.run(digits) == "" {
		return 0, true
	}
	n, err := strconv.ParseInt(string((*s)[:len(*s)-len(rest)]), 10, bits)
	*s = rest
	return n, err == nil
}

// fraction reads all that is left as nothing, or as a point and digits.
func (s scanner) fraction() (float64, error) {
	switch {
	case s == "" || s == ".":
		return 0, nil
	case s[0] != '.' || strings.TrimLeft(string(s[1:]), digits) != "":
		return 0, badSyntax
	}
	return strconv.ParseFloat(string(s), 64)
}

// fractionalMicros is fraction, for a part of a second.
func (s scanner) fractionalMicros() (int64, error) {
	f, err := s.fraction()
	return int64(math.RoundToEven(f * 1e6)), err
}

// lex appends the tokens of text to tokens. Punctuation between tokens is dropped.
func lex(tokens []token, text string) ([]token, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && !strings.ContainsRune(Spaces, r) }) {
		return nil, badSyntax
	}
	size := 0
	for s := scanner(strings.ToLower(text)); s != ""; {
		start, kind, prefix := s, numberToken, ""
		switch c := s[0]; {
		case isDigit(c):
			kind = s.numeric()
		case s.accept('.'):
			s.run(digits)
		case isLetter(c):
			kind = s.alphabetic()
		case c == '+' || c == '-':
			prefix, s = string(s[:1]), s[1:]
			s.run(Spaces)
			if start, kind = s, signedToken; isDigit(s.peek()) {
				s.run(digits + ":.-")
			} else if kind = wordToken; s.run(letters) == "" {
				return nil, badSyntax
			}
		default:
			s = s[1:]
			continue
		}
		t := token{kind, prefix + string(start[:len(start)-len(s)])}
		if size += len(t.text) + 1; len(tokens) == maxTokens || size > maxTokenLen {
			return nil, badSyntax
		}
		tokens = append(tokens, t)
	}
	return tokens, nil
}

// numeric consumes a token that starts with a digit.
func (s *scanner) numeric() tokenKind {
	s.run(digits)
	if s.accept(':') {
		s.run(digits + ":.")
		return clockToken
	}
	delimiter := s.peek()
	if !s.accept('-') && !s.accept('/') && !s.accept('.') {
		return numberToken
	}
	switch {
	case s.run(digits) == "":
		s.run(digits + letters + string(delimiter))
	case s.peek() == delimiter:
		s.run(digits + string(delimiter))
	case delimiter == '.':
		return numberToken
	}
	return dateToken
}

// alphabetic consumes a token that starts with a letter.
func (s *scanner) alphabetic() tokenKind {
	_, isKeyword := keywords[s.run(letters)]
	if c := s.peek(); c == '-' || c == '/' || c == '.' || !isKeyword && (c == '+' || isDigit(c)) {
		s.run(digits + letters + "+-/_.:")
		return dateToken
	}
	return wordToken
}

// A keyword is a word with a meaning in dates and times.
type keyword struct {
	kind  keywordKind
	value int64
}

type keywordKind uint8

const (
	unknownWord  keywordKind = iota
	noiseWord                // Is skipped.
	monthWord                // The value is its number.
	weekdayWord              // Is not checked against the date.
	meridiemWord             // The value is the hour at which it starts.
	eraWord                  // The value is its sign.
	labelWord                // The value is the Unit of the number that follows.
	timeWord                 // The T of ISO 8601.
	daylightWord             // Adds an hour to the offset.
	dayWord                  // The value is its distance from today.
	infinityWord             // The value is its sign.
	nowWord
	epochWord
	midnightWord
)

var keywords = func() map[string]keyword {
	spellings := map[keyword]string{
		{noiseWord, 0}: "at on", {timeWord, 0}: "t", {daylightWord, 0}: "dst",
		{meridiemWord, 0}: "am", {meridiemWord, 12}: "pm", {eraWord, 1}: "ad", {eraWord, -1}: "bc",
		{dayWord, -1}: "yesterday", {dayWord, 0}: "today", {dayWord, 1}: "tomorrow",
		{infinityWord, 1}: "infinity +infinity", {infinityWord, -1}: "-infinity",
		{nowWord, 0}: "now", {epochWord, 0}: "epoch", {midnightWord, 0}: "allballs",
		{weekdayWord, 0}: "tues weds thur thurs", {monthWord, 9}: "sept",
	}
	for unit, words := range map[Unit]string{
		Year: "y", Month: "m", Day: "d", Hour: "h", Minute: "mm", Second: "s",
		DOW: "dow", DOY: "doy", ISODOW: "isodow", ISOYear: "isoyear", Julian: "j jd julian",
	} {
		spellings[keyword{labelWord, int64(unit)}] = words
	}
	longAndShort := func(name string) string { return strings.ToLower(" " + name + " " + name[:3]) }
	for month := time.January; month <= time.December; month++ {
		spellings[keyword{monthWord, int64(month)}] += longAndShort(month.String())
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		spellings[keyword{weekdayWord, 0}] += longAndShort(day.String())
	}
	return bySpelling(spellings)
}()
