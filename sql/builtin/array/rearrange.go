package array

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// A deck is an array cut along its first dimension.
type deck struct {
	array
	items []types.Elements
}

// rearranging lifts a body that moves or drops the items of its first argument. It gets the other arguments.
func rearranging(f func(elem *types.Type, d *deck, rest []datum) error) builtin.Impl {
	return builtin.Strict(func(c *builtin.Call, args []datum) (datum, error) {
		d := deck{array: open(args[0])}
		d.items = make([]types.Elements, d.outer().Len)
		for i := range d.items {
			d.items[i] = d.elems.Take(stride(d.dims()))
		}
		if err := f(c.Args[0].Elem, &d, args[1:]); err != nil {
			return datum{}, err
		}
		return types.JoinArray(d.dims(), d.items...)
	})
}

func reverse(_ *types.Type, d *deck, _ []datum) error {
	slices.Reverse(d.items)
	return nil
}

func shuffle(_ *types.Type, d *deck, _ []datum) error {
	rand.Shuffle(len(d.items), func(i, j int) { d.items[i], d.items[j] = d.items[j], d.items[i] })
	return nil
}

func sample(elem *types.Type, d *deck, size []datum) error {
	n := size[0].Int
	if n < 0 || n > int64(len(d.items)) {
		return pgerror.New(pgerror.InvalidParameterValue, "sample size must be between 0 and %d", len(d.items))
	}
	err := shuffle(elem, d, nil)
	d.items, d.buf[0] = d.items[:n], types.Dim{Len: int32(n), Lower: 1}
	return err
}

func sortItems(elem *types.Type, d *deck, flags []datum) error {
	if elem.Unordered && len(d.items) > 1 {
		return noOrder(elem)
	}
	order := codec.Order{Descending: len(flags) > 0 && flags[0].Int != 0}
	// A NULL within a sub-array is the greatest value, whatever is asked for NULL items.
	if order.NullsFirst = order.Descending; len(flags) > 1 && d.ndims == 1 {
		order.NullsFirst = flags[1].Int != 0
	}
	type keyed struct {
		key  []byte
		item types.Elements
	}
	var keys []byte
	sorted := make([]keyed, len(d.items))
	for i, item := range d.items {
		start := len(keys)
		for _, value := range item.All() {
			keys = codec.AppendOrderedKey(keys, elem.Kind(), elem.Comparable(value), order)
		}
		sorted[i] = keyed{keys[start:], item}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return bytes.Compare(a.key, b.key) })
	for i := range sorted {
		d.items[i] = sorted[i].item
	}
	return nil
}
