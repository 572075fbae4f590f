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
		Inexact:  true,
		AddBatch: addComoments,
		Merge:    func(_ *builtin.Call, m, other *comoments) error { return m.merge(other) },
		Result: func(_ *builtin.Call, m *comoments) (builtin.Datum, error) {
			if !defined(m) {
				return vector.Null, nil
			}
			return vector.FloatDatum(value(m)), nil
		},
	}.Impl(), "%s(float8, float8) float8", name)
}

// addComoments multiplies by a reciprocal where addMoments divides. That rounds differently, as the two kinds of
// aggregate do in PostgreSQL.
func addComoments(_ *builtin.Call, states []comoments, groups []int32, args []*vector.Vector) error {
	ys, xs := args[0].Floats[:len(groups)], args[1].Floats[:len(groups)]
	for i, group := range groups {
		m := &states[group]
		x, xDeviation := m.x.count(xs[i])
		y, yDeviation := m.y.count(ys[i])
		if x.n > 1 {
			weight := 1 / x.pairs()
			x.squares += xDeviation * xDeviation * weight
			y.squares += yDeviation * yDeviation * weight
			m.products += xDeviation * yDeviation * weight
		}
		if x.isFinite() && y.isFinite() {
			m.x, m.y = x, y
		} else if err := m.setChecked(x, y, xs[i], ys[i]); err != nil {
			return err
		}
	}
	return nil
}

// setChecked moves on to moments that are not all finite, given the values that led to them.
func (m *comoments) setChecked(nextX, nextY moments, x, y float64) error {
	var xErr, yErr error
	m.x, xErr = m.x.checked(nextX, x)
	m.y, yErr = m.y.checked(nextY, y)
	if !isFinite(m.x.sum) || !isFinite(m.y.sum) {
		m.products = math.NaN()
	}
	return cmp.Or(xErr, yErr)
}

func (m *comoments) merge(o *comoments) error {
	m.products += o.products
	if m.x.n != 0 && o.x.n != 0 {
		m.products += m.x.n * o.x.n * (m.x.mean() - o.x.mean()) * (m.y.mean() - o.y.mean()) / (m.x.n + o.x.n)
	}
	return cmp.Or(m.x.merge(&o.x), m.y.merge(&o.y))
}
