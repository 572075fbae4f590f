package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/zeebo/xxh3"
)

// movingSuite builds indexes, sends rows to a client, and takes them in batches.
type movingSuite struct {
	IndexedRows int `default:"3000000" help:"Rows to index."`
	SentRows    int `default:"1000000" help:"Rows to send, of those."`
	Batches     int `default:"200" help:"INSERT statements of 1,000 rows, each its own commit."`
}

const (
	eventColumns = "(id bigint PRIMARY KEY, account int, token text, amount numeric(10, 2), happened timestamp)"
	fillEvents   = `INSERT INTO events SELECT g, abs(hashint8(g) %% 1000000), md5(g::text), g * 15485863 %% 99991 * 0.01,
		timestamp '2024-01-01' + g * interval '1 second' FROM generate_series(1, %d::bigint) g`
	digestEvents = "SELECT count(*), sum(id), sum(account), min(token), max(token), sum(amount), max(happened) FROM "
)

func (m *movingSuite) run(ctx context.Context, b *bench) error {
	if m.SentRows > m.IndexedRows {
		return fmt.Errorf("cannot send %d of %d rows", m.SentRows, m.IndexedRows)
	}
	err := b.load(fmt.Sprintf("loading %d rows", m.IndexedRows), func(s *server) error {
		if err := s.Conn.Exec(ctx, "CREATE TABLE events "+eventColumns, fmt.Sprintf(fillEvents, m.IndexedRows)); err != nil {
			return err
		}
		return settle(ctx, s)
	})
	if err != nil {
		return err
	}
	return b.compareTasks(ctx,
		m.sending(),
		indexing("CREATE INDEX, integer", "account", "account BETWEEN 500000 AND 500100"),
		indexing("CREATE INDEX, text", "token", "token BETWEEN 'abc0' AND 'abc7'"),
		inserting(m.Batches, "literals", insertLiterals),
		inserting(m.Batches, "parameters", insertParameters))
}

// indexing then looks up so few rows that a server will use the new index.
func indexing(name, column, lookup string) task {
	return task{name, func(int) steps {
		return steps{
			prepare: []string{"DROP INDEX IF EXISTS measured", "CHECKPOINT"},
			timed:   statement("CREATE INDEX measured ON events ("+column+")", 0),
			inspect: digestEvents + "events WHERE " + lookup,
		}
	}}
}

// sending keeps no rows, so that the client is not what is measured. Its checksum ignores their order.
func (m *movingSuite) sending() task {
	receive := func(ctx context.Context, conn *pgconn.PgConn) (string, error) {
		var rows, checksum uint64
		reader := conn.ExecParams(ctx, fmt.Sprint("SELECT * FROM events WHERE id <= ", m.SentRows), nil, nil, nil, nil)
		for ; reader.NextRow(); rows++ {
			var hash uint64
			for _, value := range reader.Values() {
				hash = hash*31 + xxh3.Hash(value)
			}
			checksum += hash * (hash | 1) // A plain sum would not notice values that had changed rows.
		}
		_, err := reader.Close()
		return fmt.Sprint(rows, " rows, checksum ", checksum), err
	}
	return task{fmt.Sprintf("sending %d rows", m.SentRows), func(int) steps { return steps{timed: receive} }}
}
