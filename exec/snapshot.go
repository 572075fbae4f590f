package exec

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// This file holds what moves a transaction's snapshot, or shares it.

// followLock moves the snapshot after an explicit lock, since the user expects to read what that protects.
func (s *Session) followLock(waited bool) error {
	if s.txn.Snapshot() != nil && !s.txn.Advance() && waited && !s.txn.Pinned {
		return errConflict
	}
	return nil
}

// followAdvisoryLocks is followLock for those that functions have taken. It must wait until their statement is over:
// that goes on reading its own snapshot, and what it reads has to be part of the test.
func (s *Session) followAdvisoryLocks() error {
	if !s.advisory.Taken {
		return nil
	}
	waited := s.advisory.Waited
	s.advisory.Taken, s.advisory.Waited = false, false
	err := s.followLock(waited)
	if err != nil {
		s.advisory.UndoStatement()
	}
	return err
}

// exports are the snapshots that open transactions have exported, by their identifiers.
type exports struct {
	mu     sync.Mutex
	byName map[string]export
	count  uint64
}

type export struct {
	kv.Export
	database               catalog.OID
	serializable, readOnly bool
}

func snapshotFuncs() []builtin.Func {
	return []builtin.Func{builtin.Fn("pg_export_snapshot() text", builtin.With0(func(c *builtin.Call) (string, error) {
		return c.Session.(*Session).exportSnapshot()
	})).InSession().Volatile()}
}

func (s *Session) exportSnapshot() (string, error) {
	if len(s.savepoints) > 0 {
		return "", pgerror.New(pgerror.ActiveSQLTransaction, "cannot export a snapshot from a subtransaction")
	}
	all := &s.engine.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.count++; all.byName == nil {
		all.byName = map[string]export{}
	}
	name := fmt.Sprintf("%08X-%08X-%d", s.pid, all.count, len(s.exported)+1)
	all.byName[name] = export{s.txn.Export(), s.database, s.txn.Isolation == kv.Serializable, s.settings.ReadOnly}
	s.exported = append(s.exported, name)
	return name, nil
}

// withdrawExports is part of the end of a transaction.
func (s *Session) withdrawExports() {
	if s.exported == nil {
		return
	}
	all := &s.engine.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, name := range s.exported {
		all.byName[name].Close()
		delete(all.byName, name)
	}
	s.exported = nil
}

var snapshotName = regexp.MustCompile(`^[0-9A-F-]*$`)

func (s *Session) importSnapshot(name string) error {
	if !s.inBlock() {
		s.notice(errNoBlock("SET TRANSACTION").WithSeverity("WARNING"))
	}
	all := &s.engine.exports
	all.mu.Lock()
	defer all.mu.Unlock()
	from, found := all.byName[name]
	serializable := s.settings.Isolation == "serializable"
	refuse := func(message string) error { return pgerror.New(pgerror.FeatureNotSupported, "%s", message) }
	switch {
	case s.txn.Snapshot() != nil || s.view.changed || len(s.savepoints) > 0:
		return pgerror.New(pgerror.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	case !serializable && s.settings.Isolation != "repeatable read":
		return refuse("a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ")
	case !snapshotName.MatchString(name):
		return pgerror.New(pgerror.InvalidParameterValue, `invalid snapshot identifier: "%s"`, name)
	case !found:
		return pgerror.New(pgerror.UndefinedObject, `snapshot "%s" does not exist`, name)
	case serializable && !from.serializable:
		return refuse("a serializable transaction cannot import a snapshot from a non-serializable transaction")
	case serializable && from.readOnly && !s.settings.ReadOnly:
		return refuse("a non-read-only serializable transaction cannot import a snapshot from a read-only transaction")
	case from.database != s.database:
		return refuse("cannot import a snapshot from a different database")
	}
	s.txn.Import(from.Export)
	s.takeSnapshot()
	return nil
}
