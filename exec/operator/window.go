package operator

import (
	"slices"
	"strings"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/window"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// windowed sorts its input, and computes its functions for a batch's worth of whole partitions at a time.
type windowed struct {
	*Program
	input            Operator
	partition, order expr.Order
	functions        []*window.Function

	held   *vector.Batch
	memory *Lease
	// rangeKeys holds the value by which each held row is ordered, if a RANGE frame has an offset.
	rangeKeys *vector.Batch
	// A row's sort key starts with that of its partition, whose length is in prefixes.
	keys     []string
	prefixes []int32
	sorted   []int32 // The rows left to compute. Once the input has ended, keys is in step with it.
	builder  codec.KeyBuilder
	newKeys  vector.Vector

	rows   window.Rows
	out    vector.Batch
	slicer slicer
}

func (b builder) window(n *plan.Window) Operator {
	c := b.over(n.Input)
	w := &windowed{
		Program: b.Program, input: b.build(n.Input), partition: c.Order(plan.Ascending(n.Partition)), order: c.Order(n.Order),
		held: b.newBatch(n.Input.Output()), rangeKeys: vector.NewBatch(nil), memory: b.lease(),
	}
	for _, call := range n.Calls {
		w.functions = append(w.functions, window.Compile(c, n, call, b.query.Columns.Get(call.Col).Type))
		if call.Frame.Start.InRange != nil || call.Frame.End.InRange != nil {
			w.rangeKeys = vector.NewBatch([]vector.Kind{n.Order[0].Expr.Type.Kind()})
		}
	}
	return w
}

func (w *windowed) close() {
	w.held.Clear()
	w.memory.Release()
	w.rangeKeys.Clear()
	w.keys, w.prefixes, w.sorted, w.rows, w.out = nil, nil, nil, window.Rows{}, vector.Batch{}
	w.slicer.load(nil)
	for _, f := range w.functions {
		f.Close()
	}
}

func (w *windowed) Open() error {
	w.close()
	for _, f := range w.functions {
		if err := f.Open(); err != nil {
			return err
		}
	}
	if err := w.drain(w.input, w.add); err != nil {
		return err
	}
	w.keys, w.sorted = codec.SortKeys(w.keys)
	w.rows.Batch = vector.NewBatch(w.held.Kinds())
	return nil
}

func (w *windowed) add(batch *vector.Batch) error {
	partition, err := w.partition.Comparable(batch, nil)
	if err != nil {
		return err
	}
	values, err := w.order.Eval(batch, nil)
	if err == nil {
		err = w.memory.Hold(batch, 2+len(w.functions))
	}
	if err != nil {
		return err
	}
	if w.held.Append(batch); len(w.rangeKeys.Cols) > 0 {
		w.rangeKeys.Append(values)
	}
	if held := len(w.keys); held+batch.Rows > cap(w.keys) {
		w.keys, w.prefixes = slices.Grow(w.keys, held), slices.Grow(w.prefixes, held) // Append would grow them by only a quarter.
	}
	order := w.order.Normalize(values.Cols)
	for row := range batch.Rows {
		start := len(w.builder.Buf)
		key := w.partition.AppendKey(w.builder.Buf, partition, row)
		w.prefixes, w.builder.Buf = append(w.prefixes, int32(len(key)-start)), w.order.AppendKey(key, order, row)
		w.builder.End()
	}
	w.builder.Finish(&w.newKeys)
	w.keys = append(w.keys, w.newKeys.Strings()...)
	return nil
}

func (w *windowed) Next(want int) (*vector.Batch, error) {
	if batch := w.slicer.take(want); batch != nil || len(w.sorted) == 0 {
		return batch, w.Interrupted()
	}
	w.takePartitions(want)
	w.out.Cols, w.out.Rows = append(w.out.Cols[:0], w.rows.Cols...), w.rows.Rows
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

// takePartitions moves partitions into w.rows until it has the rows wanted, or there are no more.
func (w *windowed) takePartitions(want int) {
	partitions, peers := w.rows.Partitions[:0], w.rows.Peers[:0]
	for len(partitions) < min(want, len(w.sorted)) {
		prefix := w.keys[len(partitions)][:w.prefixes[w.sorted[len(partitions)]]]
		partitions = appendRun(partitions, w.keys, func(key string) bool { return strings.HasPrefix(key, prefix) })
	}
	for peers = slices.Grow(peers, len(partitions)); len(peers) < len(partitions); {
		first := w.keys[len(peers)]
		peers = appendRun(peers, w.keys, func(key string) bool { return key == first })
	}
	taken := w.sorted[:len(partitions)]
	w.keys, w.sorted, w.rows.Partitions, w.rows.Peers = w.keys[len(taken):], w.sorted[len(taken):], partitions, peers
	if w.rows.Gather(w.held, taken); len(w.rangeKeys.Cols) > 0 {
		w.rows.Key = vector.New(w.rangeKeys.Cols[0].Kind)
		w.rows.Key.Gather(w.rangeKeys.Cols[0], taken)
	}
}

// appendRun finds the run of keys that starts after the spans so far, and appends its span once for each of its rows.
func appendRun(spans []builtin.Span, keys []string, belongs func(key string) bool) []builtin.Span {
	from, to := len(spans), len(spans)+1
	for to < len(keys) && belongs(keys[to]) {
		to++
	}
	for spans = slices.Grow(spans, to-from); len(spans) < to; {
		spans = append(spans, builtin.Span{From: int32(from), To: int32(to)})
	}
	return spans
}
