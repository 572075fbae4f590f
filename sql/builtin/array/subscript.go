package array

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// The bodies here take the array and then its subscripts, which are int4. Those that assign take the new value last,
// and return the whole new array.

// Subscript is a[i][j]…. It is NULL unless the subscripts name an element.
var Subscript = builtin.Strict(func(c *builtin.Call, args []datum) (datum, error) {
	a := open(args[0])
	if a.ndims != len(args)-1 {
		return vector.Null, nil
	}
	offset := 0
	for i, dim := range a.dims() {
		at := args[1+i].Int - int64(dim.Lower)
		if at < 0 || at >= int64(dim.Len) {
			return vector.Null, nil
		}
		offset = offset*int(dim.Len) + int(at)
	}
	return scratch[landmarks](c).element(a.elems, offset), nil
})

// landmarks are places in the array that was last subscripted, so that a loop over a long one is not quadratic.
type landmarks struct {
	// rests has the elements from each multiple of landmarkSpacing on, as far as any has been asked for.
	rests []types.Elements
}

const landmarkSpacing = 32

func (l *landmarks) element(elems types.Elements, offset int) datum {
	if nearest := offset / landmarkSpacing; nearest > 0 {
		if l.rests == nil || l.rests[0] != elems {
			l.rests = append(l.rests[:0], elems)
		}
		for len(l.rests) <= nearest {
			rest := l.rests[len(l.rests)-1]
			rest.Take(landmarkSpacing)
			l.rests = append(l.rests, rest)
		}
		elems = l.rests[nearest]
	}
	elems.Take(offset % landmarkSpacing)
	return elems.Next()
}

// Bounds says which ends of one dimension of a slice are written. Each that is takes an argument, the lower first.
// In a slice, a lone subscript [n] stands for [1:n].
type Bounds struct{ Lower, Upper bool }

// An interval is the subscripts from lower to upper, which need not fit any array.
type interval struct{ lower, upper int64 }

func intervalOf(d types.Dim) interval { return interval{int64(d.Lower), int64(d.Upper())} }

func (v interval) length() int64 { return v.upper - v.lower + 1 }

// dim has a length that CheckDims refuses if the interval is too long.
func (v interval) dim() types.Dim {
	return types.Dim{Len: int32(max(-1, min(v.length(), types.MaxArrayLen+1))), Lower: int32(v.lower)}
}

// region gives an interval for each written dimension and each further one of dims, which supply what is omitted.
func region(dims []types.Dim, written []Bounds, args []datum) []interval {
	intervals := make([]interval, max(len(dims), len(written)))
	for i, dim := range dims {
		intervals[i] = intervalOf(dim)
	}
	for i, bounds := range written {
		if bounds.Lower {
			intervals[i].lower, args = args[0].Int, args[1:]
		}
		if bounds.Upper {
			intervals[i].upper, args = args[0].Int, args[1:]
		}
	}
	return intervals
}

// walk takes all of an array's elements in runs that lie wholly inside a region of it, or wholly outside.
func walk(dims []types.Dim, region []interval, elems *types.Elements, visit func(run types.Elements, inside bool)) {
	whole, part := intervalOf(dims[0]), region[0]
	visit(elems.Take(int(part.lower-whole.lower)*stride(dims)), false)
	if len(dims) == 1 {
		visit(elems.Take(int(part.length())), true)
	} else {
		for range part.length() {
			walk(dims[1:], region[1:], elems, visit)
		}
	}
	visit(elems.Take(int(whole.upper-part.upper)*stride(dims)), false)
}

// Slice is a[i:j][k:]…: the part of the array within the bounds, renumbered from 1.
func Slice(written []Bounds) builtin.Impl {
	return builtin.Strict(func(_ *builtin.Call, args []datum) (datum, error) {
		a := open(args[0])
		return a.slice(region(a.dims(), written, args[1:]))
	})
}

func (a *array) slice(region []interval) (datum, error) {
	if len(region) != a.ndims {
		return types.JoinArray(nil)
	}
	dims := make([]types.Dim, a.ndims)
	for i, dim := range a.dims() {
		region[i] = interval{max(region[i].lower, int64(dim.Lower)), min(region[i].upper, int64(dim.Upper()))}
		if region[i].length() <= 0 {
			return types.JoinArray(nil)
		}
		dims[i] = types.Dim{Len: int32(region[i].length()), Lower: 1}
	}
	var elems []byte
	walk(a.dims(), region, &a.elems, func(run types.Elements, inside bool) {
		if inside {
			elems = append(elems, run...)
		}
	})
	return types.JoinArray(dims, run(elems))
}

