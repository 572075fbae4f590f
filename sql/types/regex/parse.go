package regex

import (
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
)

const maxRepetitions = 255

var (
	errQuantifier  = invalid("quantifier operand invalid")
	errParentheses = invalid("parentheses () not balanced")
	errRepetitions = invalid("invalid repetition count(s)")
	errEscape      = invalid(`invalid escape \ sequence`)
)

// A parser consumes a pattern. Its first error sticks, and empties the input so that every loop ends.
type parser struct {
	Options
	rest        string
	groups      []*node // Nil while still open.
	depth       int
	lookarounds int // How many enclose this point. Their parentheses do not capture.
	atoms       int
	err         error
}

// fail returns a harmless node for callers that need one.
func (p *parser) fail(err error) *node {
	if p.err == nil {
		p.err = err
	}
	p.rest = ""
	return sequence(nil)
}

func (p *parser) accept(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

// peek returns the next character, or 0 at the end.
func (p *parser) peek() rune {
	for _, r := range p.rest {
		return r
	}
	return 0
}

func (p *parser) next() rune {
	r := p.peek()
	_, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

// skip passes over comments, and in expanded mode over white space.
func (p *parser) skip() {
	for {
		switch {
		case p.Expanded && chars.IsSpace(p.peek()):
			p.next()
		case p.Expanded && p.accept("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.accept("(?#"):
			_, p.rest, _ = strings.Cut(p.rest, ")")
		default:
			return
		}
	}
}

func (p *parser) expression() *node {
	if !p.Literal {
		p.prefixes()
	}
	switch {
	case p.Literal && len(p.rest) > maxSize:
		return p.fail(errTooComplex)
	case p.Literal:
		var atoms []*node
		for _, r := range p.rest {
			atoms = append(atoms, p.literal(r))
		}
		return sequence(atoms)
	case p.posixSyntax:
		return p.fail(pgerror.Unsupported("basic or extended regular expression syntax"))
	}
	n := p.alternatives()
	if p.rest != "" {
		return p.fail(errParentheses)
	}
	return n
}

// prefixes reads what may open a pattern: a choice of syntax, and embedded options.
func (p *parser) prefixes() {
	if p.Literal = p.accept("***="); p.Literal {
		return
	}
	if p.accept("***:") {
		p.posixSyntax = false
	}
	if len(p.rest) > 2 && chars.IsAlpha(rune(p.rest[2])) && p.accept("(?") {
		for p.Set(p.peek()) {
			p.next()
		}
		if !p.accept(")") {
			p.fail(invalid("invalid embedded option"))
		}
	}
}

func (p *parser) bounded(n *node) *node {
	if p.atoms++; n.size > maxSize || p.atoms > maxSize {
		return p.fail(errTooComplex)
	}
	return n
}

func (p *parser) alternatives() *node {
	branches := []*node{p.branch()}
	for p.accept("|") {
		branches = append(branches, p.branch())
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return p.bounded(compose(opAlternate, longest, branches...))
}

func (p *parser) branch() *node {
	var atoms []*node
	for p.skip(); p.rest != "" && p.peek() != '|' && p.peek() != ')'; p.skip() {
		atom := p.atom()
		if atom.op != opAssert {
			atom = p.quantified(atom)
		}
		atoms = append(atoms, p.bounded(atom))
	}
	return p.bounded(sequence(atoms))
}

func (p *parser) atom() *node {
	if p.acceptBound() {
		return p.fail(errQuantifier)
	}
	switch r := p.next(); r {
	case '*', '+', '?':
		return p.fail(errQuantifier)
	case '(':
		return p.parenthesized()
	case '[':
		return p.bracketed()
	case '.':
		return char(p.complement(noChar))
	case '^':
		return p.anchor(textStart, lineStart)
	case '$':
		return p.anchor(textEnd, lineEnd)
	case '\\':
		return p.escaped()
	default:
		return p.literal(r)
	}
}

func (p *parser) anchor(ofText, ofLine place) *node {
	if p.AnchorAtNewline {
		return assert(assertion{place: ofLine})
	}
	return assert(assertion{place: ofText})
}

func (p *parser) literal(r rune) *node { return char(p.folded(between(r, r))) }

func (p *parser) parenthesized() *node {
	switch {
	case p.accept("?="):
		return p.lookaround(before, false)
	case p.accept("?!"):
		return p.lookaround(before, true)
	case p.accept("?<="):
		return p.lookaround(after, false)
	case p.accept("?<!"):
		return p.lookaround(after, true)
	case p.accept("?:") || p.lookarounds > 0:
		return p.enclosed()
	}
	p.groups = append(p.groups, nil)
	number := len(p.groups)
	n := group(number, p.enclosed())
	p.groups[number-1] = n
	return n
}

// enclosed reads up to and including a closing parenthesis.
func (p *parser) enclosed() *node {
	if p.depth++; p.depth > maxNesting {
		return p.fail(pgerror.New(pgerror.StatementTooComplex, "stack depth limit exceeded"))
	}
	n := p.alternatives()
	if p.depth--; !p.accept(")") {
		return p.fail(errParentheses)
	}
	return n
}

func (p *parser) lookaround(where place, negated bool) *node {
	p.lookarounds++
	n := p.enclosed()
	p.lookarounds--
	if where == after {
		n = anywhere(n)
	}
	return assert(assertion{where, negated, n})
}

// acceptBound reads a brace if a digit follows. Any other brace is an ordinary character.
func (p *parser) acceptBound() bool {
	start := p.rest
	if p.accept("{") {
		if p.skip(); chars.IsDigit(p.peek()) {
			return true
		}
	}
	p.rest = start
	return false
}

func (p *parser) quantified(atom *node) *node {
	atLeast, atMost, prefers := 0, unbounded, longest
	switch p.skip(); {
	case p.accept("*"):
	case p.accept("+"):
		atLeast = 1
	case p.accept("?"):
		atMost = 1
	case p.acceptBound():
		atLeast, atMost, prefers = p.bound()
	default:
		return atom
	}
	if p.accept("?") && prefers != indifferent {
		prefers = shortest
	}
	return repeat(atom, atLeast, atMost, prefers)
}

// bound reads the rest of {m}, {m,} or {m,n}. The first leaves the preference to its operand.
func (p *parser) bound() (atLeast, atMost int, prefers preference) {
	atLeast = p.count()
	atMost = atLeast
	if p.accept(",") {
		atMost, prefers = unbounded, longest
		if p.skip(); chars.IsDigit(p.peek()) {
			atMost = p.count()
		}
	}
	if p.rest == "" {
		p.fail(invalid("braces {} not balanced"))
	} else if !p.accept("}") || atLeast > atMost {
		p.fail(errRepetitions)
	}
	return atLeast, atMost, prefers
}

func (p *parser) count() int {
	n := p.number(10, 1, maxRepetitions)
	if p.skip(); n > maxRepetitions {
		p.fail(errRepetitions)
		return 0
	}
	return int(n)
}
