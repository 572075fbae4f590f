package pgcatalog

import (
	"net/netip"
	"strings"
	"time"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/datetime"
)

// This file holds the relations about what sessions are doing.

// An Activity is the state of one session.
type Activity struct {
	PID               int32
	Database          oid
	User, Application string
	// An end of the connection is zero if it is not known, and so is a time.
	Client, Server                                   netip.AddrPort
	Start, TransactionStart, QueryStart, StateChange time.Time
	State, Query                                     string
}

// A PreparedStatement is one that a session keeps under a name.
type PreparedStatement struct {
	Name, Text string
	Made       time.Time
	Params     []*types.Type
	FromSQL    bool
	Runs       int64
}

// A Cursor is one that is open, or a portal.
type Cursor struct {
	Name, Text                   string
	Made                         time.Time
	Holdable, Binary, Scrollable bool
}

func timestamp(t time.Time) any { return when(!t.IsZero(), datetime.FromTime(t)) }

func port(end netip.AddrPort) any { return when(end.IsValid(), end.Port()) }

func (s scope) address(end netip.AddrPort) (any, error) {
	if !end.IsValid() {
		return nil, nil
	}
	inet, err := types.Inet.Parse(s.Values, end.Addr().Unmap().WithZone("").String())
	return inet.Str, err
}

// activity is that of the session itself.
func (s scope) activity() Activity {
	for _, a := range s.Activities() {
		if a.PID == s.PID() {
			return a
		}
	}
	return Activity{}
}

// serverStart is when the process began.
var serverStart = time.Now()

// maxQueryBytes is how much of a query pg_stat_activity shows.
const maxQueryBytes = 1023

var _ = declare(12222, "pg_stat_activity", `datid oid, datname name, pid int4, leader_pid int4 = NULL, usesysid oid = 10,
	usename name, application_name text, client_addr inet, client_hostname text = NULL, client_port int4,
	backend_start timestamptz, xact_start timestamptz, query_start timestamptz, state_change timestamptz, wait_event_type text,
	wait_event text, state text, backend_xid oid = NULL, backend_xmin oid = NULL, query_id int8 = NULL, query text,
	backend_type text = client backend`,
	func(s scope, emit emitter) error {
		waits := map[int32][]any{}
		for _, wait := range s.Store().Locks(func(lock.Resource) bool { return false }) {
			waits[wait.Owner] = []any{"Lock", s.lockType(wait)}
		}
		for _, a := range s.Activities() {
			wait := waits[a.PID]
			if wait == nil {
				wait = either(a.State == "active", []any{nil, nil}, []any{"Client", "ClientRead"})
			}
			var database any
			if d := s.Path.Object(a.Database); d != nil {
				database = d.Head().Name
			}
			address, err := s.address(a.Client)
			if err != nil {
				return err
			}
			emit(a.Database, database, a.PID, a.User, a.Application, address, port(a.Client), timestamp(a.Start), timestamp(a.TransactionStart),
				timestamp(a.QueryStart), timestamp(a.StateChange), wait, a.State, strings.ToValidUTF8(a.Query[:min(len(a.Query), maxQueryBytes)], ""))
		}
		return nil
	})

var _ = declare(12095, "pg_prepared_statements", `name text, statement text, prepare_time timestamptz, parameter_types regtype[],
	from_sql bool, generic_plans int8, custom_plans int8 = 0`,
	func(s scope, emit emitter) error {
		for _, p := range s.PreparedStatements() {
			params := []oid{}
			for _, t := range p.Params {
				params = append(params, t.OID)
			}
			emit(p.Name, p.Text, timestamp(p.Made), params, p.FromSQL, p.Runs)
		}
		return nil
	})

var _ = declare(12077, "pg_cursors", `name text, statement text, is_holdable bool, is_binary bool, is_scrollable bool,
	creation_time timestamptz`,
	func(s scope, emit emitter) error {
		for _, c := range s.Cursors() {
			emit(c.Name, c.Text, c.Holdable, c.Binary, c.Scrollable, timestamp(c.Made))
		}
		return nil
	})
