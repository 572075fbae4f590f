package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/tarn/tarn/sqllogictest/process"
)

// A bench is what a suite works with.
type bench struct {
	servers  [2]*server // The one under test, then the baseline.
	postgres process.Installation
	rounds   int
	root     string // A folder that is deleted afterwards.
}

// A unit is what a figure measures.
type unit struct {
	name           string
	higherIsBetter bool
}

var (
	transactionsPerSecond = unit{"tps", true}
	milliseconds          = unit{"ms", false}
)

// A workload is one line of a report.
type workload struct {
	name    string
	measure func(engine int) (float64, error)
}

func (b *bench) describe(ctx context.Context) error {
	version, err := b.servers[1].Conn.Value(ctx, "SHOW server_version")
	if err == nil {
		fmt.Printf("\nPostgreSQL %s, %d cores, median of %d rounds\n", version, runtime.NumCPU(), b.rounds)
	}
	return err
}

// load prepares each server in turn, and reports how long it took.
func (b *bench) load(what string, prepare func(*server) error) error {
	for _, s := range b.servers {
		start := time.Now()
		if err := prepare(s); err != nil {
			return s.Blame(err)
		}
		fmt.Printf("%s on %s: %.1f s\n", what, s.Name, time.Since(start).Seconds())
	}
	return nil
}

// compare is table for the two servers.
func (b *bench) compare(u unit, workloads ...workload) error {
	return b.table(u, []string{b.servers[0].Name, b.servers[1].Name}, workloads)
}

// table measures the workloads on each engine in turn, and prints them. A ratio above 1 means that the first did better.
func (b *bench) table(u unit, engines []string, workloads []workload) error {
	fmt.Printf("\n%-36s %12s", u.name, engines[0])
	for _, name := range engines[1:] {
		fmt.Printf(" %12s %8s", name, "ratio")
	}
	ratios := make([][]float64, len(engines))
	for _, w := range workloads {
		figures := make([][]float64, len(engines))
		for turn := range b.rounds * len(engines) {
			i := (turn + turn/len(engines)) % len(engines)
			figure, err := w.measure(i)
			if err != nil && i < len(b.servers) && engines[i] == b.servers[i].Name {
				err = b.servers[i].Blame(err)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
			figures[i] = append(figures[i], figure)
		}
		fmt.Printf("\n%-36s %12.1f", w.name, median(figures[0]))
		for i := 1; i < len(engines); i++ {
			ratio := median(figures[0]) / median(figures[i])
			if !u.higherIsBetter {
				ratio = 1 / ratio
			}
			ratios[i] = append(ratios[i], ratio)
			fmt.Printf(" %12.1f %7.2fx", median(figures[i]), ratio)
		}
	}
	if len(workloads) > 1 {
		fmt.Printf("\n%-49s", "geometric mean")
		for _, column := range ratios[1:] {
			fmt.Printf(" %20.2fx", geometricMean(column))
		}
	}
	fmt.Println()
	return nil
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(ratios []float64) float64 {
	var sum float64
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}
