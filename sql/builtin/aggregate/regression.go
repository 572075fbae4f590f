package aggregate

import (
	"cmp"
	"math"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

// comoments are the moments of two variables, and the sum of the products of their deviations.
type comoments struct {
	x, y     moments
	products float64
}

func regressionFuncs() []builtin.Func {
	anyRows := func(m *comoments) bool { return m.x.n > 0 }
	twoRows := func(m *comoments) bool { return m.x.n > 1 }
	xVaries := func(m *comoments) bool { return m.x.squares != 0 }
	bothVary := func(m *comoments) bool { return m.x.squares != 0 && m.y.squares != 0 }
	return []builtin.Func{
		statistic("regr_avgx", anyRows, func(m *comoments) float64 { return m.x.mean() }),
		statistic("regr_avgy", anyRows, func(m *comoments) float64 { return m.y.mean() }),
		statistic("regr_sxx", anyRows, func(m *comoments) float64 { return m.x.squares }),
		statistic("regr_syy", anyRows, func(m *comoments) float64 { return m.y.squares }),
		statistic("regr_sxy", anyRows, func(m *comoments) float64 { return m.products }),
		statistic("covar_pop", anyRows, func(m *comoments) float64 { return m.products / m.x.n }),
		statistic("covar_samp", twoRows, func(m *comoments) float64 { return m.products / (m.x.n - 1) }),
		statistic("corr", bothVary, func(m *comoments) float64 { return m.products / math.Sqrt(m.x.squares*m.y.squares) }),
		statistic("regr_slope", xVaries, func(m *comoments) float64 { return m.products / m.x.squares }),
		statistic("regr_intercept", xVaries, func(m *comoments) float64 { return (m.y.sum - m.x.sum*m.products/m.x.squares) / m.x.n }),
		statistic("regr_r2", xVaries, func(m *comoments) float64 {
			if m.y.squares == 0 { // A horizontal line fits perfectly.
				return 1
			}
			return m.products * m.products / (m.x.squares * m.y.squares)
		}),
	}
}

// statistic declares an aggregate of (y, x) that is NULL where it is not defined.
func statistic(name string, defined func(*comoments) bool, value func(*comoments) float64) builtin.Func {
	return fn(builtin.Fold[comoments]{
		Inexact: true,
		Add: func(_ *builtin.Call, m *comoments, args []builtin.Datum) error {
			return m.add(args[0].Float, args[1].Float)
		},
		Merge: func(_ *builtin.Call, m, other *comoments) error { return m.merge(other) },
		Result: func(_ *builtin.Call, m *comoments) (builtin.Datum, error) {
			if !defined(m) {
				return vector.Null, nil
			}
			return vector.FloatDatum(value(m)), nil
		},
	}.Impl(), "%s(float8, float8) float8", name)
}

// squareByReciprocal rounds differently from squareByDividing, as the two kinds of aggregate do in PostgreSQL.
func squareByReciprocal(deviation, pairs float64) float64 { return deviation * deviation * (1 / pairs) }

func (m *comoments) add(y, x float64) error {
	err := cmp.Or(m.x.add(x, squareByReciprocal), m.y.add(y, squareByReciprocal))
	switch n := m.x.n; {
	case !isFinite(m.x.sum) || !isFinite(m.y.sum):
		m.products = math.NaN()
	case n > 1:
		m.products += m.x.deviation(x) * m.y.deviation(y) * (1 / (n * (n - 1)))
	}
	return err
}

func (m *comoments) merge(o *comoments) error {
	m.products += o.products
	if m.x.n != 0 && o.x.n != 0 {
		m.products += m.x.n * o.x.n * (m.x.mean() - o.x.mean()) * (m.y.mean() - o.y.mean()) / (m.x.n + o.x.n)
	}
	return cmp.Or(m.x.merge(&o.x), m.y.merge(&o.y))
}
