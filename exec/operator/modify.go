package operator

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/rowwriter"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// modify makes all its changes when it is opened, so they do not depend on how many of its rows are read.
type modify struct {
	*Program
	node     *plan.Modify
	input    Operator
	old, new expr.List
	pass     expr.List
	writer   *rowwriter.Writer
	upsert   *upsert
	consumer func(*vector.Batch) error

	viewChecks []viewCheck
	line       expr.Evaluator

	// tracksRows means that it may meet a row which the statement has already changed.
	tracksRows bool
	firstRows  []int32
	picked     *vector.Batch

	returned        *vector.Batch
	memory, buffers *Lease
	row             vector.Batch
	rest            slicer
}

func (b builder) modify(n *plan.Modify) Operator {
	c := b.over(n.Input)
	m := &modify{
		Program: b.Program, node: n, input: b.build(n.Input), old: c.List(n.Old), new: c.List(n.New), pass: c.List(b.query.Columns.Refs(n.Pass)),
		tracksRows: n.Old != nil && (n.Repeats || b.query.Writes > 1), picked: b.newBatch(n.Input.Output()), returned: b.newBatch(n.Output()), memory: b.lease(), buffers: b.lease(),
	}
	m.consumer, m.viewChecks, m.line = m.change, b.viewChecks(n), c.Compile(n.Line)
	config := b.writerConfig(n.Target)
	config.FollowsRemovals = len(n.Clauses) > 1
	if config.Building = n.Verbatim || n.Action == plan.Index; n.Action == plan.Update {
		config.Unchanged = unchanged(n.Target, n.Old, n.New)
	}
	if m.writer = rowwriter.New(config); n.OnConflict != nil {
		m.upsert = b.upsert(n, m.writer)
	}
	return m
}

func (b builder) writerConfig(t *plan.Target) rowwriter.Config {
	return rowwriter.Config{Compiler: b.compiler, Columns: b.query.Columns, Store: b.Store, Txn: b.Txn, Target: t, Changes: &b.Keys}
}

// unchanged returns the columns of a target that an update sets to what they were.
func unchanged(t *plan.Target, old, updated []*plan.Expr) plan.Set {
	same := plan.Set{}
	for i, e := range updated {
		if e.Op == plan.OpColumn && e.Column == old[i].Column && t.Generated[i] == nil {
			same.Add(t.Row[i])
		}
	}
	return same
}

func (m *modify) close() {
	m.writer.Reset()
	if m.returned.Clear(); m.upsert != nil {
		m.upsert.updater.Reset()
	}
}

func (m *modify) Open() error {
	if err := m.drain(m.input, m.consumer); err != nil {
		return err
	}
	m.rest.load(m.returned)
	return m.writer.Flush()
}

func (m *modify) Next(want int) (*vector.Batch, error) { return m.rest.take(want), nil }

// change counts the writer's buffers, which it empties early if memory is short.
func (m *modify) change(batch *vector.Batch) error {
	const copies = 3 // One is gathered while another is sorted and written.
	if err := m.write(batch); err != nil {
		return err
	}
	if err := m.changedMemory.resize(len(m.changed) * changedRowBytes); err != nil {
		return err
	}
	if err := m.buffers.resize(copies * m.writer.Bytes()); err != nil || !m.buffers.Crowded() {
		return err
	}
	return m.writer.MakeRoom()
}

func (m *modify) write(batch *vector.Batch) (err error) {
	var before, after *vector.Batch
	if m.tracksRows {
		if batch, err = m.dropRepeats(batch); batch == nil {
			return err
		}
	}
	if m.node.Old != nil {
		if before, err = m.old.Eval(batch, nil); err != nil {
			return err
		}
	}
	switch m.node.Action {
	case plan.Index:
		return m.writer.WriteIndexes(nil, before)
	case plan.Delete:
		if err := m.writer.Write(before, nil); err != nil {
			return err
		}
		return m.report(before, batch)
	}
	values, err := m.new.Eval(batch, nil)
	if err != nil {
		return err
	}
	if m.upsert != nil {
		return m.upsert.write(values, func(row *vector.Batch) error { return m.report(row, oneRow) })
	}
	if m.line != nil {
		lines, err := m.line.Eval(batch, nil)
		if err != nil {
			return err
		}
		m.writer.ComingFrom(lines.Ints)
	}
	if after, err = m.writer.Prepare(values, before); err != nil {
		return err
	}
	if err := m.writer.Write(before, after); err != nil {
		return err
	}
	return m.report(after, batch)
}

// firstChange notes that the statement changes a row, and reports whether that is for the first time.
func (p *Program) firstChange(row rowID) bool {
	if _, again := p.changed[row]; again {
		return false
	}
	if p.changed == nil {
		p.changed = map[rowID]struct{}{}
	}
	p.changed[row] = struct{}{}
	return true
}

// dropRepeats returns the rows that name a row not yet changed, or nil.
func (m *modify) dropRepeats(batch *vector.Batch) (*vector.Batch, error) {
	old, err := m.old.Eval(batch, nil)
	if err != nil {
		return nil, err
	}
	m.firstRows = m.firstRows[:0]
	for row, key := range old.Cols[len(old.Cols)-1].Strings() {
		if m.firstChange(rowID{m.node.Target.Table.Storage, key}) {
			m.firstRows = append(m.firstRows, int32(row))
		}
	}
	if len(m.firstRows) == 0 {
		return nil, nil
	}
	return keep(batch, m.firstRows, m.picked), nil
}

// report checks and counts changed rows, and keeps them if they are to be returned.
func (m *modify) report(rows, input *vector.Batch) error {
	if err := m.checkViews(rows); err != nil {
		return err
	}
	if m.node == m.query.Counted {
		m.Affected += int64(rows.Rows)
	}
	if !m.node.Returning {
		return nil
	}
	passed, err := m.pass.Eval(input, nil)
	if err == nil {
		m.row.Cols, m.row.Rows = append(append(m.row.Cols[:0], rows.Cols...), passed.Cols...), rows.Rows
		m.returned.Append(&m.row)
		err = m.memory.Hold(&m.row, 0)
	}
	return err
}
