package patheval

import (
	"slices"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsonpath"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func (e *Evaluator) yieldNumber(n *node, d decimal.Decimal) error {
	if _, err := types.CheckNumeric(d); err != nil {
		return err
	}
	return e.yieldNew(n, d.String())
}

// sign applies a unary plus or minus to each item of its operand.
func (e *Evaluator) sign(n *node, it item) error {
	mark := len(e.stack)
	items, err := e.operand(n.Left, it, true)
	end := len(e.stack)
	for i := 0; i < len(items) && err == nil; i++ {
		switch it := items[i]; {
		case it.is(jsontext.Number) && n.Op == jsonpath.Minus:
			err = e.yieldNumber(n, jsonb.Number(it.text).Neg())
		case it.is(jsontext.Number):
			err = e.eval(n.Next, it)
		case !e.firstOnly || n.Next != nil:
			err = pgerror.New(pgerror.SQLJSONNumberNotFound, "operand of unary jsonpath operator %s is not a numeric value", n.Op)
		}
	}
	e.stack = slices.Delete(e.stack, mark, end)
	return err
}

func (e *Evaluator) arithmetic(n *node, it item) error {
	a, b, err := e.numbers(n, it)
	if err != nil {
		return err
	}
	switch n.Op {
	case jsonpath.Add:
		a = a.Add(b)
	case jsonpath.Subtract:
		a = a.Sub(b)
	case jsonpath.Multiply:
		a = a.Mul(b)
	case jsonpath.Divide:
		a, err = a.Div(b)
	default:
		a, err = a.Mod(b)
	}
	if err != nil {
		return types.NumericError(err)
	}
	return e.yieldNumber(n, a)
}

// numbers evaluates the operands of a binary operator.
func (e *Evaluator) numbers(n *node, it item) (a, b decimal.Decimal, err error) {
	defer e.pop(len(e.stack))
	var sides [2][]item
	for i, side := range [...]*node{n.Left, n.Right} {
		if sides[i], err = e.operand(side, it, true); err != nil {
			return a, b, err
		}
	}
	for i, name := range [...]string{"left", "right"} {
		if len(sides[i]) != 1 || !sides[i][0].is(jsontext.Number) {
			return a, b, pgerror.New(pgerror.SingletonSQLJSONItemRequired,
				"%s operand of jsonpath operator %s is not a single numeric value", name, n.Op)
		}
	}
	return jsonb.Number(sides[0][0].text), jsonb.Number(sides[1][0].text), nil
}
