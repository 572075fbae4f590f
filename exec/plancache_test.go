package exec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

// The sizes are of a statement that is short, of one whose text is long, and of ones whose shape or text is too long to keep.
func TestLongInsertsOfOneShapeKeepTheirOwnLiterals(t *testing.T) {
	conn := pgtest.Connect(t, pgtest.Start(t, exec.Options{}).Address, "CREATE TABLE t (run int, id bigint, d numeric, s text)")
	for _, size := range []struct{ rows, padding int }{{10, 1}, {3000, 100}, {20000, 1}, {1000, 1100}} {
		for run := 1; run <= 3; run++ {
			values := make([]string, size.rows)
			for i := range values {
				// The last run's ids are too large for the type that the first one's had.
				id := int64(i+1) << (run / 3 * 32)
				values[i] = fmt.Sprintf("(%d, %d, %d.%d, '%s''%d')", run, id, id, run, strings.Repeat("x", size.padding), id+int64(run))
			}
			_, err := conn.PgConn().Exec(t.Context(), "INSERT INTO t VALUES "+strings.Join(values, ", ")).ReadAll()
			require.NoError(t, err)
			right := fmt.Sprintf("SELECT count(DISTINCT id) FROM t WHERE run = %d AND d = id + run / 10.0 AND s = repeat('x', %d) || '''' || id + run", run, size.padding)
			require.EqualValues(t, size.rows, pgtest.Value[int64](t, conn, right), "run %d of %v", run, size)
		}
		require.EqualValues(t, 3*size.rows, pgtest.Value[int64](t, conn, "WITH d AS (DELETE FROM t RETURNING 1) SELECT count(*) FROM d"))
	}
}
