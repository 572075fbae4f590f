package exec_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestWhatCannotFitIsRefused(t *testing.T) {
	server := pgtest.Start(t, exec.Options{MemoryBytes: 16 << 20})
	conn := pgtest.Connect(t, server.Address, "CREATE VIEW endless AS SELECT generate_series(1, 1000000000000) AS n", "CREATE TABLE t (n bigint)")
	for _, sql := range []string{
		"SELECT n FROM endless ORDER BY -n",
		"SELECT n, count(*) FROM endless GROUP BY n",
		"SELECT count(DISTINCT n), sum(n) FROM endless",
		"SELECT array_agg(n) FROM endless",
		"SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY n) FROM endless",
		"SELECT count(*) FROM endless a JOIN endless b USING (n)",
		"SELECT count(*) FROM (TABLE endless UNION TABLE endless) u",
		"SELECT count(*) FROM (TABLE endless INTERSECT TABLE endless) u",
		"SELECT 0 NOT IN (TABLE endless)",
		"SELECT rank() OVER (ORDER BY n) FROM endless",
		"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT a FROM r, generate_series(1, 1000) a) SELECT count(*) FROM r",
		"WITH m AS MATERIALIZED (TABLE endless) SELECT count(*) FROM m",
		"INSERT INTO t TABLE endless RETURNING n",
		"DECLARE c CURSOR WITH HOLD FOR TABLE endless",
	} {
		_, err := conn.Exec(t.Context(), sql)
		var refusal *pgconn.PgError
		require.ErrorAs(t, err, &refusal, sql)
		require.Equal(t, "53200", refusal.Code, sql)

		// This needs most of the budget, and so shows that all of it has been given back.
		const fits = "SELECT count(*) FROM (SELECT DISTINCT ON (n) n FROM generate_series(1, 40000) n) s"
		require.EqualValues(t, 40000, pgtest.Value[int64](t, conn, fits), sql)
	}
	const streams = "SELECT sum(n) FROM (SELECT n FROM generate_series(1, 3000000) n ORDER BY -n LIMIT 2) s"
	require.EqualValues(t, 5999999, pgtest.Value[int64](t, conn, streams))
}
