package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/tarn/tarn/sqllogictest/client"
)

// scanRow runs a query that has to return one row of integers.
func scanRow(ctx context.Context, conn *client.Conn, sql string, into ...*int64) error {
	rows, err := conn.Rows(ctx, sql)
	if err != nil {
		return err
	}
	if len(rows) != 1 || len(rows[0]) != len(into) {
		return fmt.Errorf("%s: want %d values, got %q", sql, len(into), rows)
	}
	for i, text := range rows[0] {
		if *into[i], err = strconv.ParseInt(string(text), 10, 64); err != nil {
			return fmt.Errorf("%s: %w", sql, err)
		}
	}
	return nil
}

// An invariant is a query that counts the violations of a rule.
type invariant struct{ rule, violations string }

func checkInvariants(ctx context.Context, conn *client.Conn, invariants ...invariant) error {
	for _, i := range invariants {
		var violations int64
		if err := scanRow(ctx, conn, i.violations, &violations); err != nil {
			return err
		}
		if violations != 0 {
			return fmt.Errorf("it does not hold that %s: got %d from %s", i.rule, violations, i.violations)
		}
	}
	return nil
}

func hasRows(table string, rows int64) invariant {
	return invariant{fmt.Sprintf("%s has %d rows", table, rows), fmt.Sprintf("SELECT count(*) - %d FROM %s", rows, table)}
}
