package kv

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
)

// TestAgainstModel does the same random things to a store and to maps, and compares what they then read.
func TestAgainstModel(t *testing.T) {
	random.Run(t, 16, func(t *testing.T, rng *rand.Rand) {
		m := &modelTest{t: t, rng: rng, committed: model{}, options: testOptions(t, Options{
			BlockRows: random.Pick(rng, 3, 16, 0), SegmentRows: random.Pick(rng, 24, 100, 0),
			BulkRows: random.Pick(rng, 1, 8, 8, 0), TxnBytes: random.Pick(rng, 2000, 10000, 0),
			HotBytes: random.Pick[int64](rng, 1, 5000, 0), CacheBytes: random.Pick[int64](rng, 20000, 0, 0),
		})}
		t.Logf("%+v", m.options)
		m.open()
		defer func() { require.NoError(t, m.store.Close()) }()
		for range 60 {
			m.step()
		}
		m.checkpoint()
		m.reopen()
	})
}

// A model is what a reader should find. Its tables are replaced, never changed.
type model map[TableID]*modelTable

type modelTable struct {
	schema     *schema.Table
	lastColumn schema.ColumnID
	rows       map[string]modelRow
}

// A modelRow lacks the columns that were added after it was written.
type modelRow map[schema.ColumnID]vector.Datum

func (r modelRow) project(columns []schema.Column) (values row) {
	for _, column := range columns {
		d, ok := r[column.ID]
		if !ok {
			d = column.MissingValue()
		}
		values = append(values, d)
	}
	return values
}

// A modelView is an open view, and what it should go on showing.
type modelView struct {
	View
	want model
}

type modelTest struct {
	t                  *testing.T
	rng                *rand.Rand
	options            Options
	store              *Store
	txn                *Txn
	committed, pending model
	old                []*modelView // Each of a transaction of its own.
}

func (m *modelTest) open() {
	var err error
	m.store, err = Open(testDir, m.options)
	require.NoError(m.t, err)
	m.txn = m.store.NewTxn(1)
}

func (m *modelTest) view(txn *Txn, want model) *modelView {
	txn.StartStatement()
	return &modelView{txn.OpenView(), maps.Clone(want)}
}

func (m *modelTest) closeOld(n int) {
	for _, v := range m.old[:n] {
		m.check(v)
		v.Close()
		v.txn.Rollback()
	}
	m.old = m.old[n:]
}

func (m *modelTest) reopen() {
	m.closeOld(len(m.old))
	requireNoStrayFiles(m.t, m.store)
	require.NoError(m.t, m.store.Close())
	m.open()
	m.old = append(m.old, m.view(m.store.NewTxn(2), m.committed))
	m.check(m.old[0])
}

func (m *modelTest) checkpoint() {
	checkpoint(m.t, m.store)
	require.NoError(m.t, m.store.each(rowSpace, func(key, _ []byte) error { return fmt.Errorf("row %q is still in Pebble", key) }))
	for id, table := range m.committed {
		size, live := m.store.Size(id), 0
		for _, file := range size.Files {
			require.True(m.t, table.schema.Index || file.DeadRows == 0)
			live += int(file.Rows - file.DeadRows)
		}
		require.Equal(m.t, len(table.rows), live)
		require.Zero(m.t, size.HotRows)
	}
}

func (m *modelTest) step() {
	switch m.rng.IntN(20) {
	case 0:
		m.reopen()
	case 1:
		m.checkpoint()
	case 2, 3:
		m.old = append(m.old, m.view(m.store.NewTxn(2), m.committed))
	case 4:
		m.closeOld(min(len(m.old), 1))
	default:
		m.transact()
	}
}

func (m *modelTest) transact() {
	type savepoint struct {
		mark  Mark
		want  model
		views int
	}
	var savepoints []savepoint
	var views []*modelView
	closeViews := func(from int) {
		for _, v := range views[from:] {
			m.check(v)
			v.Close()
		}
		views = views[:from]
	}
	m.pending, m.txn.Isolation = maps.Clone(m.committed), random.Pick(m.rng, ReadCommitted, SnapshotIsolation, Serializable)
	for range random.Pick(m.rng, 1, 3, 12) {
		m.txn.StartStatement()
		switch n := m.rng.IntN(30); {
		case len(m.pending) == 0 || n == 0 && len(m.pending) < 3:
			m.createTable()
		case n < 3:
			m.alterTable()
		case n < 5:
			savepoints = append(savepoints, savepoint{m.txn.Savepoint(), maps.Clone(m.pending), len(views)})
		case n < 8 && len(savepoints) > 0:
			last := savepoints[len(savepoints)-1]
			if n == 5 {
				m.txn.Release(last.mark)
				savepoints = savepoints[:len(savepoints)-1]
				break
			}
			closeViews(last.views)
			m.txn.RollbackTo(last.mark)
			m.pending = maps.Clone(last.want)
		case n < 10:
			views = append(views, m.view(m.txn, m.pending))
		case n == 10:
			m.checkpoint()
		default:
			m.changeRows()
		}
	}
	views = append(views, m.view(m.txn, m.pending))
	if closeViews(0); m.rng.IntN(8) == 0 {
		m.txn.Rollback()
		return
	}
	require.NoError(m.t, m.txn.Commit())
	m.stampPending(schema.Stamp{Commit: m.store.Stats().Commit, Time: m.lastCommitTime()})
}

