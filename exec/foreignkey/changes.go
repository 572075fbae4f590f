package foreignkey

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
)

// Changes gathers the keys that one execution of a plan changes.
type Changes struct{ taps []*tap }

// A tap gathers one event from the rows of one writer.
type tap struct {
	event
	// columns are the key's places in a row.
	columns []int
	// view is the key's columns of the rows at hand: for an update that cascades, the old ones and then the new.
	view     vector.Batch
	rows     []int32
	picked   *vector.Batch
	old, new []byte
}

// A Watcher is told of the rows that one writer changes.
type Watcher struct {
	txn   *kv.Txn
	table kv.TableID
	taps  []*tap
}

// Watch returns a watcher for a target, or nil if no foreign key cares. An update leaves the unchanged columns alone.
func (c *Changes) Watch(txn *kv.Txn, columns *plan.Columns, target *plan.Target, unchanged plan.Set) *Watcher {
	var taps []*tap
	add := func(e event) {
		t := &tap{event: e}
		var key plan.Set
		var kinds []vector.Kind
		_, ids := e.side().Of(e.Reference)
		for _, id := range ids {
			at := target.Table.ColumnWithID(id)
			t.columns, kinds = append(t.columns, at), append(kinds, columns.Get(target.Row[at]).Type.Kind())
			key.Add(target.Row[at])
		}
		if e.change == updated && e.action() == catalog.Cascade {
			kinds = slices.Concat(kinds, kinds)
		}
		if !key.Within(unchanged) {
			t.keys, t.picked, t.view.Cols = vector.NewBatch(kinds), vector.NewBatch(kinds), make([]*vector.Vector, len(kinds))
			taps = append(taps, t)
		}
	}
	for _, ref := range target.Referrers {
		add(event{Reference: ref, change: deleted})
		add(event{Reference: ref, change: updated})
	}
	for _, ref := range target.References {
		add(event{Reference: ref, change: referenced})
	}
	for _, ref := range target.DeferrableKeys {
		add(event{Reference: ref, change: claimed})
	}
	if taps == nil {
		return nil
	}
	// Actions come before the checks of children, which they may set right.
	c.taps = append(c.taps, taps...)
	slices.SortStableFunc(c.taps, func(a, b *tap) int { return cmp.Compare(b.side(), a.side()) })
	return &Watcher{txn, target.Table.Storage, taps}
}

// Watched reports whether the plan can change any key.
func (c *Changes) Watched() bool { return c.taps != nil }

// Clear forgets what has been gathered.
func (c *Changes) Clear() {
	for _, t := range c.taps {
		t.keys.Clear()
	}
}

// appendEvents appends events that last until Clear.
func (c *Changes) appendEvents(events []event) []event {
	for _, t := range c.taps {
		if t.keys.Rows > 0 {
			events = append(events, t.event)
		}
	}
	return events
}

// detached returns the event with keys of its own.
func (e event) detached() event {
	keys := vector.NewBatch(e.keys.Kinds())
	keys.Append(e.keys)
	e.keys = keys
	return e
}

// See takes rows as kv.Writer.Add does, before they are written.
func (w *Watcher) See(ctx context.Context, before, after *vector.Batch) error {
	for _, t := range w.taps {
		switch {
		case t.side() == bind.Child && after != nil:
			t.gather(after, before)
		case t.change == deleted && after == nil:
			t.gather(before, nil)
		case t.change == updated && before != nil && after != nil:
			t.gather(before, after)
			if err := w.lockRekeyed(ctx, t.rows, before, after); err != nil {
				return err
			}
		}
	}
	return nil
}

// lockRekeyed takes FOR UPDATE where the store would not, since it knows only the key under which a row is stored.
func (w *Watcher) lockRekeyed(ctx context.Context, rows []int32, before, after *vector.Batch) error {
	old, kept := before.Cols[len(before.Cols)-1], after.Cols[len(after.Cols)-1]
	for _, row := range rows {
		if key := old.Get(int(row)).Str; key == kept.Get(int(row)).Str {
			if err := lockRow(ctx, w.txn, w.table, key, lock.ForUpdate); err != nil {
				return err
			}
		}
	}
	return nil
}

// lockRow locks a row whatever its version.
func lockRow(ctx context.Context, txn *kv.Txn, table kv.TableID, key string, mode lock.Mode) error {
	return txn.Locks.Acquire(ctx, lock.Resource{Space: uint64(table), Key: strings.Clone(key)}, mode, true)
}

// gather keeps the keys of rows, but for those that name no parent and those that the other version, if any, has too.
func (t *tap) gather(rows, other *vector.Batch) {
	width := len(t.columns)
	for i, at := range t.columns {
		if t.view.Cols[i] = rows.Cols[at]; len(t.view.Cols) > width {
			t.view.Cols[width+i] = other.Cols[at]
		}
	}
	t.view.Rows, t.rows = rows.Rows, t.rows[:0]
	for row := range rows.Rows {
		nulls := countNulls(t.view.Cols[:width], row)
		matters := nulls == 0 || nulls < width && t.change == referenced && t.Key.MatchFull
		if matters && (other == nil || t.differs(rows, other, row)) {
			t.rows = append(t.rows, int32(row))
		}
	}
	if len(t.rows) == rows.Rows {
		t.keys.Append(&t.view)
	} else if len(t.rows) > 0 {
		t.picked.Gather(&t.view, t.rows)
		t.keys.Append(t.picked)
	}
}

func countNulls(key []*vector.Vector, row int) (nulls int) {
	for _, column := range key {
		if column.IsNull(row) {
			nulls++
		}
	}
	return nulls
}

// differs compares keys as they are stored, so that a change from 1.0 to 1.00 cascades.
func (t *tap) differs(a, b *vector.Batch, row int) bool {
	for _, at := range t.columns {
		x, y := a.Cols[at].Get(row), b.Cols[at].Get(row)
		if x.Null != y.Null {
			return true
		} else if x.Null {
			continue
		}
		kind := a.Cols[at].Kind
		if t.old, t.new = codec.AppendValue(t.old[:0], kind, x), codec.AppendValue(t.new[:0], kind, y); !bytes.Equal(t.old, t.new) {
			return true
		}
	}
	return false
}
