package exec_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestWhatCannotFitIsRefused(t *testing.T) {
	server := pgtest.Start(t, exec.Options{MemoryBytes: 16 << 20})
	conn := pgtest.Connect(t, server.Address, "CREATE VIEW endless AS SELECT generate_series(1, 1000000000000) AS n", "CREATE TABLE t (n bigint)", "CREATE TABLE keyed (n bigint PRIMARY KEY)",
		"CREATE TABLE large AS SELECT generate_series(1, 100000)",
		"SET temp_file_limit = '16MB'")
	// What can go to disk is endless there too.
	for sql, code := range map[string]string{
		"SELECT n FROM endless ORDER BY -n":                                                                               "53400",
		"SELECT n, count(*) FROM endless GROUP BY n":                                                                      "53400",
		"SELECT count(*) FROM endless a JOIN endless b USING (n)":                                                         "53400",
		"SELECT count(*) FROM (TABLE endless UNION TABLE endless) u":                                                      "53400",
		"SELECT rank() OVER (ORDER BY n) FROM endless":                                                                    "53400",
		"SELECT max(r) FROM (SELECT rank() OVER (ORDER BY n) r FROM generate_series(1, 500000) n) s":                      "53200",
		"SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY n) FROM endless":                                              "53200",
		"SELECT count(DISTINCT n), sum(n) FROM endless":                                                                   "53200",
		"SELECT array_agg(n) FROM endless":                                                                                "53200",
		"SELECT count(*) FROM endless a JOIN endless b ON a.n < b.n":                                                      "53200",
		"SELECT count(*) FROM (TABLE endless INTERSECT TABLE endless) u":                                                  "53200",
		"INSERT INTO keyed TABLE endless ON CONFLICT (n) DO UPDATE SET n = 0":                                             "53200",
		"SELECT count(*) FROM (SELECT FROM large FOR UPDATE) l":                                                           "53200",
		"SELECT 0 NOT IN (TABLE endless)":                                                                                 "53200",
		"WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT a FROM r, generate_series(1, 1000) a) SELECT count(*) FROM r": "53200",
		"WITH m AS MATERIALIZED (TABLE endless) SELECT count(*) FROM m":                                                   "53200",
		"INSERT INTO t TABLE endless RETURNING n":                                                                         "53200",
		"DECLARE c CURSOR WITH HOLD FOR TABLE endless":                                                                    "53200",
	} {
		_, err := conn.Exec(t.Context(), sql)
		var refusal *pgconn.PgError
		require.ErrorAs(t, err, &refusal, sql)
		require.Equal(t, code, refusal.Code, sql)

		// This needs most of the budget, and so shows that all of it has been given back.
		const fits = "SELECT count(*) FROM (SELECT generate_series(1, 100000) INTERSECT SELECT generate_series(1, 40000)) s"
		require.EqualValues(t, 40000, pgtest.Value[int64](t, conn, fits), sql)
	}
	const streams = "SELECT sum(n) FROM (SELECT n FROM generate_series(1, 3000000) n ORDER BY -n LIMIT 2) s"
	require.EqualValues(t, 5999999, pgtest.Value[int64](t, conn, streams))
}

func TestSpillingChangesNoAnswer(t *testing.T) {
	const fill = `CREATE TABLE t AS SELECT g AS id, nullif(g * 7919 % 100003, 5) AS k, g % 5000 AS few, nullif(md5((g % 120000)::text), md5('1')) AS s,
		(g % 1000 / 8.0)::numeric(9, 3) AS d, sqrt(g % 999) AS f FROM generate_series(1, 200000::bigint) g`
	roomy := pgtest.Connect(t, pgtest.Start(t, exec.Options{}).Address, fill)
	server := pgtest.Start(t, exec.Options{MemoryBytes: 16 << 20, Workers: 3, Store: kv.Options{BlockRows: 8192}})
	cramped, diskless := pgtest.Connect(t, server.Address, fill), pgtest.Connect(t, server.Address, "SET temp_file_limit = 0")
	for _, query := range []string{
		"SELECT s, k, count(*), sum(d), min(f) FROM t GROUP BY s, k",
		"SELECT s, count(DISTINCT k), string_agg(id::text, ',' ORDER BY f, id) FROM t GROUP BY s",
		"SELECT s, k, count(*), grouping(s, k) FROM t GROUP BY CUBE (s, k)",
		"SELECT s, k FROM t UNION SELECT s, few FROM t",
		"SELECT DISTINCT ON (s) s, id FROM t ORDER BY s, f DESC, id",
		"SELECT a.id, b.id, b.s, b.d FROM t a JOIN t b USING (k)",
		"SELECT a.id, b.id FROM t a FULL JOIN t b ON a.s = b.s AND a.id < b.id",
		"SELECT id FROM t a WHERE NOT EXISTS (SELECT FROM t b WHERE b.s = a.s AND b.id > a.id)",
		"SELECT id, s, rank() OVER w, sum(d) OVER w, lag(s) OVER w FROM t WINDOW w AS (PARTITION BY few ORDER BY f DESC, id)",
		"SELECT id, s FROM t ORDER BY d DESC, s NULLS FIRST, id OFFSET 150000 LIMIT 20000",
		"SELECT id, s FROM (SELECT * FROM t ORDER BY id OFFSET 0) in_order ORDER BY few OFFSET 100000 LIMIT 7", // Ties keep their order.
	} {
		summary := "SELECT count(*) || ' ' || sum(hashtext(q::text)) FROM (" + query + ") q"
		for range 2 { // The second run has the first one's operators.
			require.Equal(t, pgtest.Value[string](t, roomy, summary), pgtest.Value[string](t, cramped, summary), query)
		}
		_, err := diskless.Exec(t.Context(), summary)
		require.ErrorContains(t, err, "53400", "it must have spilled: %s", query)
	}
}
