package patheval

import (
	"strings"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsonpath"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// A truth is ordered so that && is the minimum, || the maximum and ! the negation.
type truth int8

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) json() string { return [...]string{"false", "null", "true"}[t-no] }

// unknownAfter is the outcome of a predicate that met an error.
func unknownAfter(err error) (truth, error) {
	if isFatal(err) {
		return unknown, err
	}
	return unknown, nil
}

// test evaluates a predicate. Its errors are all fatal.
func (e *Evaluator) test(n *node, it item) (truth, error) {
	switch n.Op {
	case jsonpath.And, jsonpath.Or:
		left, err := e.test(n.Left, it)
		if err != nil || left == truthOf(n.Op == jsonpath.Or) {
			return left, err
		}
		right, err := e.test(n.Right, it)
		if n.Op == jsonpath.Or {
			return max(left, right), err
		}
		return min(left, right), err
	case jsonpath.Not:
		result, err := e.test(n.Left, it)
		return -result, err
	case jsonpath.IsUnknown:
		result, err := e.test(n.Left, it)
		return truthOf(result == unknown), err
	case jsonpath.Exists:
		found, err := e.exists(n.Left, it)
		if err != nil {
			return unknownAfter(err)
		}
		return truthOf(found), nil
	}
	return e.testPairs(n, it)
}

// testPairs is true if any pair of the operands' items satisfies n. A pair that is unknown makes the whole so: at once
// in strict mode, and otherwise only if no pair is true.
func (e *Evaluator) testPairs(n *node, it item) (truth, error) {
	defer e.pop(len(e.stack))
	lefts, err := e.operand(n.Left, it, true)
	rights := []item{{}}
	if err == nil && n.Right != nil {
		rights, err = e.operand(n.Right, it, n.Op != jsonpath.StartsWith)
	}
	if err != nil {
		return unknownAfter(err)
	}
	decisive, overall := unknown, no
	if e.lax() {
		decisive = yes
	}
	for _, left := range lefts {
		for _, right := range rights {
			result, err := e.testPair(n, left, right)
			if err != nil || result == decisive {
				return result, err
			}
			overall = max(overall, result)
		}
	}
	return overall, nil
}

var comparisons = [...]builtin.Comparison{
	jsonpath.Equal: builtin.Equal, jsonpath.NotEqual: builtin.NotEqual,
	jsonpath.Less: builtin.Less, jsonpath.LessEqual: builtin.LessEqual,
	jsonpath.Greater: builtin.Greater, jsonpath.GreaterEqual: builtin.GreaterEqual,
}

func (e *Evaluator) testPair(n *node, a, b item) (truth, error) {
	if err := e.poll(); err != nil {
		return unknown, err
	}
	switch kind := jsontext.KindOf(a.text); {
	case n.Op == jsonpath.LikeRegex && a.is(jsontext.String):
		return e.likeRegex(n, jsontext.Unquote(a.text))
	case n.Op == jsonpath.StartsWith && a.is(jsontext.String) && b.is(jsontext.String):
		return truthOf(strings.HasPrefix(jsontext.Unquote(a.text), jsontext.Unquote(b.text))), nil
	case n.Op == jsonpath.LikeRegex || n.Op == jsonpath.StartsWith:
	case a.moment != nil && b.moment != nil:
		return e.compareMoments(*a.moment, *b.moment, n.Op)
	case kind.IsScalar() && a.is(kind) && b.is(kind):
		return truthOf(comparisons[n.Op].Holds(jsonb.CompareScalars(a.text, b.text))), nil
	case a.is(jsontext.Null) || b.is(jsontext.Null):
		return truthOf(n.Op == jsonpath.NotEqual), nil
	}
	return unknown, nil
}

func (e *Evaluator) likeRegex(n *node, text string) (truth, error) {
	re, err := compiled(e, n, n.Regexp)
	if err != nil {
		return unknown, fatal{err}
	}
	re.Interrupted = e.in.Interrupted
	matches, err := re.Match(text)
	if err != nil {
		return unknown, fatal{err}
	}
	return truthOf(matches), nil
}
