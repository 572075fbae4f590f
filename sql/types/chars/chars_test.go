package chars

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestWordsAgreeWithCharacters(t *testing.T) {
	texts := rapid.OneOf(rapid.StringMatching(`[ab]{0,40}`), rapid.StringMatching(`[\x01-\x7f]{0,40}`), rapid.StringMatching(`[abAZ]{0,20}[Ééİ😀]{0,9}[ab]{0,20}`))
	rapid.Check(t, func(t *rapid.T) {
		s, sub, n := texts.Draw(t, "s"), rapid.StringMatching(`[abé]{0,5}`).Draw(t, "sub"), rapid.IntRange(-2, 45).Draw(t, "n")
		runes := []rune(s)
		kept := min(max(n, 0), len(runes))
		require.EqualValues(t, len(runes), Count(s))
		require.Equal(t, string(runes[:kept]), s[:Offset(s, int64(n))])
		require.Equal(t, string(runes[len(runes)-kept:]), s[OffsetFromEnd(s, int64(n)):])
		require.Equal(t, "-"+strings.ToLower(s), string(AppendLower([]byte("-"), s)))
		require.Equal(t, "-"+strings.ToUpper(s), string(AppendUpper([]byte("-"), s)))
		require.Equal(t, strings.Index(s, sub), Index(s, sub))
	})
}
