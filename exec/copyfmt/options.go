// Package copyfmt reads and writes the text, CSV and binary formats of COPY. It knows nothing of sessions or storage.
//
// Invariants:
//  1. Where the input is cut into reads changes neither the rows nor the error.
//  2. Rows before a faulty one are delivered before its error, so faults are reported in the order of the input.
//  3. A Reader gives back the rows that a Writer with the same options wrote.
package copyfmt

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// Format is the layout of the data.
type Format uint8

// The formats.
const (
	Text Format = iota
	CSV
	Binary
)

// Header says what the first line is.
type Header uint8

// The kinds of first line.
const (
	NoHeader    Header = iota
	HasHeader          // Column names, which a Reader skips.
	MatchHeader        // Column names, which a Reader checks.
)

// Direction tells COPY FROM from COPY TO.
type Direction string

// The directions.
const (
	From Direction = "FROM"
	To   Direction = "TO"
)

// A Column is one of the columns being copied.
type Column = types.Field

// A ColumnSet is the argument of a FORCE option: some columns by name, or all.
type ColumnSet struct {
	Names []string
	All   bool
}

// An Option is one option of a COPY statement, as written.
type Option struct {
	Name    string  // In lower case.
	Value   *string // The text of a word, string or number; nil if there is none.
	Columns ColumnSet
}

// Options is a valid set of options, with defaults filled in.
type Options struct {
	Format                   Format
	Header                   Header
	Delimiter, Quote, Escape byte
	Null                     string
	// Default, if not nil, is the field that stands for a column's default value.
	Default                             *string
	ForceQuote, ForceNotNull, ForceNull ColumnSet
	// Encoding is that of the input, or nil for UTF-8.
	Encoding *charmap.Charmap
	// IgnoreErrors skips rows with a value that its column's type refuses: at most RejectLimit, unless that is 0.
	IgnoreErrors bool
	RejectLimit  int64
	// LogVerbosity (default, verbose or silent) and Freeze are for the caller to honour.
	LogVerbosity string
	Freeze       bool
}

// An optionReader turns a list of options into Options. It keeps the first error.
type optionReader struct {
	Options
	direction                Direction
	given                    map[string]bool
	delimiter, quote, escape string
	err                      error
}

// NewOptions validates the options of a statement.
func NewOptions(direction Direction, list []Option) (*Options, error) {
	r := optionReader{Options: Options{LogVerbosity: "default"}, direction: direction, given: map[string]bool{}}
	for _, option := range list {
		r.refuse(r.given[option.Name], pgerror.SyntaxError, "conflicting or redundant options")
		r.given[option.Name] = true
		r.read(option)
	}
	r.fillDefaults()
	r.checkBinary()
	r.checkDelimiter()
	r.checkCSV()
	r.checkMarkers()
	r.refuse(r.given["convert_selectively"], pgerror.FeatureNotSupported, "COPY option convert_selectively is not supported")
	if r.err != nil {
		return nil, r.err
	}
	r.Delimiter, r.Quote, r.Escape = r.delimiter[0], r.quote[0], r.escape[0]
	return &r.Options, nil
}

func (r *optionReader) refuse(wrong bool, code pgerror.Code, format string, args ...any) {
	if wrong && r.err == nil {
		r.err = pgerror.New(code, format, args...)
	}
}

