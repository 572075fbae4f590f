package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An analysis is a set of tables and queries, on which Tarn is measured against DuckDB: on DuckDB's own format, and on
// Parquet files that DuckDB has written.
type analysis struct {
	*bench
	tables  []string
	queries []query
	ducks   [2]*duck
}

type query struct{ name, sql string }

// startDucks fills one DuckDB by some statements, and gives the other its tables as Parquet.
func (a *analysis) startDucks(ctx context.Context, load []string) (stop func(), err error) {
	stop = func() {
		for _, d := range a.ducks {
			if d != nil {
				d.stop()
			}
		}
	}
	var views []string
	for _, table := range a.tables {
		file := filepath.Join(a.root, table+".parquet")
		load = append(load, fmt.Sprintf("COPY %s TO '%s'", table, file))
		views = append(views, fmt.Sprintf("CREATE OR REPLACE VIEW %s AS FROM '%s'", table, file))
	}
	for i, setup := range [][]string{append(load, "CHECKPOINT"), views} {
		if a.ducks[i], err = startDuck(ctx, filepath.Join(a.root, fmt.Sprint("duck", i, ".db"))); err == nil {
			_, err = a.ducks[i].rows(setup...)
		}
		if err != nil {
			return stop, err
		}
	}
	return stop, nil
}

// measure times the queries. Unless they are to run cold, each has first run once on every engine.
func (a *analysis) measure(ctx context.Context, title string, cold bool) error {
	var workloads []workload
	for _, q := range a.queries {
		want, err := a.ducks[0].rows(q.sql)
		if err != nil {
			return err
		}
		w := workload{q.name, func(engine int) (float64, error) {
			if cold && engine == 0 {
				if err := a.servers[0].Restart(ctx); err != nil {
					return 0, err
				}
			}
			start := time.Now()
			got, err := a.rows(ctx, engine, q.sql)
			took := millisecondsSince(start)
			if err == nil && !slices.EqualFunc(got, want, func(x, y []string) bool { return slices.EqualFunc(x, y, sameValue) }) {
				err = fmt.Errorf("the answers differ:\n got %.500s\nwant %.500s", fmt.Sprint(got), fmt.Sprint(want))
			}
			return took, err
		}}
		for engine := 0; engine < 3 && !cold; engine++ {
			if _, err := w.measure(engine); err != nil {
				return fmt.Errorf("%s: %w", q.name, err)
			}
		}
		workloads = append(workloads, w)
	}
	return a.table(milliseconds.of(title), []string{a.servers[0].Name, "DuckDB", "on Parquet"}, workloads)
}

func (a *analysis) rows(ctx context.Context, engine int, sql string) ([][]string, error) {
	if engine > 0 {
		return a.ducks[engine-1].rows(sql)
	}
	raw, err := a.servers[0].Conn.Rows(ctx, sql)
	rows := make([][]string, len(raw))
	for i, row := range raw {
		for _, value := range row {
			rows[i] = append(rows[i], string(value))
		}
	}
	return rows, err
}

// sameValue allows for DuckDB's not padding char(n), and for its dividing decimals as floats.
func sameValue(a, b string) bool {
	x, xErr := strconv.ParseFloat(a, 64)
	y, yErr := strconv.ParseFloat(b, 64)
	return strings.TrimRight(a, " ") == strings.TrimRight(b, " ") || xErr == nil && yErr == nil && math.Abs(x-y) <= 1e-13*math.Abs(x)
}
