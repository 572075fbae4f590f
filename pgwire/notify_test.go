package pgwire_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func requireNotified(t *testing.T, listener *pgx.Conn, payloads ...string) {
	t.Helper()
	for _, payload := range payloads {
		n, err := listener.WaitForNotification(t.Context())
		require.NoError(t, err)
		require.Equal(t, payload, n.Payload)
	}
}

func TestNotificationsAreTransactional(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	listener := pgtest.Connect(t, server.Address, "LISTEN c", "LISTEN gone", "UNLISTEN gone")
	pgtest.Connect(t, server.Address,
		"BEGIN", "NOTIFY c, 'rolled back'", "ROLLBACK", "NOTIFY gone, 'unheard'",
		"BEGIN", "NOTIFY c, 'a'", "SAVEPOINT s", "NOTIFY c, 'undone'", "NOTIFY c, 'a'", "NOTIFY c, 'b'", "ROLLBACK TO s",
		"SELECT pg_notify('c', p) FROM unnest('{a,b,a}'::text[]) p", "COMMIT", "NOTIFY c, 'a'")
	requireNotified(t, listener, "a", "b", "a")
	pgtest.Exec(t, listener, "NOTIFY own, 'heard'; LISTEN own")
	requireNotified(t, listener, "heard")
}

func TestNotificationsWaitForTheListenersTransaction(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	listener := pgtest.Connect(t, server.Address, "LISTEN c", "BEGIN")
	pgtest.Connect(t, server.Address, "NOTIFY c, 'late'")
	require.Positive(t, pgtest.Value[float64](t, listener, "SELECT pg_notification_queue_usage()"))
	pgtest.Exec(t, listener, "COMMIT")
	require.Zero(t, pgtest.Value[float64](t, listener, "SELECT pg_notification_queue_usage()"))
	requireNotified(t, listener, "late")
}

func TestNotificationsFollowCommits(t *testing.T) {
	const senders, each = 4, 50
	server := pgtest.Start(t, exec.Options{})
	listener := pgtest.Connect(t, server.Address, "CREATE TABLE counter AS SELECT 0 AS n", "LISTEN c")
	var group errgroup.Group
	for range senders {
		sender := pgtest.Connect(t, server.Address)
		group.Go(func() (err error) {
			for i := 0; i < each && err == nil; i++ {
				_, err = sender.Exec(t.Context(), "UPDATE counter SET n = n + 1 RETURNING pg_notify('c', n::text)")
			}
			return err
		})
	}
	for n := 1; n <= senders*each; n++ {
		requireNotified(t, listener, strconv.Itoa(n))
		require.GreaterOrEqual(t, pgtest.Value[int](t, listener, "SELECT n FROM counter"), n)
	}
	require.NoError(t, group.Wait())
}

func TestListenerThatFallsBehindIsEnded(t *testing.T) {
	server := pgtest.Start(t, exec.Options{})
	listener := pgtest.Connect(t, server.Address, "LISTEN c", "BEGIN")
	sender := pgtest.Connect(t, server.Address)
	for round := range 20 {
		pgtest.Exec(t, sender, fmt.Sprintf("SELECT count(pg_notify('c', repeat('x', 7900) || i + %d)) FROM generate_series(1, 1000) i", round))
	}
	requireEnded(t, listener, "54000")
}
