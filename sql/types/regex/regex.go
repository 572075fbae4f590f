// Package regex matches PostgreSQL's advanced regular expressions.
//
// They differ from Go's and Perl's in what they choose: a match is the longest at the leftmost place, or the shortest
// if the expression's first quantifier is lazy, and its parts then divide it by the same rule. No ordering of
// alternatives expresses that, so matching has two steps. A lazily built automaton finds where a match ends, and
// only if groups are wanted is the match then dissected from the top down.
//
// Invariants:
//  1. An automaton accepts exactly its node's strings, unless the node has a backreference: then it accepts more,
//     and dissection decides.
//  2. Memory and backtracking are bounded, and long work polls for cancellation.
//  3. A Regexp caches as it runs, so one goroutine uses it at a time.
package regex

import (
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
)

const (
	maxNesting    = 1000
	maxSize       = 100_000 // In instructions, with counted repetitions written out.
	maxCacheBytes = 8 << 20
	maxBacktracks = 1 << 23 // For one match, beyond a few for each byte of the text.
	pollInterval  = 1 << 20 // In bytes scanned or built.
)

var errTooComplex = invalid("regular expression is too complex")

func invalid(reason string) error {
	return pgerror.New(pgerror.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

// A Span is the bytes [From, To) of the text.
type Span struct{ From, To int }

// Unset is the span of a group that took no part in the match.
var Unset = Span{-1, -1}

// A Regexp is a compiled expression.
type Regexp struct {
	// Interrupted, if set, is polled during long matches, and its error ends them.
	Interrupted func() error

	root       *node
	ignoreCase bool
	search     *node // Ends wherever some match of root does.

	compiled   []*node // Those that have an automaton.
	cacheBytes int
	work       int

	text        string
	groups      []Span
	ends        []int           // A stack of the candidates being tried.
	lookbehinds map[*node][]int // Where in text each holds.
	backtracks  int
	err         error // Once set, nothing matches.
}

// Compile parses an expression.
func Compile(pattern string, options Options) (*Regexp, error) {
	p := parser{rest: pattern, Options: options}
	root := p.expression()
	if p.err != nil {
		return nil, p.err
	}
	re := &Regexp{
		root: root, search: root, ignoreCase: p.IgnoreCase, groups: make([]Span, 1+len(p.groups)),
		lookbehinds: map[*node][]int{},
	}
	if !root.anchored() {
		re.search = anywhere(root)
	}
	return re, nil
}

// Groups is the number of capturing groups.
func (re *Regexp) Groups() int { return len(re.groups) - 1 }

func (re *Regexp) begin(text string) {
	if len(re.lookbehinds) > 0 && (text != re.text || re.err != nil) {
		clear(re.lookbehinds)
	}
	re.text, re.backtracks, re.err = text, 0, nil
}

// Match reports whether text contains a match.
func (re *Regexp) Match(text string) (bool, error) {
	if re.root.backrefs {
		groups, err := re.Find(text, 0)
		return groups != nil, err
	}
	re.begin(text)
	return re.firstEnd(re.search, 0) >= 0, re.err
}

// Find returns the first match that starts at or after a byte offset, and then its groups; or nil. The result lasts
// until the next call.
func (re *Regexp) Find(text string, from int) ([]Span, error) {
	re.begin(text)
	for i := range re.groups {
		re.groups[i] = Unset
	}
	lastStart := 0
	if re.search != re.root {
		lastStart = re.firstEnd(re.search, from)
		if lastStart >= 0 && re.root.backrefs {
			lastStart = len(text)
		}
	}
	for ; from <= lastStart && re.err == nil; from = nextChar(text, from) {
		if re.cannotStart(from) {
			continue
		}
		found := re.tryEnds(re.root, from, len(text), func(end int, _ bool) bool {
			re.groups[0] = Span{from, end}
			return re.dissect(re.root, from, end)
		})
		if found && re.err == nil {
			return re.groups, nil
		}
	}
	return nil, re.err
}

// cannotStart reports whether the character at a position is already known to begin no match.
func (re *Regexp) cannotStart(at int) bool {
	start := re.automaton(re.root).start
	if start.accepts || at == len(re.text) || re.text[at] >= utf8.RuneSelf {
		return false
	}
	next := start.ascii[re.text[at]]
	return next != nil && len(next.waiting) == 0
}

// FindNext is Find for a loop over the matches: it moves *from past the one that it returns.
func (re *Regexp) FindNext(text string, from *int) ([]Span, error) {
	if *from > len(text) {
		return nil, nil
	}
	groups, err := re.Find(text, *from)
	if groups != nil {
		*from = max(groups[0].To, nextChar(text, groups[0].From))
	}
	return groups, err
}

func nextChar(text string, at int) int {
	_, size := utf8.DecodeRuneInString(text[at:])
	return at + max(size, 1)
}

func (re *Regexp) spend(work int) {
	if re.work += work; re.work < pollInterval {
		return
	}
	if re.work = 0; re.err == nil && re.Interrupted != nil {
		re.err = re.Interrupted()
	}
}
