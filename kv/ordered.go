package kv

import (
	"slices"
	"sort"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// An OrderedReader is the only reader of a scan, and merges its sources by key.
type OrderedReader struct {
	columns []schema.Column
	wanted  int
	reverse bool

	sources []*source // Those with rows left, by their next key.
	pool    []*source
	out     *vector.Batch
}

// A source is the morsels of a scan that are already in order: those of one part, or of one list in memory.
type source struct {
	scan   Scan
	reader *Reader
	batch  *vector.Batch
	keys   []string // Those left in batch.
	// head is the next key or, until the first read, a bound on it. A part that a LIMIT never reaches is never read.
	head  string
	limit int
}

// firstReadRows keeps a short read short. Each further read of a source is twice the last.
const firstReadRows = 8

// NewOrderedReader is NewReader in key order, or its reverse. The last wanted column must be the key.
func NewOrderedReader(columns []schema.Column, wanted int, reverse bool) *OrderedReader {
	return &OrderedReader{columns: columns, wanted: wanted, reverse: reverse, out: vector.NewBatch(schema.Kinds(columns[:wanted]))}
}

// Attach makes r the reader of a started scan, or with nil of none.
func (r *OrderedReader) Attach(s *Scan) {
	for _, src := range r.pool {
		src.scan.Stop()
		src.reader.Attach(nil)
	}
	r.sources = r.sources[:0]
	if s == nil {
		return
	}
	for used, rest := 0, s.morsels; len(rest) > 0; used++ {
		n := 1
		for n < len(rest) && rest[0].part != nil && rest[n].part == rest[0].part {
			n++
		}
		if used == len(r.pool) {
			r.pool = append(r.pool, &source{reader: NewReader(r.columns, r.wanted)})
		}
		r.pool[used].start(s, rest[:n], r.reverse)
		r.insert(r.pool[used])
		rest = rest[n:]
	}
}

func (src *source) start(whole *Scan, morsels []morsel, reverse bool) {
	s := &src.scan
	s.commit, s.write, s.own, s.span, s.bounds, s.reverse = whole.commit, whole.write, whole.own, whole.span, whole.bounds, reverse
	s.morsels = append(s.morsels, morsels...)
	if reverse {
		slices.Reverse(s.morsels)
	}
	src.reader.Attach(s)
	src.keys, src.head, src.limit = nil, "", firstReadRows
	if m := s.morsels[0]; m.part != nil && reverse {
		src.head = m.part.Blocks[m.block].LastKey
	} else if m.part != nil {
		src.head = m.part.Blocks[m.block].FirstKey
	}
}

// precedes orders keys in the reader's direction. The empty key, which no row has, comes first in both.
func (r *OrderedReader) precedes(a, b string) bool {
	if r.reverse && a != "" && b != "" {
		return a > b
	}
	return a < b
}

func (r *OrderedReader) insert(src *source) {
	i := sort.Search(len(r.sources), func(i int) bool { return r.precedes(src.head, r.sources[i].head) })
	r.sources = slices.Insert(r.sources, i, src)
}

// Next is as Reader.Next.
func (r *OrderedReader) Next(limit int) (_ *vector.Batch, err error) {
	if len(r.sources) == 0 {
		return nil, nil
	}
	r.out.Reset(0)
	for len(r.sources) > 0 && r.out.Rows < limit {
		src := r.sources[0]
		r.sources = slices.Delete(r.sources, 0, 1)
		if len(src.keys) > 0 {
			r.takeFrom(src, limit-r.out.Rows)
			r.insert(src)
			continue
		}
		if src.batch, err = src.reader.Next(src.limit); err != nil {
			return nil, err
		}
		if src.batch == nil {
			continue
		}
		src.limit = min(2*src.limit, vector.BatchRows)
		if src.batch.Rows == 0 {
			r.insert(src)
			break
		}
		src.keys = src.batch.Cols[r.wanted-1].Strings()
		src.head = src.keys[0]
		r.insert(src)
	}
	return r.out, nil
}

// takeFrom moves rows from the first source for as long as they come before the next source's.
func (r *OrderedReader) takeFrom(src *source, limit int) {
	n := min(limit, len(src.keys))
	if len(r.sources) > 0 {
		rival := r.sources[0].head
		n = sort.Search(n, func(i int) bool { return r.precedes(rival, src.keys[i]) })
	}
	from := src.batch.Rows - len(src.keys)
	r.out.AppendRange(src.batch, from, from+n)
	src.head = src.keys[min(n, len(src.keys)-1)]
	src.keys = src.keys[n:]
}
