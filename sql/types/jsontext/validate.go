package jsontext

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
)

// The limits on a document.
const (
	MaxDepth = 5000
	MaxBytes = 1<<30 - 1
)

// The errors for a document beyond the limits, and for an escape that text cannot hold.
var (
	ErrTooDeep    = pgerror.New(pgerror.StatementTooComplex, "stack depth limit exceeded")
	ErrTooLarge   = pgerror.New(pgerror.ProgramLimitExceeded, "JSON value exceeds the maximum of %d bytes", MaxBytes)
	ErrZeroEscape = pgerror.New(pgerror.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`)
)

// CheckLimits refuses a value, put together from valid parts, that is too large or too deep.
func CheckLimits(v string) error {
	if len(v) > MaxBytes {
		return ErrTooLarge
	}
	if len(v) > 2*MaxDepth && !KindOf(v).IsScalar() {
		if _, depth := skipContainer(v, 0); depth > MaxDepth {
			return ErrTooDeep
		}
	}
	return nil
}

// Checks are what Validate demands beyond the grammar.
type Checks uint8

// The checks.
const (
	SyntaxOnly Checks = 0
	// Decodable strings have no \u0000 and no lone surrogate, so text can hold them.
	Decodable Checks = 1 << iota
	// UniqueKeys refuses an object that has a key twice.
	UniqueKeys
)

// Validate checks that s is one JSON value, with optional space around it.
func Validate(s string, checks Checks) error {
	v := validator{src: s, checks: checks}
	if err := v.value(0); err != nil {
		return err
	}
	if v.peek(); v.pos < len(s) {
		return v.expected("end of input")
	}
	return nil
}

// CheckDecodable is the Decodable check for a document that is otherwise known to be valid.
func CheckDecodable(s string) error {
	if !strings.Contains(s, `\u`) {
		return nil
	}
	return Validate(s, Decodable)
}

type validator struct {
	src    string
	pos    int
	checks Checks
}

// peek skips space and returns the next byte, or 0 at the end.
func (v *validator) peek() byte {
	for ; v.pos < len(v.src); v.pos++ {
		if c := v.src[v.pos]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (v *validator) accept(c byte) bool {
	if v.peek() != c {
		return false
	}
	v.pos++
	return true
}

func (v *validator) value(depth int) error {
	switch c := v.peek(); {
	case c == '"':
		return v.quoted()
	case c != '[' && c != '{':
		end, valid := v.bareToken()
		if !valid {
			return v.expected("JSON value")
		}
		v.pos = end
		return nil
	case depth >= MaxDepth:
		return ErrTooDeep
	case c == '[':
		return v.array(depth + 1)
	}
	return v.object(depth + 1)
}

func (v *validator) array(depth int) error {
	v.pos++
	for first := true; !v.accept(']'); first = false {
		if !first && !v.accept(',') {
			return v.expected(`"," or "]"`)
		}
		if err := v.value(depth); err != nil {
			return err
		}
	}
	return nil
}

func (v *validator) object(depth int) error {
	var seen map[string]bool
	if v.checks&UniqueKeys != 0 {
		seen = map[string]bool{}
	}
	v.pos++
	for first := true; !v.accept('}'); first = false {
		switch {
		case first && v.peek() != '"':
			return v.expected(`string or "}"`)
		case !first && !v.accept(','):
			return v.expected(`"," or "}"`)
		case v.peek() != '"':
			return v.expected("string")
		}
		start := v.pos
		if err := v.quoted(); err != nil {
			return err
		}
		if seen != nil {
			key := Unquote(v.src[start:v.pos])
			if seen[key] {
				return pgerror.New(pgerror.DuplicateJSONObjectKeyValue, "duplicate JSON object key value")
			}
			seen[key] = true
		}
		if !v.accept(':') {
			return v.expected(`":"`)
		}
		if err := v.value(depth); err != nil {
			return err
		}
	}
	return nil
}

func (v *validator) quoted() error {
	start := v.pos
	for v.pos++; ; {
		v.pos = nextSpecial(v.src, v.pos)
		switch rest := v.src[v.pos:]; {
		case rest == "" || rest == `\`:
			return syntaxError(`Token "%s" is invalid.`, v.src[start:])
		case rest[0] == '"':
			v.pos++
			return nil
		case rest[0] != '\\':
			return syntaxError("Character with value 0x%02x must be escaped.", rest[0])
		case rest[1] == 'u':
			if err := v.unicodeEscape(); err != nil {
				return err
			}
		case strings.IndexByte(escapeLetters, rest[1]) >= 0:
			v.pos += 2
		default:
			r, _ := utf8.DecodeRuneInString(rest[1:])
			return syntaxError(`Escape sequence "\%c" is invalid.`, r)
		}
	}
}

func (v *validator) unicodeEscape() error {
	unit, ok := codeUnit(v.src[v.pos:])
	if !ok {
		return syntaxError(`"\u" must be followed by four hexadecimal digits.`)
	}
	v.pos += unicodeEscapeLen
	switch {
	case v.checks&Decodable == 0:
	case unit == 0:
		return ErrZeroEscape
	case utf16.IsSurrogate(unit):
		if low, _ := codeUnit(v.src[v.pos:]); utf16.DecodeRune(unit, low) == unicode.ReplacementChar {
			return syntaxError("Unicode low surrogate must follow a high surrogate.")
		}
		v.pos += unicodeEscapeLen
	}
	return nil
}

// bareToken finds the end of the number or word that comes next, and reports whether JSON has such a value.
func (v *validator) bareToken() (end int, valid bool) {
	s := v.src[v.pos:]
	number := numberLen(s)
	for end = number; end < len(s) && (isWordByte(s[end]) || end == 0 && s[0] == '-'); {
		end++
	}
	word := s[:end]
	return v.pos + end, number > 0 && number == end || word == "true" || word == "false" || word == "null"
}

func isWordByte(c byte) bool {
	return c-'0' < 10 || c|0x20-'a' < 26 || c == '_' || c >= utf8.RuneSelf
}

// numberLen is the length of the longest JSON number with which s starts.
func numberLen(s string) int {
	has := func(i int, a, b byte) bool { return i < len(s) && (s[i] == a || s[i] == b) }
	digitsOr := func(from, otherwise int) int {
		i := from
		for i < len(s) && s[i]-'0' < 10 {
			i++
		}
		if i == from {
			return otherwise
		}
		return i
	}
	n := 0
	if has(0, '-', '-') {
		n++
	}
	if has(n, '0', '0') {
		n++
	} else if n = digitsOr(n, 0); n == 0 {
		return 0
	}
	if has(n, '.', '.') {
		n = digitsOr(n+1, n)
	}
	if !has(n, 'e', 'E') {
		return n
	}
	if has(n+1, '+', '-') {
		return digitsOr(n+2, n)
	}
	return digitsOr(n+1, n)
}

// expected describes the token that comes next, which the grammar does not allow here.
func (v *validator) expected(what string) error {
	c := v.peek()
	start := v.pos
	end, valid := v.bareToken()
	switch {
	case start == len(v.src):
		return syntaxError("The input string ended unexpectedly.")
	case c == '"':
		if err := v.quoted(); err != nil {
			return err
		}
		end = v.pos
	case end == start && strings.IndexByte("[]{},:", c) >= 0:
		end++
	case !valid:
		return syntaxError(`Token "%s" is invalid.`, v.src[start:max(end, start+1)])
	}
	return syntaxError(`Expected %s, but found "%s".`, what, v.src[start:end])
}

func syntaxError(detail string, args ...any) error {
	return pgerror.New(pgerror.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(detail, args...)
}
