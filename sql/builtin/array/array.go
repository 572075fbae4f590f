// Package array declares the functions and operators of arrays, and exports the bodies behind their special syntax:
// ARRAY[…], subscripts, slices and assignments to them.
//
// Bodies cut and join runs of encoded elements, and decode only those that they must look at.
package array

import (
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

type datum = types.Datum

// Funcs returns the family's declarations.
func Funcs() []builtin.Func {
	fn, strict, lenient := builtin.Fn, builtin.Strict, builtin.Lenient
	return []builtin.Func{
		fn("cardinality(anyarray) int4", ofShape(func(dims []types.Dim) datum { return integer(types.Cardinality(dims)) })),
		fn("array_ndims(anyarray) int4", ofShape(func(dims []types.Dim) datum { return datum{Null: len(dims) == 0, Int: int64(len(dims))} })),
		fn("array_dims(anyarray) text", ofShape(dimsText)),
		fn("array_length(anyarray, int4) int4", ofDim(func(d types.Dim) int32 { return d.Len })),
		fn("array_lower(anyarray, int4) int4", ofDim(func(d types.Dim) int32 { return d.Lower })),
		fn("array_upper(anyarray, int4) int4", ofDim(types.Dim.Upper)),

		fn("array_append(anycompatiblearray, anycompatible) anycompatiblearray", lenient(appendElem)).Operator("||"),
		fn("array_prepend(anycompatible, anycompatiblearray) anycompatiblearray", lenient(prependElem)).Operator("||"),
		fn("array_cat(anycompatiblearray, anycompatiblearray) anycompatiblearray", lenient(concat)).Operator("||"),
		fn("array_fill(anyelement, int4[]) anyarray", lenient(fill)),
		fn("array_fill(anyelement, int4[], int4[]) anyarray", lenient(fill)),
		fn("array_agg(anynonarray) anyarray", elementAgg.Impl()),
		fn("array_agg(anyarray) anyarray", subarrayAgg.Impl()),

		fn("arraycontains(anyarray, anyarray) bool", membership(0, 1, all)).Operator("@>"),
		fn("arraycontained(anyarray, anyarray) bool", membership(1, 0, all)).Operator("<@"),
		fn("arrayoverlap(anyarray, anyarray) bool", membership(1, 0, some)).Operator("&&"),
		fn("array_position(anycompatiblearray, anycompatible) int4", searching(position)),
		fn("array_position(anycompatiblearray, anycompatible, int4) int4", searching(position)),
		fn("array_positions(anycompatiblearray, anycompatible) int4[]", searching(positions)),
		fn("array_remove(anycompatiblearray, anycompatible) anycompatiblearray", searching(remove)),
		fn("array_replace(anycompatiblearray, anycompatible, anycompatible) anycompatiblearray", searching(replace)),
		fn("width_bucket(anycompatible, anycompatiblearray) int4", strict(widthBucket)),

		fn("trim_array(anyarray, int4) anyarray", strict(trim)),
		fn("array_reverse(anyarray) anyarray", rearranging(reverse)),
		fn("array_shuffle(anyarray) anyarray", rearranging(shuffle)).Volatile(),
		fn("array_sample(anyarray, int4) anyarray", rearranging(sample)).Volatile(),
		fn("array_sort(anyarray) anyarray", rearranging(sortItems)),
		fn("array_sort(array anyarray, descending bool) anyarray", rearranging(sortItems)),
		fn("array_sort(array anyarray, descending bool, nulls_first bool) anyarray", rearranging(sortItems)),

		fn("array_to_string(anyarray, text) text", strict(toString)).Stable(),
		fn("array_to_string(anyarray, text, text) text", lenient(toString)).Stable(),
		fn("unnest(anyarray) anyelement", builtin.Generate(unnest)),
		fn("generate_subscripts(anyarray, int4) int4", builtin.Generate(subscripts)),
		fn("generate_subscripts(anyarray, int4, bool) int4", builtin.Generate(subscripts)),

		fn("num_nulls(...any) int4", counting(true)),
		fn("num_nonnulls(...any) int4", counting(false)),
	}
}

// An array is a value taken apart, with its elements still encoded.
type array struct {
	ndims int
	buf   [types.MaxArrayDims]types.Dim
	elems types.Elements
}

// open takes d apart. NULL counts as empty.
func open(d datum) (a array) {
	if !d.Null {
		dims, elems := types.SplitArray(d, a.buf[:0])
		a.ndims, a.elems = len(dims), elems
	}
	return a
}

func (a *array) dims() []types.Dim { return a.buf[:a.ndims] }

// outer is the first dimension, which in an empty array has no length and starts at 1.
func (a *array) outer() types.Dim {
	if a.ndims == 0 {
		return types.Dim{Lower: 1}
	}
	return a.buf[0]
}

// dim returns the dimension numbered n, counted from 1.
func (a *array) dim(n int64) (_ types.Dim, ok bool) {
	if n < 1 || n > int64(a.ndims) {
		return types.Dim{}, false
	}
	return a.buf[n-1], true
}

// stride is how many elements lie under one subscript of the first of dims.
func stride(dims []types.Dim) int {
	if len(dims) < 2 {
		return 1
	}
	return types.Cardinality(dims[1:])
}

// single encodes one element of type t.
func single(t *types.Type, d datum) types.Elements { return run(types.AppendElement(nil, t.Kind(), d)) }

func run(encoded []byte) types.Elements { return types.Elements(codec.String(encoded)) }

func isNull(d datum) bool { return d.Null }

func integer[T int | int32](n T) datum { return datum{Int: int64(n)} }

func subscriptError(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.ArraySubscriptError, format, args...)
}

