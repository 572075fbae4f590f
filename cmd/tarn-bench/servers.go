package main

import (
	"context"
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
		"fsync=on", "synchronous_commit=on", "shared_buffers=4GB", "work_mem=256MB", "max_wal_size=16GB", "checkpoint_timeout=1h",
		"max_worker_processes=" + strconv.Itoa(8+runtime.NumCPU()), "max_parallel_workers=" + workers, "max_parallel_workers_per_gather=" + workers,
		"max_connections=" + strconv.Itoa(20+slices.Max(append([]int{80}, clients...))),
	}
}

// startTarn starts a binary, or else one built from the current module, with its default settings.
func startTarn(ctx context.Context, binary, root string) (*server, error) {
	if binary == "" {
		binary = filepath.Join(root, "tarn")
		if _, err := process.Output(exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/tarn/tarn/cmd/tarn")); err != nil {
			return nil, err
		}
	}
	addresses, err := process.FreeAddresses(2)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, "serve", filepath.Join(root, "tarn-data"), "--pg", addresses[0], "--addr", addresses[1])
	return process.Launch(ctx, "Tarn", root, addresses[0], cmd)
}
