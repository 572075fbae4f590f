package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A task is work that both servers do once in each round, and that must leave them with the same result.
type task struct {
	name string
	// steps are the same for both servers in a round.
	steps func(round int) steps
}

type steps struct {
	prepare []string
	timed   action
	inspect string // A query for the state that timed leaves. It may be empty.
}

// An action returns whatever should be compared of its own result. It has a bare connection, to stream rows and to
// prepare statements.
type action func(ctx context.Context, conn *pgconn.PgConn) (string, error)

// statement is an action that has to report so many rows.
func statement(sql string, rows int) action {
	return func(ctx context.Context, conn *pgconn.PgConn) (string, error) {
		results, err := conn.Exec(ctx, sql).ReadAll()
		if err != nil {
			return "", fmt.Errorf("%.500s: %w", sql, err)
		}
		tag := results[0].CommandTag
		if tag.RowsAffected() != int64(rows) {
			return "", fmt.Errorf("%.500s: got %s, want %d rows", sql, tag, rows)
		}
		return tag.String(), nil
	}
}

func (b *bench) compareTasks(ctx context.Context, tasks ...task) error {
	var workloads []workload
	for _, t := range tasks {
		var results [2][]string // By server and round.
		workloads = append(workloads, workload{t.name, func(engine int) (float64, error) {
			round := len(results[engine])
			took, result, err := t.steps(round).run(ctx, b.servers[engine])
			results[engine] = append(results[engine], result)
			if other := results[1-engine]; err == nil && round < len(other) && other[round] != result {
				err = fmt.Errorf("the results differ:\n got %.500s\nwant %.500s", results[0][round], results[1][round])
			}
			return took, err
		}})
	}
	return b.compare(milliseconds, workloads...)
}

func (st steps) run(ctx context.Context, s *server) (took float64, result string, err error) {
	if err := s.Conn.Exec(ctx, st.prepare...); err != nil {
		return 0, "", err
	}
	conn, err := pgconn.Connect(ctx, s.URL())
	if err != nil {
		return 0, "", err
	}
	defer conn.Close(ctx)
	start := time.Now()
	result, err = st.timed(ctx, conn)
	took = millisecondsSince(start)
	if err != nil || st.inspect == "" {
		return took, result, err
	}
	rows, err := s.Conn.Rows(ctx, st.inspect)
	return took, fmt.Sprintf("%s %s", result, rows), err
}
