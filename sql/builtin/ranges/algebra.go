package ranges

import (
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

var empty = span{Empty: true}

func contains(t *types.Type, a, b span) bool {
	return b.Empty || startsNoEarlier(t, b, a) && endsNoLater(t, b, a)
}

func startsNoEarlier(t *types.Type, a, b span) bool {
	return !a.Empty && !b.Empty && t.CompareBounds(a.Lower, b.Lower) >= 0
}

func endsNoLater(t *types.Type, a, b span) bool {
	return !a.Empty && !b.Empty && t.CompareBounds(a.Upper, b.Upper) <= 0
}

func before(t *types.Type, a, b span) bool {
	return !a.Empty && !b.Empty && t.CompareBounds(a.Upper, b.Lower) < 0
}

func overlaps(t *types.Type, a, b span) bool {
	return !a.Empty && !b.Empty && !before(t, a, b) && !before(t, b, a)
}

func adjacent(t *types.Type, a, b span) bool {
	return !a.Empty && !b.Empty && (meet(t, a.Upper, b.Lower) || meet(t, b.Upper, a.Lower))
}

// meet reports whether two bounds have the same value, and just one includes it.
func meet(t *types.Type, upper, lower types.Bound) bool {
	return !upper.Value.Null && t.CompareBounds(upper.Opposite(), lower) == 0
}

// hull is the least range that contains both.
func hull(t *types.Type, a, b span) (span, error) {
	if a.Empty {
		return b, nil
	}
	if startsNoEarlier(t, a, b) {
		a.Lower = b.Lower
	}
	if endsNoLater(t, a, b) {
		a.Upper = b.Upper
	}
	return a, nil
}

func union(t *types.Type, a, b span) (span, error) {
	if !a.Empty && !b.Empty && !overlaps(t, a, b) && !adjacent(t, a, b) {
		return empty, pgerror.New(pgerror.DataException, "result of range union would not be contiguous")
	}
	return hull(t, a, b)
}

func intersection(t *types.Type, a, b span) (span, error) {
	if !overlaps(t, a, b) {
		return empty, nil
	}
	if !startsNoEarlier(t, a, b) {
		a.Lower = b.Lower
	}
	if !endsNoLater(t, a, b) {
		a.Upper = b.Upper
	}
	return a, nil
}

func difference(t *types.Type, a, b span) (span, error) {
	if !overlaps(t, a, b) {
		return a, nil
	}
	switch left, right := !startsNoEarlier(t, a, b), !endsNoLater(t, a, b); {
	case left && right:
		return empty, pgerror.New(pgerror.DataException, "result of range difference would not be contiguous")
	case left:
		return span{Lower: a.Lower, Upper: b.Lower.Opposite()}, nil
	case right:
		return span{Lower: b.Upper.Opposite(), Upper: a.Upper}, nil
	}
	return empty, nil
}
