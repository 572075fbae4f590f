package operator

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/radix"
	"github.com/tarn/tarn/kv/vector"
)

// A sortFeed is one worker's way into a sorter. Under a limit it keeps only the rows that can still be among the first.
type sortFeed struct {
	of       *sorter
	computed expr.Keys
	row      vector.Batch
	kept     *vector.Batch
	pile     *vector.Pile
	memory   Lease

	radix   radix.Sorter
	columns []*vector.Vector
	// last, unless empty, is the keys of a row that enough others already precede or equal.
	last    []vector.Datum
	entrant radix.Contest
}

func (s *sorter) newFeed() *sortFeed {
	f := &sortFeed{of: s, computed: s.compiler.Keys(s.computed), kept: vector.NewBatch(s.kinds), pile: vector.NewPile(s.kinds), memory: Lease{Budget: s.Budget}}
	s.feeds = append(s.feeds, f)
	return f
}

func (f *sortFeed) clear() {
	f.pile.Clear()
	f.kept.Clear()
	f.memory.Release()
	clear(f.columns)
}

func (f *sortFeed) addAll(batch *vector.Batch) error { return f.add(batch, batch, nil) }

// add takes values whose keys are those of some rows of a batch.
func (f *sortFeed) add(values, batch *vector.Batch, rows []int32) error {
	computed, err := f.computed.Comparable(batch, rows)
	if err != nil {
		return err
	}
	s, row := f.of, &f.row
	row.Cols, row.Rows = append(append(row.Cols[:0], values.Cols...), computed...), values.Rows
	if len(f.last) > 0 {
		early := f.entrant.Before(f.keysOf(row), s.orders, f.last)
		if len(early) == 0 {
			return nil
		}
		row = keep(row, early, f.kept)
	} else {
		row = s.toKeep(row, f.kept)
	}
	switch err := f.hold(row); {
	case err != nil:
		return err
	case f.pile.Rows > 2*s.needed+s.BatchRows/2:
		return f.trim()
	case f.memory.Crowded():
		return f.spillRun()
	}
	return nil
}

func (f *sortFeed) hold(rows *vector.Batch) error {
	f.pile.Append(rows)
	return f.memory.Hold(rows, 1)
}

// keysOf returns the key columns of held rows.
func (f *sortFeed) keysOf(rows *vector.Batch) []*vector.Vector {
	f.columns = f.columns[:0]
	for _, at := range f.of.keys {
		f.columns = append(f.columns, rows.Cols[at])
	}
	return f.columns
}

// sort orders held rows, or rows from disk. The list lasts until the next call.
func (f *sortFeed) sort(rows *vector.Batch) []int32 {
	keys, orders := f.keysOf(rows), f.of.orders
	if numbers := rows.Cols[len(f.of.kinds):]; len(numbers) > 0 {
		keys, orders = append(keys, numbers...), append(slices.Clip(orders), codec.Order{})
	}
	return f.radix.Sort(f.of.Ctx, keys, orders, rows.Rows)
}

// trim keeps just the rows that are needed.
func (f *sortFeed) trim() error {
	s, rows := f.of, f.pile.Whole()
	first := vector.NewBatch(s.kinds)
	first.Gather(rows, f.sort(rows)[:s.needed])
	f.clear()
	f.last = f.last[:0]
	for _, key := range f.keysOf(first) {
		f.last = append(f.last, key.Get(s.needed-1))
	}
	if s.cutoff != nil {
		s.cutoff.Tighten(f.columns[0].Kind, f.last[0])
	}
	return cmp.Or(s.Interrupted(), f.hold(first))
}

// spillRun writes the rows to disk, in order.
func (f *sortFeed) spillRun() error {
	if f.pile.Rows == 0 {
		return nil
	}
	defer f.clear()
	s, rows := f.of, f.pile.Whole()
	block := vector.NewBatch(append(slices.Clip(s.kinds), vector.Int))
	values, numbers := vector.Batch{Cols: block.Cols[:len(s.kinds)]}, block.Cols[len(s.kinds)]
	s.mu.Lock()
	number := s.spilled
	s.spilled += int64(rows.Rows)
	s.mu.Unlock()
	for some := range slices.Chunk(f.sort(rows), min(s.BatchRows, s.chunkRows(rows))) {
		values.Gather(rows, some)
		numbers.Reset(len(some))
		for i := range numbers.Ints {
			numbers.Ints[i], number = number, number+1
		}
		block.Rows = len(some)
		written, err := s.spill(block)
		if err = cmp.Or(err, s.Interrupted()); err != nil {
			return err
		}
		s.addBlock(written, block)
	}
	return nil
}

func (s *sorter) addBlock(written chunk, rows *vector.Batch) {
	first := vector.NewBatch(rows.Kinds())
	first.CopyRange(rows, 0, 1)
	first.Detach()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.blocks = append(s.blocks, written); s.firsts == nil {
		s.firsts = first
	} else {
		s.firsts.Append(first)
	}
}
