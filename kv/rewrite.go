package kv

import (
	"context"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// A rewrite replaces a table's frozen generations and some of its parts with new parts that hold their live rows.
// Tiering, merging and purging are all this. Commits go on meanwhile, and the rows that they kill in the sources are
// marked in the new parts as these are installed.
type rewrite struct {
	store    *Store
	snapshot *Snapshot
	table    *table
	frozen   []*generation
	sources  []*part
	written  []*part
}

// rewrite returns how many rows of a table, not counting index entries, it moved out of Pebble.
func (s *Store) rewrite(ctx context.Context, id TableID, freeze, purge bool) (hotRows int64, err error) {
	if freeze {
		err = s.edit(func(d *draft) error {
			if d.next.Has(id) {
				t := d.revise(id)
				t.freeze(t.active().number + 1)
			}
			return nil
		})
	}
	snapshot := s.acquire()
	defer snapshot.release()
	t := snapshot.tables[id]
	if t == nil || err != nil {
		return 0, err
	}
	r := &rewrite{store: s, snapshot: snapshot, table: t, frozen: t.hot[:len(t.hot)-1], sources: s.partsToRewrite(t, purge)}
	for i := 0; i < len(r.frozen) && !t.schema.Index; i++ {
		hotRows += r.frozen[i].live.Load()
	}
	if err = r.write(ctx); err == nil {
		// A trial run reads the keys that installing will need, so that commits do not wait for the disk.
		_, err = r.lateDeaths(nil)
	}
	if err == nil {
		err = s.edit(r.install)
	}
	s.removeParts(slices.DeleteFunc(r.written, func(p *part) bool { return p.serial != 0 }))
	return hotRows, err
}

func (r *rewrite) write(ctx context.Context) error {
	var scan Scan
	if err := scan.start(&View{snapshot: r.snapshot}, r.table.id, r.sources, r.frozen, codec.Span{}, nil); err != nil {
		return err
	}
	columns := append(r.table.schema.Stored(), schema.KeyColumn)
	reader := NewOrderedReader(columns, len(columns), false)
	reader.Attach(&scan)
	for more := true; more; {
		var err error
		if more, err = r.writePart(ctx, reader); err != nil {
			return err
		}
	}
	return nil
}

// writePart writes the reader's next rows as one part, if there are any.
func (r *rewrite) writePart(ctx context.Context, reader *OrderedReader) (more bool, err error) {
	var w *partWriter
	room := r.store.options.SegmentRows
	for more = true; more && room > 0 && err == nil; {
		var batch *vector.Batch
		if batch, err = reader.Next(min(room, vector.BatchRows)); err == nil {
			err = context.Cause(ctx)
		}
		if more = batch != nil; !more || batch.Rows == 0 || err != nil {
			continue
		}
		if w == nil {
			if w, err = r.store.createPart(r.table.id, r.table.schema); err != nil {
				return false, err
			}
		}
		err = w.Write(batch)
		room -= batch.Rows
	}
	if w == nil {
		return false, err
	}
	p, err := w.finish(err)
	if err != nil {
		return false, err
	}
	r.written = append(r.written, p)
	p.Run, p.Newest = r.written[0].file, r.snapshot.Commit
	return more, nil
}

// lateDeaths returns the positions in each new part of the rows killed since the snapshot, in the source parts and
// in the given generations.
func (r *rewrite) lateDeaths(generations []*generation) (map[*part]RowSet, error) {
	var keys []string
	for _, g := range generations {
		for _, death := range g.lateDeaths {
			if death.commit > r.snapshot.Commit {
				keys = append(keys, death.key)
			}
		}
	}
	for _, p := range r.sources {
		for _, pos := range p.diedAfter(r.snapshot.Commit) {
			key, err := p.KeyAt(pos)
			if err != nil {
				return nil, err
			}
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	dead := map[*part]RowSet{}
	for _, p := range r.written {
		dead[p] = make(RowSet, len(p.Blocks))
		for _, key := range keys {
			if pos, found, err := p.Find(key); err != nil {
				return nil, err
			} else if found {
				dead[p].add(p, pos)
			}
		}
	}
	return dead, nil
}

func (r *rewrite) install(d *draft) error {
	if !d.next.Has(r.table.id) {
		return nil
	}
	dead, err := r.lateDeaths(r.frozen)
	if err != nil {
		return err
	}
	t := d.revise(r.table.id)
	t.hot = slices.Clone(t.hot[len(r.frozen):])
	for _, g := range r.frozen {
		d.deleteAll(rowSpace, uint64(t.id), g.number)
	}
	d.replaceParts(t, r.sources, r.written)
	for p, rows := range dead {
		d.killSettledRows(t, p, rows, 0) // Every snapshot that has the part is newer than these deaths.
	}
	return nil
}
