package pgwire_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestErrorFields(t *testing.T) {
	conn := pgtest.Connect(t, serve(t), "CREATE TABLE t (k int PRIMARY KEY, v int NOT NULL)", "INSERT INTO t VALUES (1, 1)")
	failure := func(sql string) *pgconn.PgError {
		_, err := conn.Exec(t.Context(), sql)
		reported, ok := errors.AsType[*pgconn.PgError](err)
		require.True(t, ok, sql)
		return reported
	}
	require.Equal(t, &pgconn.PgError{
		Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: "23505", Message: `duplicate key value violates unique constraint "t_pkey"`,
		Detail: "Key (k)=(1) already exists.", SchemaName: "public", TableName: "t", ConstraintName: "t_pkey",
	}, failure("INSERT INTO t VALUES (1, 2)"))
	require.Equal(t, "v", failure("INSERT INTO t VALUES (2, NULL)").ColumnName)
	require.Contains(t, failure("SELECT lower(1)").Hint, "explicit type casts")

	// Positions count characters from the start of the text, also when a cached plan has the statement's shape.
	require.EqualValues(t, 23, failure("SELECT 'ééé'; SELECT  nope FROM t").Position)
	require.EqualValues(t, 14, failure("SELECT user, )").Position)
	pgtest.Exec(t, conn, "SELECT 'a' FROM t WHERE k = '1'")
	require.EqualValues(t, 31, failure("SELECT 'abc' FROM t WHERE k = 'x'").Position)
}

func TestNotices(t *testing.T) {
	w := logIn(t, serve(t))
	w.send(query("DROP TABLE IF EXISTS t")).expect("NOTICE 00000", "Complete DROP TABLE", "Ready I")
	w.send(query("SET client_min_messages = warning")).await("Ready I")
	w.send(query("DROP TABLE IF EXISTS t")).expect("Complete DROP TABLE", "Ready I")
	w.send(query("COMMIT")).expect("WARNING 25P01", "Complete COMMIT", "Ready I")
}

// awaitBlocked returns once a session waits for a lock.
func awaitBlocked(w *wire, address string) {
	observer := pgtest.Connect(w, address)
	for start := time.Now(); len(pgtest.Value[[]int32](w, observer, "SELECT pg_blocking_pids($1)", w.key.ProcessID)) == 0; {
		require.Less(w, time.Since(start), patience)
		time.Sleep(time.Millisecond)
	}
}

func TestCancel(t *testing.T) {
	address := serve(t)
	holder, w := logIn(t, address, "CREATE TABLE t AS SELECT 1 AS k", "BEGIN", "DELETE FROM t"), logIn(t, address)
	cancel := func(secret []byte) {
		dial(t, address).send(&pgproto3.CancelRequest{ProcessID: w.key.ProcessID, SecretKey: secret}).expect("Closed")
	}
	awaitBlocked(w.send(query("UPDATE t SET k = 2")), address)
	cancel(w.key.SecretKey)
	w.expect("ERROR 57014", "Ready I")

	// Neither a cancel that comes between statements nor a wrong secret has any effect.
	cancel(w.key.SecretKey)
	awaitBlocked(w.send(query("UPDATE t SET k = 3")), address)
	cancel(append([]byte{^w.key.SecretKey[0]}, w.key.SecretKey[1:]...))
	holder.send(query("ROLLBACK"))
	w.expect("Complete UPDATE 1", "Ready I")

	w.send(query("DROP TABLE IF EXISTS missing; SELECT count(*) FROM (" + endless + ") s")).expect("NOTICE 00000")
	cancel(w.key.SecretKey)
	require.Contains(t, w.await("Ready I"), "ERROR 57014")
	w.answers("SELECT k FROM t", "3")
}

func TestDisconnectingReleasesLocks(t *testing.T) {
	address := serve(t)
	other := logIn(t, address, "CREATE TABLE t AS SELECT 0 AS k")
	for _, last := range [][]message{
		{}, {raw("Q\x00\x00\x00\x20COMMIT")}, {query(endless)}, {query("COPY t FROM STDIN"), copyData("7\n")},
	} {
		w := logIn(t, address, "BEGIN", "UPDATE t SET k = -100").send(last...)
		awaitBlocked(other.send(query("UPDATE t SET k = k + 1")), address)
		require.NoError(t, w.socket.Close())
		other.expect("Complete UPDATE 1", "Ready I")
	}
	other.answers("SELECT k FROM t", "4")
}

