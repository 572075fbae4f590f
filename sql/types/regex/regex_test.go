package regex

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/pgerror"
)

func mustCompile(t *testing.T, pattern string) *Regexp {
	t.Helper()
	re, err := Compile(pattern, Options{})
	require.NoError(t, err, pattern)
	return re
}

func TestFind(t *testing.T) {
	for _, tc := range []struct{ pattern, text, want string }{
		{`a|ab`, "xab", "ab"},
		{`(a|ab)(c|bcd)(d*)`, "abcd", "abcd,ab,c,d"},
		{`(.*?)(\d+)`, "ab123", "ab1,ab,1"},
		{`(?:(a)|b)+`, "ab", "ab,-"},
		{`(a*)*`, "aa", "aa,aa"},
		{`(a*)+`, "aa", "aa,"},
		{`(x){0}y`, "y", "y,-"},
		{`\m(\w+) \1\M`, "an añ añ", "añ añ,añ"},
		{`(?<!-)\y\d+(?=%)`, "-12% 3 45%", "45"},
		{`(?ix) [[:upper:]-]+ # comment`, "1a-B", "a-B"},
		{`(?n)^b.*$`, "a\nbc\nd", "bc"},
		{`***=a.`, "ab", ""},
	} {
		groups, err := mustCompile(t, tc.pattern).Find(tc.text, 0)
		require.NoError(t, err)
		var got []string
		for _, span := range groups {
			if span == Unset {
				got = append(got, "-")
			} else {
				got = append(got, tc.text[span.From:span.To])
			}
		}
		require.Equal(t, tc.want, strings.Join(got, ","), tc.pattern)
	}
}

func TestCompileIsBounded(t *testing.T) {
	_, err := Compile(`((a{255}){255}){255}`, Options{})
	require.ErrorIs(t, err, errTooComplex)
	_, err = Compile(strings.Repeat("(", 1<<20), Options{})
	require.True(t, pgerror.Is(err, pgerror.StatementTooComplex))
}

func TestBacktrackingIsBounded(t *testing.T) {
	re, text := mustCompile(t, `^(.)(a|aa)*\1$`), "x"+strings.Repeat("a", 100)+"y"
	matches, err := re.Match(text)
	require.False(t, matches)
	require.NoError(t, err)

	re = mustCompile(t, `^(.)(a|aa|\1\1)*$`)
	re.Interrupted = func() error { return context.Canceled }
	_, err = re.Match(text + "y")
	require.ErrorIs(t, err, context.Canceled)

	re.Interrupted = nil
	_, err = re.Match(text + "y")
	require.ErrorIs(t, err, errTooComplex)
}

// The pattern has 2^16 states, which is more than the cache holds.
func TestAnswersSurviveEviction(t *testing.T) {
	re, rng := mustCompile(t, `a[ab]{15}$`), rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 1000)
	for range 30 {
		for i := range text {
			text[i] = "ab"[rng.IntN(2)]
		}
		matches, err := re.Match(string(text))
		require.NoError(t, err)
		require.Equal(t, text[len(text)-16] == 'a', matches)
	}
}

func FuzzMatchAgreesWithFind(f *testing.F) {
	f.Add(`(a|b+?)*\1(?<=[^c-e]{1,2})$`, "abba")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := Compile(pattern, Options{})
		if err != nil {
			return
		}
		matches, matchErr := re.Match(text)
		if groups, err := re.Find(text, 0); err == nil && matchErr == nil {
			require.Equal(t, matches, groups != nil)
		}
	})
}
