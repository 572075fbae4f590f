package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"
)

// A bench is what a suite works with.
type bench struct {
	servers  [2]*server // The one under test, then the baseline.
	postgres installation
	rounds   int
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
	measure func(*server) (float64, error)
}

func (b *bench) describe(ctx context.Context) error {
	version, err := b.servers[1].conn.Value(ctx, "SHOW server_version")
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
			return s.blame(err)
		}
		fmt.Printf("%s on %s: %.1f s\n", what, s.name, time.Since(start).Seconds())
	}
	return nil
}

// compare measures the workloads and prints a table. A ratio above 1 means that the server under test did better.
func (b *bench) compare(u unit, workloads []workload) error {
	fmt.Printf("\n%-36s %12s %12s %8s\n", u.name, b.servers[0].name, b.servers[1].name, "ratio")
	var ratios []float64
	for _, w := range workloads {
		var figures [2][]float64
		for round := range b.rounds {
			for _, i := range []int{round % 2, 1 - round%2} {
				figure, err := w.measure(b.servers[i])
				if err != nil {
					return fmt.Errorf("%s: %w", w.name, b.servers[i].blame(err))
				}
				figures[i] = append(figures[i], figure)
			}
		}
		subject, baseline := median(figures[0]), median(figures[1])
		ratio := subject / baseline
		if !u.higherIsBetter {
			ratio = 1 / ratio
		}
		ratios = append(ratios, ratio)
		fmt.Printf("%-36s %12.1f %12.1f %7.2fx\n", w.name, subject, baseline, ratio)
	}
	fmt.Printf("%-62s %7.2fx\n", "geometric mean", geometricMean(ratios))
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
