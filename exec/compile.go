package exec

import (
	"slices"

	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/exec/statistics"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/optimize"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// A compiled is a bound query, with all that decides whether it can serve again.
type compiled struct {
	query *plan.Query
	env   *bind.Env
	// literals are those that it was bound with. Once it is optimized, free marks those that may have any value.
	literals []parse.Literal
	free     []bool
	// basis is nil until it is optimized, which waits for its first run.
	basis *statistics.Basis
	// tracked, in the plan of a cursor, is the table whose row ids it returns after its result.
	tracked *catalog.Relation
	// idle is its operators, unless a portal is using them.
	idle *execution
}

// serves reports whether a plan is right, and still good, for a statement of its shape.
func (s *Session) serves(c *compiled, st *Statement) bool {
	if c.env != s.view.env || c.basis != nil && (c.query.Transient || !c.basis.Holds()) {
		return false
	}
	for i, literal := range c.literals {
		if (c.free == nil || !c.free[i]) && literal.Text != st.literals[i].Text {
			return false
		}
	}
	return true
}

var errResultChanged = pgerror.New(pgerror.FeatureNotSupported, "cached plan must not change result type").WithRoutine("RevalidateCachedQuery")

// bind gives a statement a new plan. With infer set, the statement may have more parameters than were declared.
func (s *Session) bind(st *Statement, env *bind.Env, infer bool) error {
	parsed, err := st.tree()
	if err != nil {
		return err
	}
	if len(st.key) == 0 {
		st.literals = nil
	}
	query, err := bind.Statement(env, parsed, bind.Params{Types: st.Params, More: infer}, st.literals)
	if err != nil {
		return err
	}
	if st.prepared && !slices.EqualFunc(query.Result, st.Result, func(a, b Column) bool {
		return a.Name == b.Name && a.Type.OID == b.Type.OID && a.Typmod == b.Typmod
	}) {
		return errResultChanged
	}
	// The key holds the types that were declared, and a prepared statement's may since have been inferred.
	if st.plan = (&compiled{query: query, env: env, literals: slices.Clone(st.literals)}); !st.prepared {
		s.plans.remember(st, cacheEntry{plan: st.plan})
	}
	return nil
}

// lockAndBind asks for a query until it holds that one's locks, and nothing can have changed before it got them.
func (s *Session) lockAndBind(queryIn func(*bind.Env) (*plan.Query, error)) (*plan.Query, error) {
	var held []plan.TableLock
	for env := s.refreshCatalog(); ; {
		query, err := queryIn(env)
		if err != nil {
			return nil, err
		}
		for _, l := range query.Locks {
			if err := s.lock(l.Relation.OID, l.Mode, true); err != nil {
				return nil, err
			}
		}
		before := env
		if env = s.refreshCatalog(); env == before || slices.EqualFunc(held, query.Locks, func(a, b plan.TableLock) bool {
			return a.Relation.OID == b.Relation.OID && a.Mode == b.Mode
		}) {
			return query, nil
		}
		held = query.Locks
	}
}

// lockPlan gives a statement a plan that is right for the newest catalog, and takes its locks. Infer is as for bind.
func (s *Session) lockPlan(st *Statement, infer bool) (*plan.Query, error) {
	return s.lockAndBind(func(env *bind.Env) (*plan.Query, error) {
		if st.plan == nil || !s.serves(st.plan, st) || !infer && len(st.plan.query.Params) != len(st.Params) {
			if err := s.bind(st, env, infer); err != nil {
				return nil, err
			}
		}
		return st.plan.query, nil
	})
}

// ready gives a statement a plan that may run now, and takes its locks and its snapshot.
func (s *Session) ready(st *Statement) (*compiled, error) {
	query, err := s.lockPlan(st, false)
	if err != nil {
		return nil, err
	}
	return st.plan, s.authorize(query)
}

// authorize checks that the transaction may run a query whose locks it holds, and takes its snapshot.
func (s *Session) authorize(query *plan.Query) error {
	if s.settings.ReadOnly && changesLastingRows(query) {
		return errReadOnly(query.Command)
	}
	s.takeSnapshot()
	for _, l := range query.Locks {
		table, snapshot := l.Relation, s.txn.Snapshot()
		if !isStored(table) || snapshot.Has(table.Storage) || s.txn.Defines(table.Storage) || s.txn.Advance() {
			continue
		}
		// A table that is newer than the snapshot is empty in it. One that has been rewritten was not.
		if catalogOf(snapshot).Relation(table.OID) != nil {
			return errConflict
		}
	}
	return nil
}

// optimize finishes a plan, if that has not been done.
func (s *Session) optimize(c *compiled, estimate bool) {
	if c.basis != nil {
		return
	}
	env := c.env
	c.env = nil // If this fails, the query is half rewritten.
	c.basis = &statistics.Basis{Samples: &s.engine.samples, Txn: s.txn, Env: &s.env, Ctx: s.ctx, Magnification: s.engine.options.Magnification}
	optimize.Query(c.query, c.basis, estimate)
	c.env, c.free = env, make([]bool, len(c.literals))
	for _, literal := range c.query.Literals {
		c.free[literal.Slot] = true
	}
	for _, literal := range c.query.Literals {
		c.free[literal.Slot] = c.free[literal.Slot] && !literal.Pinned
	}
}

// operators returns a plan's idle operators, or new ones.
func (s *Session) operators(c *compiled) (x *execution) {
	if x, c.idle = c.idle, nil; x == nil {
		s.optimize(c, false)
		x = &execution{Program: operator.Build(&s.config, c.query, nil), session: s, plan: c}
	}
	return x
}

func errReadOnly(command string) error {
	return pgerror.New(pgerror.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
}

func changesLastingRows(query *plan.Query) bool {
	return slices.ContainsFunc(query.Locks, func(l plan.TableLock) bool { return l.Mode != lock.AccessShare && !l.Relation.Temporary })
}

func isStored(r *catalog.Relation) bool { return r.Kind == catalog.TableKind && r.Storage != 0 }

func catalogOf(snapshot *kv.Snapshot) *catalog.Catalog { return snapshot.Catalog.(*catalog.Catalog) }
