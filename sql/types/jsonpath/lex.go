package jsonpath

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsontext"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	symbolToken
	wordToken
	stringToken
	variableToken
	integerToken
	numberToken
)

// A token's text has its escapes resolved, or is a number's canonical form.
type token struct {
	kind   tokenKind
	text   string
	source string
}

const (
	blanks  = " \t\n\r\f"
	symbols = "?%$.[]{}()|&!=<>@#,*:-+/"
)

func isWordByte(c byte) bool { return strings.IndexByte(blanks+symbols+`\"`, c) < 0 }

func wordLen(s string) (n int) {
	for n < len(s) && isWordByte(s[n]) {
		n++
	}
	return n
}

// Numbers are written as in ECMAScript.
var (
	numberPattern = regexp.MustCompile(`^(?i:0x[\da-f](_?[\da-f])*|0o[0-7](_?[0-7])*|0b[01](_?[01])*|` +
		`((0|[1-9](_?\d)*)(\.(\d(_?\d)*)?)?|\.\d(_?\d)*)(e[-+]?\d(_?\d)*)?)`)
	unicodePattern = regexp.MustCompile(`^\\u(?:([[:xdigit:]]{4})|\{([[:xdigit:]]{1,6})\})`)
)

// scan reads the first token of s, and returns what follows it.
func scan(s string) (t token, rest string, err error) {
	for s = strings.TrimLeft(s, blanks); strings.HasPrefix(s, "/*"); s = strings.TrimLeft(s, blanks) {
		var closed bool
		if _, s, closed = strings.Cut(s[2:], "*/"); !closed {
			return t, "", faultAt("unexpected end of comment", "")
		}
	}
	t, rest, err = scanToken(s)
	t.source = s[:len(s)-len(rest)]
	return t, rest, err
}

func scanToken(s string) (t token, rest string, err error) {
	if s == "" {
		return t, "", nil
	}
	// Digits may also start a word, if it is longer than a number and one stray letter.
	if number := numberPattern.FindString(s); number != "" && wordLen(s) <= len(number)+1 {
		return scanNumber(s, number)
	}
	switch {
	case s[0] == '"':
		return scanText(stringToken, s[1:])
	case strings.HasPrefix(s, `$"`):
		return scanText(variableToken, s[2:])
	case s[0] == '$' && wordLen(s[1:]) > 0:
		end := 1 + wordLen(s[1:])
		return token{kind: variableToken, text: s[1:end]}, s[end:], nil
	case s[0] == '\\' || isWordByte(s[0]):
		return scanText(wordToken, s)
	}
	switch pair := s[:min(2, len(s))]; pair {
	case "<>":
		return token{kind: symbolToken, text: "!="}, s[2:], nil
	case "&&", "||", "**", "<=", ">=", "==", "!=":
		return token{kind: symbolToken, text: pair}, s[2:], nil
	}
	return token{kind: symbolToken, text: s[:1]}, s[1:], nil
}

func scanNumber(s, number string) (t token, rest string, err error) {
	rest = s[len(number):]
	if wordLen(rest) > 0 {
		return t, "", faultAt("trailing junk after numeric literal", s[:len(number)+wordLen(rest)])
	}
	t.kind = integerToken
	t.text, err = jsonb.CanonicalNumber(number)
	if strings.ContainsAny(number, ".eE") && !strings.ContainsAny(number, "xX") {
		t.kind = numberToken
	}
	return t, rest, err
}

// scanText reads a word, or the rest of something in quotes.
func scanText(kind tokenKind, s string) (t token, rest string, err error) {
	var text []byte
	for {
		switch {
		case kind == wordToken && (s == "" || s[0] != '\\' && !isWordByte(s[0])):
			return token{kind: kind, text: string(text)}, s, nil
		case s == "":
			return t, "", faultAt("unterminated quoted string", "")
		case s[0] == '"':
			return token{kind: kind, text: string(text)}, s[1:], nil
		case s[0] != '\\':
			text, s = append(text, s[0]), s[1:]
		default:
			var r rune
			if r, s, err = scanEscape(s); err != nil {
				return t, "", err
			}
			if r == 0 {
				return t, "", jsontext.ErrZeroEscape
			}
			text = utf8.AppendRune(text, r)
		}
	}
}

func scanEscape(s string) (r rune, rest string, err error) {
	r, size := utf8.DecodeRuneInString(s[1:])
	switch letter := strings.IndexRune("bfnrtv", r); {
	case size == 0 || r == '\n':
		return 0, "", faultAt("unexpected end after backslash", `\`)
	case letter >= 0:
		return rune("\b\f\n\r\t\v"[letter]), s[2:], nil
	case r == 'u':
		return scanUnicode(s)
	case r == 'x':
		s = s[2:]
		code, err := strconv.ParseUint(s[:min(2, len(s))], 16, 8)
		if err != nil || len(s) < 2 {
			return 0, "", faultAt("invalid hexadecimal character sequence", `\x`)
		}
		return rune(code), s[2:], nil
	}
	return r, s[1+size:], nil
}

func scanUnicode(s string) (r rune, rest string, err error) {
	r, rest, ok := cutCodePoint(s)
	switch {
	case !ok:
		return 0, "", faultAt("invalid Unicode escape sequence", `\u`)
	case r > unicode.MaxRune:
		return 0, "", pgerror.New(pgerror.SyntaxError, "invalid Unicode code point")
	case utf16.IsSurrogate(r):
		var low rune
		low, rest, _ = cutCodePoint(rest)
		if r = utf16.DecodeRune(r, low); r == unicode.ReplacementChar {
			return 0, "", pgerror.New(pgerror.InvalidTextRepresentation, "invalid input syntax for type jsonpath").
				WithDetail("Unicode low surrogate must follow a high surrogate.")
		}
	}
	return r, rest, nil
}

func cutCodePoint(s string) (r rune, rest string, ok bool) {
	match := unicodePattern.FindStringSubmatch(s)
	if match == nil {
		return 0, s, false
	}
	code, _ := strconv.ParseInt(match[1]+match[2], 16, 32) // The pattern admits only what fits.
	return rune(code), s[len(match[0]):], true
}

func faultAt(fault, near string) error {
	if near == "" {
		return pgerror.New(pgerror.SyntaxError, "%s at end of jsonpath input", fault)
	}
	return pgerror.New(pgerror.SyntaxError, `%s at or near "%s" of jsonpath input`, fault, near)
}
