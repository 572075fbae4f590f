package operator

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

var errMergesRowTwice = pgerror.New(pgerror.CardinalityViolation, "MERGE command cannot affect row a second time").
	WithHint("Ensure that not more than one source row matches any one target row.")

// Changes counts rows by what was done to them.
type Changes struct{ Inserted, Updated, Deleted int64 }

func (c *Changes) add(action plan.Action, rows int) {
	switch action {
	case plan.Insert:
		c.Inserted += int64(rows)
	case plan.Update:
		c.Updated += int64(rows)
	case plan.Delete:
		c.Deleted += int64(rows)
	}
}

// merge deals the rows of its input out to a modify for each clause.
type merge struct {
	*Program
	node        *plan.Modify
	input       Operator
	choice, key expr.Evaluator
	// clauses has those that delete first and those that insert last, so that a key is free before it is taken again.
	clauses  []mergeClause
	rows     [][]int32 // Of the present batch, by label.
	picked   *vector.Batch
	returned int // The clauses whose rows have all been returned.
}

type mergeClause struct {
	*modify
	label int
}

func (b builder) merge(n *plan.Modify) Operator {
	c := b.over(n.Input)
	m := &merge{
		Program: b.Program, node: n, input: b.build(n.Input), choice: c.Compile(n.Choice), key: c.Compile(n.Old[len(n.Old)-1]),
		rows: make([][]int32, len(n.Clauses)), picked: b.newBatch(n.Input.Output()),
	}
	for label, clause := range n.Clauses {
		own := *n
		own.Input, own.Action, own.New = &plan.Values{Cols: n.Input.Output()}, clause.Action, clause.New
		if own.Action == plan.Insert {
			own.Old = nil
		}
		changer := b.modify(&own).(*modify)
		changer.tracksRows = false
		m.clauses = append(m.clauses, mergeClause{changer, label})
	}
	slices.SortStableFunc(m.clauses, func(a, b mergeClause) int { return cmp.Compare(b.node.Action, a.node.Action) })
	return m
}

func (m *merge) close() {
	for _, c := range m.clauses {
		c.close()
	}
}

func (m *merge) Open() error {
	m.returned = 0
	if err := m.drain(m.input, m.deal); err != nil {
		return err
	}
	for _, c := range m.clauses {
		// Its own input is empty, so this only finishes what it was dealt.
		if err := c.Open(); err != nil {
			return err
		}
	}
	return nil
}

func (m *merge) Next(want int) (*vector.Batch, error) {
	for ; m.returned < len(m.clauses); m.returned++ {
		if batch, err := m.clauses[m.returned].Next(want); batch != nil || err != nil {
			return batch, err
		}
	}
	return nil, nil
}

func (m *merge) deal(batch *vector.Batch) error {
	labels, err := m.choice.Eval(batch, nil)
	if err != nil {
		return err
	}
	for label := range m.rows {
		m.rows[label] = m.rows[label][:0]
	}
	for row, label := range vector.Values[int64](labels) {
		if !labels.IsNull(row) {
			m.rows[label] = append(m.rows[label], int32(row))
		}
	}
	for _, c := range m.clauses {
		if rows := m.rows[c.label]; len(rows) > 0 {
			if err := m.apply(c, keep(batch, rows, m.picked)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *merge) apply(c mergeClause, batch *vector.Batch) error {
	if c.node.Action != plan.Insert {
		keys, err := m.key.Eval(batch, nil)
		if err != nil {
			return err
		}
		for _, key := range keys.Strings() {
			if !m.firstChange(rowID{m.node.Target.Table.Storage, key}) {
				return errMergesRowTwice
			}
		}
	}
	if m.node == m.query.Counted {
		m.Affected += int64(batch.Rows)
		m.Merged.add(c.node.Action, batch.Rows)
	}
	return c.change(batch)
}
