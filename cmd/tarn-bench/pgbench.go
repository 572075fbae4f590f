package main

import (
	"context"
	"fmt"
	"strconv"
)

// pgbenchSuite runs PostgreSQL's own transaction benchmark.
type pgbenchSuite struct {
	Scale        int      `default:"10" help:"Scale factor: each unit is 100,000 accounts."`
	Scripts      []string `default:"tpcb-like,select-only" enum:"tpcb-like,select-only" help:"Built-in scripts: ${enum}."`
	Modes        []string `default:"simple,prepared" enum:"simple,extended,prepared" help:"Query protocols: ${enum}."`
	OtherClients []int    `default:"1,200" help:"Numbers of clients for pgbench-clients."`
	OtherScales  []int    `default:"1,100" help:"Scale factors for pgbench-scales."`
}

// A cell is one way to run a built-in script.
type cell struct {
	script, mode string
	clients      int
	flags        []string
}

func (p *pgbenchSuite) runHeadline(ctx context.Context, b *bench) error {
	return measureCells(ctx, b, p.Scale, p.cells(b.clients))
}

func (p *pgbenchSuite) runOtherClients(ctx context.Context, b *bench) error {
	return measureCells(ctx, b, p.Scale, p.cells(p.OtherClients))
}

func (p *pgbenchSuite) runOtherScales(ctx context.Context, b *bench) error {
	for _, scale := range p.OtherScales {
		if err := measureCells(ctx, b, scale, p.cells(b.clients)); err != nil {
			return err
		}
	}
	return nil
}

// runReconnecting opens a new connection for each query.
func (p *pgbenchSuite) runReconnecting(ctx context.Context, b *bench) error {
	return measureCells(ctx, b, p.Scale, []cell{{"select-only", "simple", b.clients[0], []string{"--connect"}}})
}

func (p *pgbenchSuite) cells(clientCounts []int) (cells []cell) {
	for _, script := range p.Scripts {
		for _, mode := range p.Modes {
			for _, clients := range clientCounts {
				cells = append(cells, cell{script, mode, clients, nil})
			}
		}
	}
	return cells
}

func measureCells(ctx context.Context, b *bench, scale int, cells []cell) error {
	if err := loadAccounts(ctx, b, scale); err != nil {
		return err
	}
	var trials []trial
	for _, c := range cells {
		trials = append(trials, trial{fmt.Sprintf("%s, %s, %d clients", c.script, c.mode, c.clients), func(engine int) ([]float64, error) {
			return c.measure(ctx, b, b.servers[engine])
		}})
	}
	units := []unit{transactionsPerSecond.of("scale ", scale), p99Milliseconds.of("scale ", scale)}
	return b.tables(units, b.serverNames(), trials)
}

func loadAccounts(ctx context.Context, b *bench, scale int) error {
	return b.load(fmt.Sprint("pgbench -i -s ", scale), func(s *server) error {
		if _, err := b.pgbench(ctx, s, "-i", "-s", strconv.Itoa(scale)); err != nil {
			return err
		}
		return s.Conn.Exec(ctx, "CHECKPOINT")
	})
}

// measure returns a run's rate and p99 latency, having checked that its transactions left the books balanced.
func (c cell) measure(ctx context.Context, b *bench, s *server) ([]float64, error) {
	before, err := readLedger(ctx, s)
	if err != nil {
		return nil, err
	}
	o, err := b.drive(ctx, s, drive{c.clients, b.seconds, lightSampling, append([]string{"-b", c.script, "-M", c.mode}, c.flags...)})
	if err != nil {
		return nil, err
	}
	if c.script == "tpcb-like" {
		before.history, before.entries = 0, 0 // pgbench empties the history as it starts, and leaves the balances.
		err = before.audit(ctx, s, int64(o.processed))
	}
	return []float64{o.tps, o.log.p99()}, err
}

// A ledger holds TPC-B's four totals, and the number of entries in the history.
type ledger struct {
	accounts, tellers, branches, history, entries int64
}

func readLedger(ctx context.Context, s *server) (l ledger, err error) {
	err = scanRow(ctx, s.Conn, `SELECT (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers),
		(SELECT sum(bbalance) FROM pgbench_branches), coalesce(sum(delta), 0), count(*) FROM pgbench_history`,
		&l.accounts, &l.tellers, &l.branches, &l.history, &l.entries)
	return l, err
}

// audit checks that the commits since l was read are all in the history, and have moved the four totals alike.
func (l ledger) audit(ctx context.Context, s *server, commits int64) error {
	got, err := readLedger(ctx, s)
	moved := got.history - l.history
	if want := (ledger{l.accounts + moved, l.tellers + moved, l.branches + moved, got.history, l.entries + commits}); err == nil && got != want {
		return fmt.Errorf("the totals disagree: got %+v, want %+v", got, want)
	}
	return err
}
