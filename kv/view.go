package kv

import (
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// A View is what one statement reads: a snapshot, and its transaction's writes from before the statement began.
// Any number of goroutines may read through it, while the transaction is not writing.
type View struct {
	txn      *Txn
	snapshot *Snapshot
	mark     Mark
	// unrecorded keeps its reads out of the read set.
	unrecorded bool
}

// OpenView returns the transaction's present view, which must be closed.
func (t *Txn) OpenView() View {
	t.snapshot.refs.Add(1)
	return View{txn: t, snapshot: t.snapshot, mark: t.Mark()}
}

// Close releases the view.
func (v *View) Close() {
	if v.snapshot != nil {
		v.snapshot.release()
		v.txn.Release(v.mark)
		v.snapshot = nil
	}
}

// Mark is the point in the transaction at which the view was opened.
func (v *View) Mark() Mark { return v.mark }

func (v *View) overlay(id TableID) *overlay {
	if v.txn == nil {
		return nil
	}
	return v.txn.overlays[id].asOf(v.mark.write)
}

// Superseded reports whether the transaction has written a key since the view was opened. It is ErrStale if that cannot
// be told, because an earlier write of the key has since been moved to disk.
func (v *View) Superseded(id TableID, key string) (bool, error) {
	now, then := v.txn.overlays[id], v.overlay(id)
	if _, written, err := now.find(key, newest); !written || err != nil {
		return false, err
	}
	if w := now.memory.find(key, newest); w != nil || now == then {
		return w != nil && w.number > v.mark.write, nil
	}
	_, earlier, err := then.find(key, v.mark.write)
	if earlier && err == nil {
		err = ErrStale
	}
	return true, err
}

func (v *View) noteRead(id TableID, span codec.Span, point bool) {
	if t := v.txn; t != nil && !v.unrecorded && (t.Isolation == Serializable || t.Isolation == SnapshotIsolation && !t.Pinned) {
		t.reads.add(id, span, point)
	}
}

// A Lookup reads some columns of rows by their keys.
type Lookup struct {
	table   TableID
	columns []schema.Column
	decoder *schema.Decoder
}

// NewLookup returns a lookup of columns, which may include system columns and the key.
func NewLookup(table TableID, columns []schema.Column) *Lookup {
	return &Lookup{table, columns, schema.NewDecoder(columns)}
}

// Append adds the row with this key to out, if there is one. It does not keep key.
func (l *Lookup) Append(v *View, key []byte, out *vector.Batch) (found bool, err error) {
	k := codec.String(key)
	v.noteRead(l.table, codec.Span{Lo: k}, true)
	at, written, err := v.overlay(l.table).find(k, v.mark.write)
	if !written {
		at, err = v.snapshot.table(l.table).find(k, v.snapshot.Commit)
	}
	if err != nil || !at.found() {
		return false, err
	}
	if k = ""; schema.Find(l.columns, schema.Key) >= 0 {
		k = string(key)
	}
	if at.part == nil {
		l.decoder.Append(out, k, at.row, at.stamp)
		return true, nil
	}
	row := out.Extend(1)
	for i, v := range out.Cols {
		if column := &l.columns[i]; column.ID == schema.Key {
			v.Strings()[row] = k
		} else if err := at.part.read(at.pos, column, v, row); err != nil {
			return false, err
		}
	}
	return true, nil
}

// TableSize describes where a table's rows are, as of the newest commit.
type TableSize struct {
	HotRows int64
	Files   []FileSize
}

// FileSize describes one segment.
type FileSize struct {
	Path                  string
	Rows, DeadRows, Bytes int64
}

// Size returns the size of a table.
func (s *Store) Size(id TableID) TableSize {
	t := s.current.Load().table(id)
	size := TableSize{HotRows: t.hotRows()}
	for _, p := range t.parts {
		size.Files = append(size.Files, FileSize{p.Path, int64(p.Rows), p.deadRows.Load(), p.Bytes})
	}
	return size
}

// EstimateRows returns about how many rows a table has, with the transaction's own. It counts as no read.
func (t *Txn) EstimateRows(id TableID) int64 {
	table := t.store.current.Load().table(id)
	rows := table.hotRows()
	for _, p := range table.parts {
		rows += p.liveRows()
	}
	if o := t.overlays[id]; o != nil {
		rows += int64(len(o.memory.log))
		for _, r := range o.runs {
			if r.puts != nil && r.kills == nil {
				rows += int64(r.puts.Rows)
			}
		}
	}
	return rows
}
