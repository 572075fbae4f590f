package aggregate

import (
	"math"
	"math/bits"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// A spread is a variance or a standard deviation.
type spread struct {
	// lost is the degrees of freedom that go to estimating the mean: 1 for a sample, 0 for a population.
	lost int64
	root bool
}

func varianceFuncs() (funcs []builtin.Func) {
	for _, f := range []struct {
		name string
		spread
	}{
		{"var_pop", spread{0, false}}, {"var_samp", spread{1, false}}, {"variance", spread{1, false}},
		{"stddev_pop", spread{0, true}}, {"stddev_samp", spread{1, true}}, {"stddev", spread{1, true}},
	} {
		exact, approximate := f.exact(), f.approximate()
		for _, typ := range integerTypes {
			funcs = append(funcs, fn(exact, "%s(%s) numeric", f.name, typ))
		}
		funcs = append(funcs,
			fn(exact, "%s(numeric) numeric", f.name),
			fn(approximate, "%s(float4) float8", f.name),
			fn(approximate, "%s(float8) float8", f.name),
		)
	}
	return funcs
}

// powerSums are the exact sums of the zeroth, first and second powers of the values.
type powerSums struct {
	n            int64
	sum, squares decimal.Decimal
	// Short coefficients at one scale are added as integers, and join the decimals only when those are read.
	scale                  int32
	shortSum, shortSquares wideSum
}

// total returns the sums of the first and second powers.
func (s *powerSums) total() (sum, squares decimal.Decimal) {
	return s.sum.Add(s.shortSum.at(s.scale).sum), s.squares.Add(s.shortSquares.at(2 * s.scale).sum)
}

func (s *powerSums) add(n int64, sum, squares decimal.Decimal) {
	s.n, s.sum, s.squares = s.n+n, s.sum.Add(sum), s.squares.Add(squares)
}

func addPowers(_ *builtin.Call, states []powerSums, groups []int32, args []*vector.Vector) error {
	const shortBits = 40 // The squares of 2^46 such numbers add up within 128 bits.
	scale, scaled := args[0].Scaled()
	if args[0].Kind == vector.Int {
		scale = 0
	} else if !scaled {
		for i, x := range args[0].Decimals()[:len(groups)] {
			states[groups[i]].add(1, x, x.MulExact(x))
		}
		return nil
	}
	for i, x := range args[0].Ints[:len(groups)] {
		s, size := &states[groups[i]], uint64(max(x, -x))
		if size>>shortBits != 0 || s.scale != scale && s.shortSum.count != 0 {
			long := decimal.New(x, scale)
			s.add(1, long, long.MulExact(long))
			continue
		}
		hi, lo := bits.Mul64(size, size)
		s.n, s.scale, s.shortSum, s.shortSquares = s.n+1, scale, s.shortSum.plus(term(x)), s.shortSquares.plus(wideSum{lo, hi, 1})
	}
	return nil
}

func (p spread) exact() builtin.Impl {
	return builtin.Fold[powerSums]{
		AddBatch: addPowers,
		Merge: func(_ *builtin.Call, s, other *powerSums) error {
			sum, squares := other.total()
			s.add(other.n, sum, squares)
			return nil
		},
		Result: p.ofPowerSums,
	}.Impl()
}

func (p spread) ofPowerSums(_ *builtin.Call, s *powerSums) (builtin.Datum, error) {
	if s.n <= p.lost {
		return vector.Null, nil
	}
	n := decimal.New(s.n, 0)
	sum, squares := s.total()
	numerator := n.MulExact(squares).Sub(sum.MulExact(sum))
	if numerator.Sign() <= 0 {
		return vector.DecDatum(decimal.Decimal{}), nil
	}
	result, err := numerator.Div(n.Mul(decimal.New(s.n-p.lost, 0)))
	if p.root {
		result = result.SqrtAt(result.Scale())
	}
	return vector.DecDatum(result), types.NumericError(err)
}

// moments follow the Youngs-Cramer algorithm, which sums squared deviations from the mean and so does not lose a small
// variance next to a large mean. The order of its operations is PostgreSQL's, because it shows in the last digits.
type moments struct{ n, sum, squares float64 }

// count returns m with x in its n and sum, and how far x then lies from the mean, times n.
func (m moments) count(x float64) (_ moments, deviation float64) {
	m.n, m.sum = m.n+1, m.sum+x
	return m, x*m.n - m.sum
}

// pairs is what the square of the latest deviation is divided by.
func (m moments) pairs() float64 { return m.n * (m.n - 1) }

func (m moments) isFinite() bool { return m.sum*0+m.squares*0 == 0 }

// checked returns next, which is m with x added, unless finite numbers have overflowed.
func (m moments) checked(next moments, x float64) (moments, error) {
	if isFinite(next.sum) && !isInf(next.squares) {
		return next, nil
	}
	next.squares = math.NaN()
	if isFinite(m.sum) && isFinite(x) {
		return next, errFloatOverflow
	}
	return next, nil
}

func addMoments(_ *builtin.Call, states []moments, groups []int32, args []*vector.Vector) (err error) {
	for i, x := range args[0].Floats[:len(groups)] {
		m := &states[groups[i]]
		next, deviation := m.count(x)
		if next.n > 1 {
			next.squares += deviation * deviation / next.pairs()
		}
		if !next.isFinite() {
			if next, err = m.checked(next, x); err != nil {
				return err
			}
		}
		*m = next
	}
	return nil
}

func (m *moments) mean() float64 { return m.sum / m.n }

func (m *moments) merge(o *moments) error {
	switch before := *m; {
	case m.n == 0:
		*m = *o
	case o.n != 0:
		gap := m.mean() - o.mean()
		*m = moments{m.n + o.n, m.sum + o.sum, m.squares + o.squares + m.n*o.n*gap*gap/(m.n+o.n)}
		if overflowed(m.sum, before.sum, o.sum) || overflowed(m.squares, before.squares, o.squares) {
			return errFloatOverflow
		}
	}
	return nil
}

func overflowed(result, x, y float64) bool { return isInf(result) && !isInf(x) && !isInf(y) }

func (p spread) approximate() builtin.Impl {
	return builtin.Fold[moments]{
		Inexact:  true,
		AddBatch: addMoments,
		Merge:    func(_ *builtin.Call, m, other *moments) error { return m.merge(other) },
		Result: func(_ *builtin.Call, m *moments) (builtin.Datum, error) {
			freedom := m.n - float64(p.lost)
			switch {
			case freedom <= 0:
				return vector.Null, nil
			case p.root:
				return vector.FloatDatum(math.Sqrt(m.squares / freedom)), nil
			}
			return vector.FloatDatum(m.squares / freedom), nil
		},
	}.Impl()
}
