package kv

import (
	"errors"
	"fmt"
	"slices"
)

// ErrSerialization refuses to commit a serializable transaction that read something which has since changed.
var ErrSerialization = errors.New("rows read by the transaction have changed")

// ErrNoTable refuses to commit a change to a table that does not exist.
var ErrNoTable = errors.New("the table no longer exists")

// Commit makes the transaction's writes durable and visible. Whatever it returns, the transaction has ended.
func (t *Txn) Commit() error {
	defer t.end()
	if len(t.overlays) == 0 && len(t.definitions) == 0 {
		t.committed()
		return nil
	}
	if err := t.buildRecord(); err != nil {
		return err
	}
	r := t.record
	if len(r.Rows)+len(r.Bulk)+len(r.Tables)+len(r.Catalog) == 0 {
		t.committed()
		return nil
	}
	if len(r.Rows) > 0 && t.store.diskFull.Load() {
		return ErrDiskFull
	}
	if err := t.store.submit(&t.request); err != nil {
		return err
	}
	t.files = slices.DeleteFunc(t.files, func(p *part) bool { return p.serial != 0 })
	return nil
}

func (t *Txn) committed() {
	if t.OnCommit != nil {
		t.OnCommit()
	}
}

// buildRecord does all the work of a commit that needs no turn as the committer.
func (t *Txn) buildRecord() error {
	r := &Record{}
	t.record = r
	for _, def := range t.definitions {
		if def.table.Table == 0 {
			r.Catalog = append(r.Catalog, def.catalog)
			continue
		}
		r.Tables = append(r.Tables, def.table)
		if def.table.Schema == nil {
			delete(t.overlays, def.table.Table)
		}
	}
	r.Rows = make([]RowChange, 0, t.memoryRows)
	for id, o := range t.overlays {
		if len(o.runs) == 0 {
			r.Rows = o.memory.appendChanges(r.Rows, id)
			continue
		}
		if err := t.spill(id); err != nil {
			return err
		}
		for _, run := range t.overlays[id].runs {
			r.Bulk, t.runs = append(r.Bulk, BulkChange{Table: id, Span: run.span()}), append(t.runs, run)
		}
	}
	if len(t.runs) == 0 {
		return nil
	}
	latest := t.store.acquire()
	defer latest.release()
	_, err := t.findBulkVictims(latest)
	return err
}

// A hotVictim is a hot row that a big write replaces or deletes.
type hotVictim struct {
	key string
	place
}

// findBulkVictims finds what each run kills. Positions in parts stay cached in the run; hot rows are returned.
func (t *Txn) findBulkVictims(in *Snapshot) ([][]hotVictim, error) {
	hot := make([][]hotVictim, len(t.runs))
	for i, r := range t.runs {
		if r.kills == nil {
			continue
		}
		id := t.record.Bulk[i].Table
		table := in.table(id)
		parts := slices.Clone(table.parts)
		for j, earlier := range t.runs[:i] {
			if t.record.Bulk[j].Table == id && earlier.puts != nil {
				parts = append(parts, earlier.puts)
			}
		}
		for _, p := range parts {
			if _, err := r.victimsIn(p); err != nil {
				return nil, err
			}
		}
		for _, g := range table.hot {
			for node := range g.rows.Within(r.kills.span()) {
				v := node.Value.at(newest)
				if v == nil {
					continue
				}
				if killed, err := r.kills.Contains(node.Key); err != nil {
					return nil, err
				} else if killed {
					hot[i] = append(hot[i], hotVictim{node.Key, place{row: v.row, generation: g, version: v}})
				}
			}
		}
	}
	return hot, nil
}

// checkTablesExist makes sure that each table that the commit alters, or writes without creating it, is still there.
func (t *Txn) checkTablesExist(in *Snapshot) error {
	for _, change := range t.record.Tables {
		if change.Schema != nil && t.snapshot != nil && t.snapshot.Has(change.Table) && !in.Has(change.Table) {
			return fmt.Errorf("table %d: %w", change.Table, ErrNoTable)
		}
	}
	for id := range t.overlays {
		if !in.Has(id) && !t.Defines(id) {
			return fmt.Errorf("table %d: %w", id, ErrNoTable)
		}
	}
	return nil
}

// commit adds a transaction to the draft. Everything that can fail comes before the first change.
func (d *draft) commit(t *Txn) (err error) {
	r := t.record
	if t.Isolation == Serializable && t.snapshot != nil && t.reads.changedBetween(d.store, t.snapshot, d.next) {
		return ErrSerialization
	}
	if err := t.checkTablesExist(d.next); err != nil {
		return err
	}
	catalog := d.next.Catalog
	if len(r.Catalog) > 0 {
		if catalog, err = catalog.Apply(r.Catalog); err != nil {
			return err
		}
	}
	defer func() { clear(d.places) }()
	d.places = slices.Grow(d.places[:0], len(r.Rows))[:len(r.Rows)]
	for i := range r.Rows {
		if change := &r.Rows[i]; change.Old != "" {
			if d.places[i], err = d.next.table(change.Table).find(change.Key, newest); err != nil {
				return err
			}
		}
	}
	hotVictims, err := t.findBulkVictims(d.next)
	if err != nil {
		return err
	}

	r.Stamp, d.next.Catalog = d.stamp(), catalog
	for _, change := range r.Catalog {
		d.changeCatalog(change)
	}
	for _, change := range r.Tables {
		d.changeTable(change)
	}
	for i := range r.Rows {
		change := &r.Rows[i]
		table := d.next.tables[change.Table]
		table.lastCommit.Store(r.Commit)
		if at := &d.places[i]; at.found() {
			d.killRow(table, change.Key, at, change.New != "")
		}
		if change.New != "" {
			d.putRow(table, change.Key, change.New, r.Stamp)
		}
	}
	for i, run := range t.runs {
		d.installRun(r, &r.Bulk[i], run, hotVictims[i])
	}
	d.store.history.add(r, d.horizon)
	return nil
}

func (d *draft) installRun(r *Record, change *BulkChange, run *run, hotVictims []hotVictim) {
	t := d.revise(change.Table)
	t.lastCommit.Store(r.Commit)
	for _, victim := range hotVictims {
		if victim.version.deadAt.Load() == 0 { // An earlier run may have killed it.
			d.killRow(t, victim.key, &victim.place, false)
			change.RemovedHot = append(change.RemovedHot, RowChange{Table: t.id, Key: victim.key, Old: victim.row})
		}
	}
	change.Removed = map[string]RowSet{}
	for _, p := range t.parts {
		if victims := run.victims[p]; victims != nil {
			change.Removed[p.Path] = d.killSettledRows(t, p, victims, r.Commit)
		}
	}
	if p := run.puts; p != nil {
		p.Stamp, p.Newest, change.Added = r.Stamp, r.Commit, p.Path
		d.replaceParts(t, nil, []*part{p})
	}
	d.store.requestTiering()
}
