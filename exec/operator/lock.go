package operator

import (
	"errors"
	"strings"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// lockRows locks just the rows that are wanted, so that a LIMIT above it limits the locks too.
type lockRows struct {
	*Program
	input  Operator
	locks  []plan.RowLock
	keys   expr.List
	rows   slicer
	locked []int32
	memory *Lease
	out    *vector.Batch
}

func (b builder) lockRows(n *plan.LockRows) Operator {
	var keys []*plan.Expr
	n.Exprs(func(e **plan.Expr) { keys = append(keys, *e) })
	return &lockRows{Program: b.Program, input: b.build(n.Input), locks: n.Locks, keys: b.over(n.Input).List(keys), out: b.newBatch(n.Output()), memory: b.lease()}
}

func (l *lockRows) Open() error {
	l.rows.load(nil)
	return l.input.Open()
}

func (l *lockRows) Next(want int) (*vector.Batch, error) {
	for {
		batch, err := l.rows.pull(l.input, want)
		if batch == nil {
			return nil, err
		}
		keys, err := l.keys.Eval(batch, nil)
		l.locked = l.locked[:0]
		for row := 0; row < batch.Rows && err == nil; row++ {
			var locked bool
			if locked, err = l.lock(keys, row); locked {
				l.locked = append(l.locked, int32(row))
			}
		}
		if err == nil {
			err = l.memory.grow(len(l.locked) * len(l.locks) * lockedRowBytes)
		}
		if err != nil {
			return nil, err
		}
		if len(l.locked) > 0 {
			return keep(batch, l.locked, l.out), nil
		}
	}
}

func (l *lockRows) lock(keys *vector.Batch, row int) (locked bool, err error) {
	for i, want := range l.locks {
		key := strings.Clone(keys.Cols[i].Get(row).Str)
		if l.Interleaved {
			// As in PostgreSQL, a row that a later statement has changed is no longer there to lock.
			if gone, err := l.view.Superseded(want.Table.Storage, key); gone || err != nil {
				return false, err
			}
		}
		err := l.Txn.LockRow(l.Ctx, want.Table.Storage, key, want.Mode, want.Policy == plan.Wait)
		switch {
		case errors.Is(err, lock.ErrBusy) && want.Policy == plan.SkipLocked:
			return false, nil
		case errors.Is(err, lock.ErrBusy):
			return false, pgerror.New(pgerror.LockNotAvailable, `could not obtain lock on row in relation "%s"`, want.Table.Name)
		case err != nil:
			return false, err
		case l.Interleaved && l.Txn.Stale():
			return false, kv.ErrStale // The client has seen rows, so it cannot run again.
		}
	}
	return true, nil
}
