package aggregate

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// transitionFuncs are single steps of the aggregates, which PostgreSQL lets a query call with the state as an array.
func transitionFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("booland_statefunc(bool, bool) bool", builtin.Pure2(func(x, y bool) bool { return x && y })),
		builtin.Fn("boolor_statefunc(bool, bool) bool", builtin.Pure2(func(x, y bool) bool { return x || y })),
		builtin.Fn("float8_accum(float8[], float8) float8[]", step((*moments).fields, func(m *moments, args []builtin.Datum) error {
			return addRow(addMoments, m, args)
		})),
		builtin.Fn("float8_regr_accum(float8[], float8, float8) float8[]", step((*comoments).fields, func(m *comoments, args []builtin.Datum) error {
			m.y.n = m.x.n
			return addRow(addComoments, m, args)
		})),
		builtin.Fn("float8_combine(float8[], float8[]) float8[]", combination((*moments).fields, (*moments).merge)),
		builtin.Fn("float8_regr_combine(float8[], float8[]) float8[]", combination((*comoments).fields, func(m, other *comoments) error {
			m.y.n, other.y.n = m.x.n, other.x.n
			return m.merge(other)
		})),
	}
}

// addRow adds one row of floats to one state.
func addRow[S any](addBatch func(*builtin.Call, []S, []int32, []*vector.Vector) error, state *S, row []builtin.Datum) error {
	states, args := []S{*state}, make([]*vector.Vector, len(row))
	for i, d := range row {
		args[i] = vector.New(vector.Float)
		args[i].Fill(d, 1)
	}
	err := addBatch(nil, states, []int32{0}, args)
	*state = states[0]
	return err
}

func (m *moments) fields() []*float64 { return []*float64{&m.n, &m.sum, &m.squares} }

// fields has the count only once, as that of x.
func (m *comoments) fields() []*float64 {
	return append(m.x.fields(), &m.y.sum, &m.y.squares, &m.products)
}

func loadState(fields []*float64, array builtin.Datum) error {
	dims, elems := types.SplitArray(array, nil)
	if len(dims) != 1 || int(dims[0].Len) != len(fields) || elems.HasNull() {
		return pgerror.New(pgerror.InvalidParameterValue, "expected %d-element float8 array", len(fields))
	}
	for _, field := range fields {
		*field = elems.Next().Float
	}
	return nil
}

// step lifts a change to the state in the first argument.
func step[S any](fields func(*S) []*float64, change func(state *S, args []builtin.Datum) error) builtin.Impl {
	return builtin.Strict(func(_ *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
		var state S
		if err := loadState(fields(&state), args[0]); err != nil {
			return builtin.Datum{}, err
		}
		err := change(&state, args[1:])
		var elems []builtin.Datum
		for _, field := range fields(&state) {
			elems = append(elems, vector.FloatDatum(*field))
		}
		return types.Float8.Array.ArrayOf(elems), err
	})
}

func combination[S any](fields func(*S) []*float64, merge func(state, other *S) error) builtin.Impl {
	return step(fields, func(state *S, args []builtin.Datum) error {
		var other S
		if err := loadState(fields(&other), args[0]); err != nil {
			return err
		}
		return merge(state, &other)
	})
}
