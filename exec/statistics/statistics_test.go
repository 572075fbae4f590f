package statistics_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestDistinctValuesAreEstimatedRoughly(t *testing.T) {
	server := pgtest.Start(t, exec.Options{Store: kv.Options{BlockRows: 8192}})
	conn := pgtest.Connect(t, server.Address, `CREATE TABLE t AS SELECT g / 50000 AS long_runs, g / 2000 AS runs, g / 4 AS short_runs,
		g % 100 AS cycling, hashint4(g) AS scattered FROM generate_series(0, 199999) g`)
	for column, want := range map[string]float64{"long_runs": 4, "runs": 100, "short_runs": 50000, "cycling": 100, "scattered": 200000} {
		var top string
		require.NoError(t, conn.QueryRow(t.Context(), "EXPLAIN SELECT DISTINCT "+column+" FROM t").Scan(&top))
		got, err := strconv.ParseFloat(regexp.MustCompile(`rows=(\d+)`).FindStringSubmatch(top)[1], 64)
		require.NoError(t, err)
		require.Less(t, max(got/want, want/got), 3.5, "%s has %v values, not %v", column, want, got)
	}
}
