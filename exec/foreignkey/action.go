package foreignkey

import (
	"strings"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
)

// act deletes or updates the children of keys that have gone, and returns the events that this causes.
func (f *Enforcer) act(e event) (caused []event, err error) {
	task := bind.ActOnDelete
	if e.change == updated {
		task = bind.ActOnUpdate
	}
	query, err := f.prepare(e, task)
	if err == nil && !f.Txn.Current(query.Table().Storage) {
		err = f.requireChildrenSeen(e)
	}
	if err != nil || f.Txn.Stale() {
		return nil, err
	}
	err = query.Change(e.keys, func(changes *Changes) {
		for _, next := range changes.appendEvents(nil) {
			caused = append(caused, next.detached())
		}
	})
	if err == nil && !f.Txn.Stale() && e.action() == catalog.SetDefault {
		// A child whose default is the very key that went has not changed, so nothing else would check it.
		err = f.requireNoChildren(e)
	}
	return caused, err
}

// requireChildrenSeen makes the statement stale if the newest commit has a child that the snapshot does not.
func (f *Enforcer) requireChildrenSeen(e event) error {
	query, err := f.prepare(e, bind.FindChildren)
	if err != nil {
		return err
	}
	table := query.Table().Storage
	return query.Search(e.keys, true, func(found *vector.Batch) (err error) {
		if !f.Txn.Snapshot().Has(table) {
			return f.stale()
		}
		for i := 0; i < found.Rows && err == nil; i++ {
			err = f.Txn.LockRow(f.Host.Context(), table, strings.Clone(found.Cols[1].Get(i).Str), lock.ForNoKeyUpdate, true)
		}
		return err
	})
}
