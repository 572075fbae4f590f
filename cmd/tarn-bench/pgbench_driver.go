package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"

	"github.com/tarn/tarn/sqllogictest/process"
)

// A drive describes one run of pgbench.
type drive struct {
	clients, seconds int
	logged           float64 // The share of transactions to log.
	args             []string
}

// lightSampling logs too little to slow the client, which shares the servers' cores.
const lightSampling = 0.1

// An outcome is what a run of pgbench printed and logged.
type outcome struct {
	summary
	log transactionLog
}

func (b *bench) pgbench(ctx context.Context, s *server, args ...string) (string, error) {
	return process.Output(exec.CommandContext(ctx, b.postgres.Program("pgbench"), append(args, s.URL())...))
}

func (b *bench) drive(ctx context.Context, s *server, d drive) (o outcome, err error) {
	logs, err := os.MkdirTemp(b.root, "logs-")
	if err != nil {
		return o, err
	}
	defer os.RemoveAll(logs)
	printed, err := b.pgbench(ctx, s, append([]string{
		"-T", strconv.Itoa(d.seconds), "-c", strconv.Itoa(d.clients), "-j", strconv.Itoa(min(d.clients, runtime.NumCPU())),
		"--log", "--log-prefix", filepath.Join(logs, "thread"), "--sampling-rate", fmt.Sprint(d.logged),
	}, d.args...)...)
	if err != nil {
		return o, err
	}
	if o.summary, err = parseSummary(printed); err != nil {
		return o, err
	}
	o.log, err = readLogs(logs)
	return o, err
}

// saveScript returns a file for pgbench's -f.
func (b *bench) saveScript(text string) (string, error) {
	file, err := os.CreateTemp(b.root, "*.sql")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), errors.Join(err, file.Close())
}

// A summary is what a load generator prints at its end.
type summary struct {
	processed, tps float64
}

// parseSummary refuses a run in which any transaction failed.
func parseSummary(printed string) (summary, error) {
	s := summary{figureAfter("number of transactions actually processed:", printed), figureAfter("tps =", printed)}
	if s.processed == 0 || s.tps == 0 || figureAfter("number of failed transactions:", printed) > 0 {
		return s, fmt.Errorf("pgbench did not run cleanly:\n%s", printed)
	}
	return s, nil
}

// figureAfter finds the number on the line that starts with a label. It is zero if there is none.
func figureAfter(label, printed string) (value float64) {
	if match := regexp.MustCompile(`(?m)^\s*` + label + `\s+([\d.]+)`).FindStringSubmatch(printed); match != nil {
		value, _ = strconv.ParseFloat(match[1], 64)
	}
	return value
}