func (r *optionReader) read(o Option) {
	switch o.Name {
	case "format":
		r.Format = Format(r.choice(o, "format", r.text(o), "text", "csv", "binary"))
	case "delimiter":
		r.delimiter = r.text(o)
	case "quote":
		r.quote = r.text(o)
	case "escape":
		r.escape = r.text(o)
	case "null":
		r.Null = r.text(o)
	case "default":
		r.Default = new(r.text(o))
	case "header":
		r.Header = r.header(o)
	case "freeze":
		r.Freeze = r.boolean(o, "")
	case "force_quote":
		r.ForceQuote = r.columns(o)
	case "force_not_null":
		r.ForceNotNull = r.columns(o)
	case "force_null":
		r.ForceNull = r.columns(o)
	case "encoding":
		r.encoding(r.text(o))
	case "on_error":
		r.onlyFor(From, true, "ON_ERROR", pgerror.InvalidParameterValue)
		r.IgnoreErrors = r.choice(o, "ON_ERROR", strings.ToLower(r.text(o)), "stop", "ignore") == 1
	case "log_verbosity":
		r.LogVerbosity = strings.ToLower(r.text(o))
		r.choice(o, "LOG_VERBOSITY", r.LogVerbosity, "default", "verbose", "silent")
	case "reject_limit":
		r.rejectLimit(r.text(o))
	case "convert_selectively":
		r.columns(o)
	default:
		r.refuse(true, pgerror.SyntaxError, `option "%s" not recognized`, o.Name)
	}
}

func (r *optionReader) text(o Option) string {
	switch {
	case o.Value != nil:
		return *o.Value
	case o.Columns.All:
		return "*"
	}
	r.refuse(o.Columns.Names == nil, pgerror.SyntaxError, "%s requires a parameter", o.Name)
	return strings.Join(o.Columns.Names, ".")
}

func (r *optionReader) choice(o Option, label, word string, words ...string) int {
	i := slices.Index(words, word)
	r.refuse(i < 0, pgerror.InvalidParameterValue, `COPY %s "%s" not recognized`, label, r.text(o))
	return i
}

func (r *optionReader) boolean(o Option, alternative string) bool {
	if o.Value == nil && o.Columns.empty() {
		return true
	}
	i := slices.Index([]string{"false", "true", "off", "on", "0", "1"}, strings.ToLower(r.text(o)))
	r.refuse(i < 0, pgerror.SyntaxError, "%s requires a Boolean value%s", o.Name, alternative)
	return i%2 == 1
}

func (r *optionReader) header(o Option) Header {
	if o.Value != nil && strings.EqualFold(*o.Value, "match") {
		r.refuse(r.direction == To, pgerror.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, *o.Value)
		return MatchHeader
	}
	if r.boolean(o, ` or "match"`) {
		return HasHeader
	}
	return NoHeader
}

func (r *optionReader) columns(o Option) ColumnSet {
	r.refuse(o.Columns.empty(), pgerror.InvalidParameterValue, `argument to option "%s" must be a list of column names`, o.Name)
	return o.Columns
}

func (r *optionReader) rejectLimit(text string) {
	limit, err := strconv.ParseInt(text, 10, 64)
	r.refuse(err != nil, pgerror.InvalidTextRepresentation, `invalid input syntax for type bigint: "%s"`, text)
	r.refuse(limit <= 0, pgerror.InvalidParameterValue, "REJECT_LIMIT (%d) must be greater than zero", limit)
	r.RejectLimit = limit
}

func (r *optionReader) fillDefaults() {
	fill := func(name string, value *string, text, csv string) {
		if r.given[name] {
			return
		}
		if *value = text; r.Format == CSV {
			*value = csv
		}
	}
	fill("delimiter", &r.delimiter, "\t", ",")
	fill("null", &r.Null, `\N`, "")
	fill("quote", &r.quote, `"`, `"`)
	fill("escape", &r.escape, r.quote, r.quote)
}

func (r *optionReader) onlyFor(direction Direction, given bool, label string, code pgerror.Code) {
	r.refuse(given && r.direction != direction, code, "COPY %s cannot be used with COPY %s", label, r.direction)
}

