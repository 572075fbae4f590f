package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets, after each collection, how far the heap may grow before the next. Go's own rule goes by all that is
// live, but most of that is cached columns, which cost nothing to collect. A query is then forever given memory that the
// kernel must first fault in, which takes longer than the query.
func paceCollector(limit int64) {
	const (
		mostPercent, leastPercent = 200, 10
		roomBytes                 = 512 << 20
	)
	// Never touched, it takes no memory, and keeps the collector from running every few megabytes while the heap is small.
	ballast := make([]byte, min(limit/64, 64<<20))
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	var pace func([]byte)
	pace = func(ballast []byte) {
		metrics.Read(heap)
		live, traced := heap[0].Value.Uint64(), heap[1].Value.Uint64()
		debug.SetGCPercent(int(min(max(100*(roomBytes+2*traced)/(live+1), leastPercent), mostPercent)))
		runtime.AddCleanup(new(*byte), pace, ballast)
	}
	pace(ballast)
}
