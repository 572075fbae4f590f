package exec

import (
	"context"

	"github.com/tarn/tarn/exec/foreignkey"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
)

// keyQueries plans and keeps the queries that enforce a session's foreign keys.
type keyQueries struct {
	session *Session
	env     *bind.Env
	plans   map[bind.KeyQuery]*keyQuery
}

func (k *keyQueries) BindEnv() *bind.Env       { return k.session.BindEnv() }
func (k *keyQueries) Context() context.Context { return k.session.ctx }

func (k *keyQueries) Prepare(wanted bind.KeyQuery) (foreignkey.Query, error) {
	var q *keyQuery
	_, err := k.session.lockAndBind(func(env *bind.Env) (_ *plan.Query, err error) {
		if env != k.env {
			k.env, k.plans = env, map[bind.KeyQuery]*keyQuery{}
		}
		if q = k.plans[wanted]; q == nil || !k.session.serves(&q.plan, nil) {
			q = &keyQuery{session: k.session, plan: compiled{env: env}}
			if q.plan.query, err = bind.ForKeys(env, wanted, q.openKeys); err != nil {
				return nil, err
			}
			k.plans[wanted] = q
		}
		return q.plan.query, nil
	})
	return q, err
}

// A keyQuery is a plan that reads a list of keys.
type keyQuery struct {
	session *Session
	plan    compiled
	keys    *vector.Batch
	params  []vector.Datum
}

func (q *keyQuery) Table() *catalog.Relation { return q.plan.query.Locks[0].Relation }

func (q *keyQuery) Search(keys *vector.Batch, newest bool, visit func(*vector.Batch) error) error {
	x := q.session.operators(&q.plan)
	defer x.stop()
	x.Newest = newest
	return q.run(x, keys, visit)
}

func (q *keyQuery) Change(keys *vector.Batch, visit func(*foreignkey.Changes)) error {
	x := q.session.operators(&q.plan)
	defer x.stop()
	err := q.run(x, keys, func(*vector.Batch) error { return nil })
	if err == nil {
		visit(&x.Keys)
	}
	return err
}

func (q *keyQuery) run(x *execution, keys *vector.Batch, visit func(*vector.Batch) error) error {
	q.keys, q.params = keys, q.params[:0]
	defer func() { q.keys = nil }()
	for _, column := range keys.Cols {
		q.params = append(q.params, column.Get(0))
	}
	if err := x.start(q.params); err != nil {
		return err
	}
	return each(x, x.BatchRows, visit)
}

// openKeys yields each key, followed by its position.
func (q *keyQuery) openKeys(any) (builtin.RowSource, error) {
	keys, from := q.keys, 0
	return func(out *vector.Batch, limit int) error {
		to, last := min(from+limit, keys.Rows), len(out.Cols)-1
		for i, column := range out.Cols[:last] {
			column.AppendRange(keys.Cols[i], from, to)
		}
		for out.Rows = to - from; from < to; from++ {
			out.Cols[last].Append(vector.IntDatum(int64(from)))
		}
		return nil
	}, nil
}

func (h *host) SetConstraints(keys []catalog.OID, deferred bool) error {
	return h.foreignKeys.SetConstraints(keys, deferred)
}

func (h *host) AwaitsChecks(table catalog.OID) bool { return h.foreignKeys.Deferred.Awaits(table) }
