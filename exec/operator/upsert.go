package operator

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/rowwriter"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

var errAffectsRowTwice = pgerror.New(pgerror.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")

// upsert is INSERT … ON CONFLICT. It writes row by row, since each must see those before it.
type upsert struct {
	*Program
	plan              *plan.OnConflict
	table             kv.TableID
	inserter, updater *rowwriter.Writer
	proposed          slicer

	// entries has a lookup for each arbiter that is an index.
	entries         []*kv.Lookup
	rows            *kv.Lookup
	entry, existing *vector.Batch
	both            vector.Batch // The existing row, then the proposed one.
	where           expr.Predicate
	new             expr.List
}

func (b builder) upsert(n *plan.Modify, inserter *rowwriter.Writer) *upsert {
	t, conflict := n.Target, n.OnConflict
	c := b.compiler.Over(slices.Concat(t.Row, conflict.Excluded))
	config := b.writerConfig(t)
	config.Unchanged = unchanged(t, b.query.Columns.Refs(t.Row), conflict.New)
	u := &upsert{
		Program: b.Program, plan: conflict, table: t.Table.Storage, inserter: inserter, updater: rowwriter.New(config),
		rows:  kv.NewLookup(t.Table.Storage, append(t.Schema.Stored(), schema.KeyColumn)),
		entry: vector.NewBatch([]vector.Kind{vector.Bytes}), existing: b.newBatch(t.Row), new: c.List(conflict.New),
	}
	if conflict.Where != nil {
		u.where = c.Predicate(conflict.Where.Conjuncts())
	}
	for _, key := range conflict.Arbiters {
		u.entries = append(u.entries, kv.NewLookup(key.Index.Storage, catalog.IndexSchema(key.Index).Columns))
	}
	return u
}

func (u *upsert) write(values *vector.Batch, report func(*vector.Batch) error) error {
	u.proposed.load(values)
	for row := u.proposed.take(1); row != nil; row = u.proposed.take(1) {
		row, err := u.inserter.Prepare(row, nil)
		if err == nil {
			row, err = u.writeRow(row)
		}
		if err == nil && row != nil {
			err = report(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func keyOf(row *vector.Batch) string { return row.Cols[len(row.Cols)-1].Get(0).Str }

// writeRow returns the row as written, or nil if nothing was.
func (u *upsert) writeRow(row *vector.Batch) (*vector.Batch, error) {
	unreserved := u.Txn.Locks.Mark()
	for i, arbiter := range u.plan.Arbiters {
		key, err := u.inserter.UniqueKey(arbiter, row)
		state := kv.Vacant
		if storage := arbiter.Index.Storage; err == nil && arbiter.Index.Primary {
			state, err = u.Txn.Reserve(u.Ctx, u.table, key)
		} else if err == nil && key != "" {
			state, err = u.Txn.Reserve(u.Ctx, storage, key)
		}
		if state >= kv.Taken {
			// The row will not be inserted. To keep its keys would block, or deadlock with, whoever has locked the one that is there.
			u.Txn.Locks.ReleaseTo(unreserved)
		}
		switch {
		case err != nil:
			return nil, err
		case state == kv.TakenUnseen && (u.plan.New != nil || u.Txn.Isolation != kv.ReadCommitted):
			return nil, u.Txn.NoteStale()
		case state >= kv.Taken:
			return u.resolve(i, key, row)
		}
	}
	return row, u.flush(u.inserter, nil, row)
}

func (u *upsert) flush(w *rowwriter.Writer, before, after *vector.Batch) error {
	if u.plan.New != nil {
		u.firstChange(rowID{u.table, keyOf(after)})
	}
	if err := w.Write(before, after); err != nil {
		return err
	}
	return w.Flush()
}

// resolve deals with a row whose key, under one of the arbiters, is taken.
func (u *upsert) resolve(arbiter int, key string, proposed *vector.Batch) (*vector.Batch, error) {
	// Reading the row, even to do nothing, makes the transaction depend on it.
	if found, err := u.readExisting(arbiter, key); !found || u.plan.New == nil {
		return nil, err
	}
	if u.Txn.Masks(u.table) {
		// The entry may be that of a deleted row, whose key the transaction has given to another.
		if held, err := u.inserter.UniqueKey(u.plan.Arbiters[arbiter], u.existing); err != nil {
			return nil, err
		} else if held != key {
			return nil, u.Txn.NoteStale()
		}
	}
	key = keyOf(u.existing)
	if _, again := u.changed[rowID{u.table, key}]; again {
		return nil, errAffectsRowTwice
	}
	if err := u.Txn.LockRow(u.Ctx, u.table, key, lock.ForNoKeyUpdate, true); err != nil || u.Txn.Stale() {
		return nil, err
	}
	u.both.Cols, u.both.Rows = append(append(u.both.Cols[:0], u.existing.Cols...), proposed.Cols...), 1
	if passed, err := u.where.Select(&u.both); len(passed) == 0 {
		return nil, err
	}
	row, err := u.new.Eval(&u.both, nil)
	if _, overtaken := u.changed[rowID{u.table, key}]; overtaken || err != nil {
		return nil, err // A WITH query that the new values read may have changed the row first.
	}
	if row, err = u.updater.Prepare(row, u.existing); err != nil {
		return nil, err
	}
	return row, u.flush(u.updater, u.existing, row)
}

func (u *upsert) readExisting(arbiter int, key string) (found bool, err error) {
	view := u.Txn.OpenView() // Unlike the statement's own, it has the rows written so far.
	defer view.Close()
	if !u.plan.Arbiters[arbiter].Index.Primary {
		u.entry.Reset(0)
		if found, err := u.entries[arbiter].Append(&view, codec.Bytes(key), u.entry); !found {
			return false, err
		}
		key = keyOf(u.entry)
	}
	u.existing.Reset(0)
	return u.rows.Append(&view, codec.Bytes(key), u.existing)
}
