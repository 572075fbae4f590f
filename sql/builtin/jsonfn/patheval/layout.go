package patheval

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
	"github.com/tarn/tarn/sql/types/datetime/template"
)

// A layout is a datetime template as the SQL standard reads it: unlike in to_timestamp, the text must have every field
// and separator and nothing more. The layout checks that and cuts out the fields, and package template reads them.
type layout struct {
	shape      *regexp.Regexp // Has a group for each field.
	fields     []string
	runsOn     []bool // Whether a digit may follow each field.
	zoneFields []int
	typ        *types.Type
	// whole reads all the fields, and local those that are not of the zone. Both take them joined by fieldBreak.
	whole, local template.Template
}

const fieldBreak = "|"

// The groups of layoutToken.
const (
	fillGroup = 1 + iota
	zoneGroup
	timeGroup
	dateGroup
	ordinalGroup
	quotedGroup
)

var (
	layoutToken = regexp.MustCompile(`(?is)(FM|TM)?(?:(TZH|TZM|TZ|OF)|(HH24|HH12|HH|MI|SSSSS?|SS|MS|US|FF[1-6]|[AP]M|[AP]\.M\.)|` +
		`(Y,YYY|Y{1,4}|MONTH|MON|MM|DAY|DY|I?DDD|DD|ID|D|IW|IY{0,3}|WW?|CC|AD|BC|A\.D\.|B\.C\.|RM|[JQ]))(TH)?|FX|"((?:\\.|[^"])*)"?|.`)
	backslashed = regexp.MustCompile(`(?s)\\(.)`)
)

// fieldShape returns what a field looks like. A number that runs into the next one has a fixed width.
func fieldShape(field string, runsOn bool) (shape string, isNumber bool) {
	width := len(field)
	switch field {
	case "MONTH", "DAY", "RM":
		return `[A-Za-z]+?`, false
	case "MON", "DY":
		return `[A-Za-z]{3}`, false
	case "AM", "PM", "AD", "BC", "A.M.", "P.M.", "A.D.", "B.C.":
		return strings.Repeat(".", width), false
	case "TZ", "OF":
		return `[A-Za-z]+|\s*[-+]?\d+(?::\d+)?`, false
	case "TZH":
		if runsOn {
			return `[-+ ]?\d\d`, false
		}
		return `\s*[-+]?\d+`, false
	case "Y,YYY":
		return `\d+,\d{1,3}`, true
	case "HH24", "HH12", "TZM":
		width = 2
	case "MS", "IDDD":
		width = 3
	case "US":
		width = 6
	case "ID":
		width = 1
	case "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		width = int(field[2] - '0')
	}
	if runsOn {
		return `\s*` + strings.Repeat(`\d`, width), true
	}
	return `\s*[-+]?\d+`, true
}

func badLayout(format string, args ...any) error {
	return pgerror.New(pgerror.InvalidDatetimeFormat, format, args...)
}

func compileLayout(pattern string) (l *layout, err error) {
	const maxPatternLen = 10_000
	if len(pattern) > maxPatternLen {
		return nil, fatal{pgerror.New(pgerror.ProgramLimitExceeded, "datetime format is too long")}
	}
	l = &layout{}
	fieldOf := func(token []string) string {
		return strings.ToUpper(token[zoneGroup] + token[timeGroup] + token[dateGroup])
	}
	shape, tokens := "^", layoutToken.FindAllStringSubmatch(pattern, -1)
	var dated, timed bool
	for i, token := range tokens {
		switch text := token[0]; {
		case fieldOf(token) != "":
			var runsOn bool
			if i+1 < len(tokens) && fieldOf(tokens[i+1]) != "" && token[fillGroup]+token[ordinalGroup] == "" {
				_, runsOn = fieldShape(fieldOf(tokens[i+1]), false)
			}
			field, _ := fieldShape(fieldOf(token), runsOn)
			shape += "(" + field + ")" + strings.Repeat(".", len(token[ordinalGroup]))
			if token[zoneGroup] != "" {
				l.zoneFields = append(l.zoneFields, len(l.fields))
			}
			l.fields, l.runsOn = append(l.fields, fieldOf(token)), append(l.runsOn, runsOn)
			dated, timed = dated || token[dateGroup] != "", timed || token[timeGroup] != ""
		case text[0] == '"':
			shape += regexp.QuoteMeta(backslashed.ReplaceAllString(token[quotedGroup], "$1"))
		case strings.Contains("-./,':; ", text):
			shape += regexp.QuoteMeta(text)
		case !strings.EqualFold(text, "FX"):
			return nil, fatal{badLayout(`invalid datetime format separator: "%s"`, text)}
		}
	}
	if l.typ, err = layoutType(dated, timed, l.zoneFields != nil); err != nil {
		return nil, err
	}
	if l.shape, err = regexp.Compile(shape + `\s*$`); err != nil {
		return nil, badLayout("invalid datetime format")
	}
	if l.whole, err = template.Compile("FX" + strings.Join(l.fields, fieldBreak)); err == nil {
		l.local, err = template.Compile("FX" + l.withoutZone(l.fields))
	}
	return l, err
}

func layoutType(dated, timed, zoned bool) (*types.Type, error) {
	switch {
	case dated && timed && zoned:
		return types.TimestampTZ, nil
	case dated && timed:
		return types.Timestamp, nil
	case timed && zoned:
		return types.TimeTZ, nil
	case timed:
		return types.Time, nil
	case !dated:
		return nil, badLayout("datetime format is not dated and not timed")
	case zoned:
		return nil, badLayout("datetime format is zoned but not timed")
	}
	return types.Date, nil
}

func (l *layout) withoutZone(fields []string) string {
	fields = slices.Clone(fields)
	for _, i := range slices.Backward(l.zoneFields) {
		fields = slices.Delete(fields, i, i+1)
	}
	return strings.Join(fields, fieldBreak)
}

var errLayoutMismatch = badLayout("input string does not match the datetime format")

// cut returns the fields of text, or nil if it does not fit.
func (l *layout) cut(text string) (fields []string) {
	isDigit := func(i int) bool { return i < len(text) && text[i]-'0' < 10 }
	bounds := l.shape.FindStringSubmatchIndex(text)
	for i := 0; bounds != nil && i < len(l.fields); i++ {
		from, to := bounds[2*i+2], bounds[2*i+3]
		if !l.runsOn[i] && isDigit(to-1) && isDigit(to) { // The match split a number to feed the next field.
			return nil
		}
		fields = append(fields, text[from:to])
	}
	return fields
}

func (l *layout) parse(text string, session *time.Location) (m moment, err error) {
	fields := l.cut(text)
	if fields == nil {
		return m, errLayoutMismatch
	}
	if m.typ = l.typ; m.typ == types.Date {
		m.value, err = l.local.ParseDate(l.withoutZone(fields), time.UTC)
		return m, err
	}
	local, err := l.local.ParseTimestamp(l.withoutZone(fields), time.UTC)
	instant := local
	if err == nil && m.isZoned() {
		instant, err = l.whole.ParseTimestamp(strings.Join(fields, fieldBreak), session)
	}
	m.value, m.offset = instant, (local-instant)/datetime.MicrosPerSecond
	if !m.isDated() {
		_, m.value = datetime.Split(local)
	}
	return m, err
}
