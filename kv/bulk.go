package kv

import (
	"cmp"
	"context"
	"slices"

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
	if w.after == nil {
		t.addRun(w.id, r)
		return nil
	}
	added := &newRows{rows: w.after, order: order}
	w.writeNewRows(added, keysStay)
	return w.finishRun(ctx, r, added, killed)
}

// newRows are those of a run, on their way to its file.
type newRows struct {
	rows  *vector.Batch
	order []int32
	// keys are in order. They are nil if they are just those that the run kills.
	keys []string
	file *part
	err  error
}

// writeNewRows touches nothing of the transaction's, so it may run beside it.
func (w *Writer) writeNewRows(n *newRows, keysStay bool) {
	if !keysStay {
		n.keys, n.order = radix.Keys(w.keys(n.rows))
	}
	for i := 1; i < len(n.keys) && w.schema.Contended; i++ {
		if n.keys[i] == n.keys[i-1] {
			n.err = duplicateKey(n.rows, int(n.order[i]))
			return
		}
	}
	if !w.schema.Index && !w.KeepVersions {
		for _, id := range []schema.ColumnID{schema.Version, schema.UpdatedAt} {
			n.rows.Cols[len(w.schema.Columns)+int(id-schema.RowID)].Fill(vector.Null, n.rows.Rows)
		}
	}
	n.file, n.err = w.txn.store.writePart(w.id, w.schema, &vector.Batch{Cols: n.rows.Cols[:w.keyColumn+1], Rows: n.rows.Rows}, n.order)
}

// FlushAhead is Flush in the middle of a statement. Rows that are only inserted are written while it goes on, and are
// checked at the next flush.
func (w *Writer) FlushAhead(ctx context.Context) error {
	// However few an index's entries are, they must not be checked before their rows: see mayRepeatEntries.
	few := w.rows == 0 || w.rows < w.txn.store.options.BulkRows && !w.schema.Index
	if few || w.before != nil || w.parked != nil || w.txn.stale {
		return w.Flush(ctx)
	}
	spare := vector.NewBatch(w.after.Kinds())
	if w.ahead != nil {
		spare = w.ahead.rows
	}
	if err := w.catchUp(ctx); err != nil {
		return err
	}
	n := &newRows{rows: w.after}
	w.ahead, w.after, w.bulk = n, spare, true
	w.clear()
	w.writing.Go(func() { w.writeNewRows(n, false) })
	return nil
}

// catchUp finishes the run that was written ahead, if there is one.
func (w *Writer) catchUp(ctx context.Context) error {
	n := w.ahead
	if w.ahead = nil; n == nil {
		return nil
	}
	w.writing.Wait()
	n.err = cmp.Or(n.err, w.txn.spill(w.id))
	return w.finishRun(ctx, new(run), n, nil)
}

// finishRun gives a run its new rows, and the transaction the run.
func (w *Writer) finishRun(ctx context.Context, r *run, n *newRows, killed []string) (err error) {
	if r.puts, err = n.file, n.err; r.puts != nil {
		w.txn.files = append(w.txn.files, r.puts)
	}
	if err == nil && n.keys != nil {
		err = w.addNewKeys(ctx, r, n, killed)
	}
	if err == nil {
		w.txn.addRun(w.id, r)
	}
	return err
}

func (w *Writer) addNewKeys(ctx context.Context, r *run, n *newRows, killed []string) (err error) {
	var vacated []string
	if w.schema.Contended {
		vacated, err = w.reserveAll(ctx, n, killed)
	} else if w.mayRepeatEntries() {
		vacated = n.keys
	}
	if err == nil && len(vacated) > 0 {
		// The snapshot still shows rows under these keys, so the run must hide them too.
		w.txn.reuseKey(w.id)
		r.kills, err = w.txn.writeKeys(slices.Compact(slices.Sorted(slices.Values(slices.Concat(killed, vacated)))))
	}
	return err
}

// reserveAll is Reserve for the new keys of a run. Those that the run also kills are free.
func (w *Writer) reserveAll(ctx context.Context, n *newRows, killed []string) (vacated []string, err error) {
	t, puts, added := w.txn, n.file, n.keys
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
			return nil, duplicateKey(n.rows, int(n.order[i]))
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
