package aggregate

import (
	"math/bits"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

func exactSumFuncs() []builtin.Func {
	sum := builtin.Impl{Aggregate: func(*builtin.Call) builtin.Accumulator { return &exactSum{} }}
	avg := builtin.Impl{Aggregate: func(*builtin.Call) builtin.Accumulator { return &exactSum{average: true} }}
	return []builtin.Func{
		builtin.Fn("sum(int2) int8", sum),
		builtin.Fn("sum(int4) int8", sum),
		builtin.Fn("sum(int8) numeric", sum),
		builtin.Fn("sum(numeric) numeric", sum),
		builtin.Fn("avg(int2) numeric", avg),
		builtin.Fn("avg(int4) numeric", avg),
		builtin.Fn("avg(int8) numeric", avg),
		builtin.Fn("avg(numeric) numeric", avg),
	}
}

// A wideSum adds 64-bit integers in 128 bits, which no number of rows can overflow.
type wideSum struct {
	lo, hi uint64
	count  int64
}

func (s wideSum) plus(t wideSum) wideSum {
	lo, carry := bits.Add64(s.lo, t.lo, 0)
	hi, _ := bits.Add64(s.hi, t.hi, carry)
	return wideSum{lo, hi, s.count + t.count}
}

func term(x int64) wideSum { return wideSum{uint64(x), uint64(x >> 63), 1} }

func (s wideSum) small() (sum int64, ok bool) { return int64(s.lo), int64(s.hi) == int64(s.lo)>>63 }

// at returns s as a sum of coefficients at the given scale.
func (s wideSum) at(scale int32) decimalSum {
	if s.count == 0 {
		return decimalSum{}
	}
	return decimalSum{decimal.New128(int64(s.hi), s.lo, scale), s.count}
}

type decimalSum struct {
	sum   decimal.Decimal
	count int64
}

func (s decimalSum) plus(t decimalSum) decimalSum {
	return decimalSum{s.sum.Add(t.sum), s.count + t.count}
}

// An exactSum is sum or avg of integers or numerics. Most columns have one scale, so it adds the coefficients of the
// values that have the scale of the first, and only keeps decimals for any others.
type exactSum struct {
	average  bool
	hasScale bool
	scale    int32
	sums     []wideSum
	others   []decimalSum // Empty until a value needs it.
	nullFilter
}

func (a *exactSum) Resize(groups int) {
	a.sums = builtin.ResizeStates(a.sums, groups)
	if len(a.others) > 0 {
		a.others = builtin.ResizeStates(a.others, groups)
	}
	a.hasScale = a.hasScale && groups > 0
}

// adopt reports whether coefficients at this scale belong in sums.
func (a *exactSum) adopt(scale int32) bool {
	if !a.hasScale {
		a.hasScale, a.scale = true, scale
	}
	return scale == a.scale
}

func (a *exactSum) addOther(group int32, s decimalSum) {
	a.others = builtin.ResizeStates(a.others, len(a.sums))
	a.others[group] = a.others[group].plus(s)
}

func (a *exactSum) Add(groups []int32, args []*vector.Vector) error {
	groups, v := a.live(groups, args)
	if len(groups) == 0 {
		return nil
	}
	if scale, scaled := v.Scaled(); v.Kind == vector.Int || scaled && a.adopt(scale) {
		addIntegers(a.sums, groups, v.Ints[:len(groups)])
		return nil
	}
	values := v.Decimals()
	for i, group := range groups {
		if coef, small := values[i].Small(); small && a.adopt(values[i].Scale()) {
			a.sums[group] = a.sums[group].plus(term(coef))
		} else {
			a.addOther(group, decimalSum{values[i], 1})
		}
	}
	return nil
}

// addToFew adds a batch in one word for each group, with the count in its low bits. It reports false, having changed
// nothing, if that might overflow.
func addToFew(sums []wideSum, groups []int32, xs []int64) bool {
	const countBits, valueBits = 12, 64 - 2*12
	const half = 1 << (valueBits - 1)
	// Neighbours tend to be of one group. With a word each, one's addition need not wait for the other's.
	var words [4][fewGroups]int64
	var bound int64
	rows := len(xs)
	for ; len(xs) >= 4 && len(groups) >= 4; xs, groups = xs[4:], groups[4:] {
		words[0][uint8(groups[0])] += xs[0]<<countBits + 1
		words[1][uint8(groups[1])] += xs[1]<<countBits + 1
		words[2][uint8(groups[2])] += xs[2]<<countBits + 1
		words[3][uint8(groups[3])] += xs[3]<<countBits + 1
		bound |= (xs[0] + half) | (xs[1] + half) | (xs[2] + half) | (xs[3] + half)
	}
	for i, x := range xs {
		words[0][uint8(groups[i])] += x<<countBits + 1
		bound |= x + half
	}
	if bound>>valueBits != 0 || rows>>countBits != 0 {
		return false
	}
	for group := range sums {
		word := words[0][group] + words[1][group] + words[2][group] + words[3][group]
		part := term(word >> countBits)
		part.count = word & (1<<countBits - 1)
		sums[group] = sums[group].plus(part)
	}
	return true
}

const fewGroups = 256

func addIntegers(sums []wideSum, groups []int32, xs []int64) {
	if len(sums) == 1 {
		sum := sums[0]
		for _, x := range xs {
			sum = sum.plus(term(x))
		}
		sums[0] = sum
		return
	}
	if len(sums) <= fewGroups && len(xs) >= 2*fewGroups && addToFew(sums, groups, xs) {
		return
	}
	for i, group := range groups[:len(xs)] {
		sum := &sums[group]
		*sum = sum.plus(term(xs[i]))
	}
}

func (a *exactSum) Merge(groups []int32, other builtin.Accumulator) error {
	b := other.(*exactSum)
	sameScale := !b.hasScale || a.adopt(b.scale)
	for i, group := range groups {
		if sameScale {
			a.sums[group] = a.sums[group].plus(b.sums[i])
		} else {
			a.addOther(group, b.sums[i].at(b.scale))
		}
		if len(b.others) > 0 {
			a.addOther(group, b.others[i])
		}
	}
	return nil
}

func (a *exactSum) Result(from, to int, out *vector.Vector) error {
	switch {
	case out.Kind == vector.Int:
		if out.Reset(to - from); !copySmallSums(out, a.sums[from:to]) {
			return pgerror.New(pgerror.NumericValueOutOfRange, "bigint out of range")
		}
		return nil
	case !a.average && len(a.others) == 0:
		if out.ResetScaled(to-from, a.scale); copySmallSums(out, a.sums[from:to]) {
			return nil
		}
	}
	out.Reset(to - from)
	results := out.Decimals()
	for i := range results {
		total := a.total(from + i)
		if total.count == 0 {
			out.SetNull(i)
			continue
		}
		result, err := total.sum, error(nil)
		if result.Overflows() {
			err = decimal.ErrOverflow
		} else if a.average {
			result, err = result.Div(decimal.New(total.count, 0))
		}
		if results[i] = result; err != nil {
			return types.NumericError(err)
		}
	}
	return nil
}

// copySmallSums fills out.Ints, and reports whether all the sums fit.
func copySmallSums(out *vector.Vector, sums []wideSum) (ok bool) {
	for i, sum := range sums {
		if out.Ints[i], ok = sum.small(); !ok {
			return false
		}
		if sum.count == 0 {
			out.SetNull(i)
		}
	}
	return true
}

func (a *exactSum) total(group int) decimalSum {
	total := a.sums[group].at(a.scale)
	if len(a.others) > 0 {
		total = total.plus(a.others[group])
	}
	return total
}
