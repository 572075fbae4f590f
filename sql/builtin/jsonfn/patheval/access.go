package patheval

import (
	"math"
	"slices"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsonpath"
	"github.com/tarn/tarn/sql/types/jsontext"
)

var (
	errMemberOfNonObject    = pgerror.New(pgerror.SQLJSONMemberNotFound, "jsonpath member accessor can only be applied to an object")
	errAnyMemberOfNonObject = pgerror.New(pgerror.SQLJSONObjectNotFound, "jsonpath wildcard member accessor can only be applied to an object")
	errIndexOfNonArray      = pgerror.New(pgerror.SQLJSONArrayNotFound, "jsonpath array accessor can only be applied to an array")
	errAnyElementOfNonArray = pgerror.New(pgerror.SQLJSONArrayNotFound, "jsonpath wildcard array accessor can only be applied to an array")
	errOutOfBounds          = pgerror.New(pgerror.InvalidSQLJSONSubscript, "jsonpath array subscript is out of bounds")
	errSubscriptType        = pgerror.New(pgerror.InvalidSQLJSONSubscript, "jsonpath array subscript is not a single numeric value")
	errSubscriptRange       = pgerror.New(pgerror.InvalidSQLJSONSubscript, "jsonpath array subscript is out of integer range")
)

// misshapen is the outcome for an item that lacks the structure that the path expects.
func (e *Evaluator) misshapen(fault error) error {
	if e.forgiving {
		return nil
	}
	return fault
}

func (e *Evaluator) member(n *node, it item) error {
	switch v, found := n.Key.In(it.text); {
	case found:
		return e.yield(n, v)
	case e.forgiving:
		return nil
	case it.is(jsontext.Object):
		return pgerror.New(pgerror.SQLJSONMemberNotFound, `JSON object does not contain key "%s"`, n.Text)
	}
	return errMemberOfNonObject
}

func (e *Evaluator) anyElement(n *node, it item) error {
	switch {
	case it.is(jsontext.Array):
		return e.descend(n, it.text, 1, 1)
	case e.lax():
		return e.eval(n.Next, it)
	}
	return e.misshapen(errAnyElementOfNonArray)
}

func (e *Evaluator) descendants(n *node, it item) (err error) {
	outer := e.forgiving
	e.forgiving = true
	if n.From == 0 {
		err = e.eval(n.Next, it)
	}
	if err == nil {
		err = e.descend(n, it.text, n.From, n.To)
	}
	e.forgiving = outer
	return err
}

// descend yields the values that lie between from and to levels below v, parents first. From the last level, that
// means the scalars.
func (e *Evaluator) descend(n *node, v string, from, to int) error {
	if to < 1 || jsontext.KindOf(v).IsScalar() {
		return nil
	}
	leavesOnly := from == jsonpath.LastLevel && n.To == jsonpath.LastLevel
	deeper := from - 1
	if leavesOnly {
		deeper = from
	}
	for child := range jsontext.Values(v) {
		if from <= 1 || leavesOnly && jsontext.KindOf(child).IsScalar() {
			if err := e.yield(n, child); err != nil {
				return err
			}
		}
		if err := e.descend(n, child, deeper, to-1); err != nil {
			return err
		}
	}
	return nil
}

func (e *Evaluator) index(n *node, it item) error {
	var few [16]string
	elements := few[:0]
	switch {
	case it.is(jsontext.Array):
		elements = slices.AppendSeq(elements, jsontext.Values(it.text))
	case e.lax():
		elements = append(elements, it.text)
	default:
		return e.misshapen(errIndexOfNonArray)
	}
	defer func(outer int) { e.last = outer }(e.last)
	e.last = len(elements) - 1
	for _, subscript := range n.Subscripts {
		from, err := e.position(subscript.From, it)
		to := from
		if err == nil && subscript.To != nil {
			to, err = e.position(subscript.To, it)
		}
		if err == nil && (from < 0 || from > to || to >= len(elements)) {
			err = e.misshapen(errOutOfBounds)
		}
		for i := max(from, 0); err == nil && i <= min(to, len(elements)-1); i++ {
			err = e.eval(n.Next, item{elements[i], it.moment})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// position evaluates a subscript.
func (e *Evaluator) position(n *node, array item) (int, error) {
	defer e.pop(len(e.stack))
	items, err := e.operand(n, array, false)
	if err != nil {
		return 0, err
	}
	if len(items) != 1 || !items[0].is(jsontext.Number) {
		return 0, errSubscriptType
	}
	position, ok := jsonb.Number(items[0].text).Trunc(0).Int64()
	if !ok || position < math.MinInt32 || position > math.MaxInt32 {
		return 0, errSubscriptRange
	}
	return int(position), nil
}

func (e *Evaluator) filter(n *node, it item) error {
	outer := e.current
	e.current = it
	result, err := e.test(n.Left, it)
	e.current = outer
	if err != nil || result != yes {
		return err
	}
	return e.eval(n.Next, it)
}
