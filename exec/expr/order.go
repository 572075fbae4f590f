package expr

import (
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// An Order evaluates sort keys into strings that compare bytewise.
type Order struct {
	Keys
	orders []codec.Order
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
