// Package rowwriter writes rows to a table: it completes them, checks their constraints and keeps the indexes in step.
// Every way of changing rows goes through it.
//
// Invariants:
//  1. A row is a batch laid out as plan.Target.Row: the table's columns, the system columns, the key.
//  2. An index has exactly one entry for each row that it covers. An entry's key is the row's values in the index's
//     order, followed by the row's key unless the index allows no other row with those values.
//  3. The table is flushed before its indexes.
//  4. A new key is checked only once the writer has removed all the old ones, however many rows it changes.
package rowwriter

import (
	"errors"
	"slices"
	"strings"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/foreignkey"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// A Writer makes one kind of change to one table, for any number of executions of a plan.
type Writer struct {
	frame   *expr.Frame
	columns *plan.Columns
	store   *kv.Store
	target  *plan.Target
	table   *kv.Writer
	indexes []*index
	// watcher is nil unless a foreign key cares about these changes.
	watcher *foreignkey.Watcher
	// building means that the indexes are being made, by DDL.
	building bool
	// followsRemovals means that the statement may yet vacate a key that a gathered row needs.
	followsRemovals bool

	generated []expr.Evaluator
	checks    []expr.Predicate
	// primary evaluates the primary key. It is nil if there is none, or if an update leaves it alone.
	primary *expr.Keys

	row                 vector.Batch
	rowIDs, unset, keys vector.Vector
	builder             codec.KeyBuilder

	nextLines []int64
	lines     []lineRun
}

// Config says what a Writer is for.
type Config struct {
	Compiler expr.Compiler
	Columns  *plan.Columns
	Store    *kv.Store
	Txn      *kv.Txn
	Target   *plan.Target
	// Changes gathers the keys that foreign keys care about.
	Changes *foreignkey.Changes
	// Unchanged holds the columns of Target.Row that an update leaves as they are.
	Unchanged plan.Set
	// Building is set for DDL that fills new storage.
	Building bool
	// FollowsRemovals is set for inserts by a statement that also takes keys from the table.
	FollowsRemovals bool
}

// New returns a writer.
func New(config Config) *Writer {
	t := config.Target
	c := config.Compiler.Over(t.Row)
	w := &Writer{
		frame: c.Frame, columns: config.Columns, store: config.Store, target: t, building: config.Building,
		followsRemovals: config.FollowsRemovals || config.Unchanged != nil,
		table:           config.Txn.NewWriter(t.Table.Storage, t.Schema),
		row:             vector.Batch{Cols: make([]*vector.Vector, len(t.Row))},
	}
	if w.table.KeepVersions = config.Building; !config.Building {
		w.watcher = config.Changes.Watch(config.Txn, config.Columns, t, config.Unchanged)
	}
	for _, e := range t.Generated {
		w.generated = append(w.generated, c.Compile(e))
	}
	for _, check := range t.Checks {
		w.checks = append(w.checks, c.Predicate([]*plan.Expr{plan.Not(check.Condition)}))
	}
	for _, key := range t.Keys {
		affected := config.Unchanged == nil || !key.Refs().Within(config.Unchanged)
		if key.Index.Primary && affected {
			w.primary = new(c.Keys(key.Exprs()))
		} else if !key.Index.Primary && (affected || w.primary != nil) {
			w.indexes = append(w.indexes, newIndex(c, config.Txn, key))
		}
	}
	return w
}

// Prepare completes and checks new rows, given the values of the table's own columns and perhaps of the system's. Old
// is the rows that they replace, or nil. The result lasts until the next call.
func (w *Writer) Prepare(values, old *vector.Batch) (_ *vector.Batch, err error) {
	row, own := &w.row, len(w.generated)
	row.Rows = values.Rows
	system := row.Cols[own:]
	w.unset.Fill(vector.Null, row.Rows)
	for i := range schema.SystemColumns {
		system[i] = &w.unset
	}
	copy(row.Cols, values.Cols)
	const createdAt = schema.CreatedAt - schema.RowID
	if old != nil {
		system[0], system[createdAt] = old.Cols[own], old.Cols[own+int(createdAt)]
	} else if len(values.Cols) == own {
		w.rowIDs.Reset(row.Rows)
		first := w.store.NewRowIDs(row.Rows)
		for i := range w.rowIDs.Ints {
			w.rowIDs.Ints[i] = first + int64(i)
		}
		system[0] = &w.rowIDs
		w.noteLines(first)
	}
	for i, e := range w.generated {
		if e != nil {
			if row.Cols[i], err = e.Eval(row, nil); err != nil {
				return nil, err
			}
		}
	}
	if err := w.check(row); err != nil {
		return nil, err
	}
	key := &row.Cols[len(row.Cols)-1]
	if *key = &w.keys; w.primary != nil {
		parts, err := w.primary.Comparable(row, nil)
		if err != nil {
			return nil, err
		}
		w.builder.Join(parts, &w.keys)
	} else if old != nil {
		*key = old.Cols[len(old.Cols)-1]
	} else {
		w.builder.Join(system[:1], &w.keys)
	}
	return row, nil
}

// check reports the first row that breaks a constraint.
func (w *Writer) check(row *vector.Batch) error {
	table := w.target.Table
	var violation *pgerror.Error
	first := row.Rows
	for i := range table.Columns {
		if at := slices.Index(row.Cols[i].Nulls, true); table.Columns[i].NotNull && at >= 0 && at < first {
			name := table.Columns[i].Name
			first, violation = at, pgerror.New(pgerror.NotNullViolation,
				`null value in column "%s" of relation "%s" violates not-null constraint`, name, table.Name).WithColumn(name)
		}
	}
	for i := range w.checks {
		failed, err := w.checks[i].Select(row)
		if err != nil {
			return err
		}
		if name := w.target.Checks[i].Name; len(failed) > 0 && int(failed[0]) < first {
			first, violation = int(failed[0]), pgerror.New(pgerror.CheckViolation,
				`new row for relation "%s" violates check constraint "%s"`, table.Name, name).WithConstraint(name)
		}
	}
	if violation == nil {
		return nil
	}
	return w.Blame(violation.WithTable(w.target.SchemaName, table.Name), row, first)
}

// Blame shows one of some rows in the error that it has caused.
func (w *Writer) Blame(violation *pgerror.Error, rows *vector.Batch, at int) error {
	values := make([]vector.Datum, len(w.target.Table.Columns))
	for i := range values {
		values[i] = rows.Cols[i].Get(at)
	}
	violation = violation.WithDetail("Failing row contains (%s).", w.describe(w.columns.Refs(w.target.Row), values))
	return w.locate(violation, rows.Cols[len(values)].Get(at).Int)
}

func (w *Writer) describe(exprs []*plan.Expr, values []vector.Datum) string {
	texts := make([]string, len(values))
	for i, value := range values {
		if texts[i] = "null"; !value.Null {
			texts[i] = exprs[i].Type.Text(w.frame.Env, value)
		}
	}
	return strings.Join(texts, ", ")
}

// Write gathers changes, as kv.Writer.Add does, and flushes them if they are many.
func (w *Writer) Write(before, after *vector.Batch) error {
	if w.watcher != nil {
		if err := w.watcher.See(w.frame.Ctx, before, after); err != nil {
			return err
		}
	}
	w.table.Add(before, after)
	return w.WriteIndexes(before, after)
}

// WriteIndexes is Write for the indexes alone.
func (w *Writer) WriteIndexes(before, after *vector.Batch) error {
	full := w.table.Full()
	for _, index := range w.indexes {
		if err := index.add(before, after); err != nil {
			return err
		}
		full = full || slices.ContainsFunc(index.writers[:], (*kv.Writer).Full)
	}
	if full {
		return w.MakeRoom()
	}
	return nil
}

// Bytes is the size of the changes that have been gathered.
func (w *Writer) Bytes() int {
	bytes := w.table.Bytes()
	for _, index := range w.indexes {
		for _, writer := range index.writers {
			bytes += writer.Bytes()
		}
	}
	return bytes
}

// MakeRoom empties the buffers, as Write does when they are full.
func (w *Writer) MakeRoom() error { return w.flush(false) }

// Flush writes all the changes so far.
func (w *Writer) Flush() error { return w.flush(true) }

// flush empties the buffers.
func (w *Writer) flush(final bool) error {
	if err := w.flushTo(w.table, final, w.primary != nil); err != nil {
		if duplicate, ok := errors.AsType[*kv.DuplicateKeyError](err); ok {
			key := w.target.Keys[0]
			var values []vector.Datum
			for _, part := range key.Index.Parts {
				values = append(values, duplicate.Row[w.target.Table.ColumnWithID(part.Column)])
			}
			return w.locate(w.uniqueViolation(key, values), duplicate.Row[len(w.generated)].Int)
		}
		return err
	}
	for _, index := range w.indexes {
		for _, writer := range index.writers {
			if err := w.flushTo(writer, final, w.primary != nil || index.key.Index.Unique); err != nil {
				if duplicate, ok := errors.AsType[*kv.DuplicateKeyError](err); ok {
					last := len(duplicate.Row) - 1
					return w.locate(w.uniqueViolation(index.key, duplicate.Row[entryColumns:last]), duplicate.Row[last].Int)
				}
				return err
			}
		}
	}
	return nil
}

// flushTo leaves new keys that another row may still have for the final flush.
func (w *Writer) flushTo(writer *kv.Writer, final, keysMayClash bool) error {
	switch {
	case final || w.followsRemovals && !keysMayClash:
		return writer.Flush(w.frame.Ctx)
	case w.followsRemovals:
		return writer.Park(w.frame.Ctx)
	}
	return writer.FlushAhead(w.frame.Ctx)
}

func (w *Writer) uniqueViolation(key *plan.Key, values []vector.Datum) *pgerror.Error {
	names := make([]string, len(key.Parts))
	for i, part := range key.Index.Parts {
		if part.Expr != nil {
			names[i] = part.Expr.SQL
		} else {
			names[i] = w.columns.Get(key.Parts[i].Expr.Column).Name
		}
	}
	text := "(" + strings.Join(names, ", ") + ")=(" + w.describe(key.Exprs(), values) + ")"
	return bind.UniqueViolation(key.Index.Name, text, w.building).WithTable(w.target.SchemaName, w.target.Table.Name)
}

// Reset forgets whatever has not been flushed.
func (w *Writer) Reset() {
	w.lines = nil
	w.table.Reset()
	for _, index := range w.indexes {
		for _, writer := range index.writers {
			writer.Reset()
		}
	}
}

// UniqueKey returns the key under which one prepared row would be in a unique index, or "" if it could not conflict there.
func (w *Writer) UniqueKey(key *plan.Key, row *vector.Batch) (string, error) {
	rowKey := row.Cols[len(row.Cols)-1].Strings()[0]
	if key.Index.Primary {
		return rowKey, nil
	}
	index := w.indexes[slices.IndexFunc(w.indexes, func(i *index) bool { return i.key == key })]
	if err := index.after.make(row, index); err != nil {
		return "", err
	}
	return index.after.keys.Strings()[0], nil
}
