package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/pgwire/pgtest"
)

const accounts = 20

// A bank is a workload whose tables show whether any transaction was lost or torn. Each transaction is a job: it has
// a row in jobs, that many rows in entries, and has moved their amounts between accounts.
type bank struct {
	loadRows int
	lastJob  atomic.Int64

	mu       sync.Mutex
	promises promises
}

// promises are what the server has told its clients.
type promises struct {
	committed, rolledBack []int64
	lastSerial            int64
}

func openBank(t *testing.T, address string, loadRows int) *bank {
	pgtest.Connect(t, address,
		"CREATE TABLE accounts (id int PRIMARY KEY, balance bigint NOT NULL DEFAULT 0)",
		fmt.Sprintf("INSERT INTO accounts SELECT generate_series(1, %d)", accounts),
		"CREATE TABLE jobs (job bigint PRIMARY KEY, entries int)",
		"CREATE TABLE entries (job bigint, n int, id bigserial, payer int, payee int, amount int, PRIMARY KEY (job, n))",
		"CREATE INDEX by_id ON entries (id)")
	return &bank{loadRows: loadRows}
}

func (b *bank) acknowledged() promises {
	b.mu.Lock()
	defer b.mu.Unlock()
	return promises{slices.Clone(b.promises.committed), slices.Clone(b.promises.rolledBack), b.promises.lastSerial}
}

func (b *bank) note(change func(*promises)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.promises)
}

// A step is one unit of a client's work.
type step func(ctx context.Context, conn *pgx.Conn, rng *rand.Rand) error

// runJob makes a transaction of the writing of some entries. One in ten is rolled back.
func (b *bank) runJob(ctx context.Context, conn *pgx.Conn, rng *rand.Rand, entries int, write func(job int64) error) error {
	job := b.lastJob.Add(1)
	if _, err := conn.Exec(ctx, fmt.Sprintf("BEGIN ISOLATION LEVEL READ COMMITTED; INSERT INTO jobs VALUES (%d, %d)", job, entries)); err != nil {
		return err
	}
	if err := write(job); err != nil {
		return err
	}
	end, list := "COMMIT", &b.promises.committed
	if rng.IntN(10) == 0 {
		end, list = "ROLLBACK", &b.promises.rolledBack
	}
	_, err := conn.Exec(ctx, end)
	if err == nil {
		b.note(func(*promises) { *list = append(*list, job) })
	}
	return err
}

func (b *bank) transfer(ctx context.Context, conn *pgx.Conn, rng *rand.Rand) error {
	payer := 1 + rng.IntN(accounts-1)
	payee, amount := payer+1+rng.IntN(accounts-payer), rng.IntN(200)-100 // Locks in one order cannot deadlock.
	return b.runJob(ctx, conn, rng, 1, func(job int64) error {
		var serial int64
		err := conn.QueryRow(ctx, "INSERT INTO entries VALUES ($1, 1, DEFAULT, $2, $3, $4) RETURNING id", job, payer, payee, amount).Scan(&serial)
		if err != nil {
			return err
		}
		b.note(func(p *promises) { p.lastSerial = max(p.lastSerial, serial) })
		const change = "UPDATE accounts SET balance = balance + %d WHERE id = %d;"
		_, err = conn.Exec(ctx, fmt.Sprintf(change+change, -amount, payer, amount, payee))
		return err
	})
}

// load writes many entries at once. It may also renumber or remove those of earlier loads.
func (b *bank) load(ctx context.Context, conn *pgx.Conn, rng *rand.Rand) error {
	return b.runJob(ctx, conn, rng, b.loadRows, func(job int64) (err error) {
		switch rng.IntN(3) {
		case 0:
			_, err = conn.Exec(ctx, "UPDATE entries SET id = DEFAULT WHERE job = (SELECT max(job) FROM jobs WHERE entries > 1 AND job < $1)", job)
		case 1:
			_, err = conn.Exec(ctx, fmt.Sprint("DELETE FROM entries WHERE amount IS NULL; UPDATE jobs SET entries = 0 WHERE entries > 1 AND job < ", job))
		}
		switch {
		case err != nil:
		case rng.IntN(2) == 0:
			_, err = conn.Exec(ctx, "INSERT INTO entries (job, n) SELECT $1, generate_series(1, $2)", job, b.loadRows)
		default:
			rows := pgx.CopyFromSlice(b.loadRows, func(n int) ([]any, error) { return []any{job, n}, nil })
			_, err = conn.CopyFrom(ctx, pgx.Identifier{"entries"}, []string{"job", "n"}, rows)
		}
		return err
	})
}

