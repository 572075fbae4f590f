package kv

import (
	"context"
	"log/slog"
	"maps"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

const testDir = "data"

type mapCatalog map[string]string

func (c mapCatalog) Apply(changes []CatalogChange) (Catalog, error) {
	next := maps.Clone(c)
	for _, change := range changes {
		if next[change.Key] = string(change.Value); change.Value == nil {
			delete(next, change.Key)
		}
	}
	return next, nil
}

// testOptions completes options with a file system in memory, unless they have one, and a log that fails the test.
func testOptions(t *testing.T, options Options) Options {
	if options.FS == nil {
		options.FS = vfs.NewMem()
	}
	options.Catalog = mapCatalog{}
	if options.Log == nil {
		options.Log = slog.New(slog.NewTextHandler(failOnWrite{t}, &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	return options
}

type failOnWrite struct{ t *testing.T }

func (w failOnWrite) Write(p []byte) (int, error) {
	w.t.Errorf("the store logged: %s", p)
	return len(p), nil
}

func openStore(t *testing.T, options Options) *Store {
	s, err := Open(testDir, testOptions(t, options))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func checkpoint(t *testing.T, s *Store) {
	_, err := s.Checkpoint(t.Context())
	require.NoError(t, err)
}

// requireNoStrayFiles checks a store in which no transaction is open.
func requireNoStrayFiles(t *testing.T, s *Store) {
	s.rewriting.Lock()
	defer s.rewriting.Unlock()
	s.removeObsoleteFiles()
	var want, got []string
	for _, table := range s.current.Load().tables {
		for _, p := range table.parts {
			want = append(want, p.Path)
		}
	}
	for dirs := []string{s.path(tablesDir), s.path(indexesDir), s.path(scratchDir)}; len(dirs) > 0; dirs = dirs[1:] {
		names, err := s.options.FS.List(dirs[0])
		require.NoError(t, err)
		for _, name := range names {
			path := s.options.FS.PathJoin(dirs[0], name)
			if inside, _ := s.options.FS.List(path); len(inside) > 0 {
				dirs = append(dirs, path)
			} else {
				got = append(got, path)
			}
		}
	}
	require.ElementsMatch(t, want, got)
}

// A row is a table's stored columns, then its key.
type row []vector.Datum

func (r row) key() string { return r[len(r)-1].Str }

func keyed(s *schema.Table) []schema.Column { return append(s.Stored(), schema.KeyColumn) }

func rowsOf(b *vector.Batch) []row {
	rows := make([]row, b.Rows)
	for i := range rows {
		for _, col := range b.Cols {
			rows[i] = append(rows[i], col.Get(i))
		}
	}
	return rows
}

func batchOf(s *schema.Table, rows []row) *vector.Batch {
	if len(rows) == 0 {
		return nil
	}
	b := vector.NewBatch(schema.Kinds(keyed(s)))
	for _, r := range rows {
		b.AppendRow(r)
	}
	return b
}

func writeRows(txn *Txn, id TableID, s *schema.Table, before, after []row) error {
	w := txn.NewWriter(id, s)
	w.Add(batchOf(s, before), batchOf(s, after))
	return w.Flush(context.Background())
}

func drain(next func(limit int) (*vector.Batch, error), limit int) (rows []row, err error) {
	for {
		b, err := next(limit)
		if b == nil || err != nil {
			return rows, err
		}
		rows = append(rows, rowsOf(b)...)
	}
}

// A ledger is a table of balances by account number.
type ledger TableID

var ledgerSchema = &schema.Table{
	Columns: []schema.Column{{ID: 1, Name: "account"}, {ID: 2, Name: "balance"}}, Key: []schema.ColumnID{1}, Contended: true,
}

func accountKey(account int64) string { return string(codec.AppendIntKey(nil, account)) }

// newLedger commits a table of the accounts below n.
func newLedger(t *testing.T, s *Store, n, balance int64) ledger {
	l, txn := ledger(s.NewID()), s.NewTxn(0)
	txn.DefineTable(TableID(l), ledgerSchema)
	require.NoError(t, l.open(txn, 0, n, balance))
	require.NoError(t, txn.Commit())
	return l
}

// statement runs body as the executor would: again and again, for as long as it is stale and may be retried.
func statement(txn *Txn, body func(v *View) error) error {
	for txn.StartStatement(); ; {
		v := txn.OpenView()
		err := body(&v)
		stale := txn.Stale()
		retry := stale && txn.Retry(v.Mark())
		if v.Close(); !stale {
			return err
		} else if !retry {
			return ErrStale
		}
	}
}

// read returns the accounts in [from, to), by a lookup if that is one.
func (l ledger) read(v *View, from, to int64) ([]row, error) {
	columns := keyed(ledgerSchema)
	if to == from+1 {
		out := vector.NewBatch(schema.Kinds(columns))
		_, err := NewLookup(TableID(l), columns).Append(v, []byte(accountKey(from)), out)
		return rowsOf(out), err
	}
	var scan Scan
	if err := scan.Start(v, TableID(l), codec.Span{Lo: accountKey(from), Hi: accountKey(to)}, nil); err != nil {
		return nil, err
	}
	reader := NewOrderedReader(columns, len(columns), false)
	reader.Attach(&scan)
	return drain(reader.Next, vector.BatchRows)
}

// sum returns the number of accounts in [from, to), and their total.
func (l ledger) sum(txn *Txn, from, to int64) (n int, total int64, err error) {
	err = statement(txn, func(v *View) error {
		rows, err := l.read(v, from, to)
		for _, r := range rows {
			n, total = n+1, total+r[1].Int
		}
		return err
	})
	return n, total, err
}

func (l ledger) open(txn *Txn, from, to, balance int64) error {
	var rows []row
	for account := from; account < to; account++ {
		rows = append(rows, row{
			{Int: account}, {Int: balance}, {Int: txn.store.NewRowIDs(1)}, vector.Null, vector.Null, vector.Null, {Str: accountKey(account)},
		})
	}
	return statement(txn, func(*View) error { return writeRows(txn, TableID(l), ledgerSchema, nil, rows) })
}

func (l ledger) add(txn *Txn, from, to, amount int64) error {
	return statement(txn, func(v *View) error {
		before, err := l.read(v, from, to)
		if err != nil || len(before) == 0 {
			return err
		}
		after := rowsOf(batchOf(ledgerSchema, before))
		for _, r := range after {
			r[1].Int += amount
		}
		return writeRows(txn, TableID(l), ledgerSchema, before, after)
	})
}

func (l ledger) close(txn *Txn, from, to int64) error {
	return statement(txn, func(v *View) error {
		before, err := l.read(v, from, to)
		if err != nil {
			return err
		}
		return writeRows(txn, TableID(l), ledgerSchema, before, nil)
	})
}
