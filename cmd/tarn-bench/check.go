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
