package regex

import (
	"slices"
	"unicode/utf8"
)

type place uint8

const (
	textStart place = iota
	textEnd
	lineStart
	lineEnd
	wordStart
	wordEnd
	wordEdge
	before // A match of the assertion's node starts here.
	after  // A match of the assertion's node, which may start anywhere, ends here.
)

// An assertion is a condition on a position in the text.
type assertion struct {
	place   place
	negated bool
	node    *node
}

func (re *Regexp) holds(a *assertion, at int) bool {
	var holds bool
	switch a.place {
	case textStart, lineStart:
		holds = at == 0 || a.place == lineStart && re.text[at-1] == '\n'
	case textEnd, lineEnd:
		holds = at == len(re.text) || a.place == lineEnd && re.text[at] == '\n'
	case wordStart, wordEnd, wordEdge:
		previous, _ := utf8.DecodeLastRuneInString(re.text[:at])
		next, _ := utf8.DecodeRuneInString(re.text[at:])
		holds = isWord(previous) != isWord(next) && (a.place == wordEdge || isWord(next) == (a.place == wordStart))
	case before:
		holds = re.firstEnd(a.node, at) >= 0
	case after:
		_, holds = slices.BinarySearch(re.allEnds(a.node), at)
	}
	return holds != a.negated
}

// allEnds scans the whole text once for a lookbehind, so that asking at each position stays linear.
func (re *Regexp) allEnds(n *node) []int {
	ends, ok := re.lookbehinds[n]
	if !ok {
		base := len(re.ends)
		re.scan(n, 0, len(re.text), false)
		ends, re.ends = slices.Clone(re.ends[base:]), re.ends[:base]
		re.lookbehinds[n] = ends
	}
	return ends
}
