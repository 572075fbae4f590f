package kv

import (
	"bytes"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
)

// recovery rebuilds the first snapshot from Pebble.
type recovery struct {
	*Store
	snapshot *Snapshot
	parts    map[uint64]*part
	catalog  []CatalogChange
}

func (s *Store) recover() (err error) {
	r := recovery{Store: s, snapshot: &Snapshot{tables: map[TableID]*table{}}, parts: map[uint64]*part{}}
	s.lastID.Store(FirstID - 1)
	for _, step := range []struct {
		space byte
		load  func(key, value []byte) error
	}{
		{positionSpace, r.loadPosition}, {catalogSpace, r.loadCatalogEntry}, {schemaSpace, r.loadSchema},
		{segmentSpace, r.loadSegment}, {deadSpace, r.loadDeadMarks}, {rowSpace, r.loadRows},
	} {
		if err := s.each(step.space, step.load); err != nil {
			return err
		}
	}
	for _, t := range r.snapshot.tables {
		slices.SortFunc(t.parts, comparePartsByKey)
	}
	if r.snapshot.Catalog, err = s.options.Catalog.Apply(r.catalog); err != nil {
		return err
	}
	s.history.first = r.snapshot.Commit + 1
	s.publish(r.snapshot, nil)
	return s.removeOrphans(r.parts)
}

// each visits the entries of one space of Pebble in key order.
func (s *Store) each(space byte, visit func(key, value []byte) error) error {
	start, end := keyRange(space)
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: start, UpperBound: end})
	if err != nil {
		return err
	}
	for it.First(); it.Valid() && err == nil; it.Next() {
		err = visit(it.Key(), it.Value())
	}
	return errors.Join(err, it.Close())
}

func (r *recovery) loadPosition(_, value []byte) error {
	r.snapshot.Commit = keyNumber(value, 0)
	r.lastID.Store(keyNumber(value, 1))
	r.lastRowID.Store(keyNumber(value, 2))
	return nil
}

func (r *recovery) loadCatalogEntry(key, value []byte) error {
	r.catalog = append(r.catalog, CatalogChange{keyName(key, 0), bytes.Clone(value)})
	return nil
}

func (r *recovery) loadSchema(key, value []byte) error {
	t := newTable(TableID(keyNumber(key, 0)), new(schema.Table))
	r.snapshot.tables[t.id] = t
	return decodeGob(value, t.schema)
}

func (r *recovery) tableOf(key []byte) *table { return r.snapshot.tables[TableID(keyNumber(key, 0))] }

func (r *recovery) loadSegment(key, value []byte) error {
	var entry manifestEntry
	if err := decodeGob(value, &entry); err != nil {
		return err
	}
	t, file := r.tableOf(key), keyNumber(key, 1)
	p := r.openPart(file, r.segmentPath(t.id, t.schema, file), entry)
	t.parts, r.parts[file] = append(t.parts, p), p
	r.lastFile.Store(max(r.lastFile.Load(), file))
	return nil
}

func (r *recovery) loadDeadMarks(key, value []byte) error {
	r.parts[keyNumber(key, 1)].replay(codec.String(value))
	return nil
}

func (r *recovery) loadRows(key, value []byte) error {
	t, number := r.tableOf(key), keyNumber(key, 1)
	if t.active().bytes.Load() == 0 {
		t.active().number = number
	} else if t.active().number != number {
		t.freeze(number)
	}
	t.active().replay(string(value))
	return nil
}
