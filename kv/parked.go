package kv

import (
	"context"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// Park is Flush in the middle of a statement whose later rows may vacate the keys that these come to have. It removes
// the old rows, and leaves the new ones in a file until the next Flush.
func (w *Writer) Park(ctx context.Context) error {
	if w.rows == 0 || w.after == nil || slices.Equal(w.keys(w.before), w.keys(w.after)) {
		return w.flush(ctx)
	}
	after := w.after
	defer func() {
		w.after = after
		w.clear()
	}()
	if w.after = nil; w.before != nil {
		if err := w.flush(ctx); err != nil {
			return err
		}
	}
	// A file's keys must rise, which the rows' own need not.
	positions := vector.New(vector.Bytes)
	for row := range after.Rows {
		positions.Append(vector.StrDatum(string(binary.BigEndian.AppendUint32(nil, uint32(row)))))
	}
	rows := &vector.Batch{Cols: append(slices.Clip(after.Cols), positions), Rows: after.Rows}
	p, err := w.txn.writePart(0, scratchSchema(after.Kinds()), rows, vector.Sequence(nil, 0, after.Rows))
	if err == nil {
		w.parked = append(w.parked, p)
	}
	return err
}

// scratchSchema describes a file that holds any values of these kinds.
func scratchSchema(kinds []vector.Kind) *schema.Table {
	widest := map[vector.Kind]vector.Logical{vector.Int: vector.Int64, vector.Float: vector.Float64, vector.Bytes: vector.Binary, vector.Decimal: vector.Numeric}
	s := &schema.Table{Index: true}
	for i, kind := range kinds {
		s.Columns = append(s.Columns, schema.Column{ID: schema.ColumnID(i + 1), Name: "c" + strconv.Itoa(i), Type: vector.Type{Logical: widest[kind]}})
	}
	return s
}

// insertParked inserts the rows that were parked, a file at a time.
func (w *Writer) insertParked(ctx context.Context) error {
	before := w.before
	defer func() { w.before, w.parked = before, nil }()
	w.before = nil
	for _, p := range w.parked {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		rows := vector.NewBatch(w.after.Kinds())
		for block := range p.Blocks {
			rows.Rows = p.Blocks[block].Rows
			for i, out := range rows.Cols {
				column, err := p.Column(block, i)
				if err != nil {
					return err
				}
				column.Read(out, 0, rows.Rows)
			}
			w.Add(nil, rows)
		}
		p.Evict()
		if err := w.flush(ctx); err != nil {
			return err
		}
	}
	return nil
}
