package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// A unit is what a figure measures.
type unit struct {
	name           string
	higherIsBetter bool
}

var (
	transactionsPerSecond = unit{"tps", true}
	p99Milliseconds       = unit{"p99 ms", false}
	milliseconds          = unit{"ms", false}
	seconds               = unit{"seconds", false}
)

// of says what the figures are of.
func (u unit) of(subject ...any) unit {
	return unit{u.name + ", " + fmt.Sprint(subject...), u.higherIsBetter}
}

// A workload is one line of a table.
type workload struct {
	name    string
	measure func(engine int) (float64, error)
}

// A trial is a workload that gives several figures from the same run, each for a table of its own.
type trial struct {
	name    string
	measure func(engine int) ([]float64, error)
}

func (b *bench) serverNames() []string { return []string{b.servers[0].Name, b.servers[1].Name} }

// compare is table for the two servers.
func (b *bench) compare(u unit, workloads ...workload) error {
	return b.table(u, b.serverNames(), workloads)
}

// table is tables for a single unit.
func (b *bench) table(u unit, engines []string, workloads []workload) error {
	var trials []trial
	for _, w := range workloads {
		trials = append(trials, trial{w.name, func(engine int) ([]float64, error) {
			figure, err := w.measure(engine)
			return []float64{figure}, err
		}})
	}
	return b.tables([]unit{u}, engines, trials)
}

// tables measures the trials, and prints a table for each unit. The first appears line by line, to show progress.
func (b *bench) tables(units []unit, engines []string, trials []trial) error {
	medians := make([][][]float64, len(trials))
	for u := range units {
		table := startTable(units[u], engines)
		for i, t := range trials {
			if u == 0 {
				var err error
				if medians[i], err = b.takeTurns(t, len(units), engines); err != nil {
					return fmt.Errorf("%s: %w", t.name, err)
				}
			}
			table.printLine(t.name, medians[i][u])
		}
		table.finish()
	}
	return nil
}

// takeTurns returns medians by unit and engine. Each round starts with another engine.
func (b *bench) takeTurns(t trial, units int, engines []string) ([][]float64, error) {
	runs := make([][][]float64, len(engines))
	for turn := range b.rounds * len(engines) {
		i := (turn + turn/len(engines)) % len(engines)
		figures, err := t.measure(i)
		if err != nil && i < len(b.servers) && engines[i] == b.servers[i].Name {
			err = b.servers[i].Blame(err)
		}
		if err != nil {
			return nil, err
		}
		runs[i] = append(runs[i], figures)
	}
	medians := make([][]float64, units)
	for u := range medians {
		for _, rounds := range runs {
			var figures []float64
			for _, round := range rounds {
				figures = append(figures, round[u])
			}
			medians[u] = append(medians[u], median(figures))
		}
	}
	return medians, nil
}

// A ratioTable prints figures beside those of the first engine. A ratio above 1 means that the first did better.
type ratioTable struct {
	unit
	ratios [][]float64 // For each of the other engines.
}

func startTable(u unit, engines []string) *ratioTable {
	fmt.Printf("\n%-44s %12s", u.name, engines[0])
	for _, name := range engines[1:] {
		fmt.Printf(" %12s %8s", name, "ratio")
	}
	fmt.Println()
	return &ratioTable{u, make([][]float64, len(engines)-1)}
}

func (t *ratioTable) printLine(name string, figures []float64) {
	fmt.Printf("%-44s %12s", name, formatFigure(figures[0]))
	for i, other := range figures[1:] {
		ratio := figures[0] / other
		if !t.higherIsBetter {
			ratio = 1 / ratio
		}
		t.ratios[i] = append(t.ratios[i], ratio)
		fmt.Printf(" %12s %7.2fx", formatFigure(other), ratio)
	}
	fmt.Println()
}

func (t *ratioTable) finish() {
	if len(t.ratios) == 0 || len(t.ratios[0]) < 2 {
		return
	}
	fmt.Printf("%-57s", "geometric mean")
	for _, column := range t.ratios {
		fmt.Printf(" %20.2fx", geometricMean(column))
	}
	fmt.Println()
}

func formatFigure(figure float64) string {
	if figure < 10 {
		return fmt.Sprintf("%.3f", figure)
	}
	return fmt.Sprintf("%.1f", figure)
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

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }
