package temporal

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/types"
)

// evaluate runs one batch. Each argument is its rows separated by commas, or one constant.
func evaluate(t *testing.T, signature string, args ...string) (*vector.Vector, string) {
	funcs := Funcs()
	f := funcs[slices.IndexFunc(funcs, func(f builtin.Func) bool {
		return len(f.Args) == 2 && fmt.Sprintf("%s(%s, %s)", f.Name+f.Symbol, f.Args[0].Type.Name, f.Args[1].Type.Name) == signature
	})]
	c := &builtin.Call{Env: types.DefaultEnv(), Rows: max(strings.Count(args[0], ","), strings.Count(args[1], ",")) + 1}
	var in []*vector.Vector
	for i, arg := range args {
		v := vector.New(f.Args[i].Type.Kind())
		for text := range strings.SplitSeq(arg, ",") {
			d, err := vector.Null, error(nil)
			if text != "NULL" {
				d, err = f.Args[i].Type.Parse(c.Env, text)
			}
			require.NoError(t, err)
			v.Append(d)
		}
		if v.Len() == 1 {
			v.Fill(v.Get(0), c.Rows)
		}
		in = append(in, v)
	}
	out := vector.New(f.Result.Kind())
	require.NoError(t, f.Scalar(c, in, out))
	texts := slices.Repeat([]string{"NULL"}, out.Len())
	for i := range texts {
		if !out.IsNull(i) {
			texts[i] = f.Result.Text(c.Env, out.Get(i))
		}
	}
	return out, strings.Join(texts, ",")
}

func TestBatchLoops(t *testing.T) {
	const dates = "1999-12-31,NULL,2000-01-01,infinity"
	for _, c := range [][4]string{
		{"extract(text, date)", "year", dates, "1999,NULL,2000,Infinity"},
		{"extract(text, date)", "month", dates, "12,NULL,1,NULL"},
		{"extract(text, date)", "doy,day,dow,NULL", dates, "365,NULL,6,NULL"},
		{"extract(text, date)", "fortnight", "NULL,NULL", "NULL,NULL"},
		{"extract(text, timestamp)", "second", "2000-01-01 00:00:01.5,NULL", "1.500000,NULL"},
		{"date_part(text, timestamptz)", "epoch", dates, "946598400,NULL,946684800,Infinity"},
		{"date_trunc(text, timestamp)", "quarter", dates, "1999-10-01 00:00:00,NULL,2000-01-01 00:00:00,infinity"},
		{"date_trunc(text, timestamp)", "century,week", "2000-01-01", "1901-01-01 00:00:00,1999-12-27 00:00:00"},
		{"<(date, timestamp)", dates, "2000-01-01", "t,NULL,f,f"},
		{"<(date, timestamp)", dates, "2000-01-01 00:00:01", "t,NULL,t,f"},
		{">=(timestamp, date)", "1999-12-30 23:59,2000-01-01,2000-01-01,infinity", dates, "f,NULL,t,t"},
		{"date_bin(interval, timestamp)", "7 days", "1970-01-14,1969-12-31", "1970-01-08 00:00:00,1969-12-25 00:00:00"},
	} {
		_, got := evaluate(t, c[0], c[1], c[2])
		require.Equal(t, c[3], got, c)
	}
}

func TestExtractGivesScaledIntegers(t *testing.T) {
	out, _ := evaluate(t, "extract(text, date)", "year", "1999-12-31,2000-01-01")
	_, scaled := out.Scaled()
	require.True(t, scaled)
}
