package array

import (
	"slices"
	"sort"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

func noEquality(t *types.Type) error {
	return pgerror.New(pgerror.UndefinedFunction, "could not identify an equality operator for type %s", t)
}

func noOrder(t *types.Type) error {
	return pgerror.New(pgerror.UndefinedFunction, "could not identify a comparison function for type %s", t)
}

// A memberSet holds the elements of one array for searching. It is kept while the array stays the same.
type memberSet struct {
	array   string
	compare func(a, b datum) int
	sorted  []datum // Comparable, and not NULL.
}

func (s *memberSet) load(t *types.Type, array datum) {
	if kind := t.Kind(); s.compare == nil {
		s.compare = func(a, b datum) int { return vector.Compare(kind, a, b) }
	}
	if s.array == array.Str {
		return
	}
	s.array, s.sorted = array.Str, s.sorted[:0]
	for _, elem := range types.ArrayElements(array).All() {
		if !elem.Null {
			s.sorted = append(s.sorted, t.Comparable(elem))
		}
	}
	slices.SortFunc(s.sorted, s.compare)
}

func (s *memberSet) has(t *types.Type, d datum) (found bool) {
	if !d.Null {
		_, found = slices.BinarySearchFunc(s.sorted, t.Comparable(d), s.compare)
	}
	return found
}

// A quantifier is the outcome of one search that decides the whole question.
type quantifier bool

const (
	all  quantifier = false
	some quantifier = true
)

// membership asks whether all or some of the elements of one argument are in the other. NULL is in nothing.
func membership(haystack, needles int, decisive quantifier) builtin.Impl {
	return builtin.Strict(func(c *builtin.Call, args []datum) (datum, error) {
		t, set := c.Args[0].Elem, scratch[memberSet](c)
		if t.Unordered {
			return datum{}, noEquality(t)
		}
		set.load(t, args[haystack])
		for _, needle := range types.ArrayElements(args[needles]).All() {
			if set.has(t, needle) == bool(decisive) {
				return vector.BoolDatum(bool(decisive)), nil
			}
		}
		return vector.BoolDatum(!bool(decisive)), nil
	})
}

// A search looks through an array for one value, which may be NULL.
type search struct {
	array
	elem   *types.Type
	target datum // Comparable.
}

func (s *search) matches(d datum) bool {
	if d.Null || s.target.Null {
		return d.Null == s.target.Null
	}
	return vector.Compare(s.elem.Kind(), s.elem.Comparable(d), s.target) == 0
}

// searching lifts a body whose first arguments are an array and a value to look for. It gets the rest.
func searching(f func(s search, rest []datum) (datum, error)) builtin.Impl {
	return builtin.Lenient(func(c *builtin.Call, args []datum) (datum, error) {
		if args[0].Null {
			return vector.Null, nil
		}
		a, elem := open(args[0]), c.Args[0].Elem
		if elem.Unordered && a.ndims > 0 {
			return datum{}, noEquality(elem)
		}
		return f(search{a, elem, elem.Comparable(args[1])}, args[2:])
	})
}

var errSearchNotFlat = pgerror.Unsupported("searching for elements in multidimensional arrays")

func position(s search, start []datum) (datum, error) {
	switch {
	case s.ndims > 1:
		return datum{}, errSearchNotFlat
	case s.ndims == 1 && len(start) > 0 && start[0].Null:
		return datum{}, pgerror.New(pgerror.NullValueNotAllowed, "initial position must not be null")
	}
	for i, elem := range s.elems.All() {
		if at := integer(int(s.outer().Lower) + i); (len(start) == 0 || at.Int >= start[0].Int) && s.matches(elem) {
			return at, nil
		}
	}
	return vector.Null, nil
}

func positions(s search, _ []datum) (datum, error) {
	if s.ndims > 1 {
		return datum{}, errSearchNotFlat
	}
	var found []datum
	for i, elem := range s.elems.All() {
		if s.matches(elem) {
			found = append(found, integer(int(s.outer().Lower)+i))
		}
	}
	return types.Int4.Array.ArrayOf(found), nil
}

func remove(s search, _ []datum) (datum, error) {
	if s.ndims > 1 {
		return datum{}, pgerror.Unsupported("removing elements from multidimensional arrays")
	}
	dim, kept := s.outer(), make([]byte, 0, len(s.elems))
	for _, elem := range s.elems.All() {
		if s.matches(elem) {
			dim.Len--
		} else {
			kept = types.AppendElement(kept, s.elem.Kind(), elem)
		}
	}
	return types.JoinArray([]types.Dim{dim}, run(kept))
}

func replace(s search, replacement []datum) (datum, error) {
	elems := make([]byte, 0, len(s.elems))
	for _, elem := range s.elems.All() {
		if s.matches(elem) {
			elem = replacement[0]
		}
		if elems = types.AppendElement(elems, s.elem.Kind(), elem); len(elems) > types.MaxValueBytes {
			return datum{}, types.ErrArrayTooLarge
		}
	}
	return types.JoinArray(s.dims(), run(elems))
}

// thresholds is the last array that widthBucket decoded.
type thresholds struct {
	array  string
	values []datum
}

func widthBucket(c *builtin.Call, args []datum) (datum, error) {
	t, known := c.Args[1].Elem, scratch[thresholds](c)
	if known.array != args[1].Str {
		switch a := open(args[1]); {
		case a.ndims > 1:
			return datum{}, subscriptError("thresholds must be one-dimensional array")
		case a.elems.HasNull():
			return datum{}, pgerror.New(pgerror.NullValueNotAllowed, "thresholds array must not contain NULLs")
		case t.Unordered:
			return datum{}, noOrder(t)
		}
		*known = thresholds{args[1].Str, c.Args[1].DecodeArray(args[1]).Elems}
	}
	return integer(sort.Search(len(known.values), func(i int) bool { return t.Compare(args[0], known.values[i]) < 0 })), nil
}
