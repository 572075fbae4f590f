package main

import (
	"context"
	"errors"
	"fmt"
)

// everyLineItem updates the whole table, and then checks that. DuckDB's shell and Tarn both answer an UPDATE with no rows.
var everyLineItem = []query{
	{"UPDATE of every line item", "UPDATE lineitem SET l_tax = l_tax + 0.01"},
	{"totals after it", "SELECT count(*), sum(l_tax), sum(l_tax * l_linenumber), sum(l_quantity) FROM lineitem"},
}

// runWithinBudget goes on after a statement has failed, to show all that does not fit, and that the server stays up.
func (c *scaleSuite) runWithinBudget(ctx context.Context, b *bench) error {
	b.stopServers()
	s, questions, err := startWithTPCH(ctx, b, c.LargeScaleFactor, append(tpchQueries(c.LargeScaleFactor), everyLineItem...), "--memory", c.Memory)
	if err != nil {
		return err
	}
	defer s.Stop()

	fmt.Printf("\n%-44s %12s %24s\n", "with --memory "+c.Memory, "ms", "peak resident MB so far")
	printLine := func(name, took string) error {
		memory, err := s.Memory()
		if err == nil {
			fmt.Printf("%-44s %12s %24.1f\n", name, took, megabytes(memory.Peak))
		}
		return err
	}
	if err := printLine("loading", ""); err != nil {
		return s.Blame(err)
	}
	var failures error
	for _, q := range questions {
		took, err := q.ask(ctx, s)
		figure := formatFigure(took)
		if err != nil {
			figure, failures = "failed", errors.Join(failures, fmt.Errorf("%s: %w", q.name, err))
		}
		if err := errors.Join(ctx.Err(), printLine(q.name, figure)); err != nil {
			return s.Blame(errors.Join(failures, err))
		}
	}
	return failures
}

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }
