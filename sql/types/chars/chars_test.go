package chars

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestWordsAgreeWithCharacters(t *testing.T) {
	texts := rapid.OneOf(rapid.StringMatching(`[ab]{0,40}`), rapid.StringMatching(`[\x01-\x7f]{0,40}`), rapid.StringMatching(`[abAZ]{0,20}[Ééİ😀]{0,9}[ab]{0,20}`))
	rapid.Check(t, func(t *rapid.T) {
		s, n := texts.Draw(t, "s"), rapid.IntRange(-2, 45).Draw(t, "n")
		runes := []rune(s)
		kept := min(max(n, 0), len(runes))
		require.EqualValues(t, len(runes), Count(s))
		require.Equal(t, string(runes[:kept]), s[:Offset(s, int64(n))])
		require.Equal(t, string(runes[len(runes)-kept:]), s[OffsetFromEnd(s, int64(n)):])
		require.Equal(t, "-"+strings.ToLower(s), string(AppendLower([]byte("-"), s)))
		require.Equal(t, "-"+strings.ToUpper(s), string(AppendUpper([]byte("-"), s)))
	})
}

func TestIndexAgreesWithPackageStrings(t *testing.T) {
	r, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 700)
	for range 200 {
		for i := range text {
			text[i] = "ab\x00\xff"[r.IntN(4)]
		}
		for length := range 600 {
			at := r.IntN(length + 1) // What is sought may reach beyond the end.
			s, sub := string(text)[:length], string(text[at:at+r.IntN(20)])
			if got, want := Index(s, sub), strings.Index(s, sub); got != want {
				t.Fatalf("%q in %q: got %d, want %d", sub, s, got, want)
			}
		}
	}
}
