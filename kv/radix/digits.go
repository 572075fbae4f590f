package radix

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	insertionRows = 24
	digitBits     = 8
	// From sharedRows on, work is divided among the cores, in stretches, and by wider digits.
	sharedRows, stretchRows = 1 << 16, 1 << 15
	sharedDigitBits         = 11
)

// sortByWord is a stable radix sort from the highest bits in which the words differ.
func sortByWord(entries, spare []entry) {
	if len(entries) <= insertionRows {
		insertionSort(entries)
		return
	}
	least, greatest, rising := entries[0].word, entries[0].word, true
	for _, e := range entries {
		rising = rising && e.word >= greatest
		least, greatest = min(least, e.word), max(greatest, e.word)
	}
	switch width := bits.Len64(greatest - least); {
	case rising:
	case len(entries) >= sharedRows:
		sortShared(entries, spare, digit{least, max(width-sharedDigitBits, 0)})
	default:
		sortAlone(entries, spare, digit{least, max(width-min(digitBits, bits.Len(uint(len(entries)))), 0)})
	}
}

// A digit is the highest bits of a word's distance from the least.
type digit struct {
	least uint64
	shift int
}

func (d digit) count(entries []entry, counts []int32) {
	for _, e := range entries {
		counts[(e.word-d.least)>>(d.shift&63)]++
	}
}

// scatter moves each entry to the next place of its digit.
func (d digit) scatter(entries, to []entry, next []int32) {
	for _, e := range entries {
		at := &next[(e.word-d.least)>>(d.shift&63)]
		to[*at] = e
		*at++
	}
}

func sortAlone(entries, spare []entry, d digit) {
	var next [1 << digitBits]int32
	d.count(entries, next[:])
	var start, largest int32
	for i, count := range next {
		next[i], start, largest = start, start+count, max(largest, count)
	}
	d.scatter(entries, spare, next[:])
	if copy(entries, spare); d.shift == 0 {
		return
	}
	// Neighbouring small buckets are finished by one pass, which mispredicts fewer branches than a call for each.
	var from, done int32
	for i := 0; i < len(next) && largest > insertionRows; from, i = next[i], i+1 {
		if to := next[i]; to-from > insertionRows {
			insertionSort(entries[done:from])
			sortByWord(entries[from:to], spare[from:to])
			done = to
		}
	}
	insertionSort(entries[done:])
}

func sortShared(entries, spare []entry, d digit) {
	next := make([][1 << sharedDigitBits]int32, runtime.GOMAXPROCS(0))
	portion := func(i int) []entry { return entries[i*len(entries)/len(next) : (i+1)*len(entries)/len(next)] }
	share(len(next), func(i int) { d.count(portion(i), next[i][:]) })
	starts := make([]int32, 1<<sharedDigitBits+1)
	for bucket := range next[0] {
		start := starts[bucket]
		for i := range next {
			next[i][bucket], start = start, start+next[i][bucket]
		}
		starts[bucket+1] = start
	}
	share(len(next), func(i int) { d.scatter(portion(i), spare, next[i][:]) })
	share(len(starts)-1, func(bucket int) {
		from, to := starts[bucket], starts[bucket+1]
		if copy(entries[from:to], spare[from:to]); d.shift > 0 {
			sortByWord(entries[from:to], spare[from:to])
		}
	})
}

func insertionSort(entries []entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].word > e.word; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}

// share runs so many tasks on all cores.
func share(tasks int, run func(task int)) {
	var taken atomic.Int64
	work := func() {
		for task := int(taken.Add(1)); task <= tasks; task = int(taken.Add(1)) {
			run(task - 1)
		}
	}
	var workers sync.WaitGroup
	for range min(tasks, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

// inStretches shares a loop over so many rows.
func inStretches(rows int, run func(from, to int)) {
	share((rows+stretchRows-1)/stretchRows, func(i int) { run(i*stretchRows, min((i+1)*stretchRows, rows)) })
}
