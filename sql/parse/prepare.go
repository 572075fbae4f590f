package parse

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/pgerror"
)

// MaxDepth bounds the nesting of a statement. Lists and chains of AND or OR are flat, and may be of any length.
const MaxDepth = 3000

var errTooDeep = pgerror.New(pgerror.StatementTooComplex, "stack depth limit exceeded").
	WithHint("A statement may nest or chain up to %d operators, parentheses, joins and set operations.", MaxDepth)

// A shift says that the rewritten text is longer than the original by so much, from an offset on.
type shift struct{ from, by int32 }

// prepare checks the depth of the script, and returns it with the extra syntax in PostgreSQL's terms.
func (s *Script) prepare() (string, error) {
	var out strings.Builder
	var depth depthMeter
	l, copied, numbered, previous := lexer{text: s.Text}, 0, false, ""
	for t, ordinal := l.next(), 0; t.kind != endToken; t, ordinal = l.next(), ordinal+1 {
		text, replacement := s.Text[t.start:t.end], ""
		if !depth.add(t.kind, text) {
			return "", errTooDeep
		}
		switch {
		case text == ";":
			ordinal = -1
		case t.kind == paramToken:
			if numbered = true; strings.ContainsFunc(text[1:], func(r rune) bool { return r < '0' || r > '9' }) {
				return "", s.errorAt(t, pgerror.New(pgerror.SyntaxError, `trailing junk after parameter at or near "%s"`, text))
			}
		case t.kind == namedParamToken:
			if !slices.Contains(s.ParamNames, text[1:]) {
				s.ParamNames = append(s.ParamNames, text[1:])
			}
			replacement = "$" + strconv.Itoa(1+slices.Index(s.ParamNames, text[1:]))
		case t.kind == wordToken && strings.EqualFold(text, "user") && !isUserKeyword(ordinal, previous):
			replacement = `"user"`
		}
		if previous = text; replacement != "" {
			out.WriteString(s.Text[copied:t.start])
			out.WriteString(replacement)
			copied = t.end
			s.shifts = append(s.shifts, shift{int32(out.Len()), int32(out.Len() - copied)})
		}
	}
	if numbered && s.ParamNames != nil {
		return "", pgerror.New(pgerror.SyntaxError, "cannot mix named and numbered parameters")
	}
	if copied == 0 {
		return s.Text, nil
	}
	return out.String() + s.Text[copied:], nil
}

// errorAt points err at a token of the original text.
func (s *Script) errorAt(t token, err *pgerror.Error) error {
	err.Position = 1 + utf8.RuneCountInString(s.Text[:t.start])
	return err
}

// isUserKeyword tells the USER that is part of a command from a column of that name, by the token before it.
func isUserKeyword(ordinal int, previous string) bool {
	switch strings.ToLower(previous) {
	case "create", "alter", "drop":
		return ordinal == 1
	case "overriding", "trigger":
		return true
	}
	return false
}

// A depthMeter keeps an upper bound on the depth of the tree that a run of tokens can make.
type depthMeter struct {
	level     depthLevel
	enclosing []depthLevel
}

// A depthLevel is the tokens within one pair of brackets.
type depthLevel struct {
	joins   int // Joins and set operations, each of which nests all that came before.
	chain   int // Operators in the current item of a list.
	child   int // The depth of the deepest bracket in that item.
	deepest int // Of the items before it.
	// inBetween means that the next AND belongs to a BETWEEN, and does not end the item.
	inBetween bool
}

func (l *depthLevel) depth() int { return l.joins + max(l.deepest, l.chain+l.child) }

// add reports whether the depth is still within bounds.
func (m *depthMeter) add(kind tokenKind, text string) bool {
	const longestKeyword = len("intersect")
	l := &m.level
	if kind == operatorToken {
		l.chain += 1 + strings.Count(text[1:], "+") + strings.Count(text[1:], "-") // +-+ is three operators.
	} else if (kind == wordToken || kind == punctuationToken) && len(text) <= longestKeyword {
		switch word := strings.ToLower(text); word {
		case "(", "[", "case":
			m.enclosing, m.level = append(m.enclosing, *l), depthLevel{}
		case ")", "]", "end":
			if n := len(m.enclosing); n > 0 {
				inner := l.depth() + 1
				m.level, m.enclosing = m.enclosing[n-1], m.enclosing[:n-1]
				l.child = max(l.child, inner)
			}
		case ",", "and", "or", "when", "then", "else":
			if word == "and" && l.inBetween {
				l.inBetween = false
				break
			}
			l.deepest, l.chain, l.child = max(l.deepest, l.chain+l.child), 0, 0
		case ";":
			*l = depthLevel{}
		case "union", "intersect", "except", "join":
			l.joins++
		case "not", "is", "isnull", "notnull", "collate", "at", "in", "like", "ilike", "similar", "operator":
			l.chain++
		case "between":
			l.chain, l.inBetween = l.chain+1, true
		}
	}
	return len(m.enclosing)+l.depth() <= MaxDepth
}
