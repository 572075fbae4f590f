// Package pgcatalog shows the engine's own catalog as PostgreSQL's system relations, and holds the functions that ask
// about the catalog or the session.
//
// Invariants:
//  1. Nothing here is stored. Rows are made from the catalog that the running statement sees, and are kept no longer
//     than that, so they cannot drift from it.
//  2. Relations have the OIDs and columns of PostgreSQL 15. A column of a type that is not built has the nearest one
//     that is: text for aclitem, pg_node_tree and pg_lsn, and oid for xid.
//  3. A relation is empty only if no object of its kind can exist.
package pgcatalog

import (
	"slices"

	"github.com/tarn/tarn/exec/settings"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/objectname"
	"github.com/tarn/tarn/sql/plan"
)

// A Session is what the relations and functions need of the session that reads them.
type Session interface {
	// BindEnv is the catalog as the running statement sees it.
	BindEnv() *bind.Env
	Settings() *settings.Settings
	User() string
	PID() int32
	// SetConfig changes a parameter, and returns its value as SHOW prints it.
	SetConfig(name, value string, local bool) (string, error)
	Store() *kv.Store
	SequenceState(*catalog.Relation) (last int64, called bool, err error)
	// Blockers lists the sessions for whose locks another waits.
	Blockers(pid int32) []int32
	Activities() []Activity
	PreparedStatements() []PreparedStatement
	Cursors() []Cursor
}

// Names translates between objects and the text of the reg* types.
type Names = objectname.Names

// System finds the system relations.
var System catalog.System = &system

// Rows returns the rows of a relation that is not stored: a system relation, or the one row of a sequence.
func Rows(oid catalog.OID) plan.OpenRows {
	return func(session any) (builtin.RowSource, error) {
		s := newScope(session)
		if t := system.byOID[oid]; t != nil {
			return t.open(s)
		}
		return sequenceRow(s, oid)
	}
}

// Funcs declares the functions that need a session or the catalog.
func Funcs() []builtin.Func {
	funcs := slices.Concat(sessionFuncs(), nameFuncs(), definitionFuncs(), procedureFuncs(), objectFuncs(), inputFuncs(), toolFuncs())
	funcs = append(funcs, availableExtensions())
	for i, f := range funcs {
		funcs[i] = f.InSession()
	}
	return funcs
}

// A scope is a session with the catalog that it sees.
type scope struct {
	Session
	*bind.Env
}

func newScope(session any) scope {
	s := session.(Session)
	return scope{s, s.BindEnv()}
}

func in(c *builtin.Call) scope { return newScope(c.Session) }

func (s scope) names() objectname.Resolver { return objectname.Resolver{Env: s.Env, User: s.User()} }

type (
	oid   = catalog.OID
	call  = builtin.Call
	datum = builtin.Datum
)
