package like

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAgreesWithRegexp(t *testing.T) {
	toRegexp := strings.NewReplacer(`\%`, "%", "%", ".*", "_", ".")
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`([aéÉ%_]|\\%){0,6}`).Draw(t, "pattern")
		text := rapid.StringMatching(`[aé%]{0,6}`).Draw(t, "text")
		for mode, flags := range map[Mode]string{Text: "", IgnoreCase: "(?i)"} {
			got, err := Compile(pattern, mode).Match(text)
			require.NoError(t, err)
			require.Equal(t, regexp.MustCompile(flags+"^"+toRegexp.Replace(pattern)+"$").MatchString(text), got)
		}
	})
}
