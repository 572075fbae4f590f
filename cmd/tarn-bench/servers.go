package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/tarn/tarn/sqllogictest/process"
)

type server = process.Server

// tuning sets PostgreSQL up to do its best with any of the given numbers of clients.
func tuning(clients []int) []string {
	workers := strconv.Itoa(max(2, runtime.NumCPU()))
	return []string{
		"fsync=on", "synchronous_commit=on", "shared_buffers=4GB", "work_mem=256MB", "maintenance_work_mem=1GB",
		"max_wal_size=16GB", "checkpoint_timeout=1h",
		"max_worker_processes=" + strconv.Itoa(8+runtime.NumCPU()), "max_parallel_workers=" + workers, "max_parallel_workers_per_gather=" + workers,
		"max_connections=" + strconv.Itoa(20+slices.Max(append([]int{80}, clients...))),
	}
}

// startTarn starts a server on a new, empty folder. Without flags it has its default settings.
func (b *bench) startTarn(ctx context.Context, flags ...string) (*server, error) {
	if b.tarn == "" {
		b.tarn = filepath.Join(b.root, "tarn")
		if _, err := process.Output(exec.CommandContext(ctx, "go", "build", "-o", b.tarn, "github.com/tarn/tarn/cmd/tarn")); err != nil {
			return nil, err
		}
	}
	folder, err := os.MkdirTemp(b.root, "tarn-")
	if err != nil {
		return nil, err
	}
	addresses, err := process.FreeAddresses(2)
	if err != nil {
		return nil, err
	}
	args := append([]string{"serve", filepath.Join(folder, "data"), "--pg", addresses[0], "--addr", addresses[1]}, flags...)
	return process.Launch(ctx, "Tarn", folder, addresses[0], exec.Command(b.tarn, args...))
}

// useReadCommitted sets the level of the sessions to come, since the servers' defaults differ.
func useReadCommitted(ctx context.Context, s *server) error {
	if err := s.Conn.Exec(ctx, "ALTER DATABASE postgres SET default_transaction_isolation = 'read committed'"); err != nil {
		return err
	}
	conn, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	level, err := conn.Value(ctx, "SHOW transaction_isolation")
	if err == nil && level != "read committed" {
		return fmt.Errorf("a new session is at %s", level)
	}
	return err
}

// settle leaves a server no work to do in the background. The second CHECKPOINT writes out what VACUUM changed.
func settle(ctx context.Context, s *server) error {
	return s.Conn.Exec(ctx, "CHECKPOINT", "VACUUM ANALYZE", "CHECKPOINT")
}
