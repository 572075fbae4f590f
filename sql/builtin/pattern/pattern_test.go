package pattern

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

func TestDictionaryEntriesAreTestedOnce(t *testing.T) {
	var tested []string
	notEqual := predicate(func(_ *builtin.Call, pattern string) (matcher, error) {
		return func(s string) (bool, error) {
			tested = append(tested, s)
			return s == pattern, nil
		}, nil
	}, true)
	call, dict := &builtin.Call{Rows: 4}, &vector.Dict{Values: []string{"a", "b", "unused"}}
	run := func(pattern string) []int64 {
		subjects, patterns, out := vector.New(vector.Bytes), vector.New(vector.Bytes), vector.New(vector.Int)
		copy(subjects.ResetCoded(call.Rows, dict), []int64{-1, 0, 1, 0})
		subjects.SetNull(0)
		patterns.Fill(vector.StrDatum(pattern), call.Rows)
		require.NoError(t, notEqual.Scalar(call, []*vector.Vector{subjects, patterns}, out))
		require.True(t, out.IsNull(0))
		return out.Ints[1:]
	}
	require.Equal(t, []int64{0, 1, 0}, run("a"))
	require.Equal(t, []int64{0, 1, 0}, run("a"))
	require.Equal(t, []string{"a", "b"}, tested)
	require.Equal(t, []int64{1, 0, 1}, run("b"))
}
