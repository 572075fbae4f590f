package numfmt

import (
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
)

// maxTemplateBytes keeps the counts of digits well within a numeric's scale.
const maxTemplateBytes = 1 << 20

// keywords are written all in upper or all in lower case. Each comes before its prefixes.
var keywords = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// An item is a keyword, in upper case, or else one literal character.
type item struct {
	keyword string
	text    string // As written.
}

// features is the set of things that a template asks for.
type features uint16

const (
	decimalPoint features = 1 << iota // . or D
	leadingZeros                      // 0 before the point
	blank                             // B
	fill                              // FM: no padding
	anchoredSign                      // S
	brackets                          // PR
	minus                             // MI or SG
	plus                              // PL or SG
	roman                             // RN
	shifted                           // V
	scientific                        // EEEE
)

func (f features) has(some features) bool { return f&some != 0 }

// A template is a compiled format.
type template struct {
	source string
	items  []item
	features
	// The digit positions before the point, after it, and after V.
	whole, fraction, shift int
	// The first 0 before the point is at position zerosFrom, and the last 0 anywhere just before zerosTo.
	zerosFrom, zerosTo int
	// signAt is how many digits precede S, or -1 if S is absent or follows the point.
	signAt int
}

func compile(source string) (*template, error) {
	if len(source) > maxTemplateBytes {
		return nil, pgerror.New(pgerror.ProgramLimitExceeded, "format string is too long")
	}
	t := &template{source: source, signAt: -1}
	for quoted, rest := false, source; rest != ""; {
		if rest[0] == '"' {
			quoted, rest = !quoted, rest[1:]
			continue
		}
		if len(rest) > 1 && rest[0] == '\\' && (quoted || rest[1] == '"') {
			rest = rest[1:]
		}
		_, size := utf8.DecodeRuneInString(rest)
		next := item{text: rest[:size]}
		if keyword := keywordAt(rest); keyword != "" && !quoted {
			if conflict := t.conflict(keyword); conflict != "" {
				return nil, pgerror.New(pgerror.SyntaxError, "%s", conflict)
			}
			if t.note(keyword); t.has(roman) && t.has(^(roman | fill)) {
				return nil, pgerror.New(pgerror.SyntaxError, `"RN" is incompatible with other formats`).
					WithDetail(`"RN" may only be used together with "FM".`)
			}
			next = item{keyword, rest[:len(keyword)]}
		}
		t.items, rest = append(t.items, next), rest[len(next.text):]
	}
	return t, nil
}

func keywordAt(s string) string {
	for _, keyword := range keywords {
		if strings.HasPrefix(s, keyword) || strings.HasPrefix(s, strings.ToLower(keyword)) {
			return keyword
		}
	}
	return ""
}

// conflict says why keyword cannot follow what t has so far, or returns "".
func (t *template) conflict(keyword string) string {
	isPoint := keyword == "." || keyword == "D"
	switch {
	case keyword == "EEEE" && t.has(scientific), keyword == "S" && t.has(anchoredSign), keyword == "RN" && t.has(roman):
		return `cannot use "` + keyword + `" twice`
	case t.has(scientific):
		return `"EEEE" must be the last pattern used`
	case keyword == "EEEE" && t.has(^(decimalPoint | leadingZeros)):
		return `"EEEE" is incompatible with other formats`
	case (keyword == "9" || keyword == "0") && t.has(brackets):
		return `"` + keyword + `" must be ahead of "PR"`
	case isPoint && t.has(decimalPoint):
		return "multiple decimal points"
	case isPoint && t.has(shifted), keyword == "V" && t.has(decimalPoint):
		return `cannot use "V" and decimal point together`
	case keyword == "S" && t.has(plus|minus|brackets):
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case (keyword == "MI" || keyword == "PL" || keyword == "SG") && t.has(anchoredSign):
		return `cannot use "S" and "` + keyword + `" together`
	case keyword == "PR" && t.has(anchoredSign|plus|minus):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	}
	return ""
}

var keywordFeatures = map[string]features{
	".": decimalPoint, "D": decimalPoint, "FM": fill, "S": anchoredSign, "PR": brackets,
	"MI": minus, "PL": plus, "SG": minus | plus, "RN": roman, "V": shifted, "EEEE": scientific,
}

func (t *template) note(keyword string) {
	t.features |= keywordFeatures[keyword]
	switch isDigit := keyword == "9" || keyword == "0"; {
	case keyword == "9" && t.has(shifted):
		t.shift++
	case isDigit && t.has(decimalPoint):
		t.fraction++
	case isDigit:
		if keyword == "0" && !t.has(leadingZeros) {
			t.features, t.zerosFrom = t.features|leadingZeros, t.whole
		}
		t.whole++
	case keyword == "B" && t.whole+t.fraction == 0:
		t.features |= blank
	case keyword == "S" && !t.has(decimalPoint):
		t.signAt = t.whole
	}
	if keyword == "0" {
		t.zerosTo = t.whole + t.fraction
	}
}
