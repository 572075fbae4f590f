// Package pgtest runs a real server inside a test's process.
package pgtest

import (
	"context"
	"net"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire"
)

// A Server is an engine and its port on loopback.
type Server struct {
	Engine       *exec.Engine
	Dir, Address string
	// Stop closes both. It is called when the test ends, if not before.
	Stop func()
}

// Start serves a new data folder.
func Start(t testing.TB, options exec.Options) *Server { return StartIn(t, t.TempDir(), options) }

// StartIn serves the given data folder.
func StartIn(t testing.TB, dir string, options exec.Options) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	engine, err := exec.Open(dir, options)
	require.NoError(t, err)
	go pgwire.Serve(listener, engine)
	stop := sync.OnceFunc(func() {
		require.NoError(t, listener.Close())
		require.NoError(t, engine.Close())
	})
	t.Cleanup(stop)
	return &Server{engine, dir, listener.Addr().String(), stop}
}

// URL names the default database of the server at an address.
func URL(address string) string {
	return "postgres://postgres@" + address + "/postgres?sslmode=disable"
}

// Connect opens a session, which is closed when the test ends, and runs some statements in it.
func Connect(t testing.TB, address string, statements ...string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), URL(address))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) }) // The server may have gone first.
	Exec(t, conn, statements...)
	return conn
}

// Exec runs statements that have to succeed.
func Exec(t testing.TB, conn *pgx.Conn, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		_, err := conn.Exec(t.Context(), sql)
		require.NoError(t, err, sql)
	}
}

// Column returns the values of a query that has one column.
func Column[T any](t testing.TB, conn *pgx.Conn, sql string, args ...any) []T {
	t.Helper()
	rows, _ := conn.Query(t.Context(), sql, args...) // The rows repeat any error.
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	require.NoError(t, err, sql)
	return values
}

// Value returns the only value of a query.
func Value[T any](t testing.TB, conn *pgx.Conn, sql string, args ...any) T {
	t.Helper()
	values := Column[T](t, conn, sql, args...)
	require.Len(t, values, 1, sql)
	return values[0]
}
