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

// A warmth says what precedes each timed query.
type warmth int

const (
	warm            warmth = iota // The query has run once on every engine.
	serverRestarted               // The DuckDBs stay running.
	allRestarted
)

func (a *analysis) measure(ctx context.Context, title string, state warmth) error {
	var workloads []workload
	for _, q := range a.queries {
		want, err := a.ducks[0].rows(q.sql)
		if err != nil {
			return err
		}
		w := workload{q.name, func(engine int) (float64, error) {
			if err := a.cool(ctx, engine, state); err != nil {
				return 0, err
			}
			return timeAnswer(want, func() ([][]string, error) { return a.rows(ctx, engine, q.sql) })
		}}
		for engine := 0; engine < 3 && state == warm; engine++ {
			if _, err := w.measure(engine); err != nil {
				return fmt.Errorf("%s: %w", q.name, err)
			}
		}
		workloads = append(workloads, w)
	}
	return a.table(milliseconds.of(title), []string{a.servers[0].Name, "DuckDB", "on Parquet"}, workloads)
}

func (a *analysis) cool(ctx context.Context, engine int, state warmth) error {
	switch {
	case engine == 0 && state != warm:
		return a.servers[0].Restart(ctx)
	case state == allRestarted:
		return a.ducks[engine-1].restart(ctx)
	}
	return nil
}

func (a *analysis) rows(ctx context.Context, engine int, sql string) ([][]string, error) {
	if engine > 0 {
		return a.ducks[engine-1].rows(sql)
	}
	return textRows(ctx, a.servers[0], sql)
}

// timeAnswer returns the milliseconds that it took to get the right answer.
func timeAnswer(want [][]string, ask func() ([][]string, error)) (float64, error) {
	start := time.Now()
	got, err := ask()
	took := millisecondsSince(start)
	if err == nil && !slices.EqualFunc(got, want, func(x, y []string) bool { return slices.EqualFunc(x, y, sameValue) }) {
		err = fmt.Errorf("the answers differ:\n got %.500s\nwant %.500s", fmt.Sprint(got), fmt.Sprint(want))
	}
	return took, err
}

func textRows(ctx context.Context, s *server, sql string) ([][]string, error) {
	raw, err := s.Conn.Rows(ctx, sql)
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
