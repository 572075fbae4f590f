package exec

import (
	"slices"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// This file holds what other statements ask about the open cursors.

func cursorFuncs() []builtin.Func {
	return []builtin.Func{builtin.Fn(bind.CursorRowFunc+"(text, oid) int8", builtin.With2(func(c *builtin.Call, name string, table int64) (int64, error) {
		return c.Session.(*Session).currentRow(name, catalog.OID(table))
	})).InSession()}
}

// currentRow returns the id of the row of a table that a cursor is on.
func (s *Session) currentRow(name string, table catalog.OID) (int64, error) {
	portal := s.portals[name]
	if portal == nil {
		return 0, errNoCursor(name)
	}
	refuse := func(reason string) error {
		return pgerror.New(pgerror.InvalidCursorState, `cursor "%s" %s`, name, reason)
	}
	switch c := portal.cursor; {
	case portal.depth == outlivesTransaction:
		return 0, refuse("is held from a previous transaction")
	case c == nil || !c.declared:
		return 0, pgerror.Unsupported("WHERE CURRENT OF a portal that DECLARE has not made")
	case c.table == nil && portal.Statement.plan.query.LocksRows:
		return 0, pgerror.Unsupported("WHERE CURRENT OF a cursor that is not a scan of one table")
	case c.table == nil || c.table.OID != table:
		return 0, refuse("is not a simply updatable scan of that table")
	case !c.onRow():
		return 0, refuse("is not positioned on a row")
	default:
		return c.kept.Cols[len(c.kept.Cols)-1].Get(int(c.position - c.dropped - 1)).Int, nil
	}
}

// checkUnread refuses a command that would drop, empty or alter a table beneath one of the session's cursors.
func (s *Session) checkUnread(command string, table catalog.OID) error {
	if command != "DROP TABLE" && command != "TRUNCATE TABLE" && command != "ALTER TABLE" {
		return nil
	}
	for _, p := range s.portals {
		if p.pins == nil || p.Statement.plan == nil {
			continue
		}
		locks := p.Statement.plan.query.Locks
		if i := slices.IndexFunc(locks, func(l plan.TableLock) bool { return l.Relation.OID == table }); i >= 0 {
			return pgerror.New(pgerror.ObjectInUse, `cannot %s "%s" because it is being used by active queries in this session`, command, locks[i].Relation.Name)
		}
	}
	return nil
}
