package pgwire_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func requireSQLState(t *testing.T, err error, code string) {
	t.Helper()
	var refusal *pgconn.PgError
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, code, refusal.Code)
}

func requireRefused(t *testing.T, conn *pgx.Conn, sql, code string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	requireSQLState(t, err, code)
}

// requireEnded waits for the server to close a connection.
func requireEnded(t *testing.T, conn *pgx.Conn, code string) {
	t.Helper()
	_, err := conn.WaitForNotification(t.Context())
	requireSQLState(t, err, code)
}

func TestTimeoutsEndTheSession(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	requireEnded(t, pgtest.Connect(t, server.Address, "SET idle_session_timeout = 10"), "57P05")
	requireEnded(t, pgtest.Connect(t, server.Address, "BEGIN; SET idle_in_transaction_session_timeout = 10"), "25P03")
	requireEnded(t, pgtest.Connect(t, server.Address, "BEGIN; SET transaction_timeout = 200"), "25P04")
	requireRefused(t, pgtest.Connect(t, server.Address), "SET transaction_timeout = 10; SELECT pg_sleep(60)", "25P04")
}

func TestTransactionTimeoutEndsWithItsTransaction(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	pgtest.Connect(t, server.Address, "BEGIN; SET LOCAL transaction_timeout = 200; COMMIT", "SELECT pg_sleep(0.3)")
}

func TestDefaultIsolationOfServerDatabaseAndClient(t *testing.T) {
	server := pgtest.Start(t, exec.Options{Isolation: "read committed"})
	level := func(parameters string) string {
		conn, err := pgx.Connect(t.Context(), pgtest.URL(server.Address)+parameters)
		require.NoError(t, err)
		defer func() { require.NoError(t, conn.Close(t.Context())) }()
		pgtest.Exec(t, conn, "RESET ALL")
		return pgtest.Value[string](t, conn, "SHOW transaction_isolation")
	}
	require.Equal(t, "read committed", level(""))
	pgtest.Connect(t, server.Address, "ALTER DATABASE postgres SET default_transaction_isolation = 'repeatable read'")
	require.Equal(t, "repeatable read", level(""))
	require.Equal(t, "serializable", level("&default_transaction_isolation=serializable"))

	_, err := exec.Open(t.TempDir(), exec.Options{Isolation: "sloppy"})
	require.ErrorContains(t, err, "sloppy")
}

func TestImportedSnapshotOutlastsItsExporter(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	writer := pgtest.Connect(t, server.Address, "CREATE TABLE t AS SELECT 1 AS n")
	exporter := pgtest.Connect(t, server.Address, "BEGIN")
	adopt := "SET TRANSACTION SNAPSHOT '" + pgtest.Value[string](t, exporter, "SELECT pg_export_snapshot()") + "'"
	pgtest.Exec(t, writer, "UPDATE t SET n = 2", "CHECKPOINT")
	importer := pgtest.Connect(t, server.Address, "BEGIN", adopt)
	requireRefused(t, exporter, "UPDATE t SET n = 3", "40001")
	pgtest.Exec(t, writer, "UPDATE t SET n = 4", "CHECKPOINT", "BEGIN")
	requireRefused(t, writer, adopt, "42704")
	require.Equal(t, 1, pgtest.Value[int](t, importer, "SELECT n FROM t"))
}

func TestAdvisoryLockMovesTheSnapshot(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	holder := pgtest.Connect(t, server.Address, "CREATE TABLE t AS SELECT 0 AS n")
	waiter := pgtest.Connect(t, server.Address)
	// contend has the waiter ask for the lock while the holder changes the table under it.
	contend := func(ask func() error) error {
		pgtest.Exec(t, holder, "BEGIN", "SELECT pg_advisory_xact_lock(1)", "UPDATE t SET n = n + 1")
		done := make(chan error)
		go func() { done <- ask() }()
		for pgtest.Value[bool](t, holder, "SELECT bool_and(granted) FROM pg_locks") {
			pgtest.Exec(t, holder, "SELECT pg_sleep(0.001)")
		}
		pgtest.Exec(t, holder, "COMMIT")
		return <-done
	}
	run := func(sql string) func() error {
		return func() error { _, err := waiter.Exec(t.Context(), sql); return err }
	}

	require.NoError(t, contend(run("BEGIN; SELECT pg_advisory_xact_lock(1)")))
	require.Equal(t, 1, pgtest.Value[int](t, waiter, "SELECT n FROM t"))
	pgtest.Exec(t, waiter, "COMMIT")

	// What it has read is out of date, so it fails, and does not keep the lock.
	requireSQLState(t, contend(run("BEGIN; SELECT * FROM t; SELECT pg_advisory_lock(1)")), "40001")
	require.Zero(t, pgtest.Value[int](t, holder, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"))
	pgtest.Exec(t, waiter, "ROLLBACK")

	require.NoError(t, contend(run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_advisory_xact_lock(1)")))
	require.Equal(t, 2, pgtest.Value[int](t, waiter, "SELECT n FROM t"))
	pgtest.Exec(t, waiter, "COMMIT")

	require.NoError(t, contend(run("SELECT pg_advisory_xact_lock(1); UPDATE t SET n = 10 * n WHERE n = 4")))
	require.Equal(t, 40, pgtest.Value[int](t, waiter, "SELECT n FROM t"))
}

func TestCursorScrollsUnaskedOnlyWhileSmall(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	conn := pgtest.Connect(t, server.Address, "BEGIN", "DECLARE c CURSOR FOR SELECT generate_series(1, 2000000)", "MOVE 1000 c")
	require.Equal(t, 999, pgtest.Value[int](t, conn, "FETCH PRIOR c"))
	pgtest.Exec(t, conn, "MOVE 1500000 c")
	require.Equal(t, []int{1501000, 1501001}, pgtest.Column[int](t, conn, "FETCH 2 c"))
	requireRefused(t, conn, "FETCH PRIOR c", "55000")
}

func TestPreparedFetchFollowsItsCursor(t *testing.T) {
	conn := pgtest.Connect(t, pgtest.Start(t, exec.Options{}).Address, "BEGIN", "DECLARE c CURSOR FOR SELECT 1")
	_, err := conn.Prepare(t.Context(), "next", "FETCH c")
	require.NoError(t, err)
	pgtest.Exec(t, conn, "CLOSE c", "DECLARE c CURSOR FOR SELECT 'x' AS a, 'y' AS b")
	result := conn.PgConn().ExecPrepared(t.Context(), "next", nil, nil, nil).Read()
	require.NoError(t, result.Err)
	require.Len(t, result.FieldDescriptions, 2)
	require.Equal(t, [][][]byte{{[]byte("x"), []byte("y")}}, result.Rows)
}
