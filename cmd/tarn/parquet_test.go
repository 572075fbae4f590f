package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	engine "github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestDuckDBReadsSettledRows(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not on PATH")
	}
	server := pgtest.Start(t, engine.Options{})
	conn := pgtest.Connect(t, server.Address)
	settle := func(statements ...string) {
		pgtest.Exec(t, conn, append(statements, "CHECKPOINT")...)
		require.Zero(t, server.Engine.Stats().HotRows)
	}
	duck := func(sql string) []string {
		files := filepath.Join(server.Dir, "tables", "*", "*.parquet")
		output, err := exec.Command("duckdb", "-list", "-noheader", "-nullvalue", "NULL", "-c",
			"CREATE VIEW t AS FROM read_parquet('"+files+"');"+sql).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return strings.Split(strings.TrimSpace(string(output)), "\n")
	}
	settle(`CREATE TABLE t (id int PRIMARY KEY, "Name" text UNIQUE, small smallint, big bigint, ok bool, r real, d float8, price numeric(9, 2),
			wide numeric(30, 4), day date, clock time, at timestamp, instant timestamptz, tag uuid, bytes bytea, code varchar(5))`,
		`INSERT INTO t VALUES (1, 'é', -2, 9007199254740993, true, 1.5, 0.1, -12.3, 12345678901234567890.5, '1969-07-20', '20:17:40.5',
			'2031-02-03 04:05:06.789012', '2001-09-09 03:46:40+02', '01234567-89ab-cdef-0123-456789abcdef', '\x00ff', 'ab')`,
		"INSERT INTO t (id) VALUES (2)")
	require.Equal(t, []string{
		"id INTEGER", "Name VARCHAR", "small SMALLINT", "big BIGINT", "ok BOOLEAN", "r FLOAT", "d DOUBLE", "price DECIMAL(9,2)", "wide DECIMAL(30,4)",
		"day DATE", "clock TIME", "at TIMESTAMP", "instant TIMESTAMP WITH TIME ZONE", "tag UUID", "bytes BLOB", "code VARCHAR",
	}, duck("SELECT column_name || ' ' || column_type FROM (DESCRIBE t) WHERE column_name[1] <> '_'"))
	require.Equal(t, []string{
		`1|é|-2|9007199254740993|true|1.5|0.1|-12.30|12345678901234567890.5000|1969-07-20|20:17:40.5|2031-02-03 04:05:06.789012|1000000000000000|` +
			`01234567-89ab-cdef-0123-456789abcdef|00FF|ab`,
		"2" + strings.Repeat("|NULL", 15),
	}, duck("SELECT COLUMNS('^[^_]') FROM (SELECT * REPLACE (epoch_us(instant) AS instant, hex(bytes) AS bytes) FROM t) ORDER BY id"))

	for _, changes := range [][]string{
		{`INSERT INTO t (id, "Name", big) SELECT n, 'n' || n, n FROM generate_series(3, 40000) n`},
		{"UPDATE t SET big = -big WHERE id IN (1, 777)", "DELETE FROM t WHERE id IN (2, 39999)"},
		{"DELETE FROM t WHERE id = 12345"},
		{"UPDATE t SET big = big + 1 WHERE id > 100", "DELETE FROM t WHERE id % 3 = 0"},
	} {
		settle(changes...)
		const digest = `SELECT count(*) || ' ' || md5(string_agg(concat_ws(' ', id, "Name", big), ',' ORDER BY id)) FROM t`
		require.Equal(t, pgtest.Column[string](t, conn, digest), duck(digest), changes)
	}
}
