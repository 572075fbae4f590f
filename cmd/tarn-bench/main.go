// Command tarn-bench starts Tarn, a real PostgreSQL and DuckDB in temporary folders, and measures them side by side.
//
// A figure is printed only for work that was checked, and every commit is durable on both servers. Measurements alternate
// between the servers, so that a machine whose speed drifts treats them alike.
package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tarn/tarn/sqllogictest/process"
)

// A suite is a group of measurements. Its fields are its flags.
type suite interface {
	run(ctx context.Context, b *bench) error
}

type command struct {
	Suites   []string `arg:"" name:"suite" optional:"" enum:"${suites}" help:"Suites to run, of ${enum}. By default, all."`
	Tarn     string   `type:"existingfile" xor:"subject" help:"The tarn binary. By default it is built from the current module."`
	Control  bool     `xor:"subject" help:"Start a second PostgreSQL in Tarn's place, to see how noisy the machine is."`
	Postgres string   `type:"existingdir" placeholder:"DIR" help:"The folder of postgres, initdb and pgbench. By default it is found on PATH or where Debian puts it."`
	Dir      string   `type:"existingdir" help:"Where to make the data folders. By default, the system's temporary folder."`
	Rounds   int      `default:"3" help:"How often to repeat each measurement. The median is reported."`

	Pgbench pgbenchSuite `embed:"" group:"Suite pgbench"`
	GroupBy groupBySuite `embed:"" group:"Suite groupby"`
	TPCH    tpchSuite    `embed:"" group:"Suite tpch"`
	Clicks  clicksSuite  `embed:"" group:"Suite clicks"`
}

func (c *command) suites() map[string]suite {
	return map[string]suite{"pgbench": &c.Pgbench, "groupby": &c.GroupBy, "tpch": &c.TPCH, "clicks": &c.Clicks}
}

func main() {
	var c command
	all := slices.Sorted(maps.Keys(c.suites()))
	cli := kong.Parse(&c, kong.Description("Measures Tarn against a real PostgreSQL, and against the duckdb on PATH."), kong.Vars{"suites": strings.Join(all, ", ")})
	if len(c.Suites) == 0 {
		c.Suites = all
	}
	if c.Rounds < 1 {
		cli.Fatalf("--rounds must be at least 1")
	}
	cli.FatalIfErrorf(c.run())
}

func (c *command) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	postgres, err := process.FindPostgres(c.Postgres)
	if err != nil {
		return err
	}
	for _, name := range c.Suites {
		if err := c.runSuite(ctx, postgres, c.suites()[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// runSuite gives a suite new servers, so that no suite inherits another's data or background work.
func (c *command) runSuite(ctx context.Context, postgres process.Installation, s suite) error {
	root, err := os.MkdirTemp(c.Dir, "tarn-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)

	var subject *server
	if c.Control {
		subject, err = postgres.Start(ctx, "control", root, tuning(c.Pgbench.Clients)...)
	} else {
		subject, err = startTarn(ctx, c.Tarn, root)
	}
	if err != nil {
		return err
	}
	defer subject.Stop()
	baseline, err := postgres.Start(ctx, "PostgreSQL", root, tuning(c.Pgbench.Clients)...)
	if err != nil {
		return err
	}
	defer baseline.Stop()

	b := &bench{servers: [2]*server{subject, baseline}, postgres: postgres, rounds: c.Rounds, root: root}
	if err := b.describe(ctx); err != nil {
		return err
	}
	return s.run(ctx, b)
}
