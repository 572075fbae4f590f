package kv

import (
	"context"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/radix"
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
	killed, order := radix.Keys(w.keys(w.before))
	if w.before != nil {
		if r.kills, err = t.writeKeys(killed); err != nil {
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
	if keysStay {
		r.puts, err = w.writeNewRows(order)
	} else if w.after != nil {
		err = w.addNewKeys(ctx, r, killed)
	}
	if err == nil {
		t.addRun(w.id, r)
	}
	return err
}

func (w *Writer) writeNewRows(order []int32) (*part, error) {
	if !w.schema.Index && !w.KeepVersions {
		for _, id := range []schema.ColumnID{schema.Version, schema.UpdatedAt} {
			w.after.Cols[len(w.schema.Columns)+int(id-schema.RowID)].Fill(vector.Null, w.rows)
		}
	}
	return w.txn.writePart(w.id, w.schema, &vector.Batch{Cols: w.after.Cols[:w.keyColumn+1], Rows: w.rows}, order)
}

// addNewKeys gives a run its new rows, when their keys are not just those that it has killed.
func (w *Writer) addNewKeys(ctx context.Context, r *run, killed []string) (err error) {
	added, order := radix.Keys(w.keys(w.after))
	for i := 1; i < len(added); i++ {
		if added[i] == added[i-1] {
			return duplicateKey(w.after, int(order[i]))
		}
	}
	if r.puts, err = w.writeNewRows(order); err != nil {
		return err
	}
	var vacated []string
	if w.schema.Contended {
		vacated, err = w.reserveAll(ctx, r.puts, added, order, killed)
	} else if w.mayRepeatEntries() {
		vacated = added
	}
	if err == nil && len(vacated) > 0 {
		// The snapshot still shows rows under these keys, so the run must hide them too.
		w.txn.reuseKey(w.id)
		r.kills, err = w.txn.writeKeys(slices.Compact(slices.Sorted(slices.Values(slices.Concat(killed, vacated)))))
	}
	return err
}

// reserveAll is Reserve for the new keys of a run. Those that the run also kills are free.
func (w *Writer) reserveAll(ctx context.Context, puts *part, added []string, order []int32, killed []string) (vacated []string, err error) {
	t := w.txn
	if err := t.Locks.Claim(ctx, uint64(w.id), puts, added, lock.Write); err != nil {
		return nil, err
	}
	latest := t.store.acquire()
	defer latest.release()
	if !t.mayHold(latest, w.id, puts.span()) {
		return nil, nil
	}
	for i, key := range added {
		if _, freed := slices.BinarySearch(killed, key); freed {
			continue
		}
		switch state, err := t.keyState(latest, w.id, key); {
		case err != nil:
			return nil, err
		case state >= Taken:
			return nil, duplicateKey(w.after, int(order[i]))
		case state == Vacated:
			vacated = append(vacated, key)
		}
	}
	return vacated, nil
}

// writeKeys writes a file of keys, which are in order.
func (t *Txn) writeKeys(keys []string) (*part, error) {
	rows := vector.NewBatch([]vector.Kind{vector.Bytes})
	rows.Reset(len(keys))
	copy(rows.Cols[0].Strings(), keys)
	return t.writePart(0, keysOnly, rows, vector.Sequence(nil, 0, len(keys)))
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
	puts := vector.NewBatch(schema.Kinds(columns))
	var kills []string
	for node := range o.memory.rows.Within(codec.Span{}) {
		w := node.Value.newest.Load()
		// A row that was inserted and deleted again is killed too, so that its key stays locked.
		if w != nil && (w.hides || w.row == "") {
			kills = append(kills, node.Key)
		}
		if w != nil && w.row != "" {
			decoder.Append(puts, node.Key, w.row, schema.Stamp{})
		}
	}
	r := new(run)
	if len(kills) > 0 {
		if r.kills, err = t.writeKeys(kills); err != nil {
			return err
		}
	}
	if puts.Rows > 0 {
		if r.puts, err = t.writePart(id, s, puts, vector.Sequence(nil, 0, puts.Rows)); err != nil {
			return err
		}
	}
	t.escalate(id, s, r, &o.memory)
	t.addRun(id, r)
	return nil
}

// escalate trades the row locks of a spilled layer for claims on its run. They are no stronger than the locks were,
// since others may hold weaker ones on the same rows.
func (t *Txn) escalate(id TableID, s *schema.Table, r *run, spilled *memoryLayer) {
	mode := removalLock(s, true)
	if mode == 0 {
		return
	}
	if r.kills != nil {
		deleted := func(key string) bool { w := spilled.find(key, newest); return w != nil && w.row == "" }
		t.Locks.Escalate(uint64(id), []lock.KeySet{deletedKeys{r}}, mode|removalLock(s, false), t.savepointLocks, deleted)
	}
	if r.puts != nil {
		put := func(key string) bool { w := spilled.find(key, newest); return w != nil && w.row != "" }
		t.Locks.Escalate(uint64(id), []lock.KeySet{r.puts}, mode, t.savepointLocks, put)
	}
}

// deletedKeys are those that a run kills and does not put.
type deletedKeys struct{ run *run }

func (d deletedKeys) Contains(key string) (bool, error) {
	killed, err := d.run.kills.Contains(key)
	if !killed || d.run.puts == nil {
		return killed, err
	}
	put, err := d.run.puts.Contains(key)
	return !put, err
}
