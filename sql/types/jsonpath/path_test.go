package jsonpath

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/pgerror"
)

var printed = map[string]string{
	`lax $.a[*].*`:                       `$."a"[*].*`,
	`STRICT $x[0, 1 to last - 1]`:        `strict $"x"[0,1 to last - 1]`,
	`$.**{1 to last}.type.TYPE()`:        `$.**{1 to last}."type".type()`,
	`1 + 2 * -$.a - (3 - 4)`:             `((1 + 2 * -$."a") - (3 - 4))`,
	`0x1F + 1_0.5e1 /* note */ + - -.5`:  `((31 + 105) + 0.5)`,
	`(1).abs().decimal(+5, -2)`:          `(1).abs().decimal(5,-2)`,
	`$ ? (!(@ <> 1) || exists(@.a))`:     `$?(!(@ != 1) || exists (@."a"))`,
	`($ starts with "\x41") is unknown`:  `($ starts with "A") is unknown`,
	`$ like_regex "\u{1F604}" flag "si"`: `($ like_regex "😄" flag "is")`,
}

func TestPrint(t *testing.T) {
	for text, want := range printed {
		path, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, want, string(path.Append(nil)))
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]pgerror.Code{
		``: "22P02", `@`: "42601", `last`: "42601", `1a`: "42601", `$ ? (1)`: "42601", `1 == 1 == 1`: "42601", `$.a[`: "42601",
		`"\u0000"`: "22P05", `$ like_regex "a" flag "x"`: "0A000",
		strings.Repeat("(", 1_000_000): "54001", "$" + strings.Repeat(".a", 1_000_000): "54001",
	} {
		_, err := Parse(text)
		require.True(t, pgerror.Is(err, want), "%.20s: %v", text, err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range printed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if path, err := Parse(text); err == nil {
			require.NotEmpty(t, path.Append(nil))
		} else {
			require.NotEqual(t, pgerror.InternalError, pgerror.From(err).Code)
		}
	})
}
