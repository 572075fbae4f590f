package quote

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIdent(t *testing.T) {
	for _, name := range []string{"a", "_a1", "name", "abort", "ident"} {
		require.Equal(t, name, Ident(name))
	}
	for _, name := range []string{"", "A", "1a", "a$", "é", "select", "null", "int", "left", "user", "between"} {
		require.Equal(t, `"`+name+`"`, Ident(name))
	}
	require.Equal(t, `"a""b"`, Ident(`a"b`))
}

func TestLiteral(t *testing.T) {
	require.Equal(t, `'it''s'`, Literal(`it's`))
	require.Equal(t, `E'a\\''b'`, Literal(`a\'b`))
}
