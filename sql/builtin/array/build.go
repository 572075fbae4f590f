package array

import (
	"math"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// Construct is ARRAY[a, b, …] for any number of arguments of the result's element type.
var Construct = builtin.Lenient(func(c *builtin.Call, args []datum) (datum, error) {
	size := 0
	for i := range args {
		size += len(args[i].Str)
	}
	if size > types.MaxValueBytes {
		return datum{}, types.ErrArrayTooLarge
	}
	return c.Result.ArrayOf(args), nil
})

// ConstructNested is ARRAY[a, b, …] for arguments of the result's own type. It has one more dimension than they do.
var ConstructNested = builtin.Lenient(func(_ *builtin.Call, args []datum) (datum, error) {
	var first array
	runs := make([]types.Elements, len(args))
	for i, arg := range args {
		a := open(arg)
		if i == 0 {
			first = a
		}
		if !slices.Equal(a.dims(), first.dims()) {
			return datum{}, subscriptError("multidimensional arrays must have array expressions with matching dimensions")
		}
		runs[i] = a.elems
	}
	if first.ndims == 0 {
		return types.JoinArray(nil)
	}
	return types.JoinArray(stacked(len(args), first.dims()), runs...)
})

// stacked returns the dimensions of n items that each have the inner ones.
func stacked(n int, inner []types.Dim) []types.Dim {
	return append([]types.Dim{{Len: int32(n), Lower: 1}}, inner...)
}

var errNotFlat = pgerror.New(pgerror.DataException, "argument must be empty or one-dimensional array")

func appendElem(c *builtin.Call, args []datum) (datum, error) {
	a := open(args[0])
	return a.longer(a.elems, single(c.Args[1], args[1]))
}

func prependElem(c *builtin.Call, args []datum) (datum, error) {
	a := open(args[1])
	if a.ndims == 1 && a.outer().Lower == math.MinInt32 {
		return datum{}, pgerror.New(pgerror.NumericValueOutOfRange, "integer out of range")
	}
	return a.longer(single(c.Args[0], args[0]), a.elems)
}

// longer returns an array with the lower bound of a, and one element more.
func (a *array) longer(head, tail types.Elements) (datum, error) {
	if a.ndims > 1 {
		return datum{}, errNotFlat
	}
	return types.JoinArray([]types.Dim{{Len: a.outer().Len + 1, Lower: a.outer().Lower}}, head, tail)
}

// concat joins two arrays along the first dimension. One with a dimension less is a single item of the other.
func concat(_ *builtin.Call, args []datum) (datum, error) {
	a, b := open(args[0]), open(args[1])
	switch {
	case a.ndims == 0 && !args[1].Null:
		return args[1], nil
	case b.ndims == 0:
		return args[0], nil
	}
	incompatible := func(format string, args ...any) (datum, error) {
		return datum{}, subscriptError("cannot concatenate incompatible arrays").WithDetail(format, args...)
	}
	dims, other := a.dims(), b.dims()
	if len(dims) < len(other) {
		dims, other = other, dims
	}
	switch len(dims) - len(other) {
	case 0:
		if !slices.Equal(dims[1:], other[1:]) {
			return incompatible("Arrays with differing element dimensions are not compatible for concatenation.")
		}
		dims[0].Len += other[0].Len
	case 1:
		if !slices.Equal(dims[1:], other) {
			return incompatible("Arrays with differing dimensions are not compatible for concatenation.")
		}
		dims[0].Len++
	default:
		return incompatible("Arrays of %d and %d dimensions are not compatible for concatenation.", a.ndims, b.ndims)
	}
	return types.JoinArray(dims, a.elems, b.elems)
}

func fill(c *builtin.Call, args []datum) (datum, error) {
	dims, err := fillDims(args[1:])
	if err == nil {
		err = types.CheckDims(dims)
	}
	if err != nil {
		return datum{}, err
	}
	elem, n := single(c.Args[0], args[0]), types.Cardinality(dims)
	if n*len(elem) > types.MaxValueBytes {
		return datum{}, types.ErrArrayTooLarge
	}
	return types.JoinArray(dims, repeat(elem, n))
}

func repeat(elem types.Elements, n int) types.Elements {
	return types.Elements(strings.Repeat(string(elem), n))
}

// fillDims reads an array of lengths and, if there is one, an array of lower bounds.
func fillDims(lists []datum) (dims []types.Dim, _ error) {
	if slices.ContainsFunc(lists, isNull) {
		return nil, pgerror.New(pgerror.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	}
	for _, list := range lists {
		switch a := open(list); {
		case a.ndims > 1:
			return nil, errSubscriptCount.WithDetail("Dimension array must be one dimensional.")
		case a.elems.HasNull():
			return nil, pgerror.New(pgerror.NullValueNotAllowed, "dimension values cannot be null")
		}
	}
	for _, length := range types.ArrayElements(lists[0]).All() {
		dims = append(dims, types.Dim{Len: int32(length.Int), Lower: 1})
	}
	if len(lists) > 1 {
		lowers := open(lists[1])
		if int(lowers.outer().Len) != len(dims) {
			return nil, errSubscriptCount.WithDetail("Low bound array has different size than dimensions array.")
		}
		for i, lower := range lowers.elems.All() {
			dims[i].Lower = int32(lower.Int)
		}
	}
	return dims, nil
}

// A pile is the state of array_agg.
type pile struct {
	items int
	inner []types.Dim // Of each item, if they are arrays.
	elems []byte
}

// added counts the item that elems has just gained.
func (p *pile) added() error {
	if p.items++; p.items > types.MaxArrayLen || len(p.elems) > types.MaxValueBytes {
		return types.ErrArrayTooLarge
	}
	return nil
}

func pileResult(_ *builtin.Call, p *pile) (datum, error) {
	if p.items == 0 {
		return vector.Null, nil
	}
	return types.JoinArray(stacked(p.items, p.inner), run(p.elems))
}

var elementAgg = builtin.Fold[pile]{
	KeepNulls: true,
	Result:    pileResult,
	Add: func(c *builtin.Call, p *pile, args []datum) error {
		p.elems = types.AppendElement(p.elems, c.Args[0].Kind(), args[0])
		return p.added()
	},
}

var subarrayAgg = builtin.Fold[pile]{
	KeepNulls: true,
	Result:    pileResult,
	Add: func(_ *builtin.Call, p *pile, args []datum) error {
		a := open(args[0])
		switch {
		case args[0].Null:
			return pgerror.New(pgerror.NullValueNotAllowed, "cannot accumulate null arrays")
		case p.items == 0 && a.ndims == 0:
			return subscriptError("cannot accumulate empty arrays")
		case p.items == 0:
			p.inner = append(p.inner, a.dims()...)
		case !slices.Equal(p.inner, a.dims()):
			return subscriptError("cannot accumulate arrays of different dimensionality")
		}
		p.elems = append(p.elems, a.elems...)
		return p.added()
	},
}
