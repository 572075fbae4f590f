package regex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
)

// A charSet need not be fast: an automaton asks once for each state and character.
type charSet func(rune) bool

func anyChar(rune) bool { return true }
func noChar(rune) bool  { return false }

func isWord(r rune) bool  { return r == '_' || chars.IsAlnum(r) }
func isPrint(r rune) bool { return unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co) }
func isGraph(r rune) bool { return isPrint(r) && !chars.IsSpace(r) }

func not(set charSet) charSet { return func(r rune) bool { return !set(r) } }

func between(first, last rune) charSet { return func(r rune) bool { return first <= r && r <= last } }

var namedClasses = map[string]charSet{
	"alnum": chars.IsAlnum, "alpha": chars.IsAlpha, "digit": chars.IsDigit, "space": chars.IsSpace,
	"lower": unicode.IsLower, "upper": unicode.IsUpper, "cntrl": unicode.IsControl,
	"word": isWord, "print": isPrint, "graph": isGraph, "ascii": between(0, unicode.MaxASCII),
	"blank":  func(r rune) bool { return r == ' ' || r == '\t' },
	"punct":  func(r rune) bool { return isGraph(r) && !chars.IsAlnum(r) },
	"xdigit": func(r rune) bool { return chars.HexValue(r) >= 0 },
}

var (
	errBrackets = invalid("brackets [] not balanced")
	errRange    = invalid("invalid character range")
)

// folded adds the other case of set's letters, if case is ignored.
func (p *parser) folded(set charSet) charSet {
	if !p.IgnoreCase {
		return set
	}
	return func(r rune) bool { return set(r) || set(unicode.ToLower(r)) || set(unicode.ToUpper(r)) }
}

// complement is what a dot or a negated bracket matches.
func (p *parser) complement(set charSet) charSet {
	newline := !p.StopAtNewline
	return func(r rune) bool { return !set(r) && (newline || r != '\n') }
}

// bracketed reads what follows an opening bracket.
func (p *parser) bracketed() *node {
	if p.accept("[:<:]]") {
		return assert(assertion{place: wordStart})
	}
	if p.accept("[:>:]]") {
		return assert(assertion{place: wordEnd})
	}
	negated := p.accept("^")
	var members []charSet
	for len(members) == 0 || !p.accept("]") {
		if len(members) > 0 && p.atRangeDash() {
			p.fail(errRange)
		}
		if members = append(members, p.member()); len(members) > maxSize {
			p.fail(errTooComplex)
		}
		if p.rest == "" {
			return p.fail(errBrackets)
		}
	}
	set := p.folded(func(r rune) bool { return slices.ContainsFunc(members, func(member charSet) bool { return member(r) }) })
	if negated {
		set = p.complement(set)
	}
	return char(set)
}

func (p *parser) atRangeDash() bool { return p.peek() == '-' && !strings.HasPrefix(p.rest, "-]") }

// member reads a class, a character or a range.
func (p *parser) member() charSet {
	first, class := p.element()
	if class != nil {
		return class
	}
	last := first
	if p.atRangeDash() {
		p.next()
		if last, class = p.element(); p.rest != "" && (class != nil || last < first) {
			p.fail(errRange)
		}
	}
	return between(first, last)
}

// element reads a character or else a class.
func (p *parser) element() (r rune, class charSet) {
	switch {
	case p.accept("[:"):
		name := p.delimited(":]")
		if p.IgnoreCase && (name == "lower" || name == "upper") {
			name = "alpha"
		}
		if class = namedClasses[name]; class == nil {
			p.fail(invalid("invalid character class"))
		}
		return 0, class
	case p.accept("[."):
		return p.collatingElement(".]"), nil
	case p.accept("[="):
		r = p.collatingElement("=]")
		return 0, between(r, r)
	case !p.accept(`\`):
		return p.next(), nil
	}
	if class = escapedClasses[p.peek()]; class != nil {
		p.next()
		return 0, class
	}
	if p.groupNumber() != 0 {
		p.fail(errEscape)
	}
	return p.escapedChar(), nil
}

func (p *parser) delimited(closing string) (name string) {
	name, rest, closed := strings.Cut(p.rest, closing)
	if p.rest = rest; !closed {
		p.fail(errBrackets)
	}
	return name
}

func (p *parser) collatingElement(closing string) rune {
	name := p.delimited(closing)
	r, size := utf8.DecodeRuneInString(name)
	if name == "" {
		p.fail(invalid("invalid collating element"))
	} else if size < len(name) {
		p.fail(pgerror.Unsupported("a named collating element in a regular expression"))
	}
	return r
}
