package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

var lockStrengths = map[pg.LockClauseStrength]struct {
	name string
	mode lock.Mode
}{
	pg.LockClauseStrength_LCS_FORKEYSHARE:    {"FOR KEY SHARE", lock.ForKeyShare},
	pg.LockClauseStrength_LCS_FORSHARE:       {"FOR SHARE", lock.ForShare},
	pg.LockClauseStrength_LCS_FORNOKEYUPDATE: {"FOR NO KEY UPDATE", lock.ForNoKeyUpdate},
	pg.LockClauseStrength_LCS_FORUPDATE:      {"FOR UPDATE", lock.ForUpdate},
}

func covers(c *pg.LockingClause, name string) bool {
	return c.LockedRels == nil || slices.ContainsFunc(c.LockedRels, func(n *pg.Node) bool { return n.GetRangeVar().Relname == name })
}

// lockingFor runs f, which binds a subquery or a view in FROM, under the locking clauses that cover its name.
func (b *binder) lockingFor(name string, f func()) {
	outer := b.locking
	b.locking = nil
	for _, c := range outer {
		if covers(c, name) {
			b.locking = append(b.locking, &pg.LockingClause{Strength: c.Strength, WaitPolicy: c.WaitPolicy})
		}
	}
	f()
	b.locking = outer
}

// lockRows applies a query's locking clauses, and those that reach it from outside, to its tables.
func (b *binder) lockRows(n *pg.SelectStmt, input plan.Node, grouped bool) plan.Node {
	clauses, l := slices.Clone(b.locking), b.scope.level
	for _, c := range n.LockingClause {
		clauses = append(clauses, c.GetLockingClause())
	}
	node := &plan.LockRows{Unary: plan.Over(input)}
	for _, c := range clauses {
		strength := lockStrengths[c.Strength]
		if grouped || n.DistinctClause != nil || l.windows != nil {
			failAt(-1, pgerror.FeatureNotSupported, "%s is not allowed with DISTINCT, GROUP BY, aggregate or window functions", strength.name)
		}
		for _, rel := range c.LockedRels {
			if v := rel.GetRangeVar(); v.Schemaname != "" {
				failAt(v.Location, pgerror.SyntaxError, "%s must specify unqualified relation names", strength.name)
			} else if i := slices.IndexFunc(l.named, func(s *source) bool { return s.name == v.Relname }); i >= 0 && l.named[i].unlockable != "" {
				failAt(v.Location, pgerror.FeatureNotSupported, "%s cannot be applied to %s", strength.name, l.named[i].unlockable)
			} else if i < 0 {
				failAt(v.Location, pgerror.UndefinedTable, `relation "%s" in %s clause not found in FROM clause`, v.Relname, strength.name)
			}
		}
		for _, src := range l.named {
			if src.scan == nil || !covers(c, src.name) {
				continue
			}
			if src.nullable {
				failAt(-1, pgerror.FeatureNotSupported, "%s cannot be applied to the nullable side of an outer join", strength.name)
			}
			b.lock(src.relation, lock.RowShare)
			node.Locks = append(node.Locks, plan.RowLock{
				Table: src.relation, Key: b.columns.Ref(src.scan.Cols[len(src.scan.Cols)-1]),
				Mode: strength.mode, Policy: plan.WaitPolicy(c.WaitPolicy - pg.LockWaitPolicy_LockWaitBlock),
			})
		}
	}
	if node.Locks == nil {
		return input
	}
	b.query.LocksRows = true
	return node
}