func trim(_ *builtin.Call, args []datum) (datum, error) {
	a, n := open(args[0]), args[1].Int
	if n < 0 || n > int64(a.outer().Len) {
		return datum{}, subscriptError("number of elements to trim must be between 0 and %d", a.outer().Len)
	}
	return a.slice(region(a.dims(), []Bounds{{Upper: true}}, []datum{{Int: int64(a.outer().Upper()) - n}}))
}

// Assign is a[i][j]… = value.
var Assign = assigning(func(c *builtin.Call, a *array, subscripts []datum, value datum) (datum, error) {
	if a.ndims != 0 && a.ndims != len(subscripts) {
		return datum{}, errSubscriptCount
	}
	point := make([]interval, len(subscripts))
	for i, s := range subscripts {
		point[i] = interval{s.Int, s.Int}
	}
	return a.overwrite(point, single(c.Args[0].Elem, value), 1)
})

// AssignSlice is a[i:j][k:]… = source. Only the order of the source's elements matters, and a NULL one changes nothing.
func AssignSlice(written []Bounds) builtin.Impl {
	return assigning(func(_ *builtin.Call, a *array, subscripts []datum, value datum) (datum, error) {
		switch {
		case value.Null:
			return types.JoinArray(a.dims(), a.elems)
		case a.ndims == 0 && len(subscripts) < 2*len(written):
			return datum{}, subscriptError("array slice subscript must provide both boundaries").
				WithDetail("When assigning to a slice of an empty array value, slice boundaries must be fully specified.")
		case a.ndims != 0 && a.ndims < len(written):
			return datum{}, errSubscriptCount
		}
		source := open(value)
		return a.overwrite(region(a.dims(), written, subscripts), source.elems, types.Cardinality(source.dims()))
	})
}

func assigning(f func(c *builtin.Call, a *array, subscripts []datum, value datum) (datum, error)) builtin.Impl {
	return builtin.Lenient(func(c *builtin.Call, args []datum) (datum, error) {
		a, subscripts := open(args[0]), args[1:len(args)-1]
		if slices.ContainsFunc(subscripts, isNull) {
			return datum{}, pgerror.New(pgerror.NullValueNotAllowed, "array subscript in assignment must not be null")
		}
		return f(c, &a, subscripts, args[len(args)-1])
	})
}

// overwrite fills a region from the start of source, which has the given number of elements. An empty array becomes
// just that region.
func (a *array) overwrite(region []interval, source types.Elements, available int) (datum, error) {
	if err := a.makeRoom(region); err != nil {
		return datum{}, err
	}
	shape := make([]types.Dim, len(region))
	for i, v := range region {
		shape[i] = v.dim()
	}
	if err := types.CheckDims(shape); err != nil {
		return datum{}, err
	}
	if available < types.Cardinality(shape) {
		return datum{}, subscriptError("source array too small")
	}
	if a.ndims == 0 {
		return types.JoinArray(shape, source.Take(types.Cardinality(shape)))
	}
	elems := make([]byte, 0, len(a.elems)+len(source))
	walk(a.dims(), region, &a.elems, func(run types.Elements, inside bool) {
		if inside {
			run = source.Take(int(shape[len(shape)-1].Len))
		}
		elems = append(elems, run...)
	})
	return types.JoinArray(a.dims(), run(elems))
}

var nullElement = run(types.AppendElement(nil, vector.Int, vector.Null))

// makeRoom makes sure that a covers the region. Only an array of one dimension can grow, by NULLs.
func (a *array) makeRoom(region []interval) error {
	for i, dim := range a.dims() {
		whole, part := intervalOf(dim), region[i]
		both := interval{min(whole.lower, part.lower), max(whole.upper, part.upper)}
		switch {
		case part.length() <= 0:
			return subscriptError("upper bound cannot be less than lower bound")
		case both == whole:
			continue
		case a.ndims > 1:
			return subscriptError("array subscript out of range")
		}
		a.buf[i] = both.dim()
		if err := types.CheckDims(a.dims()); err != nil {
			return err
		}
		a.elems = repeat(nullElement, int(whole.lower-both.lower)) + a.elems + repeat(nullElement, int(both.upper-whole.upper))
	}
	return nil
}
