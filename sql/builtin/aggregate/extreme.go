package aggregate

import (
	"math"
	"strings"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
)

// A direction is the sign of the comparison by which one value beats another.
type direction int

const (
	least    direction = -1
	greatest direction = 1
)

func extremeFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("min(anyelement) anyelement", builtin.Impl{Aggregate: least.accumulator}),
		builtin.Fn("max(anyelement) anyelement", builtin.Impl{Aggregate: greatest.accumulator}),
	}
}

func (d direction) accumulator(c *builtin.Call) builtin.Accumulator {
	switch typ := c.Args[0].Underlying(); {
	case typ.Kind() == vector.Int:
		return &integerExtreme{flip: -vector.BoolInt(d == least)}
	case typ.Kind() == vector.Float:
		return &floatExtreme{extreme[float64]{direction: d, compare: vector.CompareFloats, datum: vector.FloatDatum}}
	case typ.Kind() == vector.Decimal:
		return &decimalExtreme{extreme[decimal.Decimal]{direction: d, values: vector.Values[decimal.Decimal], compare: decimal.Decimal.Cmp, datum: vector.DecDatum}}
	case typ.SortKey == nil:
		return &extreme[string]{direction: d, values: vector.Values[string], compare: strings.Compare, datum: vector.StrDatum}
	case typ == types.Interval: // Its keys would cost an allocation for each row.
		return &extreme[string]{direction: d, values: vector.Values[string], compare: datetime.CompareIntervals, datum: vector.StrDatum}
	default:
		return d.keyedExtreme(typ)
	}
}

// A candidate is the best value of a group so far.
type candidate[T any] struct {
	value T
	seen  bool
}

// An integerExtreme keeps the greatest of its values with their bits flipped or not. Flipping reverses their order, so
// min and max share one loop without a branch.
type integerExtreme struct {
	flip int64
	best []candidate[int64]
	nullFilter
}

func (a *integerExtreme) Resize(groups int) {
	a.best = resizeWith(a.best, groups, candidate[int64]{value: math.MinInt64})
}

func (a *integerExtreme) Add(groups []int32, args []*vector.Vector) error {
	groups, v := a.live(groups, args)
	best, xs, flip := a.best, v.Ints[:len(groups)], a.flip
	if len(best) == 1 && len(xs) > 0 {
		best[0] = candidate[int64]{max(best[0].value, greatestFlipped(xs, flip)), true}
		return nil
	}
	for i, group := range groups {
		best[group] = candidate[int64]{max(best[group].value, xs[i]^flip), true}
	}
	return nil
}

func greatestFlipped(xs []int64, flip int64) int64 {
	// Four at a time, so that no comparison waits for the one before.
	const none = math.MinInt64
	var a, b, c, d int64 = none, none, none, none
	for ; len(xs) >= 4; xs = xs[4:] {
		a, b, c, d = max(a, xs[0]^flip), max(b, xs[1]^flip), max(c, xs[2]^flip), max(d, xs[3]^flip)
	}
	for _, x := range xs {
		a = max(a, x^flip)
	}
	return max(a, b, c, d)
}

func (a *integerExtreme) Merge(groups []int32, other builtin.Accumulator) error {
	theirs := other.(*integerExtreme).best
	for i, group := range groups {
		ours := &a.best[group]
		ours.value, ours.seen = max(ours.value, theirs[i].value), ours.seen || theirs[i].seen
	}
	return nil
}

func (a *integerExtreme) Result(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	for i, best := range a.best[from:to] {
		if out.Ints[i] = best.value ^ a.flip; !best.seen {
			out.SetNull(i)
		}
	}
	return nil
}

// An extreme is min or max under any comparison. Of equal values, such as 1.0 and 1.00, it keeps the last.
type extreme[T any] struct {
	direction direction
	values    func(*vector.Vector) []T
	compare   func(a, b T) int
	datum     func(T) builtin.Datum
	best      []candidate[T]
	nullFilter
}

func (a *extreme[T]) Resize(groups int) { a.best = builtin.ResizeStates(a.best, groups) }

func (a *extreme[T]) offer(group int32, value T) {
	if best := &a.best[group]; !best.seen || a.compare(best.value, value) != int(a.direction) {
		*best = candidate[T]{value, true}
	}
}

func (a *extreme[T]) Add(groups []int32, args []*vector.Vector) error {
	groups, v := a.live(groups, args)
	values := a.values(v)
	for i, group := range groups {
		a.offer(group, values[i])
	}
	return nil
}

func (a *extreme[T]) Merge(groups []int32, other builtin.Accumulator) error {
	theirs := other.(*extreme[T]).best
	for i, group := range groups {
		if theirs[i].seen {
			a.offer(group, theirs[i].value)
		}
	}
	return nil
}

func (a *extreme[T]) Result(from, to int, out *vector.Vector) error {
	return fillResults(from, to, out, func(group int) (builtin.Datum, error) {
		if best := a.best[group]; best.seen {
			return a.datum(best.value), nil
		}
		return vector.Null, nil
	})
}

// A floatExtreme passes over the values that plainly lose, which are nearly all.
type floatExtreme struct{ extreme[float64] }

func (a *floatExtreme) Add(groups []int32, args []*vector.Vector) error {
	groups, v := a.live(groups, args)
	bests, xs, sign := a.best, v.Floats[:len(groups)], float64(a.direction)
	for i, group := range groups {
		if best := &bests[group]; !(xs[i]*sign < best.value*sign && best.seen) {
			a.offer(group, xs[i])
		}
	}
	return nil
}

func (a *floatExtreme) Merge(groups []int32, other builtin.Accumulator) error {
	return a.extreme.Merge(groups, &other.(*floatExtreme).extreme)
}

// A decimalExtreme compares coefficients where it can.
type decimalExtreme struct{ extreme[decimal.Decimal] }

func (a *decimalExtreme) Add(groups []int32, args []*vector.Vector) error {
	scale, scaled := args[0].Scaled()
	if !scaled {
		return a.extreme.Add(groups, args)
	}
	groups, v := a.live(groups, args)
	coefs, flip := v.Ints[:len(groups)], -vector.BoolInt(a.direction == least)
	if len(a.best) == 1 && len(coefs) > 0 {
		a.offer(0, decimal.New(greatestFlipped(coefs, flip)^flip, scale))
		return nil
	}
	for i, group := range groups {
		best := &a.best[group]
		if coef, small := best.value.Small(); !best.seen || !small || best.value.Scale() != scale || coefs[i]^flip > coef^flip {
			a.offer(group, decimal.New(coefs[i], scale))
		}
	}
	return nil
}

func (a *decimalExtreme) Merge(groups []int32, other builtin.Accumulator) error {
	return a.extreme.Merge(groups, &other.(*decimalExtreme).extreme)
}

// keyedExtreme orders values by their sort keys, making each key once.
func (d direction) keyedExtreme(typ *types.Type) builtin.Accumulator {
	type keyed struct{ key, value string }
	var batch []keyed
	return &extreme[keyed]{
		direction: d,
		values: func(v *vector.Vector) []keyed {
			batch = batch[:0]
			for _, value := range v.Strings() {
				batch = append(batch, keyed{typ.SortKey(value), value})
			}
			return batch
		},
		compare: func(a, b keyed) int { return strings.Compare(a.key, b.key) },
		datum:   func(k keyed) builtin.Datum { return vector.StrDatum(k.value) },
	}
}
