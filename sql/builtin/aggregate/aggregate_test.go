package aggregate

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// start returns an accumulator of one argument, and a vector for its results.
func start(name string, arg *types.Type, groups int) (builtin.Merger, *vector.Vector) {
	funcs := Funcs()
	f := funcs[slices.IndexFunc(funcs, func(f builtin.Func) bool {
		return f.Name == name && len(f.Args) == 1 && (f.Args[0].Type == arg || f.Args[0].Type.Category == types.PseudoCategory)
	})]
	call := &builtin.Call{Args: []*types.Type{arg}, Result: f.Result}
	if f.Result.IsPolymorphic() {
		call.Result = arg
	}
	acc := f.Aggregate(call).(builtin.Merger)
	acc.Resize(groups)
	return acc, vector.New(call.Result.Kind())
}

func drawColumn(t *rapid.T, typ *types.Type, rows int) *vector.Vector {
	v, scale := vector.New(typ.Kind()), rapid.Int32Range(0, 2).Draw(t, "scale")
	if v.Kind == vector.Decimal {
		v.ResetScaled(rows, scale)
	} else {
		v.Reset(rows)
	}
	for i := range rows {
		switch x := rapid.Int64().Draw(t, "value"); v.Kind {
		case vector.Float:
			v.Floats[i] = float64(x % 1000) // Exact, so the order of addition does not matter.
		case vector.Bytes:
			v.Strings()[i] = strconv.FormatInt(x, 10)
		default:
			v.Ints[i] = x
		}
		if rapid.IntRange(0, 3).Draw(t, "null") == 3 {
			v.SetNull(i)
		}
	}
	if rapid.Bool().Draw(t, "flat") {
		v.Flatten()
	}
	return v
}

// model computes an aggregate of the values that are not NULL in the plainest way.
func model(name string, kind vector.Kind, values []builtin.Datum) builtin.Datum {
	compare := func(a, b builtin.Datum) int { return vector.Compare(kind, a, b) }
	switch {
	case name == "count":
		return vector.IntDatum(int64(len(values)))
	case len(values) == 0:
		return vector.Null
	case name == "min":
		return slices.MinFunc(values, compare)
	case name == "max":
		return slices.MaxFunc(values, compare)
	}
	var total builtin.Datum
	for _, value := range values {
		total.Float += value.Float
		total.Dec = total.Dec.Add(value.Dec).Add(decimal.New(value.Int, 0))
	}
	if name == "avg" {
		total.Float /= float64(len(values))
		total.Dec, _ = total.Dec.Div(decimal.New(int64(len(values)), 0))
	}
	return total
}

func TestBatchingAndMergingChangeNoResult(t *testing.T) {
	numbers := []*types.Type{types.Int8, types.Float8, types.Numeric}
	ordered := append(numbers[:3:3], types.Text, types.Bpchar)
	for name, args := range map[string][]*types.Type{"count": numbers, "sum": numbers, "avg": numbers, "min": ordered, "max": ordered} {
		for _, typ := range args {
			t.Run(name+"/"+typ.Name, rapid.MakeCheck(func(t *rapid.T) { checkAgainstModel(t, name, typ) }))
		}
	}
}

func checkAgainstModel(t *rapid.T, name string, typ *types.Type) {
	values := make([][]builtin.Datum, rapid.IntRange(1, 3).Draw(t, "groups"))
	total, out := start(name, typ, len(values))
	for range 2 {
		worker, _ := start(name, typ, len(values))
		for range rapid.IntRange(0, 3).Draw(t, "batches") {
			groups := rapid.SliceOfN(rapid.Int32Range(0, int32(len(values)-1)), 0, 5).Draw(t, "rows")
			column := drawColumn(t, typ, len(groups))
			for i, group := range groups {
				if !column.IsNull(i) {
					values[group] = append(values[group], column.Get(i))
				}
			}
			require.NoError(t, worker.Add(groups, []*vector.Vector{column}))
		}
		require.NoError(t, total.Merge(vector.Sequence(nil, 0, len(values)), worker))
	}
	require.NoError(t, total.Result(0, len(values), out))
	for group := range values {
		want, got := model(name, typ.Kind(), values[group]), out.Get(group)
		require.Equal(t, want.Null, got.Null)
		require.Zero(t, vector.Compare(out.Kind, want, got), "want %v, got %v", want, got)
		if name == "sum" && out.Kind == vector.Decimal {
			require.Equal(t, want.Dec.Scale(), got.Dec.Scale())
		}
	}

	total.Resize(0)
	total.Resize(1)
	require.NoError(t, total.Result(0, 1, out))
	require.Equal(t, fmt.Sprint(model(name, typ.Kind(), nil)), fmt.Sprint(out.Get(0)))
}