func TestSessionsAreToldWhyTheyEnd(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	logIn(t, server.Address, "SET idle_in_transaction_session_timeout = 1", "BEGIN").expect("FATAL 25P03", "Closed")
	idle, copying := logIn(t, server.Address), logIn(t, server.Address, "CREATE TABLE t (k int)")
	copying.send(query("COPY t FROM STDIN")).expect("CopyInResponse")
	server.Stop()
	idle.expect("FATAL 57P01", "Closed")
	copying.expect("FATAL 57P01", "Closed")
}

func TestMalformedMessages(t *testing.T) {
	address := serve(t)
	w := logIn(t, address)
	for _, m := range []raw{
		framed("P", ""), framed("P", "\x00SELECT 1"), framed("P", "\x00SELECT 1\x00\x00\x02\x00\x00\x00\x17"),
		framed("B", "\x00\x00\x00\x00\x00\x01\x7f\xff\xff\xffab"), framed("B", "\x00\x00\x00\x00\x00\x01\xff\xff\xff\xfe\x00\x00"),
		framed("D", ""), framed("D", "X\x00"), framed("C", "S"), framed("E", "\x00\x00"), framed("E", "\x00\x00\x00\x00\x00extra"),
	} {
		w.send(m, syncs).expect("ERROR 08P01", "Ready I")
	}
	for _, body := range []string{"", "SELECT 1", "SELECT 1\x00; SELECT 2\x00"} {
		w.send(framed("Q", body)).expect("ERROR 08P01", "Ready I")
	}
	// After these, the start of the next message is unknown.
	for _, m := range []raw{"Q\x00\x00\x00\x03", "Q\x40\x00\x00\x00", "Q\xff\xff\xff\xff", framed("?", "")} {
		logIn(t, address).send(m).expect("FATAL 08P01", "Closed")
	}
	w.answers("SELECT 1", "1")
}

func TestDamagedConversations(t *testing.T) {
	address := serve(t)
	var whole []byte
	for _, m := range []message{
		parse("s", "SELECT $1, $2", 23, 1009), describe('S', "s"), bind("p", "s", "1", "{a}"), describe('P', "p"), execute("p", 1), syncs, query("SELECT 1"),
	} {
		whole, _ = m.Encode(whole)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for at := range whole {
		damaged := []byte(string(whole))
		damaged[at] ^= byte(1 + rng.IntN(255))
		w := logIn(t, address).send(raw(damaged))
		_ = w.socket.(*net.TCPConn).CloseWrite() // The server may have closed first.
		for _, line := range w.await("Closed") {
			require.NotContains(t, line, "XX000", "%q", damaged)
		}
	}
	logIn(t, address).answers("SELECT 1", "1")
}

func TestLargeMessage(t *testing.T) {
	value := strings.Repeat("tarn", 1<<20)
	require.True(t, value == pgtest.Value[string](t, pgtest.Connect(t, serve(t)), "SELECT $1", value))
}

// The server shares the test's heap, so this runs beside no other test.
func TestMemoryIsBounded(t *testing.T) {
	address := pgtest.Start(t, exec.Options{}).Address
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const read, allowed = 128 << 20, 32 << 20
	limit := heap() + allowed
	logIn(t, address).send(raw("Q\x3f\x00\x00\x00SELECT")) // It claims a gigabyte.
	wide := fmt.Sprintf("SELECT repeat('x', 200) || n FROM (%s) s(n)", endless)
	for _, sql := range []string{wide, "COPY (" + wide + ") TO STDOUT"} {
		w := logIn(t, address).send(query(sql))
		_, err := io.CopyN(io.Discard, w.socket, read)
		require.NoError(t, err)
		require.Less(t, heap(), limit)
		require.NoError(t, w.socket.Close())
	}
}