var errSubscriptCount = subscriptError("wrong number of array subscripts")

func ofShape(f func([]types.Dim) datum) builtin.Impl {
	return builtin.Strict(func(c *builtin.Call, args []datum) (datum, error) {
		dims, _ := types.SplitArray(args[0], scratch[[types.MaxArrayDims]types.Dim](c)[:0])
		return f(dims), nil
	})
}

// scratch returns memory that lasts from row to row.
func scratch[T any](c *builtin.Call) *T {
	if c.State == nil {
		c.State = new(T)
	}
	return c.State.(*T)
}

func dimsText(dims []types.Dim) datum {
	return datum{Null: len(dims) == 0, Str: codec.String(types.AppendDims(nil, dims))}
}

func ofDim(f func(types.Dim) int32) builtin.Impl {
	return builtin.Strict(func(_ *builtin.Call, args []datum) (datum, error) {
		a := open(args[0])
		dim, ok := a.dim(args[1].Int)
		return datum{Null: !ok, Int: int64(f(dim))}, nil
	})
}

func toString(c *builtin.Call, args []datum) (datum, error) {
	if args[0].Null || args[1].Null {
		return vector.Null, nil
	}
	var text []byte
	separator := ""
	for _, elem := range types.ArrayElements(args[0]).All() {
		switch {
		case !elem.Null:
			text = c.Args[0].Elem.Format(c.Env, append(text, separator...), elem)
		case len(args) > 2 && !args[2].Null:
			text = append(append(text, separator...), args[2].Str...)
		default:
			continue
		}
		if separator = args[1].Str; len(text) > types.MaxValueBytes {
			return datum{}, pgerror.New(pgerror.ProgramLimitExceeded, "out of memory").WithDetail("The result exceeds 1 GB.")
		}
	}
	return datum{Str: codec.String(text)}, nil
}

func unnest(_ *builtin.Call, args []datum) (builtin.RowSource, error) {
	elems := types.ArrayElements(args[0])
	return func(out *vector.Batch, limit int) error {
		for ; limit > 0 && elems != ""; limit-- {
			out.AppendRow([]datum{elems.Next()})
		}
		return nil
	}, nil
}

func subscripts(_ *builtin.Call, args []datum) (builtin.RowSource, error) {
	a := open(args[0])
	dim, _ := a.dim(args[1].Int)
	next, step := dim.Lower, int32(1)
	if len(args) > 2 && args[2].Int != 0 {
		next, step = dim.Upper(), -1
	}
	return func(out *vector.Batch, limit int) error {
		for ; limit > 0 && dim.Len > 0; limit-- {
			out.AppendRow([]datum{integer(next)})
			next += step
			dim.Len--
		}
		return nil
	}, nil
}

func counting(nulls bool) builtin.Impl {
	return builtin.Lenient(func(_ *builtin.Call, args []datum) (count datum, _ error) {
		for _, arg := range args {
			count.Int += vector.BoolInt(arg.Null == nulls)
		}
		return count, nil
	})
}
