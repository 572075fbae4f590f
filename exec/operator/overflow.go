package operator

import (
	"errors"
	"sync"

	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/spill"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
)

// This file holds the rows that an operator sets aside to work on later.

// A spillFile is made when an execution first needs it, and serves all its operators.
type spillFile struct {
	sync.Mutex
	*spill.File
}

func (p *Program) spill(rows *vector.Batch) (chunk, error) {
	f := &p.spillFile
	f.Lock()
	if f.File == nil {
		medium, err := p.Store.NewScratch()
		if err != nil {
			f.Unlock()
			return chunk{}, err
		}
		f.File = &spill.File{Medium: medium, LimitBytes: p.TempFileBytes}
	}
	f.Unlock()
	extent, err := f.Write(rows)
	if errors.Is(err, spill.ErrLimit) {
		err = pgerror.New(pgerror.ConfigurationLimitExceeded, `temporary file size exceeds "temp_file_limit" (%dkB)`, f.LimitBytes>>10)
	}
	return chunk{extent: extent}, err
}

func (f *spillFile) close() {
	if f.File != nil {
		_ = f.Close() // Nothing more is read from it.
		f.File = nil
	}
}

// A chunk is a batch in memory, or else in the spill file.
type chunk struct {
	rows   *vector.Batch
	extent spill.Extent
}

// load returns the rows of a chunk, in buf if they must be read.
func (p *Program) load(c chunk, buf *vector.Batch) (*vector.Batch, error) {
	if c.rows != nil {
		return c.rows, p.Interrupted()
	}
	if err := p.spillFile.Read(c.extent, buf); err != nil {
		return nil, err
	}
	return buf, p.Interrupted()
}

// toKeep returns rows that may be held for long: in buf, if their strings would keep dropped columns of the cache alive.
func (p *Program) toKeep(rows, buf *vector.Batch) *vector.Batch {
	if !p.Store.MemoryIsShort() {
		return rows
	}
	buf.CopyRange(rows, 0, rows.Rows)
	buf.Detach()
	return buf
}

// A chunkReader is the operator of a list of chunks.
type chunkReader struct {
	*Program
	chunks []chunk
	buf    *vector.Batch
}

func (r *chunkReader) Open() error { return nil }

func (r *chunkReader) Next(int) (*vector.Batch, error) {
	if len(r.chunks) == 0 {
		return nil, nil
	}
	next := r.chunks[0]
	r.chunks = r.chunks[1:]
	return r.load(next, r.buf)
}

// A division is rows in parts by the hash of their keys, so that each part can be worked on by itself. Within a part,
// the rows of one divider stay in order.
type division struct {
	*Program
	// memory, unless nil, holds chunks until it is crowded.
	memory *Lease

	mu       sync.Mutex
	parts    [hashtable.Partitions][]chunk
	dividers []*divider
}

// A divider is one worker's way into a division.
type divider struct {
	of          *division
	partitioner hashtable.Partitioner
	chunkRows   int
	chunks      [hashtable.Partitions]*vector.Batch
}

// chunkRows is how many rows like those of a batch make a chunk. No lease counts the ones that are being filled.
func (p *Program) chunkRows(like *vector.Batch) int {
	const leastBytes, mostBytes, mostRows = 4 << 10, 64 << 10, 1024
	bytes := mostBytes
	if p.Budget != nil {
		bytes = min(max(int(p.Budget.SpillBytes)/(8*hashtable.Partitions*p.Workers), leastBytes), mostBytes)
	}
	return min(mostRows, 1+bytes/(1+like.Size()/like.Rows))
}

func (d *division) newDivider() *divider {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dividers = append(d.dividers, &divider{of: d})
	return d.dividers[len(d.dividers)-1]
}

// add takes some rows of a batch, or with nil all of them. Keys has those of all.
func (d *divider) add(batch *vector.Batch, keys []*vector.Vector, rows []int32) error {
	if d.chunkRows == 0 {
		d.chunkRows = d.of.chunkRows(batch)
	}
	for i, rows := range d.partitioner.Divide(keys, batch.Rows, rows) {
		switch c := d.chunks[i]; {
		case len(rows) == 0:
			continue
		case c == nil:
			d.chunks[i] = vector.NewBatch(batch.Kinds())
		case c.Rows+len(rows) > d.chunkRows:
			if err := d.hand(i); err != nil {
				return err
			}
			d.chunks[i].Reserve(batch, d.chunkRows) // It is likely to fill again.
		}
		d.chunks[i].AppendRows(batch, rows)
	}
	return nil
}

func (d *divider) hand(part int) (err error) {
	rows, memory := d.chunks[part], d.of.memory
	c := chunk{rows: rows}
	if memory == nil || memory.Crowded() {
		c, err = d.of.spill(rows)
	} else {
		if d.chunks[part] = vector.NewBatch(rows.Kinds()); d.of.Store.MemoryIsShort() {
			rows.Detach()
		}
		err = memory.grow(c.rows.Size())
	}
	d.of.mu.Lock()
	defer d.of.mu.Unlock()
	d.of.parts[part] = append(d.of.parts[part], c)
	return err
}

// finish takes what the dividers still have, once they have stopped.
func (d *division) finish() {
	for _, divider := range d.dividers {
		for part, rows := range divider.chunks {
			if rows != nil {
				d.parts[part] = append(d.parts[part], chunk{rows: rows})
			}
		}
	}
	d.dividers = nil
}
