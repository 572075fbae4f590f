package compare

import (
	"cmp"
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// imageOperators compare rows by how their fields are represented: 1.0 = 1.00, but their images differ.
func imageOperators() (funcs []builtin.Func) {
	for _, op := range operators {
		impl := builtin.Strict(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
			order, err := compareImages(c, args[0], args[1])
			return vector.BoolDatum(op.comparison.Holds(order)), err
		})
		funcs = append(funcs, builtin.Fn("record_image_"+op.suffix+"(record, record) bool", impl).Operator("*"+op.symbol))
	}
	return funcs
}

func compareImages(c *builtin.Call, left, right builtin.Datum) (int, error) {
	leftType, rightType := c.Args[0].ShapeOf(left), c.Args[1].ShapeOf(right)
	xs, ys := leftType.DecodeRow(left), rightType.DecodeRow(right)
	for i := range min(len(xs), len(ys)) {
		t, other := leftType.Fields[i].Type, rightType.Fields[i].Type
		if !types.Same(t, other) {
			return 0, pgerror.New(pgerror.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", t, other, i+1)
		}
		if order := compareImage(c.Env, t, xs[i], ys[i]); order != 0 {
			return order, nil
		}
	}
	if len(xs) != len(ys) {
		return 0, pgerror.New(pgerror.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	return 0, nil
}

// compareImage orders values by their binary forms, and NULL last.
func compareImage(env *types.Env, t *types.Type, x, y builtin.Datum) int {
	if x.Null || y.Null {
		return cmp.Compare(vector.BoolInt(x.Null), vector.BoolInt(y.Null))
	}
	return strings.Compare(string(t.Send(env, nil, x)), string(t.Send(env, nil, y)))
}
