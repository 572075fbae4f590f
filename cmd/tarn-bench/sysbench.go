package main

import (
	"context"
	"fmt"
	"net"
	"os/exec"

	"github.com/tarn/tarn/sqllogictest/process"
)

// sysbenchSuite runs oltp_read_write of the sysbench on PATH, at READ COMMITTED.
type sysbenchSuite struct {
	SysbenchRows int `default:"1000000" help:"Rows in the table."`
}

func (y *sysbenchSuite) run(ctx context.Context, b *bench) error {
	err := b.load(fmt.Sprintf("loading %d rows", y.SysbenchRows), func(s *server) error {
		if err := useReadCommitted(ctx, s); err != nil {
			return err
		}
		if _, err := y.sysbench(ctx, s, "prepare"); err != nil {
			return err
		}
		return settle(ctx, s)
	})
	if err != nil {
		return err
	}
	var trials []trial
	for _, clients := range b.clients {
		trials = append(trials, trial{fmt.Sprintf("oltp_read_write, %d clients", clients), func(engine int) ([]float64, error) {
			s := b.servers[engine]
			printed, err := y.sysbench(ctx, s, fmt.Sprint("--threads=", clients), fmt.Sprint("--time=", b.seconds), "--percentile=99", "run")
			if err != nil {
				return nil, err
			}
			tps, p99, err := parseSysbench(printed)
			if err != nil {
				return nil, err
			}
			return []float64{tps, p99}, checkInvariants(ctx, s.Conn, y.invariants()...)
		}})
	}
	return b.tables([]unit{transactionsPerSecond, p99Milliseconds}, b.serverNames(), trials)
}

func (y *sysbenchSuite) sysbench(ctx context.Context, s *server, args ...string) (string, error) {
	host, port, err := net.SplitHostPort(s.Address)
	if err != nil {
		return "", err
	}
	return process.Output(exec.CommandContext(ctx, "sysbench", append([]string{
		"oltp_read_write", "--db-driver=pgsql", "--pgsql-host=" + host, "--pgsql-port=" + port, "--pgsql-user=postgres",
		"--pgsql-db=postgres", fmt.Sprint("--table-size=", y.SysbenchRows),
	}, args...)...))
}

// invariants follow from each transaction's putting back the row that it deletes. Most writes go to the middle of the table.
func (y *sysbenchSuite) invariants() []invariant {
	const sumOfIDs = "(SELECT coalesce(sum(id), 0) FROM sbtest1 WHERE %s BETWEEN %d AND %d)"
	rows, middle := y.SysbenchRows, y.SysbenchRows/2
	return []invariant{
		{"every row is there once", fmt.Sprintf("SELECT abs(count(*) - %[1]d) + abs(count(DISTINCT id) - %[1]d) FROM sbtest1", rows)},
		{"the index on k agrees with the table", "SELECT " + fmt.Sprintf(sumOfIDs, "k", middle, middle+20) + " - " + fmt.Sprintf(sumOfIDs, "k + 0", middle, middle+20)},
	}
}

// parseSysbench counts only commits: sysbench starts again after a deadlock or a duplicate key, within the same "transaction".
func parseSysbench(printed string) (tps, p99 float64, err error) {
	commits, took, p99 := figureAfter("transactions:", printed), figureAfter("total time:", printed), figureAfter("99th percentile:", printed)
	if commits == 0 || took == 0 || p99 == 0 || figureAfter("reconnects:", printed) > 0 {
		return 0, 0, fmt.Errorf("sysbench did not run cleanly:\n%s", printed)
	}
	return commits / took, p99, nil
}
