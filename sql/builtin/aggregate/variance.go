package aggregate

import (
	"math"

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
}

func (s *powerSums) merge(t *powerSums) {
	*s = powerSums{s.n + t.n, s.sum.Add(t.sum), s.squares.Add(t.squares)}
}

func (p spread) exact() builtin.Impl {
	return builtin.Fold[powerSums]{
		Add: func(c *builtin.Call, s *powerSums, args []builtin.Datum) error {
			x := args[0].Dec
			if c.Args[0].Kind() == vector.Int {
				x = decimal.New(args[0].Int, 0)
			}
			s.merge(&powerSums{1, x, x.MulExact(x)})
			return nil
		},
		Merge: func(_ *builtin.Call, s, other *powerSums) error {
			s.merge(other)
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
	numerator := n.MulExact(s.squares).Sub(s.sum.MulExact(s.sum))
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

// deviation is how far a value lies from the mean, times n, once it has been counted in n and sum.
func (m *moments) deviation(x float64) float64 { return x*m.n - m.sum }

// add counts x, with square giving what its deviation adds to squares.
func (m *moments) add(x float64, square func(deviation, pairs float64) float64) error {
	wasFinite := isFinite(m.sum)
	m.n, m.sum = m.n+1, m.sum+x
	if m.n > 1 {
		m.squares += square(m.deviation(x), m.n*(m.n-1))
	}
	if isFinite(m.sum) && !isInf(m.squares) {
		return nil
	}
	m.squares = math.NaN()
	if wasFinite && isFinite(x) {
		return errFloatOverflow
	}
	return nil
}

func squareByDividing(deviation, pairs float64) float64 { return deviation * deviation / pairs }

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
		Inexact: true,
		Add: func(_ *builtin.Call, m *moments, args []builtin.Datum) error {
			return m.add(args[0].Float, squareByDividing)
		},
		Merge: func(_ *builtin.Call, m, other *moments) error { return m.merge(other) },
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
