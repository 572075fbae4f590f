package operator

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// A spool holds the rows of a CTE. It runs the query only as far as a reader has asked, so an endless one can be read
// under a LIMIT.
type spool struct {
	input         Operator
	rows          *vector.Batch
	started, done bool
	memory        *Lease
}

func (s *spool) reset() {
	s.rows.Clear()
	s.memory.Release()
	s.started, s.done = false, false
}

func (s *spool) grow(want int) error {
	if !s.started {
		s.started = true
		if err := s.input.Open(); err != nil {
			return err
		}
	}
	batch, err := s.input.Next(want)
	if s.done = batch == nil; !s.done && err == nil {
		s.rows.Append(batch)
		err = s.memory.Hold(batch, 0)
	}
	return err
}

type spoolReader struct {
	spool *spool
	at    int
	out   *vector.Batch
}

func (r *spoolReader) Open() error {
	r.at = 0
	return nil
}

func (r *spoolReader) Next(want int) (*vector.Batch, error) {
	s := r.spool
	if r.at == s.rows.Rows && !s.done {
		if err := s.grow(want); err != nil {
			return nil, err
		}
	}
	from := r.at
	if r.at = min(from+want, s.rows.Rows); r.at == from {
		return nil, nil
	}
	r.out.CopyRange(s.rows, from, r.at)
	return r.out, nil
}

type with struct {
	*Program
	input              Operator
	spool              *spool
	correlated, writes bool
}

func (b builder) with(n *plan.With) Operator {
	s := &spool{input: b.build(n.CTE.Query), rows: b.newBatch(n.CTE.Query.Output()), memory: b.lease()}
	b.spools[n.CTE] = s
	writes := !plan.Walk(n.CTE.Query, func(n plan.Node) bool {
		_, modifies := n.(*plan.Modify)
		return !modifies
	})
	return &with{b.Program, b.build(n.Input), s, !n.CTE.Outer.Empty(), writes}
}

func (w *with) close() { w.spool.reset() }

func (w *with) Open() error {
	if w.correlated {
		w.spool.reset()
	}
	return w.input.Open()
}

func (w *with) Next(want int) (*vector.Batch, error) {
	batch, err := w.input.Next(want)
	for batch == nil && err == nil && w.writes && !w.spool.done {
		err = w.spool.grow(w.BatchRows)
	}
	return batch, err
}

type recursive struct {
	*Program
	start, step, current Operator
	work                 *spool
	next                 *vector.Batch // The present round's rows, which are the next one's work.
	distinct             *deduplicator
	memory               *Lease // For next, and so for work, which is the round before.
	out                  *vector.Batch
}

func (b builder) recursive(n *plan.Recursive) Operator {
	r := &recursive{Program: b.Program, work: &spool{rows: b.newBatch(n.Cols), done: true}, next: b.newBatch(n.Cols), out: b.newBatch(n.Cols), memory: b.lease()}
	b.spools[n.Work] = r.work
	r.start, r.step = b.build(n.Start), b.build(n.Step)
	if n.Distinct {
		r.distinct = &deduplicator{keys: b.compiler.Over(n.Cols).Keys(b.query.Columns.Refs(n.Cols)), memory: b.lease()}
	}
	return r
}

func (r *recursive) close() {
	r.work.rows.Clear()
	r.next.Clear()
	r.memory.Release()
	if r.distinct != nil {
		r.distinct.close()
	}
}

func (r *recursive) Open() error {
	r.close()
	r.current = r.start
	return r.start.Open()
}

func (r *recursive) Next(int) (*vector.Batch, error) {
	for {
		batch, err := r.current.Next(r.BatchRows)
		if err == nil {
			err = r.Interrupted()
		}
		switch {
		case err != nil || batch == nil && r.next.Rows == 0:
			return nil, err
		case batch == nil:
			r.work.rows, r.next, r.current = r.next, r.work.rows, r.step
			r.next.Reset(0)
			r.memory.Release()
			if err := r.step.Open(); err != nil {
				return nil, err
			}
			continue
		case r.distinct != nil:
			rows, err := r.distinct.fresh(batch)
			if err != nil {
				return nil, err
			} else if len(rows) == 0 {
				continue
			}
			batch = keep(batch, rows, r.out)
		}
		r.next.Append(batch)
		return batch, r.memory.Hold(batch, 1)
	}
}