func (m *modelTest) lastCommitTime() (time int64) {
	require.NoError(m.t, m.store.edit(func(d *draft) error { time = d.time; return nil }))
	return time
}

func (m *modelTest) stampPending(stamp schema.Stamp) {
	for id := range m.pending {
		table := m.revise(id)
		for key, r := range table.rows {
			r = maps.Clone(r)
			for _, column := range schema.SystemColumns {
				if r[column.ID].Null {
					r[column.ID] = stamp.Fill(column.ID)
				}
			}
			table.rows[key] = r
		}
	}
	m.committed = m.pending
}

func (m *modelTest) revise(id TableID) *modelTable {
	table := *m.pending[id]
	table.rows, m.pending[id] = maps.Clone(table.rows), &table
	return &table
}

func (m *modelTest) someTable() TableID {
	return random.Pick(m.rng, slices.Sorted(maps.Keys(m.pending))...)
}

func (m *modelTest) createTable() {
	integer, text, other := random.Types[0], vector.Type{Logical: vector.Text}, random.Pick(m.rng, random.Types...)
	shape := random.Pick(m.rng, []struct {
		first vector.Type
		schema.Table
	}{
		{integer, schema.Table{Key: []schema.ColumnID{1}, Contended: true}},
		{text, schema.Table{Key: []schema.ColumnID{1}, Contended: true}},
		{other, schema.Table{Key: []schema.ColumnID{2, 1}, Contended: true}},
		{other, schema.Table{Contended: true}},
		{other, schema.Table{Key: []schema.ColumnID{schema.RowID}}},
		{integer, schema.Table{Index: true, Contended: true}},
		{integer, schema.Table{Index: true}},
	}...)
	if !shape.Index || shape.Contended {
		shape.Columns = []schema.Column{{ID: 1, Name: "a", Type: shape.first}, {ID: 2, Name: "b", Type: text}}
	}
	id := TableID(m.store.NewID())
	m.txn.DefineTable(id, &shape.Table)
	m.pending[id] = &modelTable{schema: &shape.Table, lastColumn: 2, rows: map[string]modelRow{}}
}

func (m *modelTest) alterTable() {
	id := m.someTable()
	table := m.revise(id)
	altered := *table.schema
	switch n := m.rng.IntN(6); {
	case n == 0:
		m.txn.DefineTable(id, nil)
		delete(m.pending, id)
		return
	case n < 3 && len(altered.Columns) > 2:
		i := 2 + m.rng.IntN(len(altered.Columns)-2)
		altered.Columns = slices.Delete(slices.Clone(altered.Columns), i, i+1)
	case !altered.Index:
		table.lastColumn++
		column := schema.Column{ID: table.lastColumn, Name: fmt.Sprint("c", table.lastColumn), Type: random.Pick(m.rng, random.Types...)}
		if m.rng.IntN(2) == 0 {
			column.Missing = string(codec.AppendValue(nil, column.Kind(), random.Value(m.rng, column.Type)))
		}
		altered.Columns = append(slices.Clip(altered.Columns), column)
	}
	table.schema = &altered
	m.txn.DefineTable(id, table.schema)
}

// newRow makes a row to insert or, given an old one, what that becomes.
func (m *modelTest) newRow(s *schema.Table, old modelRow, keepKey bool) modelRow {
	r := modelRow{schema.RowID: {Int: m.store.NewRowIDs(1)}, schema.Version: vector.Null, schema.CreatedAt: vector.Null, schema.UpdatedAt: vector.Null}
	for _, column := range s.Columns {
		if r[column.ID] = random.Value(m.rng, column.Type); !slices.Contains(s.Key, column.ID) && m.rng.IntN(4) == 0 {
			r[column.ID] = vector.Null
		}
	}
	if old != nil {
		r[schema.RowID], r[schema.CreatedAt] = old[schema.RowID], old[schema.CreatedAt]
	}
	var key []byte
	for _, id := range s.Key {
		if keepKey {
			r[id] = old[id]
		}
		key = codec.AppendKey(key, s.Stored()[schema.Find(s.Stored(), id)].Kind(), r[id])
	}
	if r[schema.Key] = vector.StrDatum(string(key)); keepKey {
		r[schema.Key] = old[schema.Key]
	} else if key == nil {
		r[schema.Key] = vector.StrDatum("k" + random.Value(m.rng, vector.Type{Logical: vector.Binary}).Str)
	}
	return r
}

