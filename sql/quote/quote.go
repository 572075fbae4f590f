// Package quote writes names and strings as SQL text, and reads lists of names.
//
// What it writes reads back as the same name or string, whatever standard_conforming_strings says.
package quote

import (
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Ident returns name as an identifier, in double quotes only if it needs them.
func Ident(name string) string {
	if isPlain(name) && Keywords()[name] <= pg.KeywordKind_UNRESERVED_KEYWORD {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Literal returns s as a string constant.
func Literal(s string) string {
	s = strings.ReplaceAll(s, "'", "''")
	if strings.Contains(s, `\`) {
		return "E'" + strings.ReplaceAll(s, `\`, `\\`) + "'"
	}
	return "'" + s + "'"
}

func isPlain(name string) bool {
	for i, c := range []byte(name) {
		if plain := 'a' <= c && c <= 'z' || c == '_' || i > 0 && '0' <= c && c <= '9'; !plain {
			return false
		}
	}
	return name != ""
}

// Keywords has the kind of each keyword. The grammar names each one's token after it, some with the suffix _P, so
// scanning the token names classifies them all.
var Keywords = sync.OnceValue(func() map[string]pg.KeywordKind {
	var words strings.Builder
	for token := range pg.Token_value {
		words.WriteString(strings.ToLower(strings.TrimSuffix(token, "_P")) + " ")
	}
	text := words.String()
	scanned, err := pg.Scan(text)
	if err != nil {
		panic("quote: token names do not scan: " + err.Error())
	}
	keywords := map[string]pg.KeywordKind{}
	for _, token := range scanned.Tokens {
		if token.KeywordKind != pg.KeywordKind_NO_KEYWORD {
			keywords[text[token.Start:token.End]] = token.KeywordKind
		}
	}
	return keywords
})
