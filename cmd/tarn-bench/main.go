// Command tarn-bench starts Tarn, a real PostgreSQL and DuckDB in temporary folders, and measures them side by side.
//
// A figure is printed only for work that was checked, and every commit is durable on both servers. Measurements alternate
// between the servers, so that a machine whose speed drifts treats them alike.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tarn/tarn/sqllogictest/process"
)

// A suite is a group of measurements.
type suite struct {
	name string
	run  func(ctx context.Context, b *bench) error
}

type command struct {
	Suites   []string `arg:"" name:"suite" optional:"" enum:"${suites}" help:"Suites to run, of ${enum}. By default, all."`
	Tarn     string   `type:"existingfile" xor:"subject" help:"The tarn binary. By default it is built from the current module."`
	Control  bool     `xor:"subject" help:"Start a second PostgreSQL in Tarn's place, to see how noisy the machine is."`
	Postgres string   `type:"existingdir" placeholder:"DIR" help:"The folder of postgres, initdb and pgbench. By default it is found on PATH or where Debian puts it."`
	Dir      string   `type:"existingdir" help:"Where to make the data folders. By default, the system's temporary folder."`
	Rounds   int      `default:"3" help:"How often to repeat each measurement. The median is reported."`
	Seconds  int      `default:"10" help:"Length of each timed run of transactions."`
	Clients  []int    `default:"8,32" help:"Numbers of clients. A suite that needs only one number takes the first."`

	Pgbench   pgbenchSuite   `embed:"" group:"Suites pgbench, pgbench-* and mixed"`
	Sysbench  sysbenchSuite  `embed:"" group:"Suite sysbench"`
	TPCC      tpccSuite      `embed:"" group:"Suite tpcc"`
	Endurance enduranceSuite `embed:"" group:"Suite endurance"`
	Moving    movingSuite    `embed:"" group:"Suite moving"`
	Update    updateSuite    `embed:"" group:"Suite update"`
	GroupBy   groupBySuite   `embed:"" group:"Suite groupby"`
	TPCH      tpchSuite      `embed:"" group:"Suite tpch"`
	Clicks    clicksSuite    `embed:"" group:"Suite clicks"`
	Scale     scaleSuite     `embed:"" group:"Suites scale and memory"`
	Startup   startupSuite   `embed:"" group:"Suite startup"`
}

func (c *command) suites() []suite {
	return []suite{
		{"pgbench", c.Pgbench.runHeadline},
		{"pgbench-clients", c.Pgbench.runOtherClients},
		{"pgbench-scales", c.Pgbench.runOtherScales},
		{"pgbench-connect", c.Pgbench.runReconnecting},
		{"sysbench", c.Sysbench.run},
		{"tpcc", c.TPCC.run},
		{"endurance", c.Endurance.run},
		{"mixed", c.Pgbench.runMixed},
		{"moving", c.Moving.run},
		{"update", c.Update.run},
		{"groupby", c.GroupBy.run},
		{"tpch", c.TPCH.run},
		{"clicks", c.Clicks.run},
		{"scale", c.Scale.runGrowth},
		{"memory", c.Scale.runWithinBudget},
		{"startup", c.Startup.run},
	}
}

func main() {
	var c command
	var all []string
	for _, s := range c.suites() {
		all = append(all, s.name)
	}
	cli := kong.Parse(&c, kong.Description("Measures Tarn against a real PostgreSQL, and against the duckdb on PATH."), kong.Vars{"suites": strings.Join(all, ", ")})
	if len(c.Suites) == 0 {
		c.Suites = all
	}
	if c.Rounds < 1 || c.Seconds < 1 || len(c.Clients) == 0 {
		cli.Fatalf("--rounds, --seconds and --clients must be at least 1")
	}
	cli.FatalIfErrorf(c.run())
}

// run goes on after a suite has failed, since the figures of the others are still worth having.
func (c *command) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	postgres, err := process.FindPostgres(c.Postgres)
	if err != nil {
		return err
	}
	var failed []string
	for _, s := range c.suites() {
		if !slices.Contains(c.Suites, s.name) || ctx.Err() != nil {
			continue
		}
		fmt.Printf("\n== %s\n", s.name)
		if err := c.runSuite(ctx, postgres, s); err != nil {
			fmt.Fprintf(os.Stderr, "\n%s FAILED: %v\n", s.name, err)
			failed = append(failed, s.name)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
	}
	return ctx.Err()
}

// runSuite gives a suite new servers, so that no suite inherits another's data or background work.
func (c *command) runSuite(ctx context.Context, postgres process.Installation, s suite) error {
	root, err := os.MkdirTemp(c.Dir, "tarn-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	b := &bench{postgres: postgres, tarn: c.Tarn, rounds: c.Rounds, seconds: c.Seconds, clients: c.Clients, root: root}

	settings := tuning(slices.Concat(c.Clients, c.Pgbench.OtherClients))
	if c.Control {
		b.servers[0], err = postgres.Start(ctx, "control", root, settings...)
	} else {
		b.servers[0], err = b.startTarn(ctx)
	}
	if err != nil {
		return err
	}
	defer b.servers[0].Stop()
	if b.servers[1], err = postgres.Start(ctx, "PostgreSQL", root, settings...); err != nil {
		return err
	}
	defer b.servers[1].Stop()

	if err := b.describe(ctx); err != nil {
		return err
	}
	return s.run(ctx, b)
}
