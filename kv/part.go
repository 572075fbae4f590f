package kv

import (
	"strings"
	"sync/atomic"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
)

// A part is a segment of a table, with the marks on those of its rows that have since been changed or deleted.
type part struct {
	*segment.Segment
	origin
	file     uint64
	serial   uint64 // Of the first snapshot that has it.
	dead     []deadBlock
	deadRows atomic.Int64
	journal  journal // Of its marks.
}

// origin says where a part came from.
type origin struct {
	// Run is shared by the parts that were written together, which do not overlap.
	Run uint64
	// Stamp is the commit of a big write, which its file could not know. Newest is at least every row's commit.
	Stamp  schema.Stamp
	Newest uint64
}

// A manifestEntry is what Pebble holds of a part.
type manifestEntry struct {
	Meta   *segment.Meta
	Origin origin
}

func (s *Store) openPart(file uint64, path string, entry manifestEntry) *part {
	return &part{
		Segment: segment.Open(s.options.FS, s.cache, path, entry.Meta), origin: entry.Origin,
		file: file, dead: make([]deadBlock, len(entry.Meta.Blocks)),
	}
}

func comparePartsByKey(a, b *part) int { return strings.Compare(a.FirstKey(), b.FirstKey()) }

func (p *part) overlaps(span codec.Span) bool { return span.Overlaps(p.FirstKey(), p.LastKey()) }

func (p *part) span() codec.Span { return spanOf(p.FirstKey(), p.LastKey()) }

func spanOf(first, last string) codec.Span { return codec.Span{Lo: first, Hi: last + "\x00"} }

func (p *part) liveRows() int64 { return int64(p.Rows) - p.deadRows.Load() }

// read sets a row of v, as Batch.Extend leaves it, to one column of one row.
func (p *part) read(pos segment.Pos, column *schema.Column, v *vector.Vector, row int) error {
	i, ok := p.Locate(column.ID)
	if !ok {
		v.Set(row, column.MissingValue())
		return nil
	}
	c, err := p.Column(pos.Block(), i)
	if err == nil && !c.ReadRow(pos.Row(), v, row) {
		v.Set(row, p.Stamp.Fill(column.ID))
	}
	return err
}
