package sqllogictest

import (
	"context"
	"fmt"
	"time"

	"github.com/tarn/tarn/sqllogictest/client"
)

// pollInterval only paces the question whether a statement waits. No verdict depends on it.
const pollInterval = time.Millisecond

// sessions are the connections of one script.
type sessions struct {
	database client.Database
	binary   bool
	byName   map[string]*session
	observer *client.Conn // Never in a transaction, and so never blocked.
}

func openSessions(ctx context.Context, database client.Database, binary bool) (*sessions, error) {
	observer, err := database.Connect(ctx)
	return &sessions{database, binary, map[string]*session{}, observer}, err
}

func (ss *sessions) named(ctx context.Context, name string) (*session, error) {
	if s, ok := ss.byName[name]; ok {
		return s, nil
	}
	conn, err := ss.database.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn, query: conn.Query}
	if ss.binary {
		s.query = conn.QueryBinary
	}
	ss.byName[name] = s
	return s, nil
}

func (ss *sessions) anyWaiting() (name string, ok bool) {
	for name, s := range ss.byName {
		if s.pending != nil {
			return name, true
		}
	}
	return "", false
}

func (ss *sessions) disconnect(name string) {
	s := ss.byName[name]
	if s.pending != nil {
		s.pending.cancel()
		<-s.pending.done
	}
	s.conn.Close()
	delete(ss.byName, name)
}

func (ss *sessions) close() {
	for name := range ss.byName {
		ss.disconnect(name)
	}
	ss.observer.Close()
}

type session struct {
	conn    *client.Conn
	query   func(context.Context, string) (client.Result, error)
	pending *pending // While set, it owns conn.
}

// A pending statement runs in the background, outliving the record that started it.
type pending struct {
	sql    string
	cancel context.CancelFunc
	done   chan struct{} // Closed once result and err are set.
	result client.Result
	err    error
}

func (s *session) start(sql string) {
	ctx, cancel := context.WithCancel(context.Background())
	p := &pending{sql: sql, cancel: cancel, done: make(chan struct{})}
	s.pending = p
	go func() {
		defer close(p.done)
		defer cancel()
		p.result, p.err = s.query(ctx, sql)
	}()
}

// blocked returns once the pending statement either waits for a lock or has finished, and says which.
func (s *session) blocked(ctx context.Context, observer *client.Conn) (bool, error) {
	for {
		blockers, err := observer.Value(ctx, fmt.Sprintf("SELECT pg_blocking_pids(%d)", s.conn.PID()))
		if err != nil {
			return false, err
		}
		if blockers != "{}" && blockers != "" {
			return true, nil
		}
		select {
		case <-s.pending.done:
			return false, nil
		case <-time.After(pollInterval):
		}
	}
}

func (s *session) await(ctx context.Context) (client.Result, error) {
	select {
	case <-ctx.Done():
		return client.Result{}, ctx.Err()
	case <-s.pending.done:
		p := s.pending
		s.pending = nil
		return p.result, p.err
	}
}
