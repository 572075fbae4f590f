package kv

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

func accounts(s *Store, numbers ...int64) *vector.Batch {
	var rows []row
	for _, n := range numbers {
		rows = append(rows, row{{Int: n}, {Int: 1}, {Int: s.NewRowIDs(1)}, vector.Null, vector.Null, vector.Null, {Str: accountKey(n)}})
	}
	return batchOf(ledgerSchema, rows)
}

func TestRunsWrittenAheadRefuseDuplicates(t *testing.T) {
	const repeated = 12
	for name, runs := range map[string][][]int64{
		"within a run":          {{10, 11}, {repeated, 13, repeated}, {14, 15}},
		"in neighbouring runs":  {{10, repeated}, {repeated, 13}, {14, 15}},
		"in the first and last": {{10, repeated}, {14, 15}, {16, 17}, {11, repeated}},
		"in a short last run":   {{10, repeated}, {repeated}},
		"in a short first run":  {{repeated}, {10, repeated}},
	} {
		t.Run(name, func(t *testing.T) {
			s := openStore(t, Options{BulkRows: 2})
			l, txn := newLedger(t, s, 4, 100), s.NewTxn(1)
			w := txn.NewWriter(TableID(l), ledgerSchema)
			err := statement(txn, func(*View) error {
				defer w.Reset()
				for _, run := range runs {
					w.Add(nil, accounts(s, run...))
					if err := w.FlushAhead(t.Context()); err != nil {
						return err
					}
				}
				return w.Flush(t.Context())
			})
			var duplicate *DuplicateKeyError
			require.ErrorAs(t, err, &duplicate)
			require.EqualValues(t, repeated, duplicate.Row[0].Int)
			txn.Rollback()
			requireNoStrayFiles(t, s)
		})
	}
}

func TestAbandonedRunLeavesNoFile(t *testing.T) {
	s := openStore(t, Options{BulkRows: 2})
	l, txn := newLedger(t, s, 4, 100), s.NewTxn(1)
	w := txn.NewWriter(TableID(l), ledgerSchema)
	require.NoError(t, statement(txn, func(*View) error {
		defer w.Reset()
		w.Add(nil, accounts(s, 10, 11))
		return w.FlushAhead(t.Context())
	}))
	txn.Rollback()
	requireNoStrayFiles(t, s)
}

// A partial index may have too few entries for a run, while its table's rows are written ahead.
func TestRunWrittenAheadHidesTheIndexEntryOfAVacatedKey(t *testing.T) {
	s := openStore(t, Options{BulkRows: 2})
	l, a, b := newLedger(t, s, 4, 100), s.NewTxn(1), s.NewTxn(2)
	index, entries := TableID(s.NewID()), []row{{{Str: "entry"}}}
	indexSchema := &schema.Table{Index: true}
	b.DefineTable(index, indexSchema)
	commitAfter(t, b, writeRows(b, index, indexSchema, nil, entries))
	checkpoint(t, s)
	a.Isolation = SnapshotIsolation
	a.StartStatement()
	a.Pinned = true
	commitAfter(t, b, errors.Join(l.close(b, 0, 1), writeRows(b, index, indexSchema, entries, nil)))

	rows, keys := a.NewWriter(TableID(l), ledgerSchema), a.NewWriter(index, indexSchema)
	rows.Add(nil, accounts(s, 0, 10))
	keys.Add(nil, batchOf(indexSchema, entries))
	ctx := t.Context()
	require.NoError(t, errors.Join(rows.FlushAhead(ctx), keys.FlushAhead(ctx), rows.Flush(ctx), keys.Flush(ctx)))
	for range 2 {
		require.Equal(t, entries, scanIndex(t, a, index))
		require.NoError(t, a.Commit())
	}
}