func (r *optionReader) checkBinary() {
	if r.Format != Binary {
		return
	}
	for _, name := range []string{"delimiter", "null", "default"} {
		r.refuse(r.given[name], pgerror.SyntaxError, "cannot specify %s in BINARY mode", strings.ToUpper(name))
	}
	r.refuse(r.Header != NoHeader, pgerror.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
	r.refuse(r.IgnoreErrors, pgerror.SyntaxError, "only ON_ERROR STOP is allowed in BINARY mode")
}

func (r *optionReader) checkDelimiter() {
	r.refuse(len(r.delimiter) != 1, pgerror.FeatureNotSupported, "COPY delimiter must be a single one-byte character")
	r.refuse(strings.ContainsAny(r.delimiter, "\r\n"), pgerror.InvalidParameterValue, "COPY delimiter cannot be newline or carriage return")
	// In text, a backslash protects the delimiter, and before these it would mean something else.
	r.refuse(r.Format != CSV && strings.ContainsAny(r.delimiter, `\.abcdefghijklmnopqrstuvwxyz0123456789`),
		pgerror.InvalidParameterValue, `COPY delimiter cannot be "%s"`, r.delimiter)
}

func (r *optionReader) checkCSV() {
	for _, name := range []string{"quote", "escape", "force_quote", "force_not_null", "force_null"} {
		r.refuse(r.Format != CSV && r.given[name], pgerror.FeatureNotSupported, "COPY %s requires CSV mode", strings.ToUpper(name))
	}
	r.refuse(len(r.quote) != 1, pgerror.FeatureNotSupported, "COPY quote must be a single one-byte character")
	r.refuse(r.Format == CSV && r.quote == r.delimiter, pgerror.InvalidParameterValue, "COPY delimiter and quote must be different")
	r.refuse(len(r.escape) != 1, pgerror.FeatureNotSupported, "COPY escape must be a single one-byte character")
	r.onlyFor(To, r.given["force_quote"], "FORCE_QUOTE", pgerror.FeatureNotSupported)
	r.onlyFor(From, r.given["force_not_null"], "FORCE_NOT_NULL", pgerror.InvalidParameterValue)
	r.onlyFor(From, r.given["force_null"], "FORCE_NULL", pgerror.InvalidParameterValue)
}

func (r *optionReader) checkMarkers() {
	r.checkMarker("null", r.Null, pgerror.InvalidParameterValue)
	r.onlyFor(From, r.Freeze, "FREEZE", pgerror.InvalidParameterValue)
	if r.Default != nil {
		r.onlyFor(From, true, "DEFAULT", pgerror.FeatureNotSupported)
		r.checkMarker("default", *r.Default, pgerror.FeatureNotSupported)
		r.refuse(*r.Default == r.Null, pgerror.FeatureNotSupported, "NULL specification and DEFAULT specification cannot be the same")
	}
	r.refuse(r.RejectLimit > 0 && !r.IgnoreErrors, pgerror.InvalidParameterValue, "COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE")
}

// checkMarker makes sure that a marker reads as one whole field.
func (r *optionReader) checkMarker(name, marker string, code pgerror.Code) {
	r.refuse(strings.ContainsAny(marker, "\r\n"), pgerror.InvalidParameterValue, "COPY %s representation cannot use newline or carriage return", name)
	name = strings.ToUpper(name)
	r.refuse(strings.Contains(marker, r.delimiter), code, "COPY delimiter character must not appear in the %s specification", name)
	r.refuse(r.Format == CSV && strings.Contains(marker, r.quote), code, "CSV quote character must not appear in the %s specification", name)
}

func (s ColumnSet) empty() bool { return !s.All && len(s.Names) == 0 }

func (s ColumnSet) has(c Column) bool { return s.All || slices.Contains(s.Names, c.Name) }

// within refuses a set that names a column which is not being copied.
func (s ColumnSet) within(columns []Column, label string) error {
	for _, name := range s.Names {
		if !slices.ContainsFunc(columns, func(c Column) bool { return c.Name == name }) {
			return pgerror.New(pgerror.InvalidColumnReference, `%s column "%s" not referenced by COPY`, label, name)
		}
	}
	return nil
}
