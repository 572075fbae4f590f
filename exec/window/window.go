// Package window computes window functions, and aggregates over frames, for rows that are already in order.
//
// Invariants:
//  1. It is given whole partitions, many at once if they are small, and works on all of their rows together.
//  2. An aggregate over a frame has the value that adding the frame's rows one by one, in order, would give. Frames
//     share work only where that changes no bit of the result.
package window

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

type span = builtin.Span

// Rows is some whole partitions, one after another and each in order.
type Rows struct {
	*vector.Batch
	// Partitions and Peers are as in builtin.Window.
	Partitions, Peers []span
	// Key is the value by which each row is ordered, if a RANGE frame has an offset.
	Key *vector.Vector
}

// A Function is one call with OVER.
type Function struct {
	body   *builtin.Func
	call   *builtin.Call
	framer framer
	args   expr.List
	filter expr.Predicate

	// values holds the arguments of the rows that passed the filter.
	values *vector.Batch
	slice  *vector.Batch
	out    *vector.Vector
}

// Compile prepares a call of a window, whose rows the compiler is for.
func Compile(c expr.Compiler, w *plan.Window, call *plan.WindowCall, result *types.Type) *Function {
	f := &Function{
		body: call.Func, call: c.NewCall(call.Args, result), framer: newFramer(c, call.Frame, w.Order), args: c.List(call.Args),
		values: vector.NewBatch(expr.Kinds(call.Args)), out: vector.New(result.Kind()),
	}
	if call.Filter != nil {
		f.filter = c.Predicate(call.Filter.Conjuncts())
	}
	return f
}

// Open evaluates and checks the frame's offsets.
func (f *Function) Open() error { return f.framer.open() }

// Close lets go of the memory of large partitions.
func (f *Function) Close() {
	f.values.Clear()
	f.out, f.framer.pieces = vector.New(f.out.Kind), [maxPieces][]span{}
}

// Eval returns the value for each row. It lasts until the next call.
func (f *Function) Eval(rows *Rows) (*vector.Vector, error) {
	passedBefore, err := f.evalArgs(rows.Batch)
	if err != nil {
		return nil, err
	}
	findFrames := func() (builtin.Frames, error) { return f.framer.frames(rows) }
	if f.body.Window != nil {
		f.call.Rows = rows.Rows
		f.out.Reset(rows.Rows)
		return f.out, f.body.Window(f.call, &builtin.Window{Partitions: rows.Partitions, Peers: rows.Peers, Frames: findFrames}, f.values.Cols, f.out)
	}
	frames, err := findFrames()
	if err != nil {
		return nil, err
	}
	if passedBefore != nil {
		for _, piece := range frames {
			for row, s := range piece {
				piece[row] = span{From: passedBefore[s.From], To: passedBefore[s.To]}
			}
		}
	}
	return f.out, newAggregator(f.body, f.call, f.values).aggregate(frames, f.out)
}

// evalArgs fills f.values. Under a FILTER it returns, for each row and for the end, how many rows passed before it.
func (f *Function) evalArgs(rows *vector.Batch) (passedBefore []int32, err error) {
	if f.values.Reset(0); len(f.values.Cols) == 0 && f.filter.Empty() {
		return nil, nil
	}
	if f.slice == nil {
		f.slice = vector.NewBatch(rows.Kinds())
	}
	for from := 0; from < rows.Rows && err == nil; from += vector.BatchRows {
		f.slice.CopyRange(rows, from, min(from+vector.BatchRows, rows.Rows))
		var passed []int32
		if !f.filter.Empty() {
			if passed, err = f.filter.Select(f.slice); len(passed) == 0 {
				continue
			}
			for i, row := range passed {
				passedBefore = extendTo(passedBefore, from+int(row), f.values.Rows+i)
			}
		}
		var values *vector.Batch
		if values, err = f.args.Eval(f.slice, passed); err == nil {
			f.values.Append(values)
			err = f.call.Interrupted()
		}
	}
	if !f.filter.Empty() {
		passedBefore = extendTo(passedBefore, rows.Rows, f.values.Rows)
	}
	return passedBefore, err
}

// extendTo repeats a count until the list has an item at the given index.
func extendTo(counts []int32, index, count int) []int32 {
	for len(counts) <= index {
		counts = append(counts, int32(count))
	}
	return counts
}
