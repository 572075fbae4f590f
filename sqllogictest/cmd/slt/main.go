// Command slt runs sqllogictest scripts against a running server, Tarn or PostgreSQL.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/sqllogictest"
)

type command struct {
	Paths      []string      `arg:"" name:"path" help:"Scripts, or folders of *.test and *.test.gz."`
	Server     string        `short:"s" default:"127.0.0.1:5432" help:"HOST:PORT, or a libpq connection string."`
	Reference  string        `placeholder:"SERVER" help:"A real PostgreSQL. Records that it fails too are not counted."`
	Checkpoint bool          `help:"Send CHECKPOINT after each committed write."`
	Binary     bool          `help:"Use the extended protocol with binary values."`
	Rewrite    bool          `help:"Store the server's results, counts and SQLSTATEs in the scripts. Success never replaces an expected error, nor the reverse."`
	Min        float64       `default:"100" placeholder:"PERCENT" help:"Exit with 1 if a smaller share of the records passes (default: 100)."`
	Show       int           `default:"10" help:"Failures to print for each script."`
	Jobs       uint          `short:"j" default:"1" help:"Scripts to run at once."`
	Timeout    time.Duration `default:"1m" help:"Time allowed for each record."`
}

func main() {
	var c command
	cli := kong.Parse(&c, kong.Description("Runs sqllogictest scripts, each in a new database. "+
		"`go doc ./sqllogictest` describes their format."))
	cli.FatalIfErrorf(c.run())
}

func (c *command) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	paths, err := sqllogictest.Find(c.Paths...)
	if err != nil {
		return err
	}

	var (
		group                     errgroup.Group
		mu                        sync.Mutex // Guards the totals and the output.
		passed, total, unfinished int
	)
	group.SetLimit(int(max(c.Jobs, 1)))
	for _, path := range paths {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			start := time.Now()
			report, err := c.runScript(ctx, path)
			mu.Lock()
			defer mu.Unlock()
			c.print(path, report, time.Since(start))
			passed, total = passed+report.Passed, total+report.Total
			if err != nil {
				fmt.Println(err)
				unfinished++
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	share := 100 * float64(passed) / float64(max(total, 1))
	fmt.Printf("%7d of %7d  in total, %.3f%%\n", passed, total, share)
	switch {
	case unfinished > 0:
		return fmt.Errorf("%d of %d scripts did not run to their end", unfinished, len(paths))
	case share < c.Min:
		return fmt.Errorf("fewer than %g%% of the records pass", c.Min)
	}
	return nil
}

func (c *command) runScript(ctx context.Context, path string) (sqllogictest.Report, error) {
	options := sqllogictest.Options{Address: c.Server, Binary: c.Binary, Rewrite: c.Rewrite, Timeout: c.Timeout}
	if c.Checkpoint {
		options.AfterWrite = sqllogictest.Checkpoint
	}
	report, err := sqllogictest.Run(ctx, path, options)
	if err != nil || c.Reference == "" || len(report.Failures) == 0 {
		return report, err
	}
	reference, err := sqllogictest.Run(ctx, path, sqllogictest.Options{Address: c.Reference, Timeout: c.Timeout})
	report.Excuse(reference)
	return report, err
}

func (c *command) print(path string, report sqllogictest.Report, took time.Duration) {
	for i, failure := range report.Failures {
		if i < c.Show {
			fmt.Println(failure)
		}
	}
	fmt.Printf("%7d of %7d  %s (%.1fs)\n", report.Passed, report.Total, path, took.Seconds())
}
