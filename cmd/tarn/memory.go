package main

import (
	"fmt"
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// limitMemory returns the bytes that a size such as 4GB stands for or, with none, half of what the machine or its cgroup
// has. It makes the garbage collector keep the process within that, and lets it rest while there is room.
func limitMemory(size string) (int64, error) {
	bytes, err := humanize.ParseBytes(size)
	if size == "" {
		bytes, err = memlimit.ApplyRatio(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem), 0.5)()
	}
	if err != nil {
		return 0, fmt.Errorf("--memory: %w", err)
	} else if bytes < leastMemoryBytes {
		return 0, fmt.Errorf("--memory must be at least %s", humanize.Bytes(leastMemoryBytes))
	}
	limit := int64(min(bytes, math.MaxInt64))
	debug.SetMemoryLimit(limit)
	paceCollector(limit)
	return limit, nil
}

const leastMemoryBytes = 128_000_000
