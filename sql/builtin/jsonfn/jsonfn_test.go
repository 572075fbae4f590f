package jsonfn

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsontext"
)

func TestAppend(t *testing.T) {
	env := types.DefaultEnv()
	env.DateStyle = "German"
	for _, c := range []struct {
		typ        *types.Type
		text, want string
	}{
		{types.Float8.Array, "{{1.5,NaN},{NULL,-Infinity}}", `[[1.5,"NaN"],[null,"-Infinity"]]`},
		{types.Bytea, `\x01`, `"\\x01"`},
		{types.Date, "2024-02-29", `"2024-02-29"`},
		{types.TimestampTZ, "0044-03-15 12:00 BC", `"0044-03-15T12:00:00+00:00 BC"`},
		{types.NewRecord([]types.Field{{Name: `"`, Type: types.Bool, Typmod: types.NoTypmod}}), "(t)", `{"\"":true}`},
	} {
		d, err := c.typ.Parse(env, c.text)
		require.NoError(t, err)
		require.Equal(t, "prefix "+c.want, string(Append(env, []byte("prefix "), c.typ, d)))
	}
}

func column(values ...string) *vector.Vector {
	v := vector.New(vector.Bytes)
	for _, s := range values {
		v.Append(vector.StrDatum(s))
	}
	return v
}

func TestExtractionDoesNotAllocate(t *testing.T) {
	for _, f := range []flavor{plain, binary} {
		c, out, field := &call{Rows: 3}, column(), f.extraction(f.field, jsontext.Text)
		args := []*vector.Vector{column(`{"a": [1], "id": "x"}`, `{"id": null}`, `[]`), column("id", "id", "id")}
		var err error
		require.Zero(t, testing.AllocsPerRun(10, func() { err = field.Scalar(c, args, out) }))
		require.NoError(t, err)
		require.Equal(t, []datum{{Str: "x"}, vector.Null, vector.Null}, []datum{out.Get(0), out.Get(1), out.Get(2)})
	}
}

func TestIsJSON(t *testing.T) {
	c, out := &call{Rows: 4, Args: []*types.Type{types.Text}}, vector.New(vector.Int)
	args := []*vector.Vector{column(` {"a":1}`, `{"a":1,"a":2}`, `[]`, `{`)}
	require.NoError(t, IsJSON(ObjectShape, true).Scalar(c, args, out))
	require.Equal(t, []int64{1, 0, 0, 0}, out.Ints)
}
