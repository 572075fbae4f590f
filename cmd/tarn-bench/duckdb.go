package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// A duck is a running DuckDB shell. Its answers come through a pipe, as a server's do through a socket.
type duck struct {
	database string
	cmd      *exec.Cmd
	in       io.WriteCloser
	out      *bufio.Scanner
}

const endOfAnswer = "<end of answer>"

func startDuck(ctx context.Context, database string) (*duck, error) {
	d := &duck{database: database, cmd: exec.CommandContext(ctx, "duckdb", "-bail", "-list", "-noheader", "-nullvalue", "", database)}
	out, outErr := d.cmd.StdoutPipe()
	in, inErr := d.cmd.StdinPipe()
	d.cmd.Stderr, d.in, d.out = d.cmd.Stdout, in, bufio.NewScanner(out)
	if err := errors.Join(outErr, inErr, d.cmd.Start()); err != nil {
		return nil, fmt.Errorf("starting DuckDB: %w", err)
	}
	return d, nil
}

// rows runs statements. The shell exits at the first error.
func (d *duck) rows(statements ...string) (rows [][]string, err error) {
	if _, err := fmt.Fprintf(d.in, "%s;\n.print '%s'\n", strings.Join(statements, ";\n"), endOfAnswer); err != nil {
		return nil, err
	}
	for d.out.Scan() {
		if d.out.Text() == endOfAnswer {
			return rows, nil
		}
		rows = append(rows, strings.Split(d.out.Text(), "|"))
	}
	return nil, fmt.Errorf("DuckDB failed: %v", rows)
}

// restart returns once the new shell answers, so that its start is not charged to a query.
func (d *duck) restart(ctx context.Context) error {
	d.stop()
	again, err := startDuck(ctx, d.database)
	if err != nil {
		return err
	}
	*d = *again
	_, err = d.rows("SELECT 1")
	return err
}

func (d *duck) stop() { _ = errors.Join(d.in.Close(), d.cmd.Wait()) } // rows has reported any failure.
