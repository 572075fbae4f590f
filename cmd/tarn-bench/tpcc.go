package main

import (
	"context"
	"fmt"

	"github.com/tarn/tarn/cmd/tarn-bench/tpcc"
)

// tpccSuite runs a mix in the shape of TPC-C, at READ COMMITTED.
type tpccSuite struct {
	Warehouses int `default:"4" help:"Each has 100,000 items in stock, 30,000 customers and as many orders."`
}

func (t *tpccSuite) run(ctx context.Context, b *bench) error {
	err := b.load(fmt.Sprintf("loading %d warehouses", t.Warehouses), func(s *server) error {
		if err := useReadCommitted(ctx, s); err != nil {
			return err
		}
		if err := s.Conn.Exec(ctx, tpcc.Load(t.Warehouses)...); err != nil {
			return err
		}
		return settle(ctx, s)
	})
	if err != nil {
		return err
	}
	// A transaction that is tried again after a deadlock counts once.
	args := []string{"--no-vacuum", "-M", "prepared", "--max-tries", "100"}
	for _, script := range tpcc.Scripts(t.Warehouses) {
		file, err := b.saveScript(script.Text)
		if err != nil {
			return err
		}
		args = append(args, "-f", fmt.Sprint(file, "@", script.Weight))
	}
	var trials []trial
	for _, clients := range b.clients {
		trials = append(trials, trial{fmt.Sprintf("TPC-C mix, %d clients", clients), func(engine int) ([]float64, error) {
			// Everything is logged, because pgbench's threads update its totals for each script without a lock.
			return measureMix(ctx, b, b.servers[engine], drive{clients, b.seconds, 1, args})
		}})
	}
	return b.tables([]unit{transactionsPerSecond, p99Milliseconds}, b.serverNames(), trials)
}

// measureMix returns the rate of commits and the p99 latency.
func measureMix(ctx context.Context, b *bench, s *server, d drive) ([]float64, error) {
	var orders, payments int64
	if err := scanRow(ctx, s.Conn, "SELECT (SELECT count(*) FROM orders), count(*) FROM history", &orders, &payments); err != nil {
		return nil, err
	}
	o, err := b.drive(ctx, s, d)
	if err != nil {
		return nil, err
	}
	done := map[tpcc.Kind]int64{}
	for _, t := range o.log {
		done[tpcc.Kind(t.script)]++
	}
	invariants := []invariant{hasRows("orders", orders+done[tpcc.NewOrder]), hasRows("history", payments+done[tpcc.Payment])}
	for _, c := range tpcc.Conditions {
		invariants = append(invariants, invariant{c.Rule, c.Violations})
	}
	committed := 1 - float64(done[tpcc.AbandonedOrder])/o.processed
	return []float64{o.tps * committed, o.log.p99()}, checkInvariants(ctx, s.Conn, invariants...)
}
