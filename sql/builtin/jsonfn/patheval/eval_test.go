package patheval

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

func evaluator(t *testing.T, path string) *Evaluator {
	e, err := New(path)
	require.NoError(t, err)
	return e
}

func TestQuery(t *testing.T) {
	for _, c := range []struct{ doc, path, want string }{
		{`[{"a": 1}, {"a": [2, 3]}]`, `-$.a`, `-1 -2 -3`},
		{`[{"a": 1}, {}]`, `strict $[*].a`, `2203A`},
		{`[1, "a", 3]`, `$ ? (@ > $min)`, `3`},
		{`[1, [2]]`, `$.**{last}`, `1 2`},
		{`"20240229T1305"`, `$.datetime("YYYYMMDD\"T\"HH24MI")`, `"2024-02-29T13:05:00"`},
		{`"13:05 -03:30"`, `$.datetime("HH24:MI TZH:TZM")`, `"13:05:00-03:30"`},
		{`"13:05"`, `$.datetime("HH24:MITZH")`, `22007`},
		{`"2024/02"`, `$.datetime("YYYY-MM")`, `22007`},
		{`"2024-02-29"`, `$.timestamp_tz()`, `0A000`},
	} {
		items, err := evaluator(t, c.path).Query(Input{Document: c.doc, Variables: `{"min": 1}`, Env: types.DefaultEnv()})
		got := strings.Join(items, " ")
		if err != nil {
			got = string(pgerror.From(err).Code)
		}
		require.Equal(t, c.want, got, c.path)
	}
}

func TestFilteringDoesNotAllocate(t *testing.T) {
	e := evaluator(t, `$.items[*] ? (@.price > 10.5 && @.tags[0] == "x").id`)
	in := Input{Document: `{"items": [{"id": 1, "price": 5}, {"id": 2, "tags": ["x"], "price": 11}]}`}
	var items []string
	require.Zero(t, testing.AllocsPerRun(10, func() { items, _ = e.Query(in) }))
	require.Equal(t, []string{"2"}, items)
}

func TestSilenceDoesNotHideCancellation(t *testing.T) {
	cancelled := errors.New("cancelled")
	e := evaluator(t, "$ ? (exists($"+strings.Repeat("[0, 0]", 60)+".a))")
	_, err := e.Query(Input{Document: "1", Silent: true, Interrupted: func() error { return cancelled }})
	require.ErrorIs(t, err, cancelled)
}
