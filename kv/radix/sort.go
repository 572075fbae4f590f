// Package radix sorts rows by their columns, without making a key for each.
//
// The columns are read as a series of 64-bit words that order as the values do. Rows are sorted by their first word, and
// only those that tie are given their next.
//
// Invariants:
//  1. Rows come in the order of their keys in package codec, and ties in the order in which they were given.
//  2. A large sort uses all cores, and has ended on all of them when it returns.
package radix

import (
	"context"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// A Sorter keeps the memory of a small sort for the next. The zero value is ready to use.
type Sorter struct {
	ctx     context.Context
	fields  []field
	words   []word
	entries []entry
	rows    []int32
}

// An entry holds one word of a row, so that most of the work never leaves the array.
type entry struct {
	word uint64
	row  int32
}

// Sort returns the first so many rows of some columns in order. The list lasts until the next call. It means nothing if
// ctx has ended meanwhile. It may change what the slots of NULLs hold.
func (s *Sorter) Sort(ctx context.Context, columns []*vector.Vector, orders []codec.Order, rows int) []int32 {
	if s.rows = vector.Sequence(s.rows, 0, rows); rows < 2 {
		return s.rows
	}
	s.ctx = ctx
	s.layOut(columns, orders)
	s.entries = vector.Resize(s.entries, 2*rows)
	entries, spare, sorted := s.entries[:rows], s.entries[rows:], s.rows
	inStretches(rows, func(from, to int) {
		for row := from; row < to; row++ {
			entries[row].row = int32(row)
		}
	})
	s.refine(entries, spare, place{})
	inStretches(rows, func(from, to int) {
		for i := from; i < to; i++ {
			sorted[i] = entries[i].row
		}
	})
	clear(s.fields)
	if clear(s.words); rows > vector.BatchRows {
		*s = Sorter{}
	}
	return sorted
}

// Keys returns some keys in order, and the row of each.
func Keys(keys []string) (sorted []string, rows []int32) {
	if slices.IsSorted(keys) {
		return keys, vector.Sequence(nil, 0, len(keys))
	}
	rows = new(Sorter).Sort(context.Background(), []*vector.Vector{vector.OfStrings(keys)}, []codec.Order{{}}, len(keys))
	sorted = make([]string, len(keys))
	for i, row := range rows {
		sorted[i] = keys[row]
	}
	return sorted, rows
}

// A place is how far some rows are known to tie: up to a word and, if that is of strings, up to a byte of those.
type place struct{ word, offset int }

// refine orders entries that tie up to a place.
func (s *Sorter) refine(entries, spare []entry, at place) {
	if at.word == len(s.words) || len(entries) > vector.BatchRows && s.ctx.Err() != nil {
		return
	}
	w := &s.words[at.word]
	at.offset = w.load(entries, at.offset)
	sortByWord(entries, spare)
	switch {
	case w.text == nil && at.word+1 == len(s.words):
	case len(entries) < sharedRows:
		s.refineTies(entries, spare, at)
	default:
		s.shareTies(entries, spare, at)
	}
}

// refineTies refines each run of entries whose words, loaded at a place, are equal.
func (s *Sorter) refineTies(entries, spare []entry, at place) {
	w := &s.words[at.word]
	for from, to, touched := 0, 1, 0; from < len(entries); from, to = to, to+1 {
		if from >= touched && len(s.rows) >= sharedRows && len(entries) > insertionRows {
			touched = min(from+touchedRows, len(entries))
			s.touchTies(entries[from:touched], at)
		}
		for to < len(entries) && entries[to].word == entries[from].word {
			to++
		}
		switch {
		case to-from == 1:
		case w.goesOn(entries[from].word):
			s.refine(entries[from:to], spare[from:to], place{at.word, at.offset + wordBytes})
		default:
			s.refine(entries[from:to], spare[from:to], place{word: at.word + 1})
		}
	}
}

func (s *Sorter) shareTies(entries, spare []entry, at place) {
	starts := []int{0}
	for end := stretchRows; end < len(entries); end += stretchRows {
		last := entries[end-1].word
		ties, _ := slices.BinarySearchFunc(entries[end:], last, func(e entry, last uint64) int { return int(vector.BoolInt(e.word > last))*2 - 1 })
		end += ties
		starts = append(starts, end)
	}
	starts = append(starts, len(entries))
	share(len(starts)-1, func(i int) { s.refineTies(entries[starts[i]:starts[i+1]], spare[starts[i]:starts[i+1]], at) })
}

// touchTies has the processor fetch at once what refining some short runs will load.
func (s *Sorter) touchTies(entries []entry, at place) {
	var buf [touchedRows]entry
	n := int64(0)
	for i := 1; i < len(entries); i++ {
		buf[n] = entries[i-1]
		n += vector.BoolInt(entries[i-1].word == entries[i].word) | vector.BoolInt(i > 1 && entries[i-2].word == entries[i-1].word)
	}
	if w := &s.words[at.word]; n > 0 && w.goesOn(buf[0].word) {
		w.text.touch(buf[:n], at.offset)
	} else if at.word+1 < len(s.words) {
		s.words[at.word+1].fill(buf[:n], 0)
	}
}
