package foreignkey

import (
	"slices"
	"strings"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
)

// requireUnique fails if two rows have one of the keys. It searches again until no commit can have come between the
// search and the locks that make its outcome last.
func (f *Enforcer) requireUnique(e event) error {
	e.keys = f.distinctKeys(e)
	query, err := f.prepare(e, bind.FindChildren)
	if err != nil {
		return err
	}
	for table := query.Table(); ; {
		commit, held := f.Txn.NewestCommit(), f.Txn.Locks.Mark()
		at, rivals, err := firstShared(query, e.keys)
		if err == nil && rivals == nil {
			err = f.lockValues(e, table.IndexWithOID(e.Key.Index).Storage)
		}
		// Locking a rival waits out a transaction that is changing it.
		for i := 0; i < len(rivals) && err == nil; i++ {
			err = lockRow(f.Host.Context(), f.Txn, table.Storage, rivals[i], lock.ForShare)
		}
		switch {
		case err != nil:
			return err
		case held != f.Txn.Locks.Mark() && f.Txn.ChangedAfter(table.Storage, commit):
		case rivals != nil:
			return f.violation(e, at)
		default:
			return nil
		}
	}
}

// firstShared returns the position of the first key that several rows have, and two of those rows. They are nil if there is none.
func firstShared(query Query, keys *vector.Batch) (first int, rivals []string, err error) {
	holders := make([]string, keys.Rows)
	err = query.Search(keys, true, func(found *vector.Batch) error {
		for i, row := range found.Cols[1].Strings()[:found.Rows] {
			if at := int(found.Cols[0].Ints[i]); !isMatch(holders[at]) {
				holders[at] = strings.Clone(row)
			} else if rivals == nil || at < first {
				first, rivals = at, []string{holders[at], strings.Clone(row)}
			}
		}
		return nil
	})
	return first, rivals, err
}

// lockValues keeps other transactions from passing their checks of the same keys. All lock in one order.
func (f *Enforcer) lockValues(e event, index kv.TableID) error {
	var builder codec.KeyBuilder
	encoded := vector.New(vector.Bytes)
	builder.Join(f.comparable(e), encoded)
	for _, value := range slices.Sorted(slices.Values(encoded.Strings())) {
		if err := lockRow(f.Host.Context(), f.Txn, index, value, lock.ForUpdate); err != nil {
			return err
		}
	}
	return nil
}
