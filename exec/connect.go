package exec

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"github.com/tarn/tarn/exec/foreignkey"
	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/exec/pgcatalog"
	"github.com/tarn/tarn/exec/settings"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/ddl"
	"github.com/tarn/tarn/sql/pgerror"
)

// This file holds how sessions begin and end, and what they can do to each other.

// A Login is what a client says of itself.
type Login struct {
	User string
	// Database may be empty for the default one.
	Database string
	Settings [][2]string
	// Address is where it connects from, and Server where to, if that is known.
	Address, Server netip.AddrPort
	// CanListen means that the front end passes on what arrives in the session's Mailbox.
	CanListen bool
}

// Connect starts a session, which the caller must close.
func (e *Engine) Connect(login Login, client Client) (*Session, error) {
	name := cmp.Or(login.Database, DefaultDatabase)
	database := e.catalog().Database(name)
	if database == nil && name == login.User {
		database = e.catalog().Database(DefaultDatabase) // Clients that are given no database ask for the user's name.
	}
	missing := pgerror.New(pgerror.InvalidCatalogName, `database "%s" does not exist`, name)
	if database == nil {
		return nil, missing
	}
	for name, value := range database.Settings {
		login.Settings = slices.Insert(slices.Clip(login.Settings), 0, [2]string{name, value})
	}
	if level := e.options.Isolation; level != "" {
		login.Settings = slices.Insert(slices.Clip(login.Settings), 0, [2]string{"default_transaction_isolation", level})
	}
	s, err := e.newSession(login, client)
	if err != nil {
		return nil, err
	}
	// Whoever drops or renames the database holds its lock, and looks for sessions only then.
	if err = s.lock(database.OID, lock.AccessShare, true); err == nil {
		if now := e.catalog().Object(database.OID); now == nil || now.Head().Name != database.Name {
			err = missing
		}
	}
	if err != nil {
		s.Close()
		return nil, userError(err)
	}
	e.mu.Lock()
	s.database = database.OID
	e.mu.Unlock()
	s.txn.Rollback()
	s.mailbox = e.notifications.NewMailbox(s.pid, s.database, func() { s.terminate(errFellBehind) })
	return s, nil
}

func (e *Engine) newSession(login Login, client Client) (*Session, error) {
	values, err := settings.New(login.User, login.Settings)
	if err != nil {
		return nil, err
	}
	var secret [4]byte
	_, _ = rand.Read(secret[:]) // It never fails.
	s := &Session{
		engine: e, client: client, user: login.User, secret: binary.BigEndian.Uint32(secret[:]), settings: values,
		statements: map[string]*Statement{}, portals: map[string]*Portal{}, done: make(chan struct{}), canListen: login.CanListen,
	}
	s.activity.Client, s.activity.Server, s.activity.Start = login.Address, login.Server, time.Now()
	s.showState()
	s.life, s.kill = context.WithCancelCause(context.Background())
	s.ctx, s.cancel = context.WithCancelCause(s.life)
	s.names = pgcatalog.Names{Env: s.BindEnv, User: s.user}

	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, pgerror.New(pgerror.CannotConnectNow, "the database system is shutting down")
	}
	for s.pid == 0 || e.sessions[s.pid] != nil {
		e.lastPID = max(e.lastPID+1, 1)
		s.pid = e.lastPID
	}
	s.txn, s.temporary = e.store.NewTxn(s.pid), catalog.TemporarySchemaName+"_"+strconv.Itoa(int(s.pid))
	s.advisory.Owner = s.txn.Locks
	s.foreignKeys = foreignkey.Enforcer{Host: &keyQueries{session: s}, Txn: s.txn}
	s.config = operator.Config{
		Budget: e.budget, Store: e.store, Txn: s.txn, Env: &s.env, Session: s,
		BatchRows: e.options.BatchRows, Workers: e.options.Workers, ParallelRows: e.options.ParallelRows,
	}
	e.sessions[s.pid] = s
	e.open.Add(1)
	return s, nil
}

// Close rolls back the open transaction, drops the temporary tables and ends the session.
func (s *Session) Close() {
	s.rollback()
	s.closePortals(func(*Portal) bool { return true })
	s.mailbox.Close()
	s.kill(errTerminated)
	if schema := s.temporarySchema(); schema != nil {
		s.mu.Lock()
		s.life, s.kill = context.WithCancelCause(context.Background())
		s.mu.Unlock()
		// On an error the tables stay, until their database is dropped or the server starts again.
		_ = s.defineAlone(func(h ddl.Host) error { return ddl.DropSchema(h, schema) })
	}
	s.advisory.UnlockAll()
	e := s.engine
	e.mu.Lock()
	delete(e.sessions, s.pid)
	e.mu.Unlock()
	close(s.done)
	e.open.Done()
}

func (e *Engine) session(pid int32) *Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sessions[pid]
}

// Cancel ends the running statement of a session, if there is one and the secret is the session's.
func (e *Engine) Cancel(pid int32, secret uint32) {
	if s := e.session(pid); s != nil && s.secret == secret {
		s.Cancel()
	}
}

// Cancel ends the running statement, if there is one. Any goroutine may call it.
func (s *Session) Cancel() { s.interrupt(errCanceled) }

func (s *Session) interrupt(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel(cause)
}

// Terminate ends the running statement and refuses all later ones. Any goroutine may call it.
func (s *Session) Terminate() { s.terminate(errTerminated) }

func (s *Session) terminate(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kill(cause); s.client != nil {
		s.client.Interrupt()
	}
}

// Terminated returns why the session must be closed, or nil.
func (s *Session) Terminated() error { return context.Cause(s.life) }

// vacate waits a while for the sessions of a database to end, having told them to if force is set.
func (s *Session) vacate(database *catalog.Database, force bool) error {
	const patience = 5 * time.Second
	var others []*Session
	s.engine.mu.Lock()
	for _, other := range s.engine.sessions {
		if other != s && other.database == database.OID {
			if others = append(others, other); force {
				other.Terminate()
			}
		}
	}
	s.engine.mu.Unlock()
	deadline := time.After(patience)
	for _, other := range others {
		select {
		case <-other.done:
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		case <-deadline:
			return pgerror.New(pgerror.ObjectInUse, `database "%s" is being accessed by other users`, database.Name)
		}
	}
	return nil
}

// Blockers lists the sessions for whose locks another waits.
func (s *Session) Blockers(pid int32) []int32 {
	if other := s.engine.session(pid); other != nil {
		return other.txn.Locks.Blockers()
	}
	return nil
}

func signalFuncs() []builtin.Func {
	declare := func(name string, signal func(*Session)) builtin.Func {
		return builtin.Fn(name+"(int4) bool", builtin.With1(func(c *builtin.Call, pid int64) (bool, error) {
			s := c.Session.(*Session)
			other := s.engine.session(int32(pid))
			if other == nil {
				s.warn(pgerror.Warning, "PID %d is not a backend process", pid)
				return false, nil
			}
			signal(other)
			return true, c.Interrupted()
		})).InSession().Volatile()
	}
	return []builtin.Func{declare("pg_cancel_backend", (*Session).Cancel), declare("pg_terminate_backend", (*Session).Terminate)}
}
