package exec

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tarn/tarn/exec/pgcatalog"
)

// This file holds what sessions show of themselves in the catalogs.

var stateNames = [...]string{idle: "idle", implicit: "active", block: "idle in transaction", failed: "idle in transaction (aborted)"}

// showActive publishes the start of a request.
func (s *Session) showActive(text string) {
	s.mu.Lock()
	a := &s.activity
	a.State, a.Query, a.TransactionStart = "active", text, s.started
	a.QueryStart, a.StateChange = s.env.StatementStart, s.env.StatementStart
	s.mu.Unlock()
}

// showState publishes the end of a request. An implicit transaction stays active until its Sync.
func (s *Session) showState() {
	if s.state == implicit {
		return
	}
	now := time.Now()
	s.mu.Lock()
	a := &s.activity
	a.State, a.StateChange, a.Application, a.TransactionStart = stateNames[s.state], now, s.settings.ApplicationName, time.Time{}
	if s.state == block || len(s.savepoints) > 0 {
		a.TransactionStart = s.started
	}
	s.mu.Unlock()
}

// Activities describes the sessions of all databases.
func (s *Session) Activities() (all []pgcatalog.Activity) {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	for _, pid := range slices.Sorted(maps.Keys(s.engine.sessions)) {
		other := s.engine.sessions[pid]
		other.mu.Lock()
		a := other.activity
		other.mu.Unlock()
		if a.PID, a.Database, a.User = pid, other.database, other.user; other == s {
			a.Application = s.settings.ApplicationName
		}
		if a.Database != 0 {
			all = append(all, a)
		}
	}
	return all
}

// PreparedStatements describes those that have a name.
func (s *Session) PreparedStatements() (all []pgcatalog.PreparedStatement) {
	for _, name := range slices.Sorted(maps.Keys(s.statements)) {
		if st := s.statements[name]; name != "" {
			all = append(all, pgcatalog.PreparedStatement{
				Name: name, Text: st.source(), Made: st.made, Params: st.Params, FromSQL: st.text == "" && st.parsed != nil, Runs: st.runs,
			})
		}
	}
	return all
}

// Cursors describes the open cursors and portals.
func (s *Session) Cursors() (all []pgcatalog.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(s.portals)) {
		p := s.portals[name]
		c := cmp.Or(p.cursor, new(cursor))
		all = append(all, pgcatalog.Cursor{
			Name: name, Text: p.Statement.source(), Made: p.made, Holdable: c.hold, Binary: c.binary, Scrollable: c.scroll,
		})
	}
	return all
}

// source is the text in which the client sent a statement.
func (st *Statement) source() string {
	if st.parsed != nil {
		return st.parsed.Text
	}
	return st.text
}
