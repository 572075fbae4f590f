package exec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

// With little memory a partitioned grouping cannot keep its rows waiting in memory.
func TestManyGroups(t *testing.T) {
	for _, memory := range []int64{0, 32 << 20} {
		t.Run(fmt.Sprint(memory), func(t *testing.T) {
			server := pgtest.Start(t, exec.Options{MemoryBytes: memory, Magnification: 100, Workers: 3})
			conn := pgtest.Connect(t, server.Address,
				"CREATE TABLE t AS SELECT g % 5000 * 1000003::bigint AS k, nullif('s' || g % 4, 's0') AS s, g AS v FROM generate_series(1, 600000) g")
			const summary = `SELECT concat_ws(' ', count(*), count(s), min(n), max(n), sum(total), max(last - first))
				FROM (SELECT s, count(*) AS n, sum(v) AS total, min(v) AS first, max(v) AS last FROM t GROUP BY -k, s) groups`
			for range 2 { // The second run has the first one's operators.
				require.Equal(t, "5000 3750 120 120 180000300000 595000", pgtest.Value[string](t, conn, summary))
			}
		})
	}
}
