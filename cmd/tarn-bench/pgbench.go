package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"

	"github.com/tarn/tarn/sqllogictest/process"
)

// pgbenchSuite runs PostgreSQL's own transaction benchmark.
type pgbenchSuite struct {
	Scale   int      `default:"10" help:"Scale factor: each unit is 100,000 accounts."`
	Seconds int      `default:"10" help:"Length of each run."`
	Clients []int    `default:"8,32" help:"Numbers of clients."`
	Scripts []string `default:"tpcb-like,select-only" enum:"tpcb-like,select-only" help:"Built-in scripts: ${enum}."`
	Modes   []string `default:"simple,prepared" enum:"simple,extended,prepared" help:"Query protocols: ${enum}."`
}

func (p *pgbenchSuite) run(ctx context.Context, b *bench) error {
	pgbench := func(s *server, args ...string) (string, error) {
		args = append(args, s.URL())
		return process.Output(exec.CommandContext(ctx, b.postgres.Program("pgbench"), args...))
	}
	err := b.load(fmt.Sprint("pgbench -i -s ", p.Scale), func(s *server) error {
		if _, err := pgbench(s, "-i", "-s", strconv.Itoa(p.Scale)); err != nil {
			return err
		}
		return s.Conn.Exec(ctx, "CHECKPOINT")
	})
	if err != nil {
		return err
	}

	var workloads []workload
	for _, script := range p.Scripts {
		for _, mode := range p.Modes {
			for _, clients := range p.Clients {
				args := []string{
					"-b", script, "-M", mode, "-T", strconv.Itoa(p.Seconds),
					"-c", strconv.Itoa(clients), "-j", strconv.Itoa(min(clients, runtime.NumCPU())),
				}
				workloads = append(workloads, workload{fmt.Sprintf("%s, %s, %d clients", script, mode, clients), func(engine int) (float64, error) {
					s := b.servers[engine]
					return audited(ctx, s, script == "tpcb-like", func() (string, error) { return pgbench(s, args...) })
				}})
			}
		}
	}
	return b.compare(transactionsPerSecond, workloads...)
}

// audited returns the rate of a run of pgbench, having checked that its transactions left the books balanced.
func audited(ctx context.Context, s *server, writes bool, run func() (string, error)) (float64, error) {
	before, err := readLedger(ctx, s)
	if err != nil {
		return 0, err
	}
	printed, err := run()
	if err != nil {
		return 0, err
	}
	summary, err := parseSummary(printed)
	if err != nil || !writes {
		return summary.tps, err
	}
	after, err := readLedger(ctx, s)
	if err != nil {
		return 0, err
	}
	// pgbench empties the history as it starts, and leaves the balances.
	moved := after.history
	want := ledger{before.accounts + moved, before.tellers + moved, before.branches + moved, moved, int64(summary.processed)}
	if after != want {
		return 0, fmt.Errorf("the totals disagree: got %+v, want %+v", after, want)
	}
	return summary.tps, nil
}

// A ledger holds TPC-B's four totals, and the number of entries in the history.
type ledger struct {
	accounts, tellers, branches, history, entries int64
}

func readLedger(ctx context.Context, s *server) (ledger, error) {
	var l ledger
	for total, sql := range map[*int64]string{
		&l.accounts: "SELECT sum(abalance) FROM pgbench_accounts",
		&l.tellers:  "SELECT sum(tbalance) FROM pgbench_tellers",
		&l.branches: "SELECT sum(bbalance) FROM pgbench_branches",
		&l.history:  "SELECT coalesce(sum(delta), 0) FROM pgbench_history",
		&l.entries:  "SELECT count(*) FROM pgbench_history",
	} {
		text, err := s.Conn.Value(ctx, sql)
		if err != nil {
			return l, err
		}
		if *total, err = strconv.ParseInt(text, 10, 64); err != nil {
			return l, err
		}
	}
	return l, nil
}

// A summary is what pgbench prints at its end.
type summary struct {
	processed, tps float64
}

// parseSummary refuses a run in which any transaction failed.
func parseSummary(printed string) (summary, error) {
	figure := func(label string) float64 {
		var value float64
		if match := regexp.MustCompile(`(?m)^` + label + ` ([\d.]+)`).FindStringSubmatch(printed); match != nil {
			value, _ = strconv.ParseFloat(match[1], 64) // Zero is refused below.
		}
		return value
	}
	s := summary{figure("number of transactions actually processed:"), figure("tps =")}
	if s.processed == 0 || s.tps == 0 || figure("number of failed transactions:") > 0 {
		return s, fmt.Errorf("pgbench did not run cleanly:\n%s", printed)
	}
	return s, nil
}
