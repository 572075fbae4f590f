package exec

import (
	"context"
	"sync"
	"time"

	"github.com/tarn/tarn/exec/advisory"
	"github.com/tarn/tarn/exec/foreignkey"
	"github.com/tarn/tarn/exec/notify"
	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/exec/pgcatalog"
	"github.com/tarn/tarn/exec/sequence"
	"github.com/tarn/tarn/exec/settings"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin/number"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// A Session is one client's settings, transaction, statements and portals.
type Session struct {
	engine   *Engine
	client   Client
	pid      int32
	secret   uint32
	user     string
	database catalog.OID
	// temporary is the name of its temporary schema, which exists from when it is first needed.
	temporary string

	settings  *settings.Settings
	env       types.Env
	names     types.Names
	config    operator.Config
	random    number.Generator
	sequences sequence.Memory
	advisory  advisory.Locks
	mailbox   notify.Mailbox
	canListen bool

	txn *kv.Txn
	transaction
	view        catalogView
	foreignKeys foreignkey.Enforcer

	plans      planCache
	statements map[string]*Statement
	portals    map[string]*Portal
	// These are reused, so that a short statement allocates nothing.
	simple struct {
		statement Statement
		portal    Portal
	}
	unnamed Portal

	// life ends with the session, and ctx also when a statement is cancelled. They are replaced under mu.
	mu           sync.Mutex
	life, ctx    context.Context
	kill, cancel context.CancelCauseFunc
	timeout      *time.Timer
	done         chan struct{}
	// activity is what other sessions see of this one, under mu.
	activity pgcatalog.Activity
}

// Query runs the statements of a text, and ends the transaction unless they leave a block open.
func (s *Session) Query(text string) (err error) {
	defer s.leave(&err)
	if err := s.enter(); err != nil {
		return err
	}
	s.showActive(text)
	delete(s.statements, "")
	s.ClosePortal("")
	statement := &s.simple.statement
	var script []*parse.Statement
	if !s.recall(statement, text, nil) {
		if script, err = parse.Parse(text); err != nil {
			return err
		}
	}
	if s.batched = len(script) > 1; !s.batched {
		if len(script) == 1 {
			err = s.adopt(statement, script[0])
		}
		if err != nil {
			return err
		}
		return s.runSimple(statement, nil, true)
	}
	for i, parsed := range script {
		*statement = Statement{}
		if err := s.adopt(statement, parsed); err != nil {
			return err
		}
		if s.batched = true; i > 0 {
			s.startStatement()
		}
		if err := s.runSimple(statement, nil, i == len(script)-1); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) runSimple(statement *Statement, params []vector.Datum, last bool) error {
	portal := &s.simple.portal
	*portal = Portal{Statement: statement, Followed: !last, params: params, announce: true}
	defer portal.stop()
	if _, err := s.advance(portal, 0); err != nil {
		return statement.locate(err)
	}
	if last && s.state == implicit {
		if err := s.commit(); err != nil {
			return err
		}
	}
	s.client.Complete(portal.tag)
	return nil
}

// Sync ends the transaction, unless it is a block.
func (s *Session) Sync() (err error) {
	if s.state != implicit {
		return nil
	}
	defer s.leave(&err)
	return s.commit()
}

// enter starts a request of the client's. A cancel that came before it is forgotten.
func (s *Session) enter() error {
	if s.ctx.Err() != nil {
		s.mu.Lock()
		s.ctx, s.cancel = context.WithCancelCause(s.life)
		s.mu.Unlock()
		if err := s.Terminated(); err != nil {
			return err
		}
	}
	s.startStatement()
	return nil
}

// startStatement opens a transaction if there is none, and applies the settings as they now are.
func (s *Session) startStatement() {
	now, values := time.Now(), &s.settings.Values
	if s.state == idle {
		s.begin(now)
	}
	s.advisory.StartStatement()
	s.env = values.Env
	s.env.TransactionStart, s.env.StatementStart, s.env.Names = s.started, now, s.names
	s.txn.Locks.Timeout, s.txn.Locks.DeadlockTimeout = values.LockTimeout, values.DeadlockTimeout
	s.config.TempFileBytes = values.TempFileBytes
	if s.stopClock(); values.StatementTimeout > 0 {
		cancel := s.cancel
		s.timeout = time.AfterFunc(values.StatementTimeout, func() { cancel(errTimedOut) })
	}
	s.refreshCatalog()
}

func (s *Session) stopClock() {
	if s.timeout != nil {
		s.timeout.Stop()
		s.timeout = nil
	}
}

// leave is deferred by each request. It turns a panic into an error, and an error into an abort.
func (s *Session) leave(err *error) {
	s.stopClock()
	if *err = pgerror.Recovered(recover(), *err); *err != nil {
		*err = s.Abort(*err)
	}
	s.showState()
}

func (s *Session) notice(notice *pgerror.Error) {
	if s.client != nil && s.settings.Wants(notice.Severity) {
		s.client.Notice(notice)
	}
}

func (s *Session) warn(code pgerror.Code, format string, args ...any) {
	s.notice(pgerror.New(code, format, args...).WithSeverity("WARNING"))
}

// PID is the number by which others know the session.
func (s *Session) PID() int32 { return s.pid }

// Secret lets a client cancel the session's statements.
func (s *Session) Secret() uint32 { return s.secret }

// User is the name that the client gave.
func (s *Session) User() string { return s.user }

// Env is what values are read and printed by.
func (s *Session) Env() *types.Env { return &s.env }

// Settings are the session's run-time parameters.
func (s *Session) Settings() *settings.Settings { return s.settings }

// Store is for the functions that describe storage.
func (s *Session) Store() *kv.Store { return s.engine.store }

// Random is the session's source of random numbers.
func (s *Session) Random() *number.Generator { return &s.random }