func (m *modelTest) changeRows() {
	id := m.someTable()
	table, n := m.revise(id), 1+m.rng.IntN(random.Pick(m.rng, 2, 8, 40))
	columns, keys := keyed(table.schema), slices.Sorted(maps.Keys(table.rows))
	m.rng.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	operation := random.Pick(m.rng, "insert", "insert", "insert", "update", "update", "move", "delete", "duplicate")
	if operation == "duplicate" && table.schema.Contended && len(keys) > 0 {
		savepoint := m.txn.Savepoint()
		err := writeRows(m.txn, id, table.schema, nil, []row{table.rows[keys[0]].project(columns)})
		require.ErrorAs(m.t, err, new(*DuplicateKeyError))
		m.txn.RollbackTo(savepoint)
		m.txn.Release(savepoint)
		return
	}
	var before, after []row
	for i := range n {
		var old, next modelRow
		if operation != "insert" {
			if i >= len(keys) {
				break
			}
			old = table.rows[keys[i]]
			before = append(before, old.project(columns))
			delete(table.rows, keys[i])
		}
		if operation == "delete" {
			continue
		}
		next = m.newRow(table.schema, old, old != nil && (operation != "move" || m.rng.IntN(4) == 0))
		if table.rows[next[schema.Key].Str] != nil {
			if old == nil {
				continue
			}
			next = m.newRow(table.schema, old, true)
		}
		table.rows[next[schema.Key].Str], after = next, append(after, next.project(columns))
	}
	require.NoError(m.t, writeRows(m.txn, id, table.schema, before, after), operation)
	require.False(m.t, m.txn.Stale())
}

func show(columns []schema.Column, rows []row) []string {
	shown := []string{}
	for _, r := range rows {
		var line strings.Builder
		for i, d := range r {
			line.WriteString(random.Show(columns[i].Kind(), d) + " ")
		}
		shown = append(shown, line.String())
	}
	return shown
}

func (m *modelTest) check(v *modelView) {
	for _, id := range slices.Sorted(maps.Keys(v.want)) {
		table := v.want[id]
		columns, keys := keyed(table.schema), slices.Sorted(maps.Keys(table.rows))
		someKey := func() string {
			key := random.Pick(m.rng, append(keys, "")...)
			return random.Pick(m.rng, key, key, key+"\x00", key[:len(key)/2])
		}
		var bounds []segment.Bound
		for range m.rng.IntN(len(table.schema.Columns) + 1) {
			b := segment.Bound{Column: m.rng.IntN(len(table.schema.Columns)), LoStrict: m.rng.IntN(2) == 0, HiStrict: m.rng.IntN(2) == 0}
			b.Lo = random.Pick(m.rng, vector.Null, random.Value(m.rng, columns[b.Column].Type))
			b.Hi = random.Pick(m.rng, vector.Null, random.Value(m.rng, columns[b.Column].Type))
			bounds = append(bounds, b)
		}
		m.checkScan(v, id, codec.Span{}, nil)
		m.checkScan(v, id, codec.Span{Lo: someKey(), Hi: someKey()}, nil)
		m.checkScan(v, id, codec.Span{Lo: random.Pick(m.rng, "", someKey())}, bounds)

		var want []row
		lookup, out := NewLookup(id, columns), vector.NewBatch(schema.Kinds(columns))
		for range 10 {
			key := random.Pick(m.rng, someKey(), m.newRow(table.schema, nil, false)[schema.Key].Str)
			found, err := lookup.Append(&v.View, []byte(key), out)
			require.NoError(m.t, err)
			require.Equal(m.t, table.rows[key] != nil, found, "key %q", key)
			if found {
				want = append(want, table.rows[key].project(columns))
			}
		}
		require.Equal(m.t, show(columns, want), show(columns, rowsOf(out)))
	}
}

func (m *modelTest) checkScan(v *modelView, id TableID, span codec.Span, bounds []segment.Bound) {
	table := v.want[id]
	columns := keyed(table.schema)
	var want []row
	for _, key := range slices.Sorted(maps.Keys(table.rows)) {
		r := table.rows[key].project(columns)
		outside := func(b segment.Bound) bool { return !b.Admits(columns[b.Column].Kind(), r[b.Column]) }
		if span.Contains(key) && !slices.ContainsFunc(bounds, outside) {
			want = append(want, r)
		}
	}
	var scan Scan
	require.NoError(m.t, scan.Start(&v.View, id, span, bounds))
	var reader interface {
		Attach(*Scan)
		Next(int) (*vector.Batch, error)
	} = NewReader(columns, len(columns))
	order := random.Pick(m.rng, "any", "forward", "reverse")
	if order != "any" {
		reader = NewOrderedReader(columns, len(columns), order == "reverse")
	}
	reader.Attach(&scan)
	got, err := drain(reader.Next, random.Pick(m.rng, 1, 5, vector.BatchRows))
	require.NoError(m.t, err)
	switch order {
	case "any":
		slices.SortFunc(got, func(a, b row) int { return strings.Compare(a.key(), b.key()) })
	case "reverse":
		slices.Reverse(got)
	}
	require.Equal(m.t, show(columns, want), show(columns, got), "table %d in %s order, %q, %+v", id, order, span, bounds)
}
