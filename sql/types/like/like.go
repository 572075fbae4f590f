// Package like matches LIKE patterns whose escape character is the backslash.
//
// A pattern is cut at each % into segments of fixed length. The first and last are pinned to the ends of the text,
// and each other takes its leftmost place, so matching never backtracks past a segment.
package like

import (
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/chars"
)

// Mode says what a pattern compares.
type Mode uint8

// The modes.
const (
	Text       Mode = iota // LIKE
	IgnoreCase             // ILIKE
	Bytes                  // LIKE on bytea
)

// A segment is literals with exactly one _ between each two of them. Literals may be empty.
type segment []string

// A Pattern is a compiled pattern. One goroutine uses it at a time.
type Pattern struct {
	// Interrupted, if set, is polled during long matches, and its error ends them.
	Interrupted func() error

	mode     Mode
	segments []segment
	// dangling means that the pattern ends with an escape, which is an error only for text that reaches it.
	dangling bool
	// infix is the literal of a pattern that is nothing but %literal%.
	infix   string
	lowered []byte
}

var errDanglingEscape = pgerror.New(pgerror.InvalidEscapeSequence, "LIKE pattern must not end with escape character")

// Compile prepares a pattern.
func Compile(pattern string, mode Mode) *Pattern {
	if mode == IgnoreCase {
		pattern = strings.ToLower(pattern)
	}
	p := &Pattern{mode: mode}
	var current segment
	var literal []byte
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '_':
			current, literal = append(current, string(literal)), literal[:0]
		case c == '%':
			p.segments, current, literal = append(p.segments, append(current, string(literal))), nil, literal[:0]
		case c != '\\':
			literal = append(literal, c)
		case i+1 < len(pattern):
			i++
			literal = append(literal, pattern[i])
		default:
			p.dangling, pattern = true, pattern+"_%"
		}
	}
	p.segments = append(p.segments, append(current, string(literal)))
	if s := p.segments; len(s) == 3 && len(s[0])+len(s[1])+len(s[2]) == 3 && s[0][0]+s[2][0] == "" && !p.dangling {
		p.infix = s[1][0]
	}
	return p
}

// Match reports whether all of s matches.
func (p *Pattern) Match(s string) (bool, error) {
	if p.mode == IgnoreCase {
		p.lowered = chars.AppendLower(p.lowered[:0], s)
		s = codec.String(p.lowered)
	}
	if p.infix != "" {
		return chars.Index(s, p.infix) >= 0, nil
	}
	s, ok := p.cutPrefix(s, p.segments[0])
	if len(p.segments) == 1 || !ok {
		return ok && s == "", nil
	}
	last := len(p.segments) - 1
	s, ok = p.cutSuffix(s, p.segments[last])
	for i := 1; i < last && ok; i++ {
		var err error
		if s, ok, err = p.cutThrough(s, p.segments[i]); err != nil {
			return false, err
		}
	}
	if ok && p.dangling {
		return false, errDanglingEscape
	}
	return ok, nil
}

// width returns the size of the character that decode finds in s, which is 0 if s is empty.
func (p *Pattern) width(s string, decode func(string) (rune, int)) int {
	if p.mode == Bytes {
		return min(1, len(s))
	}
	_, size := decode(s)
	return size
}

func (p *Pattern) cutPrefix(s string, seg segment) (rest string, ok bool) {
	s, ok = strings.CutPrefix(s, seg[0])
	for _, literal := range seg[1:] {
		if !ok || s == "" {
			return "", false
		}
		s, ok = strings.CutPrefix(s[p.width(s, utf8.DecodeRuneInString):], literal)
	}
	return s, ok
}

func (p *Pattern) cutSuffix(s string, seg segment) (rest string, ok bool) {
	s, ok = strings.CutSuffix(s, seg[len(seg)-1])
	for i := len(seg) - 2; i >= 0; i-- {
		if !ok || s == "" {
			return "", false
		}
		s, ok = strings.CutSuffix(s[:len(s)-p.width(s, utf8.DecodeLastRuneInString)], seg[i])
	}
	return s, ok
}

// cutThrough returns what follows the first place where seg matches.
func (p *Pattern) cutThrough(s string, seg segment) (rest string, ok bool, err error) {
	const triesPerPoll = 1 << 10
	for tries := 1; err == nil; tries++ {
		i := chars.Index(s, seg[0])
		if i < 0 {
			break
		}
		if len(seg) == 1 {
			return s[i+len(seg[0]):], true, nil
		}
		if rest, ok = p.cutPrefix(s[i:], seg); ok || i == len(s) {
			return rest, ok, nil
		}
		s = s[i+p.width(s[i:], utf8.DecodeRuneInString):]
		if tries%triesPerPoll == 0 && p.Interrupted != nil {
			err = p.Interrupted()
		}
	}
	return "", false, err
}
