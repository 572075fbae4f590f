package kv

import (
	"context"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// flushRun writes the gathered rows as one run, whose files then serve as the locks on its keys.
func (w *Writer) flushRun(ctx context.Context) (err error) {
	t := w.txn
	if err := t.spill(w.id); err != nil {
		return err
	}
	r := new(run)
	keysStay := slices.Equal(w.keys(w.before), w.keys(w.after))
	var killed []string
	var order []int32
	if w.before != nil {
		killed, order = codec.SortKeys(w.keys(w.before))
		keys := &vector.Batch{Cols: w.before.Cols[w.keyColumn:][:1], Rows: w.rows}
		if r.kills, err = t.writePart(w.id, keysOnly, keys, order); err != nil {
			return err
		}
		if mode := removalLock(w.schema, keysStay); mode != 0 {
			err = t.Locks.Claim(ctx, uint64(w.id), r.kills, killed, mode)
		}
		if err == nil && !w.schema.Index {
			err = t.checkUnchanged(w.id, killed...)
		}
		if err != nil || t.stale {
			return err
		}
	}
	if w.after != nil {
		added := killed
		if !keysStay {
			added, order = codec.SortKeys(w.keys(w.after))
		}
		for i := 1; i < len(added); i++ {
			if added[i] == added[i-1] {
				return duplicateKey(w.after, int(order[i]))
			}
		}
		rows := &vector.Batch{Cols: w.after.Cols[:w.keyColumn+1], Rows: w.rows}
		if r.puts, err = t.writePart(w.id, w.schema, rows, order); err != nil {
			return err
		}
		if w.schema.Contended && !keysStay {
			if err := w.reserveAll(ctx, r.puts, added, order, killed); err != nil {
				return err
			}
		}
	}
	t.addRun(w.id, r)
	return nil
}

// reserveAll is Reserve for the new keys of a run. Those that the run also kills are free.
func (w *Writer) reserveAll(ctx context.Context, puts *part, added []string, order []int32, killed []string) error {
	t := w.txn
	if err := t.Locks.Claim(ctx, uint64(w.id), puts, added, lock.Write); err != nil {
		return err
	}
	latest := t.store.acquire()
	defer latest.release()
	if !t.mayHold(latest, w.id, puts.span()) {
		return nil
	}
	for i, key := range added {
		if _, freed := slices.BinarySearch(killed, key); freed {
			continue
		}
		switch state, err := t.keyState(latest, w.id, key); {
		case err != nil:
			return err
		case state >= Taken:
			return duplicateKey(w.after, int(order[i]))
		case state == Vacated && t.Isolation != ReadCommitted:
			// The run is written and cannot hide the old row, so the snapshot has to move past its deletion.
			return t.noteStale()
		}
	}
	return nil
}

func (t *Txn) writePart(id TableID, s *schema.Table, rows *vector.Batch, order []int32) (*part, error) {
	p, err := t.store.writePart(id, s, rows, order)
	if err == nil {
		t.files = append(t.files, p)
	}
	return p, err
}

// spill moves a table's writes from memory to a run, and trades their row locks for claims.
func (t *Txn) spill(id TableID) (err error) {
	o := t.overlays[id]
	if o == nil || len(o.memory.log) == 0 {
		return nil
	}
	// The last write knows every column that any of the rows can have.
	s := o.memory.log[len(o.memory.log)-1].Value.newest.Load().schema
	columns := append(s.Stored(), schema.KeyColumn)
	decoder := schema.NewDecoder(columns)
	puts, kills := vector.NewBatch(schema.Kinds(columns)), vector.NewBatch([]vector.Kind{vector.Bytes})
	for node := o.memory.rows.Seek(""); node != nil; node = node.Next() {
		w := node.Value.newest.Load()
		// A row that was inserted and deleted again is killed too, so that its key stays locked.
		if w != nil && (w.hides || w.row == "") {
			kills.AppendRow([]vector.Datum{vector.StrDatum(node.Key)})
		}
		if w != nil && w.row != "" {
			decoder.Append(puts, node.Key, w.row, schema.Stamp{})
		}
	}
	r := new(run)
	var claims []lock.KeySet
	mode := removalLock(s, false)
	if kills.Rows > 0 {
		if r.kills, err = t.writePart(id, keysOnly, kills, vector.Sequence(nil, 0, kills.Rows)); err != nil {
			return err
		}
		claims = append(claims, r.kills)
	}
	if puts.Rows > 0 {
		if r.puts, err = t.writePart(id, s, puts, vector.Sequence(nil, 0, puts.Rows)); err != nil {
			return err
		}
		claims = append(claims, r.puts)
	}
	if mode != 0 {
		written := func(key string) bool { return o.memory.find(key, newest) != nil }
		t.Locks.Escalate(uint64(id), claims, mode|lock.ForNoKeyUpdate, t.savepointLocks, written)
	}
	t.addRun(id, r)
	return nil
}
