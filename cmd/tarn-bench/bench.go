package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/tarn/tarn/sqllogictest/process"
)

// A bench is what a suite works with.
type bench struct {
	servers  [2]*server // The one under test, then the baseline.
	postgres process.Installation
	tarn     string // The binary. If empty, it is built from the current module.
	rounds   int
	seconds  int
	clients  []int
	root     string // A folder that is deleted afterwards.
}

func (b *bench) describe(ctx context.Context) error {
	version, err := b.servers[1].Conn.Value(ctx, "SHOW server_version")
	if err == nil {
		fmt.Printf("PostgreSQL %s, %d cores, median of %d rounds\n", version, runtime.NumCPU(), b.rounds)
	}
	return err
}

// load prepares each server in turn, and reports how long it took.
func (b *bench) load(what string, prepare func(*server) error) error {
	for _, s := range b.servers {
		start := time.Now()
		if err := prepare(s); err != nil {
			return s.Blame(err)
		}
		fmt.Printf("%s on %s: %.1f s\n", what, s.Name, time.Since(start).Seconds())
	}
	return nil
}

// stopServers is for the suites that start Tarns of their own, and have no use for PostgreSQL.
func (b *bench) stopServers() {
	for _, s := range b.servers {
		s.Stop()
	}
}

// once is for measurements that take too long to repeat.
func (b *bench) once() *bench {
	once := *b
	once.rounds = 1
	return &once
}
