package kv

import (
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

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
