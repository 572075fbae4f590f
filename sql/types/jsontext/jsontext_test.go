package jsontext

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/pgerror"
)

func FuzzValidateAgreesWithEncodingJSON(f *testing.F) {
	for _, s := range []string{
		``, ` 1 `, `01`, `-`, `1.`, `.1`, `1e`, `-0.5E+3`, `1x`, `tru`, `truex`, `null null`, `[1,]`, `[,1]`, `[1 2]`, `{"a":1,}`,
		`{"a"}`, `{a:1}`, `"\`, `"\q"`, `"\u12"`, "\"\n\"", `"\ud83d"`, "[1]\x00", ` { "a\"" : [ {} , "]\\" , null ] } `,
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		err := Validate(s, SyntaxOnly)
		require.Equal(t, json.Valid([]byte(s)), err == nil, "%q: %v", s, err)
		if err == nil {
			v := Trim(s)
			require.Equal(t, len(v), Skip(v, 0))
			require.True(t, json.Valid(AppendWithoutNulls(nil, v, true)))
		}
	})
}

func FuzzQuoteRoundTrips(f *testing.F) {
	for _, s := range []string{"", "plain text, longer than a word", "é\"\\/\b\f\n\r\t\x01\x1f\x7f😄"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		require.Equal(t, s, Unquote(Quote(s)))
		if utf8.ValidString(s) {
			var decoded string
			require.NoError(t, json.Unmarshal([]byte(Quote(s)), &decoded))
			require.Equal(t, s, decoded)
		}
	})
}

func TestChecks(t *testing.T) {
	for _, c := range []struct {
		text   string
		checks Checks
		want   pgerror.Code
	}{
		{`"\u0000"`, Decodable, "22P05"},
		{`"\ud83dx"`, Decodable, "22P02"},
		{`"\ude04\ud83d"`, Decodable, "22P02"},
		{`[{"a":1,"\u0061":2}]`, UniqueKeys, "22030"},
		{strings.Repeat("[", 1_000_000), SyntaxOnly, "54001"},
	} {
		require.True(t, pgerror.Is(Validate(c.text, c.checks), c.want), "%.20s", c.text)
	}
	require.ErrorIs(t, CheckLimits(strings.Repeat("[", MaxDepth+1)+strings.Repeat("]", MaxDepth+1)), ErrTooDeep)
}

func TestWalk(t *testing.T) {
	const doc = `{ "a" : [ 1 , "x]" ] , "\u0061" : { } ,"b":null}`
	require.Equal(t, []string{`[ 1 , "x]" ]`, `{ }`, `null`}, slices.Collect(Values(doc)))
	last, _ := Field(doc, "a")
	require.Equal(t, `{ }`, last)
	require.Equal(t, `{"a":[1,"x]"],"a":{}}`, string(AppendWithoutNulls(nil, doc, false)))
}
