package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/zeebo/xxh3"
)

const batchRows = 1000

// A batch is the values of one INSERT, row after row.
type batch = [][]byte

// inserting makes up the rows, and lets insert do the client's other work, before the clock starts.
func inserting(count int, how string, insert func([]batch) action) task {
	return task{fmt.Sprintf("%d INSERTs of 1,000 rows, %s", count, how), func(int) steps {
		batches := make([]batch, count)
		for id := range count * batchRows {
			hash := xxh3.HashString(fmt.Sprint(id))
			batches[id/batchRows] = append(batches[id/batchRows], fmt.Append(nil, id), fmt.Append(nil, hash%1e6), fmt.Appendf(nil, "%016x", hash),
				fmt.Appendf(nil, "%d.%02d", hash%997, hash%100), fmt.Appendf(nil, "2024-01-%02d 12:%02d:00", hash%31+1, hash%60))
		}
		return steps{
			prepare: []string{"DROP TABLE IF EXISTS arrivals", "CREATE TABLE arrivals " + eventColumns, "CHECKPOINT"},
			timed:   insert(batches),
			inspect: digestEvents + "arrivals",
		}
	}}
}

// spellInsert gives each row a format, which takes its five values.
func spellInsert[T any](format string, values []T) string {
	var rows []string
	for v := range slices.Chunk(values, 5) {
		rows = append(rows, fmt.Sprintf(format, v[0], v[1], v[2], v[3], v[4]))
	}
	return "INSERT INTO arrivals VALUES " + strings.Join(rows, ", ")
}

// insertLiterals sends text, as a dump does.
func insertLiterals(batches []batch) action {
	var inserts []action
	for _, values := range batches {
		inserts = append(inserts, statement(spellInsert("(%s, %s, '%s', %s, '%s')", values), batchRows))
	}
	return func(ctx context.Context, conn *pgconn.PgConn) (string, error) {
		for _, insert := range inserts {
			if _, err := insert(ctx, conn); err != nil {
				return "", err
			}
		}
		return "", nil
	}
}

// insertParameters prepares one statement, as a driver does.
func insertParameters(batches []batch) action {
	numbers := make([]int, 5*batchRows)
	for i := range numbers {
		numbers[i] = i + 1
	}
	sql := spellInsert("($%d, $%d, $%d, $%d, $%d)", numbers)
	return func(ctx context.Context, conn *pgconn.PgConn) (string, error) {
		if _, err := conn.Prepare(ctx, "batch", sql, nil); err != nil {
			return "", err
		}
		for _, values := range batches {
			if _, err := conn.ExecPrepared(ctx, "batch", values, nil, nil).Close(); err != nil {
				return "", err
			}
		}
		return "", nil
	}
}
