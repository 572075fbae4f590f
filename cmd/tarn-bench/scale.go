package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tarn/tarn/cmd/tarn-bench/tpch"
)

// scaleSuite runs TPC-H on Tarn alone, at a large scale. DuckDB only supplies the right answers.
type scaleSuite struct {
	LargeScaleFactor float64 `default:"10" help:"The TPC-H scale factor. Suite scale compares it with a tenth of it."`
	Memory           string  `default:"1GB" help:"Tarn's --memory in suite memory."`
}

// A question is a query with its right answer.
type question struct {
	query
	want [][]string
}

func (q question) ask(ctx context.Context, s *server) (milliseconds float64, err error) {
	return timeAnswer(q.want, func() ([][]string, error) { return textRows(ctx, s, q.sql) })
}

// runGrowth measures one scale after the other, and not in turns, since two servers would each claim half of the memory.
func (c *scaleSuite) runGrowth(ctx context.Context, b *bench) error {
	b.stopServers()
	large, small := c.LargeScaleFactor, c.LargeScaleFactor/10
	smallTimes, err := timeWarmTPCH(ctx, b, small)
	if err != nil {
		return err
	}
	largeTimes, err := timeWarmTPCH(ctx, b, large)
	if err != nil {
		return err
	}
	fmt.Printf("\n%-44s %12s %12s %8s\n", "ms, warm", fmt.Sprint("scale ", small), fmt.Sprint("scale ", large), "growth")
	printLine := func(name string, small, large float64) {
		fmt.Printf("%-44s %12s %12s %7.2fx\n", name, formatFigure(small), formatFigure(large), large/small)
	}
	var smallTotal, largeTotal float64
	for i, q := range tpchQueries(large) {
		printLine(q.name, smallTimes[i], largeTimes[i])
		smallTotal, largeTotal = smallTotal+smallTimes[i], largeTotal+largeTimes[i]
	}
	printLine("total", smallTotal, largeTotal)
	return nil
}

// timeWarmTPCH returns the median time of each query.
func timeWarmTPCH(ctx context.Context, b *bench, scale float64) (medians []float64, err error) {
	s, questions, err := startWithTPCH(ctx, b, scale, tpchQueries(scale))
	if err != nil {
		return nil, err
	}
	defer s.Stop()
	for _, q := range questions {
		times := make([]float64, 1+b.rounds) // The first run warms the caches.
		for i := range times {
			if times[i], err = q.ask(ctx, s); err != nil {
				return nil, s.Blame(fmt.Errorf("%s at scale %v: %w", q.name, scale, err))
			}
		}
		medians = append(medians, median(times[1:]))
	}
	return medians, nil
}

// startWithTPCH starts a Tarn with some flags, loads it, and returns it with DuckDB's answers to some queries.
func startWithTPCH(ctx context.Context, b *bench, scale float64, queries []query, flags ...string) (*server, []question, error) {
	dir, err := os.MkdirTemp(b.root, "tpch-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	if err := tpch.Generate(dir, scale); err != nil {
		return nil, nil, err
	}
	questions, err := askDuck(ctx, dir, queries)
	if err != nil {
		return nil, nil, err
	}
	s, err := b.startTarn(ctx, flags...)
	if err != nil {
		return nil, nil, err
	}
	took, err := b.copyTPCH(ctx, s, dir)
	if err != nil {
		s.Stop()
		return nil, nil, s.Blame(err)
	}
	fmt.Printf("loading scale %v on %s: %.1f s\n", scale, s.Name, took)
	return s, questions, nil
}

// askDuck stops DuckDB again, so that Tarn has the machine to itself.
func askDuck(ctx context.Context, dir string, queries []query) (questions []question, err error) {
	d, err := startDuck(ctx, filepath.Join(dir, "duck.db"))
	if err != nil {
		return nil, err
	}
	defer d.stop()
	if _, err := d.rows(duckLoadsTPCH(dir)...); err != nil {
		return nil, err
	}
	for _, q := range queries {
		want, err := d.rows(q.sql)
		if err != nil {
			return nil, err
		}
		questions = append(questions, question{q, want})
	}
	return questions, nil
}
