package exec

import (
	"math"
	"time"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// outlivesTransaction is the depth of a cursor that a commit has kept.
const outlivesTransaction = -1

// A Portal is a statement with its parameters, and then its result for as long as that is being read.
type Portal struct {
	Statement *Statement
	// Columns is nil if it returns no rows.
	Columns []Column
	// Formats holds a format code for each column, or one for all of them. With none they are text.
	Formats []int16
	// Followed means that it is one of several statements in a text, and not the last.
	Followed bool

	params []vector.Datum
	// announce makes it describe its rows to the client before it sends any.
	announce bool
	// locksLazily makes it lock only the rows that are fetched, at the price of never running again on a newer snapshot.
	locksLazily bool
	// depth is the number of savepoints beneath it.
	depth int
	made  time.Time

	// failed means that an error has cut its rows short.
	started, failed bool
	source          source // Nil once there are no more rows.
	tag             Tag
	// counted means that the tag counts the rows changed, and not those read.
	counted bool
	// pins is the transaction whose snapshot it keeps from moving, while it is part read.
	pins   *kv.Txn
	cursor *cursor
}

// Binary reports whether a column is to be sent in its binary form.
func (p *Portal) Binary(column int) bool {
	return len(p.Formats) > 0 && p.Formats[min(column, len(p.Formats)-1)] != 0
}

// stop drops the rows that have not been read.
func (p *Portal) stop() {
	if p.source != nil {
		p.source.stop()
		p.source = nil
	}
	p.unpin()
}

func (p *Portal) unpin() {
	if p.pins != nil {
		p.pins.Cursors--
		p.pins = nil
	}
}

func (p *Portal) pin(txn *kv.Txn) {
	if p.pins == nil && p.source != nil && p.depth != outlivesTransaction {
		p.pins = txn
		txn.Cursors++
	}
}

// An Argument is the value of a parameter, as a client sends it.
type Argument struct {
	Data         string
	Null, Binary bool
}

// Bind makes a portal of a prepared statement. It keeps neither list.
func (s *Session) Bind(name string, statement *Statement, args []Argument, formats []int16) (err error) {
	defer s.leave(&err)
	if err := s.enter(); err != nil {
		return err
	}
	if err := s.admit(statement.command); err != nil {
		return err
	}
	portal := &s.unnamed
	if name == "" {
		s.ClosePortal(name)
	} else if portal = new(Portal); s.portals[name] != nil {
		return errDuplicateCursor(name)
	}
	*portal = Portal{
		Statement: statement, Columns: statement.Result, Formats: append(portal.Formats[:0], formats...),
		params: portal.params[:0], depth: len(s.savepoints), made: s.env.StatementStart,
	}
	for i, arg := range args {
		value, err := s.readArgument(statement.Params[i], arg)
		if err != nil {
			return userError(err).WithContext("portal parameter $%d", i+1)
		}
		portal.params = append(portal.params, value)
	}
	s.portals[name] = portal
	return nil
}

func (s *Session) readArgument(t *types.Type, arg Argument) (vector.Datum, error) {
	switch {
	case arg.Null:
		return vector.Null, nil
	case arg.Binary:
		return t.Receive(&s.env, arg.Data)
	}
	if err := types.CheckEncoding(arg.Data); err != nil {
		return vector.Null, err
	}
	return t.Parse(&s.env, arg.Data)
}

// Portal returns an open portal or cursor.
func (s *Session) Portal(name string) (*Portal, error) {
	if portal := s.portals[name]; portal != nil {
		return portal, nil
	}
	return nil, s.Abort(pgerror.New(pgerror.InvalidCursorName, `portal "%s" does not exist`, name))
}

// ClosePortal closes a portal, if there is one.
func (s *Session) ClosePortal(name string) {
	if portal := s.portals[name]; portal != nil {
		portal.stop()
		delete(s.portals, name)
	}
}

func (s *Session) closePortals(which func(*Portal) bool) {
	if len(s.portals) == 0 {
		return
	}
	for name, portal := range s.portals {
		if which(portal) {
			s.ClosePortal(name)
		}
	}
}

// Execute sends a portal's next rows, all of them if limit is 0. It reports whether it stopped at the limit.
func (s *Session) Execute(portal *Portal, limit int) (suspended bool, err error) {
	defer s.leave(&err)
	if err := s.enter(); err != nil {
		return false, err
	}
	s.showActive(portal.Statement.text)
	if portal.started && portal.Columns == nil && portal.Statement.command != nil {
		return false, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "the portal has already been run")
	}
	if suspended, err = s.advance(portal, limit); err != nil {
		return false, portal.Statement.locate(err)
	}
	if s.batched = true; !suspended {
		s.client.Complete(portal.tag)
	}
	return suspended, nil
}

func (s *Session) advance(portal *Portal, limit int) (suspended bool, err error) {
	if err := s.admit(portal.Statement.command); err != nil {
		return false, err
	}
	if err := s.resume(portal); err != nil {
		return false, err
	}
	if portal.Columns == nil {
		return false, s.endStatement()
	}
	if portal.announce {
		if err := s.client.Describe(portal); err != nil {
			return false, err
		}
	}
	if limit <= 0 {
		limit = math.MaxInt
	}
	sent := 0
	for portal.source != nil && sent < limit {
		batch, err := portal.source.next(min(limit-sent, s.config.BatchRows))
		if batch != nil && err == nil {
			sent, err = sent+batch.Rows, s.client.Rows(portal, batch)
		} else if portal.cursor == nil || err != nil {
			portal.stop()
		}
		if portal.failed = err != nil; portal.failed {
			return false, err
		} else if batch == nil {
			break
		}
	}
	if portal.pin(s.txn); !portal.counted {
		portal.tag.Rows = int64(sent)
	}
	if sent == limit {
		return true, nil
	}
	return false, s.endStatement()
}

var errPortalFailed = pgerror.New(pgerror.ObjectNotInPrerequisiteState, "the portal cannot be run, as it has failed")

// resume starts a portal, unless that has been done.
func (s *Session) resume(portal *Portal) error {
	if portal.failed {
		return errPortalFailed
	} else if portal.started {
		return nil
	}
	// The statement that took these was not read to its end, or was not known to have a successor.
	if _, controls := portal.Statement.command.(parse.Transaction); !controls {
		if err := s.followAdvisoryLocks(); err != nil {
			return err
		}
	}
	portal.started = true
	err := s.start(portal)
	portal.failed = err != nil
	return err
}

func (s *Session) endStatement() error {
	if s.state != block {
		return nil
	}
	return s.followAdvisoryLocks()
}
