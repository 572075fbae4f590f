package kv

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tarn/tarn/kv/schema"
)

// A draft is the next snapshot and the batch that makes it durable. Its methods change memory and batch together,
// and cannot fail.
type draft struct {
	store      *Store
	next       *Snapshot
	ownsTables bool
	batch      *pebble.Batch
	obsolete   []*part
	horizon    uint64
	time       int64

	key      []byte
	journals []*journal
	places   []place
}

// timeNow is the time as a Stamp holds it.
func timeNow() int64 {
	const secondsFrom1970To2000 = 946684800
	return time.Now().UnixMicro() - secondsFrom1970To2000*1e6
}

func (d *draft) begin(s *Store) {
	current := s.current.Load()
	d.store, d.batch, d.horizon = s, s.db.NewBatch(), s.retention.horizon.Load()
	d.next = &Snapshot{Commit: current.Commit, Catalog: current.Catalog, tables: current.tables, serial: current.serial + 1}
	d.ownsTables, d.obsolete = false, nil
}

// stamp numbers the next commit. Commit times rise strictly, even if the clock does not.
func (d *draft) stamp() schema.Stamp {
	d.next.Commit++
	d.time = max(timeNow(), d.time+1)
	return schema.Stamp{Commit: d.next.Commit, Time: d.time}
}

func (d *draft) must(err error) {
	if err != nil {
		d.store.options.Fatal(fmt.Errorf("cannot write the log: %w", err))
	}
}

func (d *draft) set(key, value []byte) { d.must(d.batch.Set(key, value, nil)) }

func (d *draft) setGob(key []byte, value any) {
	data, err := encodeGob(value)
	d.must(err)
	d.set(key, data)
}

func (d *draft) delete(key []byte) { d.must(d.batch.Delete(key, nil)) }

func (d *draft) deleteAll(space byte, numbers ...uint64) {
	d.flushJournals() // Some may lie in the range.
	start, end := keyRange(space, numbers...)
	d.must(d.batch.DeleteRange(start, end, nil))
}

func (d *draft) tables() map[TableID]*table {
	if !d.ownsTables {
		d.next.tables, d.ownsTables = maps.Clone(d.next.tables), true
	}
	return d.next.tables
}

// revise returns a copy of a table that only the draft has.
func (d *draft) revise(id TableID) *table {
	t := *d.next.tables[id]
	d.tables()[id] = &t
	return &t
}

func (d *draft) changeTable(change TableChange) {
	id, t := uint64(change.Table), d.next.tables[change.Table]
	if change.Schema != nil {
		if t == nil {
			d.tables()[change.Table] = newTable(change.Table, change.Schema)
		} else {
			d.revise(change.Table).schema = change.Schema
		}
		d.setGob(appendKey(nil, schemaSpace, id), change.Schema)
		return
	}
	d.delete(appendKey(nil, counterSpace, id))
	if t != nil {
		t.lastCommit.Store(d.next.Commit)
		delete(d.tables(), change.Table)
		d.obsolete = append(d.obsolete, t.parts...)
		d.delete(appendKey(nil, schemaSpace, id))
		for _, space := range []byte{rowSpace, segmentSpace, deadSpace} {
			d.deleteAll(space, id)
		}
	}
}

func (d *draft) changeCatalog(change CatalogChange) {
	if key := append(appendKey(nil, catalogSpace), change.Key...); change.Value == nil {
		d.delete(key)
	} else {
		d.set(key, change.Value)
	}
}

func (d *draft) journalRow(t *table, g *generation, key, row string, stamp schema.Stamp) {
	changes := d.journal(&g.journal, rowSpace, t.id, g.number)
	*changes = appendRowChange(*changes, key, row, stamp)
}

func (d *draft) putRow(t *table, key, row string, stamp schema.Stamp) {
	g := t.active()
	g.put(key, row, stamp, d.horizon)
	d.journalRow(t, g, key, row, stamp)
	if g.bytes.Load() >= d.store.options.HotBytes {
		d.store.requestTiering()
	}
}

// killRow ends a row's life. If overwritten is set, a new version of the key is about to be put.
func (d *draft) killRow(t *table, key string, at *place, overwritten bool) {
	if at.part != nil {
		d.killSettled(t, at.part, at.pos.Block(), deadMarks{commit: d.next.Commit, row: at.pos.Row()})
		return
	}
	at.generation.kill(key, at.version, d.next.Commit)
	if !overwritten || at.generation != t.active() {
		d.journalRow(t, at.generation, key, "", schema.Stamp{})
		if at.generation.deleted.Add(1); at.generation.slowsScans() {
			d.store.requestTiering()
		}
	}
}

// killSettled marks live rows of one block of a part.
func (d *draft) killSettled(t *table, p *part, block int, m deadMarks) {
	p.kill(block, m, d.horizon)
	marks := d.journal(&p.journal, deadSpace, t.id, p.file)
	*marks = appendDeadMarks(*marks, block, m)
}

// killSettledRows marks those of some rows that are live, and returns them.
func (d *draft) killSettledRows(t *table, p *part, rows RowSet, commit uint64) RowSet {
	live := make(RowSet, len(rows))
	for block, bits := range rows {
		if len(bits) == 0 {
			continue
		}
		live[block] = p.deadAsOf(block, 0, p.Blocks[block].Rows, newest, nil).ensure(p.Blocks[block].Rows)
		for i, dead := range live[block] {
			live[block][i] = bits[i] &^ dead
		}
		d.killSettled(t, p, block, deadMarks{commit: commit, many: live[block]})
	}
	return live
}

// replaceParts changes the parts of a table that the draft has revised.
func (d *draft) replaceParts(t *table, removed, added []*part) {
	t.parts = slices.DeleteFunc(slices.Concat(t.parts, added), func(p *part) bool { return slices.Contains(removed, p) })
	slices.SortStableFunc(t.parts, comparePartsByKey)
	for _, p := range removed {
		d.delete(appendKey(nil, segmentSpace, uint64(t.id), p.file))
		d.deleteAll(deadSpace, uint64(t.id), p.file)
	}
	for _, p := range added {
		p.serial = d.next.serial
		d.setGob(appendKey(nil, segmentSpace, uint64(t.id), p.file), manifestEntry{p.Meta, p.origin})
	}
	d.obsolete = append(d.obsolete, removed...)
}
