package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/sqllogictest/client"
)

// Before each aggregate, another session commits a probe: a TPC-B transaction that pays 1 into account 0. pgbench never
// touches that account, so its balance says whether the aggregate saw the commit.
const (
	openProbeAccount = "INSERT INTO pgbench_accounts VALUES (0, 0, 0, '')"
	probe            = `BEGIN;
		UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid = 0;
		UPDATE pgbench_tellers SET tbalance = tbalance + 1 WHERE tid = 1;
		UPDATE pgbench_branches SET bbalance = bbalance + 1 WHERE bid = 1;
		INSERT INTO pgbench_history VALUES (0, 0, 0, 1, localtimestamp);
		COMMIT`
)

// A liveQuery is an aggregate whose first value is the number of probes that it sees.
type liveQuery struct {
	query
	givesTotals bool // Its other values must be equal.
}

var liveQueries = []liveQuery{
	{query{"the four totals", `SELECT (SELECT abalance FROM pgbench_accounts WHERE aid = 0), (SELECT sum(abalance) FROM pgbench_accounts),
		(SELECT sum(tbalance) FROM pgbench_tellers), (SELECT sum(bbalance) FROM pgbench_branches), (SELECT sum(delta) FROM pgbench_history)`}, true},
	{query{"accounts by branch", "SELECT sum(abalance), min(abalance), max(abalance), count(*), bid FROM pgbench_accounts GROUP BY bid ORDER BY bid"}, false},
	{query{"accounts in credit", "SELECT sum(abalance), count(*), bid FROM pgbench_accounts WHERE abalance > 0 GROUP BY bid ORDER BY bid"}, false},
	{query{"history by teller", "SELECT sum(delta), count(*), tid FROM pgbench_history GROUP BY tid ORDER BY tid"}, false},
}

// runMixed times aggregates over pgbench's tables while TPC-B writes to them as fast as it can. The faster writer has the
// longer history to read.
func (p *pgbenchSuite) runMixed(ctx context.Context, b *bench) error {
	if err := loadAccounts(ctx, b, p.Scale); err != nil {
		return err
	}
	for _, s := range b.servers {
		if err := s.Conn.Exec(ctx, openProbeAccount); err != nil {
			return s.Blame(err)
		}
	}
	var trials []trial
	for _, q := range liveQueries {
		trials = append(trials, trial{q.name, func(engine int) ([]float64, error) { return q.measure(ctx, b, b.servers[engine]) }})
	}
	return b.tables([]unit{milliseconds.of("with TPC-B writing"), transactionsPerSecond.of("of the writers meanwhile")}, b.serverNames(), trials)
}

// measure returns the query's median latency and the writers' rate.
func (q liveQuery) measure(ctx context.Context, b *bench, s *server) ([]float64, error) {
	before, err := readLedger(ctx, s)
	if err != nil {
		return nil, err
	}
	var (
		written   outcome
		latencies []float64
	)
	end := time.Now().Add(time.Duration(b.seconds) * time.Second)
	both, bothCtx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		written, err = b.drive(bothCtx, s, drive{b.clients[0], b.seconds, lightSampling, []string{"--no-vacuum", "-M", "prepared"}})
		return err
	})
	both.Go(func() (err error) {
		latencies, err = q.repeat(bothCtx, s, end)
		return err
	})
	if err := both.Wait(); err != nil {
		return nil, err
	}
	return []float64{median(latencies), written.tps}, before.audit(ctx, s, int64(written.processed)+int64(len(latencies)))
}

func (q liveQuery) repeat(ctx context.Context, s *server, end time.Time) (latencies []float64, err error) {
	prober, err := s.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer prober.Close()
	var probes int64
	if err := scanRow(ctx, prober, "SELECT abalance FROM pgbench_accounts WHERE aid = 0", &probes); err != nil {
		return nil, err
	}
	for len(latencies) == 0 || time.Now().Before(end) {
		if err := prober.Exec(ctx, probe); err != nil {
			return nil, err
		}
		probes++
		start := time.Now()
		rows, err := s.Conn.Rows(ctx, q.sql)
		latencies = append(latencies, millisecondsSince(start))
		if err == nil {
			err = q.check(rows, probes)
		}
		if err != nil {
			return nil, err
		}
	}
	return latencies, nil
}

func (q liveQuery) check(rows []client.Row, probes int64) error {
	if len(rows) == 0 || string(rows[0][0]) != fmt.Sprint(probes) {
		return fmt.Errorf("%d probes were acknowledged, but the answer is %.200s", probes, fmt.Sprintf("%s", rows))
	}
	totals := rows[0][1:]
	if q.givesTotals && slices.ContainsFunc(totals, func(total []byte) bool { return !slices.Equal(total, totals[0]) }) {
		return fmt.Errorf("the totals of one statement disagree: %s", totals)
	}
	return nil
}
