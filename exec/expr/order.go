package expr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// An Order evaluates sort keys into strings that compare bytewise.
type Order struct {
	Keys
	orders       []codec.Order
	builder      codec.KeyBuilder
	strings      vector.Vector
	tied, before []int32
}

// Order compiles sort keys.
func (c Compiler) Order(keys []plan.SortKey) Order {
	exprs, orders := make([]*plan.Expr, len(keys)), make([]codec.Order, len(keys))
	for i, key := range keys {
		exprs[i], orders[i] = key.Expr, key.Order
	}
	return Order{Keys: c.Keys(exprs), orders: orders}
}

// AppendKey appends the key of one row of what Comparable returned.
func (o *Order) AppendKey(dst []byte, values []*vector.Vector, row int) []byte {
	for i, v := range values {
		dst = codec.AppendOrderedKey(dst, v.Kind, v.Get(row), o.orders[i])
	}
	return dst
}

// Strings returns the key of each row of what Comparable returned. The list lasts until the next call, the keys for good.
func (o *Order) Strings(values []*vector.Vector, rows int) []string {
	for row := range rows {
		o.builder.Buf = o.AppendKey(o.builder.Buf, values, row)
		o.builder.End()
	}
	o.builder.Finish(&o.strings)
	return o.strings.Strings()
}

// Before returns the rows of what Comparable returned that come before a row of such values. It looks at each key only
// for the rows that tie on all before it. The list lasts until the next call.
func (o *Order) Before(values []*vector.Vector, limit []vector.Datum) []int32 {
	o.tied, o.before = vector.Sequence(o.tied, 0, values[0].Len()), o.before[:0]
	for i := 0; i < len(values) && len(o.tied) > 0; i++ {
		v, bound, tied := values[i], &limit[i], o.tied[:0]
		direction, nulls := int64(1), int64(1)
		if o.orders[i].Descending {
			direction = -1
		}
		if o.orders[i].NullsFirst {
			nulls = -1
		}
		compare := comparer(v, bound)
		for _, row := range o.tied {
			var order int64
			if null := v.IsNull(int(row)); null || bound.Null {
				order = nulls * (vector.BoolInt(null) - vector.BoolInt(bound.Null))
			} else {
				order = direction * int64(compare(row))
			}
			if order < 0 {
				o.before = append(o.before, row)
			} else if order == 0 {
				tied = append(tied, row)
			}
		}
		o.tied = tied
	}
	slices.Sort(o.before)
	return o.before
}

func comparer(v *vector.Vector, bound *vector.Datum) func(row int32) int {
	scale, scaled := v.Scaled()
	coef, exact := bound.Dec.SmallAt(scale)
	switch {
	case v.Kind == vector.Int:
		return func(row int32) int { return cmp.Compare(v.Ints[row], bound.Int) }
	case scaled && exact:
		return func(row int32) int { return cmp.Compare(v.Ints[row], coef) }
	case v.Kind == vector.Float:
		return func(row int32) int { return vector.CompareFloats(v.Floats[row], bound.Float) }
	case v.Kind == vector.Bytes:
		strs := v.Strings()
		return func(row int32) int { return strings.Compare(strs[row], bound.Str) }
	}
	decimals := v.Decimals()
	return func(row int32) int { return decimals[row].Cmp(bound.Dec) }
}
