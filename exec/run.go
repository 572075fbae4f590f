package exec

import (
	"cmp"

	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// A source is the rows of a result that have not been read.
type source interface {
	// next returns from 1 to want rows, which last until the next call, or nil at the end.
	next(want int) (*vector.Batch, error)
	stop()
}

// An execution is a plan's operators. As a source it makes rows only when they are asked for.
type execution struct {
	*operator.Program
	session *Session
	plan    *compiled
	// busy is set within a call. Operators that a panic has left so are not used again.
	busy bool
}

func (x *execution) start(params []vector.Datum) error {
	x.busy = true
	err := x.Start(x.session.ctx, params)
	x.busy = false
	return err
}

func (x *execution) next(want int) (*vector.Batch, error) {
	x.Ctx, x.busy = x.session.ctx, true
	batch, err := x.Next(want)
	x.busy = false
	return batch, err
}

func (x *execution) stop() {
	if x.Stop(); !x.busy {
		x.plan.idle = x
	}
}

// complete runs to the end, again on a newer snapshot whenever a row to be changed turns out newer than this one.
// It returns the rows of the run that counted, if keep is set and there are any.
func (x *execution) complete(params []vector.Datum, keep bool) (rows *vector.Batch, count int64, err error) {
	notifications := x.session.mailbox.Mark()
	for txn := x.Txn; ; rows, count = nil, 0 {
		if err = x.start(params); err == nil {
			err = each(x, x.BatchRows, func(batch *vector.Batch) error {
				if count += int64(batch.Rows); keep {
					rows = appendRows(rows, batch)
					return x.Result.Hold(batch, 0)
				}
				return nil
			})
		}
		if err == nil && x.Keys.Watched() && !txn.Stale() {
			err = x.session.foreignKeys.EndStatement(&x.Keys)
		}
		if !txn.Stale() || x.Interrupted() != nil || isLockError(err) {
			if x.plan.query.Counted != nil {
				count = x.Affected
			}
			if err == nil && txn.Stale() {
				err = x.Interrupted()
			}
			return rows, count, err
		}
		if x.plan.query.Command == "COPY" || !txn.Retry(x.Mark()) {
			return nil, 0, errConflict
		}
		x.Stop()
		x.session.mailbox.RollbackTo(notifications)
		x.session.advisory.UndoStatement()
	}
}

// isLockError reports whether a statement has given up waiting, which is no effect of its having read stale rows.
func isLockError(err error) bool {
	return err != nil && (userError(err).Code == pgerror.DeadlockDetected || userError(err).Code == pgerror.LockNotAvailable)
}

// each passes all the batches of a source to f.
func each(rows source, want int, f func(*vector.Batch) error) error {
	for {
		batch, err := rows.next(want)
		if batch == nil || err != nil {
			return err
		}
		if err := f(batch); err != nil {
			return err
		}
	}
}

func appendRows(rows, batch *vector.Batch) *vector.Batch {
	if rows == nil {
		rows = vector.NewBatch(batch.Kinds())
	}
	rows.Append(batch)
	return rows
}

// heldRows is a result in memory.
type heldRows struct {
	rows, out *vector.Batch
	at        int
}

func (h *heldRows) next(want int) (*vector.Batch, error) {
	if h.rows == nil || h.at == h.rows.Rows {
		return nil, nil
	}
	from := h.at
	if h.at = min(from+want, h.rows.Rows); h.at-from == h.rows.Rows {
		return h.rows, nil
	}
	if h.out == nil {
		h.out = vector.NewBatch(h.rows.Kinds())
	}
	h.out.CopyRange(h.rows, from, h.at)
	return h.out, nil
}

func (h *heldRows) stop() {}

// textRows returns a result of strings.
func textRows(rows ...[]string) source {
	batch := &vector.Batch{Rows: len(rows)}
	for i := range rows[0] {
		batch.Cols = append(batch.Cols, vector.New(vector.Bytes))
		for _, row := range rows {
			batch.Cols[i].Append(vector.StrDatum(row[i]))
		}
	}
	return &heldRows{rows: batch}
}

// startQuery starts a SELECT, INSERT, UPDATE or DELETE in a portal.
func (s *Session) startQuery(portal *Portal, st *Statement, params []vector.Datum) error {
	c, err := s.ready(st)
	if err != nil {
		return err
	}
	st.runs++
	x := s.operators(c)
	if err := x.SetLiterals(st.literals); err != nil {
		// Binding refuses the same literal, and can say where it stands.
		c.idle = x
		return cmp.Or(s.bind(st, s.BindEnv(), false), err)
	}
	return portal.run(x, params)
}

// run makes an execution the portal's. One that writes or locks rows finishes here, and the portal holds its
// rows, unless that locks lazily.
func (p *Portal) run(x *execution, params []vector.Datum) error {
	query := x.plan.query
	p.Columns, p.tag, p.source = query.Result, Tag{Command: query.Command, Counts: true}, x
	if x.Interleaved = p.locksLazily; query.Writes == 0 && (!query.LocksRows || p.locksLazily) {
		return x.start(params)
	}
	rows, count, err := x.complete(params, query.Result != nil)
	p.tag.Merged = x.Merged
	p.stop()
	if p.tag.Rows, p.counted = count, query.Counted != nil; rows != nil {
		p.source = &heldRows{rows: rows}
	}
	return err
}

// runOnce runs a query that has not been optimized. It returns the first row, if any, and the count of rows returned or changed.
func (s *Session) runOnce(query *plan.Query, params []vector.Datum) (first []vector.Datum, count int64, err error) {
	x := s.operators(&compiled{query: query})
	defer x.stop()
	if query.Writes > 0 {
		_, count, err = x.complete(params, false)
		return nil, count, err
	}
	if err := x.start(params); err != nil {
		return nil, 0, err
	}
	err = each(x, x.BatchRows, func(batch *vector.Batch) error {
		for i := 0; count == 0 && i < len(batch.Cols); i++ {
			first = append(first, batch.Cols[i].Get(0))
		}
		count += int64(batch.Rows)
		return nil
	})
	return first, count, err
}
