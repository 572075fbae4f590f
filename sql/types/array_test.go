package types_test

import (
	"cmp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

var pairType = types.NewComposite(20000, 20001, "pair", []types.Field{
	{Name: "n", Type: types.Int4, Typmod: types.NoTypmod},
	{Name: "s", Type: types.Text, Typmod: types.NoTypmod},
})

// ascendingContainers lists values of each type in their text form, in rising order.
var ascendingContainers = []struct {
	typ    *types.Type
	values []string
}{
	{types.Int4.Array, []string{"{}", "{-1}", "[0:0]={1}", "{1}", "{1,2}", "{{1,2}}", "{{1},{2}}", "{1,NULL}", "{2}", "{NULL}"}},
	{types.Text.Array, []string{`{""}`, `{"\"\\"}`, `{"NULL"}`, `{a,b}`, `{"a b"}`, `{"{,}"}`}},
	{types.Int2Vector, []string{"", "1", "1 2", "10"}},
	{pairType, []string{`(1,"")`, `(1,"""\\")`, `(1,a)`, `(1,)`, `(2,"(,)")`, `(,)`}},
	{pairType.Array, []string{`{"(1,\"a b\")"}`, `{"(,)"}`, `{NULL}`}},
	{types.NumRange, []string{"empty", "(,1)", "(,)", "[1,1]", "[1,2)", "[1,2]", "[1,)", "(1,2)", "[1.5,2)"}},
}

func parseContainer(t *testing.T, typ *types.Type, text string) types.Datum {
	t.Helper()
	d, err := typ.Parse(types.DefaultEnv(), text)
	require.NoError(t, err, text)
	return d
}

func TestContainerOrder(t *testing.T) {
	for _, c := range ascendingContainers {
		for i, a := range c.values {
			require.Equal(t, a, c.typ.Text(types.DefaultEnv(), parseContainer(t, c.typ, a)))
			for j, b := range c.values {
				require.Equal(t, cmp.Compare(i, j), c.typ.Compare(parseContainer(t, c.typ, a), parseContainer(t, c.typ, b)), "%s and %s", a, b)
			}
		}
	}
}

// FuzzContainerForms checks that whatever reads as a value, in either form, comes back from both.
func FuzzContainerForms(f *testing.F) {
	env := types.DefaultEnv()
	for i, c := range ascendingContainers {
		for _, text := range c.values {
			d, err := c.typ.Parse(env, text)
			require.NoError(f, err)
			f.Add(uint8(i), text)
			f.Add(uint8(i), string(c.typ.Send(env, nil, d)))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, input string) {
		typ := ascendingContainers[int(which)%len(ascendingContainers)].typ
		d, err := typ.Receive(env, input)
		if err != nil && types.CheckEncoding(input) == nil {
			d, err = typ.Parse(env, input)
		}
		if err != nil {
			require.NotEqual(t, pgerror.InternalError, pgerror.From(err).Code)
			return
		}
		require.Equal(t, d, parseContainer(t, typ, typ.Text(env, d)))
		received, err := typ.Receive(env, string(typ.Send(env, nil, d)))
		require.NoError(t, err)
		require.Equal(t, d, received)
	})
}

func TestRowOutlivesNewFields(t *testing.T) {
	old := types.NewRecord(pairType.Fields[:1]).EncodeRow([]types.Datum{{Int: 7}})
	require.Equal(t, []types.Datum{{Int: 7}, vector.Null}, pairType.DecodeRow(old))
	require.Equal(t, vector.Null, pairType.RowField(old, 1))
	require.Zero(t, pairType.Compare(old, parseContainer(t, pairType, "(7,)")))
}

func TestRecordOfUnknownShape(t *testing.T) {
	labels, err := types.AddEnumLabel(nil, 0, "red")
	require.NoError(t, err)
	const text = `(red,"{""(1,a)""}")`
	known := types.NewRecord([]types.Field{{Type: types.NewEnum(20002, 20003, "colour", labels)}, {Type: pairType.Array, Typmod: types.NoTypmod}})
	d := parseContainer(t, known, text)
	require.Equal(t, text, types.Record.Text(types.DefaultEnv(), d))
	require.Equal(t, types.Record.Array, types.Record.ShapeOf(d).Fields[1].Type)
}

func TestEnumPositionsLast(t *testing.T) {
	var labels []types.EnumLabel
	add := func(at int) {
		var err error
		labels, err = types.AddEnumLabel(labels, at, strconv.Itoa(len(labels)))
		require.NoError(t, err)
	}
	add(0)
	stored := parseContainer(t, types.NewEnum(20002, 20003, "e", labels), "0")
	add(1)
	add(1)
	require.InDelta(t, 1.5, labels[1].SortOrder, 0)
	for range 100 {
		add(len(labels) - 1)
		add(0)
	}
	labels, err := types.RenameEnumLabel(labels, "0", "zero")
	require.NoError(t, err)

	enum := types.NewEnum(20002, 20003, "e", labels)
	require.Equal(t, labels, enum.Labels())
	require.Equal(t, "zero", enum.Text(types.DefaultEnv(), stored))
	for i := range labels[1:] {
		require.Negative(t, enum.Compare(parseContainer(t, enum, labels[i].Name), parseContainer(t, enum, labels[i+1].Name)))
	}
}

func TestDomainAppliesItsTypmod(t *testing.T) {
	typmod, err := types.Numeric.Array.Modifier.Pack([]int32{3, 1})
	require.NoError(t, err)
	inner := types.NewDomain(20004, 20005, "inner", types.Numeric.Array, typmod)
	outer := types.NewDomain(20006, 20007, "outer", inner, types.NoTypmod)
	require.Same(t, types.Numeric.Array, outer.Underlying())
	require.Equal(t, "{1.3,NULL}", outer.Text(types.DefaultEnv(), parseContainer(t, outer, "{1.25,NULL}")))
}
