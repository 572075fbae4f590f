package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A transactionLog holds the transactions that pgbench logged, in no order.
type transactionLog []transaction

type transaction struct {
	script  int
	latency time.Duration
	ended   time.Time
}

// readLogs reads a folder that has a file for each of pgbench's threads.
func readLogs(dir string) (transactionLog, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var all transactionLog
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if err != nil {
			return nil, err
		}
		log, err := parseLog(string(text))
		if err != nil {
			return nil, err
		}
		all = append(all, log...)
	}
	if len(all) == 0 {
		return nil, errors.New("pgbench logged no transaction")
	}
	return all, nil
}

// parseLog refuses a failed transaction, which has a word in place of its latency.
func parseLog(text string) (log transactionLog, err error) {
	for line := range strings.Lines(text) {
		var client, number, latency, script, second, microsecond int64
		if _, err := fmt.Sscanf(line, "%d %d %d %d %d %d", &client, &number, &latency, &script, &second, &microsecond); err != nil {
			return nil, fmt.Errorf("pgbench logged %q: %w", line, err)
		}
		log = append(log, transaction{int(script), time.Duration(latency) * time.Microsecond, time.Unix(second, microsecond*1000)})
	}
	return log, nil
}

// p99 is the latency, in milliseconds, that 99% of the transactions kept within.
func (log transactionLog) p99() float64 {
	latencies := make([]time.Duration, len(log))
	for i, t := range log {
		latencies[i] = t.latency
	}
	slices.Sort(latencies)
	return latencies[(len(log)*99-1)/100].Seconds() * 1000
}

// outerTenths returns the shares of the transactions that ended in the first and in the last tenth of a run. It is told
// the run's length, because a server that has stalled leaves nothing in the log.
func (log transactionLog) outerTenths(length time.Duration) (first, last float64) {
	earliest := slices.MinFunc(log, func(a, b transaction) int { return a.ended.Compare(b.ended) })
	start := earliest.ended.Add(-earliest.latency)
	for _, t := range log {
		switch t.ended.Sub(start) / (length / 10) {
		case 0:
			first++
		case 9:
			last++
		}
	}
	return first / float64(len(log)), last / float64(len(log))
}
