package patheval

import (
	"fmt"
	"strconv"
	"unsafe"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsonpath"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func notApplicable(code pgerror.Code, n *node, wanted string) error {
	return pgerror.New(code, "jsonpath item method .%s() can only be applied to %s", n.Op, wanted)
}

func invalidArgument(n *node, text string, t *types.Type) error {
	return pgerror.New(pgerror.NonNumericSQLJSONItem, `argument "%s" of jsonpath item method .%s() is invalid for type %s`, text, n.Op, t)
}

func (e *Evaluator) method(n *node, it item) error {
	switch n.Op {
	case jsonpath.Type:
		if it.moment != nil {
			return e.yield(n, jsontext.Quote(it.moment.typ.SQLName))
		}
		return e.yield(n, jsontext.Quote(jsontext.KindOf(it.text).String()))
	case jsonpath.Size:
		return e.size(n, it)
	case jsonpath.KeyValue:
		return e.keyValue(n, it)
	case jsonpath.Abs:
		return e.mapNumber(n, it, decimal.Decimal.Abs)
	case jsonpath.Floor:
		return e.mapNumber(n, it, decimal.Decimal.Floor)
	case jsonpath.Ceiling:
		return e.mapNumber(n, it, decimal.Decimal.Ceil)
	case jsonpath.Double:
		return e.toNumber(n, it, types.Float8)
	case jsonpath.Bigint:
		return e.toNumber(n, it, types.Int8)
	case jsonpath.Integer:
		return e.toNumber(n, it, types.Int4)
	case jsonpath.Number, jsonpath.Decimal:
		return e.toNumber(n, it, types.Numeric)
	case jsonpath.Boolean:
		return e.toBoolean(n, it)
	case jsonpath.String:
		return e.toString(n, it)
	}
	return e.toMoment(n, it)
}

func (e *Evaluator) size(n *node, it item) error {
	switch {
	case it.is(jsontext.Array):
		return e.yield(n, strconv.Itoa(jsontext.Len(it.text)))
	case e.lax():
		return e.yield(n, "1")
	}
	return e.misshapen(notApplicable(pgerror.SQLJSONArrayNotFound, n, "an array"))
}

func (e *Evaluator) keyValue(n *node, it item) error {
	if !it.is(jsontext.Object) {
		return notApplicable(pgerror.SQLJSONObjectNotFound, n, "an object")
	}
	id := e.objectID(it.text)
	for key, value := range jsontext.Members(it.text) {
		if err := e.yieldNew(n, fmt.Sprintf(`{"id": %d, "key": %s, "value": %s}`, id, key, value)); err != nil {
			return err
		}
	}
	return nil
}

// objectID numbers objects as they are met. Equal objects at different places differ, so the address is the identity.
func (e *Evaluator) objectID(object string) int {
	if e.objectIDs == nil {
		e.objectIDs = map[*byte]int{}
	}
	address := unsafe.StringData(object)
	if address != unsafe.StringData(e.in.Document) && e.objectIDs[address] == 0 {
		e.objectIDs[address] = len(e.objectIDs) + 1
	}
	return e.objectIDs[address]
}

func (e *Evaluator) mapNumber(n *node, it item, f func(decimal.Decimal) decimal.Decimal) error {
	if !it.is(jsontext.Number) {
		return notApplicable(pgerror.NonNumericSQLJSONItem, n, "a numeric value")
	}
	return e.yieldNumber(n, f(jsonb.Number(it.text)))
}

// toNumber converts a string or a number to a value of t.
func (e *Evaluator) toNumber(n *node, it item, t *types.Type) error {
	isNumber := it.is(jsontext.Number)
	if !isNumber && !it.is(jsontext.String) {
		return notApplicable(pgerror.NonNumericSQLJSONItem, n, "a string or numeric value")
	}
	text, _ := jsontext.Text(it.text)
	input, isInteger := text, t == types.Int4 || t == types.Int8
	if isNumber && isInteger {
		input = jsonb.Number(text).Round(0).String()
	}
	d, err := t.Parse(e.in.Env, input)
	switch {
	case err != nil:
		return invalidArgument(n, text, t)
	case isInteger:
		d.Dec = decimal.New(d.Int, 0)
	case t == types.Float8 && isNumber:
		return e.eval(n.Next, it)
	case t == types.Float8:
		const float8Digits = 15
		d.Dec = decimal.FromFloat(d.Float, float8Digits)
	}
	if d.Dec.Form() != decimal.Finite {
		return pgerror.New(pgerror.NonNumericSQLJSONItem, "NaN or Infinity is not allowed for jsonpath item method .%s()", n.Op)
	}
	if n.Left != nil {
		typmod, err := decimalTypmod(n)
		if err != nil {
			return err
		}
		if d, err = t.ApplyTypmod(d, typmod); err != nil {
			return invalidArgument(n, text, t)
		}
	}
	return e.yieldNumber(n, d.Dec)
}

// decimalTypmod reads the arguments of .decimal().
func decimalTypmod(n *node) (int32, error) {
	var args [2]int32
	for i, arg := range [...]*node{n.Left, n.Right} {
		if arg == nil {
			break
		}
		value, ok := jsonb.Integer(arg.Text, 32)
		if !ok {
			return 0, pgerror.New(pgerror.NonNumericSQLJSONItem,
				"%s of jsonpath item method .%s() is out of range for type integer", [...]string{"precision", "scale"}[i], n.Op)
		}
		args[i] = int32(value)
	}
	return types.Numeric.Modifier.Pack(args[:])
}

func (e *Evaluator) toBoolean(n *node, it item) error {
	text, _ := jsontext.Text(it.text)
	var value, ok bool
	switch {
	case it.is(jsontext.Boolean) || it.is(jsontext.String):
		value, ok = types.ParseBool(text)
	case it.is(jsontext.Number):
		integer, err := strconv.ParseInt(text, 10, 32)
		value, ok = integer != 0, err == nil
	default:
		return notApplicable(pgerror.NonNumericSQLJSONItem, n, "a boolean, string, or numeric value")
	}
	if !ok {
		return invalidArgument(n, text, types.Bool)
	}
	return e.yield(n, strconv.FormatBool(value))
}

func (e *Evaluator) toString(n *node, it item) error {
	switch jsontext.KindOf(it.text) {
	case jsontext.String:
		return e.yield(n, it.text)
	case jsontext.Number, jsontext.Boolean:
		return e.yieldNew(n, jsontext.Quote(it.text))
	}
	return notApplicable(pgerror.NonNumericSQLJSONItem, n, "a boolean, string, numeric, or datetime value")
}
