package operator

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// A correlation passes the values of one row to a plan that runs for that row.
type correlation struct {
	columns []expr.Evaluator
	values  []*vector.Vector
	cells   []*vector.Datum
}

// correlate returns a builder in which the given columns have the values of the row last set. They are read by c.
func (b builder) correlate(c expr.Compiler, cols plan.Set) (builder, correlation) {
	var r correlation
	b.compiler = c.Over(nil)
	for id := range cols.All() {
		if t := b.query.Columns.Get(id).Type; t != nil {
			var cell *vector.Datum
			r.columns = append(r.columns, c.Column(id, t.Kind()))
			b.compiler, cell = b.compiler.Bind(id)
			r.cells = append(r.cells, cell)
		}
	}
	r.values = make([]*vector.Vector, len(r.columns))
	return b, r
}

func (r *correlation) load(batch *vector.Batch, rows []int32) (err error) {
	for i := 0; i < len(r.columns) && err == nil; i++ {
		r.values[i], err = r.columns[i].Eval(batch, rows)
	}
	return err
}

func (r *correlation) set(row int) {
	for i, v := range r.values {
		*r.cells[i] = v.Get(row)
	}
}

// apply is a join whose right side runs once for each left row: a lateral join, or one by lookups in an index.
type apply struct {
	*Program
	kind        plan.JoinKind
	left, right Operator
	correlation correlation
	result      pairing

	batch            *vector.Batch
	row              int
	running, matched bool
	found            *vector.Batch
	leftRows         []int32
	rightRows        []int32
}

func (b builder) apply(n *plan.Join) Operator {
	inner, r := b.correlate(b.over(n.Left), plan.Outer(n.Right))
	return &apply{
		Program: b.Program, kind: n.Kind, left: b.build(n.Left), right: inner.build(n.Right), correlation: r,
		result: b.pairing(n.Output(), n), found: b.newBatch(n.Right.Output()),
	}
}

func (a *apply) Open() error {
	a.batch, a.running = nil, false
	return a.left.Open()
}

func (a *apply) Next(want int) (_ *vector.Batch, err error) {
	a.found.Reset(0)
	a.leftRows, a.rightRows = a.leftRows[:0], a.rightRows[:0]
	for len(a.leftRows) < want && err == nil {
		switch {
		case a.running:
			err = a.pull(want - len(a.leftRows))
		case a.batch != nil && a.row+1 < a.batch.Rows:
			a.row, a.running, a.matched = a.row+1, true, false
			a.correlation.set(a.row)
			err = a.right.Open()
		case len(a.leftRows) > 0:
			want = 0 // These rows refer to the present left batch.
		default:
			if a.batch, err = a.left.Next(want); a.batch == nil || err != nil {
				return nil, err
			}
			a.row, err = -1, a.correlation.load(a.batch, nil)
		}
	}
	if err != nil {
		return nil, err
	}
	return a.result.gather(a.batch, a.found, a.leftRows, a.rightRows, a.kind != plan.Inner), a.Interrupted()
}

// pull takes the right side's next rows for the present left row.
func (a *apply) pull(want int) error {
	if !a.kind.Pairs() {
		want = 1
	}
	batch, err := a.right.Next(want)
	if err != nil {
		return err
	}
	a.matched, a.running = a.matched || batch != nil, batch != nil && a.kind.Pairs()
	if a.running {
		for i := range batch.Rows {
			a.leftRows, a.rightRows = append(a.leftRows, int32(a.row)), append(a.rightRows, int32(a.found.Rows+i))
		}
		a.found.Append(batch)
	} else if a.kind != plan.Inner && a.matched == (a.kind == plan.Semi) {
		a.leftRows, a.rightRows = append(a.leftRows, int32(a.row)), append(a.rightRows, none)
	}
	return nil
}
