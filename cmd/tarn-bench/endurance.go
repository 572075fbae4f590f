package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// enduranceSuite shows whether a rate lasts when the same few rows are written again and again, at READ COMMITTED.
type enduranceSuite struct {
	EnduranceSeconds int `default:"600" help:"Length of each of the eight runs, which are made once."`
}

// A churn is a script that leaves dead rows behind in the way of its next run.
type churn struct {
	name, script, tables string
	create               []string
	state                string // A query whose answer changes with every run of the script.
	invariants           func(runs int64) []invariant
}

const queueBacklog = 1000

var churns = []churn{
	{
		// Each client is a producer and a consumer by turns, so the backlog stays the same however fast the server is.
		name: "job queue", tables: "jobs, finished",
		create: []string{
			"CREATE TABLE jobs (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, payload text NOT NULL)",
			"CREATE TABLE finished (id bigint NOT NULL)",
			fmt.Sprintf("INSERT INTO jobs (payload) SELECT md5(g::text) FROM generate_series(1, %d) g", queueBacklog),
		},
		script: `INSERT INTO jobs (payload) VALUES (md5(random()::text));
			BEGIN;
			SELECT id, payload FROM jobs ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED \gset
			DELETE FROM jobs WHERE id = :id;
			INSERT INTO finished VALUES (:id);
			COMMIT;`,
		state: "SELECT sum(id) FROM jobs",
		invariants: func(runs int64) []invariant {
			return []invariant{hasRows("jobs", queueBacklog), hasRows("finished", runs), {
				"every job is waiting or was taken once",
				"SELECT count(*) - count(DISTINCT id) FROM (SELECT id FROM jobs UNION ALL SELECT id FROM finished) every_job",
			}}
		},
	},
	{
		name: "hot counter", tables: "counter",
		create: []string{"CREATE TABLE counter (id int PRIMARY KEY, n bigint NOT NULL)", "INSERT INTO counter VALUES (1, 0)"},
		script: "UPDATE counter SET n = n + 1 WHERE id = 1;",
		state:  "SELECT n FROM counter",
		invariants: func(runs int64) []invariant {
			return []invariant{{"the counter equals the commits", fmt.Sprintf("SELECT n - %d FROM counter", runs)}}
		},
	},
}

func (e *enduranceSuite) run(ctx context.Context, b *bench) error {
	for _, s := range b.servers {
		if err := useReadCommitted(ctx, s); err != nil {
			return s.Blame(err)
		}
	}
	var trials []trial
	for _, c := range churns {
		trials = append(trials,
			trial{c.name, func(engine int) ([]float64, error) { return e.measure(ctx, b, b.servers[engine], c, false) }},
			trial{c.name + ", old snapshot", func(engine int) ([]float64, error) { return e.measure(ctx, b, b.servers[engine], c, true) }})
	}
	units := []unit{{"a second, first tenth", true}, {"a second, last tenth", true}, {"last tenth over first", true}}
	return b.once().tables(units, b.serverNames(), trials)
}

func (e *enduranceSuite) measure(ctx context.Context, b *bench, s *server, c churn, oldSnapshot bool) ([]float64, error) {
	script, err := b.saveScript(c.script)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(s.Conn.Exec(ctx, c.create...), settle(ctx, s)); err != nil {
		return nil, err
	}
	var o outcome
	run := func() (err error) {
		o, err = b.drive(ctx, s, drive{b.clients[0], e.EnduranceSeconds, lightSampling, []string{"--no-vacuum", "-M", "prepared", "-f", script}})
		return err
	}
	if oldSnapshot {
		err = holdingSnapshot(ctx, s, c.state, run)
	} else {
		err = run()
	}
	if err != nil {
		return nil, err
	}
	if err := checkInvariants(ctx, s.Conn, c.invariants(int64(o.processed))...); err != nil {
		return nil, err
	}
	length := time.Duration(e.EnduranceSeconds) * time.Second
	first, last := o.log.outerTenths(length)
	ratePerShare := o.processed / (length / 10).Seconds()
	// Dropping the tables keeps their cleaning out of the other server's turn.
	return []float64{first * ratePerShare, last * ratePerShare, last / first}, s.Conn.Exec(ctx, "DROP TABLE "+c.tables, "CHECKPOINT")
}

// holdingSnapshot keeps a snapshot open during some work, and checks that a query still gives it the same answer.
func holdingSnapshot(ctx context.Context, s *server, sql string, work func() error) error {
	conn, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ"); err != nil {
		return err
	}
	before, err := conn.Value(ctx, sql)
	if err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	after, err := conn.Value(ctx, sql)
	if err == nil && after != before {
		return fmt.Errorf("%s: the old snapshot read %s, and later %s", sql, before, after)
	}
	return err
}
