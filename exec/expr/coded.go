package expr

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

// perEntry evaluates an expression of one string column once for each entry of the column's dictionary, if it has one.
// Only the entries of rows that are asked for are evaluated, so no other can raise an error.
type perEntry struct {
	frame  *Frame
	inner  Evaluator
	column int

	dict      *vector.Dict
	execution uint64
	// results has a row for each entry, and a last for NULL. Those that are known are marked, and missing counts the rest.
	results vector.Vector
	known   []bool
	missing int

	codes, fresh []int32
	entries      vector.Batch
	out          vector.Vector
}

// soleStringColumn returns the position of the one column on which e depends, if that is of strings, or else -1.
func (c Compiler) soleStringColumn(e *plan.Expr) int {
	at := -1
	if e.Contains(func(x *plan.Expr) bool {
		if i := slices.Index(c.layout, x.Column); x.Op == plan.OpColumn && i >= 0 {
			other := at >= 0 && at != i
			at = i
			return other || x.Type.Kind() != vector.Bytes
		}
		return x.Subquery != nil || x.Func != nil && (x.Func.Volatility == builtin.Volatile || x.Func.UsesSession)
	}) || at < 0 || !e.Refs().Within(plan.SetOf(c.layout[at])) {
		return -1
	}
	return at
}

func (c Compiler) perEntry(e *plan.Expr, column int) Evaluator {
	p := &perEntry{frame: c.Frame, column: column, results: vector.Vector{Kind: e.Type.Kind()}, out: vector.Vector{Kind: e.Type.Kind()}}
	c.withinEntry = true
	p.inner, _ = c.compile(e)
	p.entries.Cols = make([]*vector.Vector, column+1)
	p.entries.Cols[column] = vector.New(vector.Bytes)
	return p
}

func (e *perEntry) Eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	// A dictionary is worth taking up if a block's batches are likely to repeat its entries.
	const batchesPerBlock = 8
	v, n := b.Cols[e.column], Count(b, rows)
	dict := v.Coded()
	if dict != e.dict || e.execution != e.frame.Execution {
		if dict == nil || len(dict.Values) > batchesPerBlock*n {
			return e.inner.Eval(b, rows)
		}
		e.dict, e.execution, e.missing = dict, e.frame.Execution, len(dict.Values)
		e.results.Reset(len(dict.Values) + 1)
		e.known = vector.Resize(e.known, len(dict.Values)+1)
		clear(e.known)
	}
	e.loadCodes(v, rows, n)
	if e.missing > 0 || v.HasNulls() {
		if err := e.learn(); err != nil {
			return nil, err
		}
	}
	if e.missing == 0 && e.results.Kind == vector.Bytes && e.results.Coded() == nil {
		e.results.Code()
	}
	e.out.Gather(&e.results, e.codes)
	return &e.out, nil
}

func (e *perEntry) loadCodes(v *vector.Vector, rows []int32, n int) {
	e.codes = vector.Resize(e.codes, n)
	codes := e.codes
	if rows == nil {
		for i, code := range v.Ints[:n] {
			codes[i] = int32(code)
		}
	}
	for i, row := range rows {
		codes[i] = int32(v.Ints[row])
	}
	for i := 0; i < n && v.HasNulls(); i++ {
		if rows == nil && v.Nulls[i] || rows != nil && v.Nulls[rows[i]] {
			codes[i] = int32(len(e.dict.Values))
		}
	}
}

func (e *perEntry) learn() error {
	e.fresh = vector.Resize(e.fresh, len(e.codes))
	fresh, known, n := e.fresh, e.known, int64(0)
	for _, code := range e.codes {
		if !known[code] {
			known[code], fresh[n], n = true, code, n+1
		}
	}
	values := e.entries.Cols[e.column]
	values.Reset(int(n))
	e.fresh = fresh[:n]
	for i, code := range e.fresh {
		if int(code) == len(e.dict.Values) {
			values.SetNull(i)
		} else {
			values.Strings()[i] = e.dict.Values[code]
			e.missing--
		}
	}
	if e.entries.Rows = len(e.fresh); e.entries.Rows == 0 {
		return nil
	}
	results, err := e.inner.Eval(&e.entries, nil)
	if err != nil {
		e.execution = 0
		return err
	}
	e.results.Scatter(results, e.fresh)
	return nil
}
