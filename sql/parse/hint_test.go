package parse_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

func TestMySQLUpsertGetsAHint(t *testing.T) {
	for _, rows := range []string{"VALUES (1)", "SELECT * FROM s", "SELECT 1 WHERE true"} {
		_, err := parse.Parse("INSERT INTO t " + rows + " ON DUPLICATE KEY UPDATE v = 1")
		require.Contains(t, pgerror.From(err).Hint, "ON CONFLICT")
	}
	_, err := parse.Parse("INSERT INTO t VALUES (1) ON SOMETHING")
	require.Empty(t, pgerror.From(err).Hint)
}
