package exec

import (
	"slices"
	"time"

	"github.com/tarn/tarn/exec/foreignkey"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/ddl"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

type transactionState uint8

const (
	idle     transactionState = iota
	implicit                  // Until the end of the Query, or the next Sync.
	block                     // Since BEGIN.
	failed                    // A block that has met an error.
)

type transaction struct {
	state   transactionState
	started time.Time
	// batched means that an implicit transaction holds more than one statement.
	batched    bool
	savepoints []savepoint
	// exported names the snapshots that it shares.
	exported []string
	deadline *time.Timer
}

type savepoint struct {
	name     string
	mark     kv.Mark
	settings int
	mailbox  int
	// readOnly is the transaction's mode outside it, which comes back even when it is released.
	readOnly bool
	deferred foreignkey.Deferred
}

// Status is the session's state as the wire protocol spells it: idle, in a block, or in one that has failed.
func (s *Session) Status() byte { return "IITE"[s.state] }

// Idle reports whether no transaction is open, not even an implicit one.
func (s *Session) Idle() bool { return s.state == idle }

func (s *Session) begin(now time.Time) {
	s.state, s.started, s.batched = implicit, now, false
	s.advisory.Taken, s.advisory.Waited = false, false
	s.settings.Begin()
	s.timeTransaction()
}

func (s *Session) inBlock() bool { return s.state >= block || s.batched }

// takeSnapshot starts a statement that reads rows.
func (s *Session) takeSnapshot() {
	switch s.settings.Isolation {
	case "repeatable read":
		s.txn.Isolation = kv.SnapshotIsolation
	case "serializable":
		s.txn.Isolation = kv.Serializable
	default:
		s.txn.Isolation = kv.ReadCommitted
	}
	s.txn.StartStatement()
}

func (s *Session) commit() error {
	err := s.finishPortals()
	if err == nil {
		err = s.foreignKeys.EndTransaction()
	}
	if schema := s.temporarySchema(); schema != nil && err == nil {
		err = ddl.EndTransaction(&host{Session: s}, schema.OID)
	}
	if err == nil {
		err = s.commitWrites()
	}
	if err != nil {
		s.rollback()
		return err
	}
	for _, portal := range s.portals {
		portal.depth = outlivesTransaction
	}
	s.settings.Commit()
	s.withdrawExports()
	s.stopTransactionClock()
	s.state, s.savepoints, s.view.changed = idle, nil, false
	return nil
}

func (s *Session) rollback() {
	s.savepoints = nil
	s.undo()
	s.state = idle
}

// undo returns to the last savepoint or, if there is none, gives up all that the transaction has done and holds.
func (s *Session) undo() {
	depth := len(s.savepoints)
	s.closePortals(func(p *Portal) bool { return p.depth >= depth })
	if s.view.base = nil; depth == 0 {
		s.txn.Rollback()
		s.settings.RollbackTo(0)
		s.mailbox.RollbackTo(0)
		s.withdrawExports()
		s.stopTransactionClock()
		s.view.changed, s.foreignKeys.Deferred = false, foreignkey.Deferred{}
		return
	}
	s.txn.RollbackTo(s.savepoints[depth-1].mark)
	s.foreignKeys.Deferred = s.savepoints[depth-1].deferred
	s.settings.RollbackTo(s.savepoints[depth-1].settings)
	s.mailbox.RollbackTo(s.savepoints[depth-1].mailbox)
	s.timeTransaction()
}

// Abort fails the transaction, and returns the error as the client is to see it. A front end calls it for its own errors.
func (s *Session) Abort(err error) *pgerror.Error {
	if s.state < block {
		s.rollback()
	} else {
		s.state = failed
		s.undo()
	}
	s.showState()
	return userError(err)
}

// admit refuses all but the statements that can end a failure.
func (s *Session) admit(command parse.Command) error {
	if s.state != failed || command == nil {
		return nil
	}
	if t, ok := command.(parse.Transaction); ok && (t.Action == parse.Commit || t.Action == parse.Rollback || t.Action == parse.RollbackTo) {
		return nil
	}
	return errAborted
}

// control runs a statement that begins, ends or marks a transaction, and returns its tag.
func (s *Session) control(t parse.Transaction) (tag string, err error) {
	switch t.Action {
	case parse.Begin:
		if s.state == block {
			s.warn(pgerror.ActiveSQLTransaction, "there is already a transaction in progress")
		}
		s.state = block
		return t.Tag, s.setModes(t.Modes)
	case parse.Commit, parse.Rollback:
		return s.end(t)
	}
	if s.state < block {
		name := map[parse.TransactionAction]string{parse.Savepoint: "SAVEPOINT", parse.Release: "RELEASE SAVEPOINT", parse.RollbackTo: "ROLLBACK TO SAVEPOINT"}
		return "", errNoBlock(name[t.Action])
	}
	if t.Action == parse.Savepoint {
		s.savepoints = append(s.savepoints, savepoint{t.Savepoint, s.txn.Savepoint(), s.settings.Mark(), s.mailbox.Mark(), s.settings.ReadOnly, s.foreignKeys.Deferred})
		return t.Tag, nil
	}
	at := len(s.savepoints) - 1
	for at >= 0 && s.savepoints[at].name != t.Savepoint {
		at--
	}
	switch {
	case at < 0:
		return "", pgerror.New(pgerror.InvalidSavepointSpecification, `savepoint "%s" does not exist`, t.Savepoint)
	case t.Action == parse.Release:
		s.settings.ReadOnly = s.savepoints[at].readOnly
		s.releaseSavepoints(at)
	default:
		s.releaseSavepoints(at + 1)
		s.undo()
		s.state = block
	}
	return t.Tag, nil
}

func errNoBlock(command string) *pgerror.Error {
	return pgerror.New(pgerror.NoActiveSQLTransaction, "%s can only be used in transaction blocks", command)
}

// releaseSavepoints keeps the first so many.
func (s *Session) releaseSavepoints(depth int) {
	for _, released := range slices.Backward(s.savepoints[depth:]) {
		s.txn.Release(released.mark)
	}
	s.savepoints = s.savepoints[:depth]
	for _, portal := range s.portals {
		portal.depth = min(portal.depth, depth)
	}
}

func (s *Session) end(t parse.Transaction) (tag string, err error) {
	if s.state < block && t.Chain {
		return "", errNoBlock(t.Tag + " AND CHAIN")
	} else if s.state < block {
		s.warn(pgerror.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	values := &s.settings.Values
	isolation, readOnly, deferrable, pinned := values.Isolation, values.ReadOnly, values.Deferrable, s.txn.Pinned
	if tag = t.Tag; t.Action == parse.Commit && s.state != failed {
		err = s.commit()
	} else {
		tag = "ROLLBACK"
		s.rollback()
	}
	if t.Chain && err == nil {
		s.begin(time.Now())
		s.state, values.Isolation, values.ReadOnly, values.Deferrable, s.txn.Pinned = block, isolation, readOnly, deferrable, pinned
	}
	return tag, err
}
