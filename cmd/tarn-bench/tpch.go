package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/tarn/tarn/cmd/tarn-bench/tpch"
	"github.com/tarn/tarn/sqllogictest/process"
)

// tpchSuite loads the TPC-H tables beside PostgreSQL, and runs the 22 queries beside DuckDB.
type tpchSuite struct {
	ScaleFactor float64 `default:"1" help:"Each unit is about 6 million line items."`
}

// DuckDB answers these queries no faster for its keys, and loads much slower.
var primaryKeys = regexp.MustCompile(`,\s*PRIMARY KEY \([^)]*\)| PRIMARY KEY`)

var tpchUpdates = []string{
	"UPDATE lineitem SET l_tax = l_tax + 0.01 WHERE l_partkey % 100 = 7",
	"UPDATE orders SET o_shippriority = 1 WHERE o_custkey % 100 = 7",
}

func (t *tpchSuite) run(ctx context.Context, b *bench) error {
	if err := tpch.Generate(b.root, t.ScaleFactor); err != nil {
		return err
	}
	if err := loadTPCH(ctx, b); err != nil {
		return err
	}
	a := &analysis{bench: b, tables: tpch.Tables, queries: tpchQueries(t.ScaleFactor)}
	stop, err := a.startDucks(ctx, duckLoadsTPCH(b.root))
	if err == nil {
		err = a.measure(ctx, "first after a restart, DuckDB running", serverRestarted)
	}
	if err == nil {
		err = a.measure(ctx, "first after a restart of each", allRestarted)
	}
	if err == nil {
		err = a.measure(ctx, "warm", warm)
	}
	if stop(); err != nil {
		return err
	}

	if err := b.servers[0].Conn.Exec(ctx, tpchUpdates...); err != nil {
		return err
	}
	a = &analysis{bench: b, tables: a.tables, queries: a.queries}
	stop, err = a.startDucks(ctx, tpchUpdates)
	defer stop()
	if err != nil {
		return err
	}
	return a.measure(ctx, "warm, 1% updated", warm)
}

func tpchQueries(scale float64) (queries []query) {
	for i, sql := range tpch.Queries(scale) {
		queries = append(queries, query{fmt.Sprint("Q", i+1), sql})
	}
	return queries
}

// duckLoadsTPCH returns the statements by which DuckDB reads the files in a folder.
func duckLoadsTPCH(dir string) (load []string) {
	for i, create := range tpch.Schema() {
		load = append(load, primaryKeys.ReplaceAllString(create, ""),
			fmt.Sprintf("COPY %s FROM '%s' (DELIMITER '|', HEADER false, QUOTE '')", tpch.Tables[i], tpch.Path(dir, tpch.Tables[i])))
	}
	return load
}

// loadTPCH copies the files into both servers, once, and compares the time and the space that it takes.
func loadTPCH(ctx context.Context, b *bench) error {
	once := b.once()
	err := once.compare(seconds, workload{"COPY, with primary keys", func(i int) (float64, error) {
		return b.copyTPCH(ctx, b.servers[i], b.root)
	}})
	if err != nil {
		return err
	}
	err = once.compare(unit{"MB", false}, workload{"tables and indexes on disk", func(i int) (bytes float64, err error) {
		text, err := b.servers[i].Conn.Value(ctx, `SELECT sum(pg_total_relation_size(oid)) FROM pg_class
			WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace`)
		if err == nil {
			_, err = fmt.Sscan(text, &bytes)
		}
		return bytes / 1e6, err
	}})
	b.servers[1].Stop() // Its background work must not disturb what follows.
	return err
}

// copyTPCH makes the tables, and returns the seconds that it took to copy a folder's files into them.
func (b *bench) copyTPCH(ctx context.Context, s *server, dir string) (float64, error) {
	if err := s.Conn.Exec(ctx, tpch.Schema()...); err != nil {
		return 0, err
	}
	start := time.Now()
	for _, table := range tpch.Tables {
		if err := b.copyInto(ctx, s, table+" FROM STDIN (DELIMITER '|')", tpch.Path(dir, table)); err != nil {
			return 0, err
		}
	}
	took := time.Since(start)
	return took.Seconds(), s.Conn.Exec(ctx, "CHECKPOINT")
}

// copyInto sends a file through psql.
func (b *bench) copyInto(ctx context.Context, s *server, target, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	psql := exec.CommandContext(ctx, b.postgres.Program("psql"), "-X", "-c", "COPY "+target, s.URL())
	psql.Stdin = file
	_, err = process.Output(psql)
	return err
}
