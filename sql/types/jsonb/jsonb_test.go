package jsonb

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/types/jsontext"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		` [ ] `:                               `[]`,
		`[-0,-0.0,-0.5,1e2,1.50E-3,1.0]`:      `[0, 0.0, -0.5, 100, 0.00150, 1.0]`,
		`"\u00e9\/\u000a\u001F\ud83d\ude04"`:  `"é/\n\u001f😄"`,
		`{"bb":1,"a":{"z":1,"y":2},"bb":[3]}`: `{"a": {"y": 2, "z": 1}, "bb": [3]}`,
		`{"aa":1,"\n":2,"b":3}`:               `{"\n": 2, "b": 3, "aa": 1}`,
	} {
		got, err := Parse(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

func FuzzCanonicalForm(f *testing.F) {
	f.Add(`{"b":[1.0,{"\"":null,"":-0}],"a":"\u0041","b":{"d":1e1,"c":[]}}`)
	f.Fuzz(func(t *testing.T, s string) {
		v, err := Parse(s)
		if err != nil {
			t.Skip()
		}
		pretty, err := Pretty(v)
		require.NoError(t, err)
		again, err := Parse(pretty)
		require.NoError(t, err)
		require.Equal(t, v, again)
		require.True(t, Contains(v, v))
	})
}

func TestSortKey(t *testing.T) {
	rising := []string{
		`[]`, `null`, `""`, `"\n"`, `"a"`, `"ab"`, `"b"`, `-10`, `-9.5`, `0`, `2`, `10`, `false`, `true`,
		`[null]`, `[5]`, `[[]]`, `[1, 1]`, `{}`, `{"aa": 9}`, `{"b": 1}`, `{"b": 2}`, `{"a": 1, "b": 1}`,
	}
	for i := 1; i < len(rising); i++ {
		require.Less(t, SortKey(rising[i-1]), SortKey(rising[i]), "%s and %s", rising[i-1], rising[i])
	}
	require.Equal(t, SortKey(`{"a": [1.00]}`), SortKey(`{"a": [1]}`))
}

func pathOf(steps string) (path []Step) {
	for name := range strings.FieldsSeq(steps) {
		path = append(path, NewStep(name))
	}
	return path
}

func TestEdit(t *testing.T) {
	for _, c := range []struct {
		path   string
		action Action
		want   string
	}{
		{"a -1", Delete, `{"a": [1]}`},
		{"b", Replace, `{"a": [1, 2]}`},
		{"a 9", Create, `{"a": [1, 2, 0]}`},
		{"a -9", Create, `{"a": [0, 1, 2]}`},
		{"a 0", InsertAfter, `{"a": [1, 0, 2]}`},
		{"a 3 k 1", Assign, `{"a": [1, 2, null, {"k": [null, 0]}]}`},
	} {
		got, err := Edit(`{"a": [1, 2]}`, pathOf(c.path), c.action, "0")
		require.NoError(t, err)
		require.Equal(t, c.want, got)
	}
	_, err := Edit("[]", pathOf("2000000000"), Assign, "0")
	require.ErrorIs(t, err, jsontext.ErrTooLarge)
}

func TestSearchDoesNotAllocate(t *testing.T) {
	const doc = `{"a": "}\"", "b": [1, {"c": 2.50}], "tags": ["x", "y"]}`
	path, key := pathOf("b -1 c"), NewKey("tags")
	var value string
	var found bool
	require.Zero(t, testing.AllocsPerRun(10, func() {
		value, _ = Get(doc, path)
		found = key.ExistsIn(doc) && Contains(doc, `{"b": [{"c": 2.5}], "tags": ["y"]}`)
	}))
	require.Equal(t, "2.50", value)
	require.True(t, found)
}
