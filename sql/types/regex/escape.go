package regex

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/types/chars"
)

var escapedAssertions = map[rune]assertion{
	'A': {place: textStart}, 'Z': {place: textEnd},
	'm': {place: wordStart}, 'M': {place: wordEnd},
	'y': {place: wordEdge}, 'Y': {place: wordEdge, negated: true},
}

var escapedClasses = map[rune]charSet{
	'd': chars.IsDigit, 'D': not(chars.IsDigit),
	's': chars.IsSpace, 'S': not(chars.IsSpace),
	'w': isWord, 'W': not(isWord),
}

// escaped reads what follows a backslash outside brackets.
func (p *parser) escaped() *node {
	if a, ok := escapedAssertions[p.peek()]; ok {
		p.next()
		return assert(a)
	}
	if set, ok := escapedClasses[p.peek()]; ok {
		p.next()
		return char(set)
	}
	number := p.groupNumber()
	if number == 0 {
		return p.literal(p.escapedChar())
	}
	if number > len(p.groups) || p.groups[number-1] == nil || p.lookarounds > 0 {
		return p.fail(invalid("invalid backreference number"))
	}
	return backref(p.groups[number-1])
}

// groupNumber reads a backreference, or nothing and returns 0. Several digits that number no group are octal.
func (p *parser) groupNumber() int {
	start := p.rest
	if r := p.peek(); '1' <= r && r <= '9' {
		if number := int(p.number(10, 1, len(start))); number <= 9 || number <= len(p.groups) {
			return number
		}
	}
	p.rest = start
	return 0
}

// escapedChar reads an escape that stands for one character.
func (p *parser) escapedChar() rune {
	if chars.IsDigit(p.peek()) {
		digits := 3
		if p.peek() > '3' {
			digits = 2 // A third would exceed one byte.
		}
		return p.number(8, 1, digits)
	}
	r := p.next()
	if i := strings.IndexRune("abBefnrtv", r); i >= 0 {
		return rune("\a\b\\\x1b\f\n\r\t\v"[i])
	}
	switch {
	case r == 'c' && p.rest != "":
		return p.next() & 0x1f
	case r == 'u':
		return p.number(16, 4, 4)
	case r == 'U':
		return p.number(16, 8, 8)
	case r == 'x':
		r = p.number(16, 1, len(p.rest))
		if r == math.MaxInt32 {
			p.fail(errEscape)
		}
	case r == 0 || r < utf8.RuneSelf && chars.IsAlpha(r):
		p.fail(errEscape)
	}
	return r
}

// number reads between minDigits and maxDigits digits. Its result saturates at math.MaxInt32.
func (p *parser) number(base, minDigits, maxDigits int) rune {
	n, digits := 0, 0
	for ; digits < maxDigits; digits++ {
		digit := chars.HexValue(p.peek())
		if digit < 0 || digit >= base {
			break
		}
		p.next()
		n = min(n*base+digit, math.MaxInt32)
	}
	if digits < minDigits {
		p.fail(errEscape)
	}
	return rune(n)
}