func checkpoint(ctx context.Context, conn *pgx.Conn, rng *rand.Rand) error {
	time.Sleep(time.Duration(rng.Int64N(int64(20 * time.Millisecond))))
	_, err := conn.Exec(ctx, "CHECKPOINT")
	return err
}

// clients delivers the error that ended each of them.
type clients chan error

// work starts clients, which run until the server goes. It returns at a random moment after each has done something.
func (b *bank) work(t *testing.T, rng *rand.Rand, address string) clients {
	steps := []step{b.transfer, b.transfer, b.transfer, b.transfer, b.load, checkpoint}
	ended, begun := make(clients, len(steps)), make(chan struct{}, len(steps))
	for _, step := range steps {
		conn, rng := pgtest.Connect(t, address), rand.New(rand.NewPCG(rng.Uint64(), 0))
		go func() {
			err := step(context.Background(), conn, rng)
			for begun <- struct{}{}; err == nil; {
				err = step(context.Background(), conn, rng)
			}
			ended <- err
		}()
	}
	for range steps {
		<-begun
	}
	time.Sleep(time.Duration(rng.Int64N(int64(300 * time.Millisecond))))
	if len(ended) > 0 {
		require.NoError(t, <-ended)
	}
	return ended
}

func (c clients) wait(t *testing.T) {
	for range cap(c) {
		if reported, ok := errors.AsType[*pgconn.PgError](<-c); ok {
			require.Equal(t, "57P01", reported.Code, reported)
		}
	}
}

// audit checks a server that has recovered. What it finds there must then outlast later crashes too.
func (b *bank) audit(t *testing.T, address string, promised promises) {
	conn := pgtest.Connect(t, address)
	none := func(what, sql string, args ...any) {
		t.Helper()
		require.Empty(t, pgtest.Column[int64](t, conn, sql+" LIMIT 10", args...), what)
	}
	none("lost commits", "SELECT unnest($1::bigint[]) EXCEPT SELECT job FROM jobs", promised.committed)
	none("jobs that were rolled back", "SELECT unnest($1::bigint[]) INTERSECT SELECT job FROM jobs", promised.rolledBack)
	none("torn jobs", `SELECT job FROM jobs FULL JOIN (SELECT job, count(*) FROM entries GROUP BY job) e USING (job)
		WHERE entries IS DISTINCT FROM coalesce(count, 0)`)
	none("wrong balances", `SELECT account FROM (SELECT id, balance FROM accounts UNION ALL SELECT payer, amount FROM entries
		UNION ALL SELECT payee, -amount FROM entries) moves(account, amount) GROUP BY account HAVING sum(amount) <> 0`)
	require.Equal(t, accounts, pgtest.Value[int](t, conn, "SELECT count(*) FROM accounts"))

	none("repeated serials", "SELECT id FROM entries GROUP BY id HAVING count(*) > 1")
	next := pgtest.Value[int64](t, conn, "SELECT nextval('entries_id_seq')")
	require.Greater(t, next, promised.lastSerial)
	none("serials that will be repeated", "SELECT id FROM entries WHERE id + 0 >= $1", next)

	const entry = "SELECT concat_ws(' ', id, job, n) FROM entries "
	byIndex := entry + fmt.Sprintf("WHERE id = ANY(ARRAY(SELECT generate_series(1::bigint, %d))) ORDER BY id", next)
	byTable := entry + "ORDER BY id + 0"
	plan := func(sql string) string { return strings.Join(pgtest.Column[string](t, conn, "EXPLAIN "+sql), "\n") }
	require.Contains(t, plan(byIndex), "by_id")
	require.NotContains(t, plan(byTable), "by_id")
	require.True(t, slices.Equal(pgtest.Column[string](t, conn, byTable), pgtest.Column[string](t, conn, byIndex)), "the index and the table differ")

	found := pgtest.Column[int64](t, conn, "SELECT job FROM jobs")
	b.note(func(p *promises) { p.committed, p.lastSerial = found, next })
	t.Log(len(found), "jobs")
}
