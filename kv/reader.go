package kv

import (
	"slices"

	"github.com/tarn/tarn/kv/btree"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
)

// A Reader turns the morsels of a scan into batches, on one goroutine.
type Reader struct {
	Sieves []Sieve

	columns []schema.Column
	decoder *schema.Decoder
	// all has a vector for every column, and out just those that the caller wants; the rest only serve bounds.
	all *vector.Batch
	out vector.Batch

	scan    *Scan
	morsel  morsel
	reading bool

	// Within a block:
	hidden bitmap
	bounds []boundState
	rows   segment.Rows
	// Within rows in memory:
	rest     codec.Span
	hot      []*btree.Node[chain]
	own      []*btree.Node[pending]
	versions []*version
	encoded  []schema.Encoded

	scratch vector.Vector
	keys    codec.KeyBuilder
}

// NewReader returns a reader of columns, of which it returns the first wanted. They may include system columns and the key.
func NewReader(columns []schema.Column, wanted int) *Reader {
	r := &Reader{columns: columns, decoder: schema.NewDecoder(columns), all: vector.NewBatch(schema.Kinds(columns))}
	r.out.Cols = r.all.Cols[:wanted]
	return r
}

// Attach makes r one of the readers of a started scan, or with nil of none.
func (r *Reader) Attach(s *Scan) {
	r.scan, r.morsel, r.reading = s, morsel{}, false
	clear(r.bounds)
	r.bounds = r.bounds[:0]
}

// Next returns up to limit rows, valid until the next call, or nil at the end. A batch may be empty, so that the
// caller regains control now and then however few rows pass the bounds.
func (r *Reader) Next(limit int) (_ *vector.Batch, err error) {
	for !r.reading {
		var ok bool
		if r.morsel, ok = r.scan.take(); !ok {
			return nil, nil
		}
		if r.reading, err = r.openMorsel(); err != nil {
			return nil, err
		}
	}
	if r.morsel.part != nil {
		err = r.readBlock(limit)
	} else {
		err = r.readMemory(limit)
	}
	return &r.out, err
}

func (r *Reader) openMorsel() (worthReading bool, err error) {
	s, m := r.scan, &r.morsel
	if r.rest = s.span; m.part == nil {
		return true, nil
	}
	for i := range s.bounds {
		b := &s.bounds[i]
		column := &r.columns[b.Column]
		if at, ok := m.part.Locate(column.ID); ok && !m.part.MayAdmit(m.block, at, b) ||
			!ok && !b.Admits(column.Kind(), column.MissingValue()) {
			return false, nil
		}
	}
	if r.hidden, err = s.hidden(m, r.hidden); err != nil {
		return false, err
	}
	return true, r.loadBounds()
}

// readBlock narrows the next rows of the block by the bounds and the sieves, and only then decodes the other columns of those left.
func (r *Reader) readBlock(limit int) error {
	s, m, rows := r.scan, &r.morsel, &r.rows
	n := min(limit, m.to-m.from)
	if s.reverse {
		rows.Reset(m.to-n, m.to)
		m.to -= n
	} else {
		rows.Reset(m.from, m.from+n)
		m.from += n
	}
	if r.reading = m.from < m.to; len(r.hidden) > 0 {
		rows.DropMarked(r.hidden)
	}
	r.applyBounds()
	rows.Settle()
	if err := r.siftBlock(); err != nil {
		return err
	}
	if s.reverse {
		rows.Narrow()
		slices.Reverse(rows.List)
	}
	if r.out.Rows = rows.Len(); r.out.Rows == 0 {
		return nil
	}
	for i, out := range r.out.Cols {
		if err := r.readColumn(&r.columns[i], out); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readColumn(column *schema.Column, out *vector.Vector) (err error) {
	p, block := r.morsel.part, r.morsel.block
	var c *segment.Column
	target := out
	if at, intKey := p.IntKey(); column.ID == schema.Key && intKey {
		c, err = p.Column(block, at)
		target = &r.scratch
	} else if column.ID == schema.Key {
		c, err = p.Keys(block)
	} else if at, ok := p.Locate(column.ID); ok {
		c, err = p.Column(block, at)
	} else {
		out.Fill(column.MissingValue(), r.rows.Len())
		return nil
	}
	if err != nil {
		return err
	}
	if r.rows.Narrowed {
		c.Gather(target, r.rows.List)
	} else {
		c.Read(target, r.rows.From, r.rows.To)
	}
	if target != out {
		r.keys.Join([]*vector.Vector{target}, out)
	}
	if fill := p.Stamp.Fill(column.ID); !fill.Null {
		for i, null := range out.Nulls {
			if null {
				out.Ints[i] = fill.Int
			}
		}
		out.Nulls = out.Nulls[:0]
	}
	return nil
}
