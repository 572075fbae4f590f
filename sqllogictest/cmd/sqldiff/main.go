// Command sqldiff compares two running servers on random schemas, data and queries.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tarn/tarn/sqllogictest"
	"github.com/tarn/tarn/sqllogictest/differential"
)

type command struct {
	Reference  string        `arg:"" help:"A real PostgreSQL: HOST:PORT, or a libpq connection string."`
	Subject    string        `arg:"" help:"The server under test."`
	Seed       uint64        `default:"1" help:"Seed of the first schema. Each later one has the next number."`
	Queries    int           `default:"10000" help:"Statements to compare, 250 for each schema."`
	Checkpoint bool          `help:"Send the subject CHECKPOINT after committed writes."`
	Binary     bool          `help:"Talk to the subject by the extended protocol with binary values."`
	Brief      bool          `help:"Print each difference without the statements that set it up."`
	Timeout    time.Duration `default:"1m" help:"Time allowed for each statement."`
}

func main() {
	var c command
	cli := kong.Parse(&c, kong.Description("Runs random statements on two servers, and prints a script for each difference."))
	cli.FatalIfErrorf(c.run())
}

func (c *command) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	options := differential.Options{
		Reference: c.Reference, Subject: c.Subject, Seed: c.Seed, Queries: c.Queries, Binary: c.Binary, Timeout: c.Timeout,
	}
	if c.Checkpoint {
		options.AfterWrite = sqllogictest.Checkpoint
	}
	totals, err := differential.Run(ctx, options, func(d differential.Difference) {
		if c.Brief {
			d.Setup = nil
		}
		fmt.Println(d)
	})
	fmt.Printf("-- %d the same, %d the same error, %d left open by SQL, %d different\n",
		totals.Same, totals.SameError, totals.Open, totals.Different)
	if err == nil && totals.Different > 0 {
		return errors.New("the servers differ")
	}
	return err
}
