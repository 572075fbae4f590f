package operator

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/window"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// windowed sorts its input, and computes its functions for a batch's worth of whole partitions at a time.
type windowed struct {
	builder
	node   *plan.Window
	input  Operator
	sorter *sorter

	functions []*window.Function
	// rangeKey is the value by which rows are ordered, if a RANGE frame has an offset.
	rangeKey expr.Evaluator

	rows    window.Rows
	changed []bool
	out     vector.Batch
	slicer  slicer
}

func (b builder) window(n *plan.Window) Operator {
	w := b.windowReader(n, b.sorterOver(n.Input, append(plan.Ascending(n.Partition), n.Order...)))
	w.input = b.build(n.Input)
	return w
}

func (b builder) windowReader(n *plan.Window, s *sorter) *windowed {
	w := &windowed{builder: b, node: n, sorter: s, rows: window.Rows{Batch: vector.NewBatch(s.kinds)}}
	for _, call := range n.Calls {
		w.functions = append(w.functions, window.Compile(b.over(n.Input), n, call, b.query.Columns.Get(call.Col).Type))
		// A key that is held as it is serves as it is: computed again, it might come out otherwise.
		if (call.Frame.Start.InRange != nil || call.Frame.End.InRange != nil) && n.Order[0].Expr.Type.SortKey != nil {
			w.rangeKey = b.over(n.Input).Compile(n.Order[0].Expr)
		}
	}
	return w
}

func (w *windowed) close() {
	w.sorter.close()
	w.rows.Clear()
	w.rows, w.changed, w.out = window.Rows{Batch: w.rows.Batch}, nil, vector.Batch{}
	w.slicer.load(nil)
	for _, f := range w.functions {
		f.Close()
	}
}

func (w *windowed) Open() error {
	w.close()
	if err := w.openFunctions(); err != nil {
		return err
	}
	return w.sorter.fill(w.input, splittable(w.node))
}

func (w *windowed) openFunctions() (err error) {
	for i := 0; i < len(w.functions) && err == nil; i++ {
		err = w.functions[i].Open()
	}
	return err
}

func (w *windowed) ways() (int, error) {
	if w.sorter.spilled > 0 || w.sorter.final < w.ParallelRows || w.node.Partition == nil || !splittable(w.node) {
		return 1, nil
	}
	return w.Workers, nil
}

func (w *windowed) split() Operator {
	other := w.windowReader(w.node, w.sorter)
	_ = other.openFunctions() // The same offsets have passed once.
	return other
}

func (w *windowed) Next(want int) (_ *vector.Batch, err error) {
	if batch := w.slicer.take(want); batch != nil {
		return batch, w.Interrupted()
	}
	held, rows, err := w.sorter.nextGroups(want, len(w.node.Partition))
	if len(rows) == 0 {
		return nil, err
	}
	w.rows.Gather(held, rows)
	if err := w.describeRows(); err != nil {
		return nil, err
	}
	w.out.Cols, w.out.Rows = append(w.out.Cols[:0], w.rows.Cols[:len(w.sorter.kinds)-len(w.sorter.computed)]...), len(rows)
	for _, f := range w.functions {
		values, err := f.Eval(&w.rows)
		if err != nil {
			return nil, err
		}
		w.out.Cols = append(w.out.Cols, values)
	}
	w.slicer.load(&w.out)
	return w.Next(want)
}

// describeRows finds the partition and the peers of each row.
func (w *windowed) describeRows() (err error) {
	rows, keys, partitionKeys := &w.rows, w.sorter.keys, len(w.node.Partition)
	w.changed = vector.Resize(w.changed, rows.Rows)
	clear(w.changed)
	rows.Partitions = w.runs(rows.Partitions, keys[:partitionKeys])
	rows.Peers = w.runs(rows.Peers, keys[partitionKeys:])
	if w.rangeKey != nil {
		rows.Key, err = w.rangeKey.Eval(rows.Batch, nil)
	} else if len(keys) > partitionKeys {
		rows.Key = rows.Cols[keys[partitionKeys]]
	}
	return err
}

// runs returns, for each row, the span of those that tie with it on some more keys.
func (w *windowed) runs(spans []builtin.Span, keys []int) []builtin.Span {
	for _, at := range keys {
		w.rows.Cols[at].MarkChanges(w.changed)
	}
	spans = vector.Resize(spans, len(w.changed))
	from, to := int32(0), int32(len(spans))
	for row, changed := range w.changed {
		if changed {
			from = int32(row)
		}
		spans[row].From = from
	}
	for row := len(spans) - 1; row >= 0; row-- {
		if spans[row].To = to; w.changed[row] {
			to = int32(row)
		}
	}
	return spans
}
