package pgcatalog

import (
	"github.com/tarn/tarn/exec/advisory"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
)

// As in PostgreSQL, a lock on a row shows only as the wait of another session.
var _ = declare(12073, "pg_locks", `locktype text, database oid, relation oid, page int4 = NULL, tuple int2 = NULL,
	virtualxid text = NULL, transactionid oid = NULL, classid oid, objid oid, objsubid int2, virtualtransaction text = NULL,
	pid int4, mode text, granted bool, fastpath bool = f, waitstart timestamptz`,
	func(s scope, emit emitter) error {
		databases := map[int32]oid{}
		for _, a := range s.Activities() {
			databases[a.PID] = a.Database
		}
		for _, l := range s.Store().Locks(func(r lock.Resource) bool { _, ok := advisory.KeyOf(r); return ok || r.Key == "" }) {
			kind, modes := s.lockType(l), l.Modes.Names()
			var target []any
			switch key, _ := advisory.KeyOf(l.Resource); kind {
			case "advisory":
				target = []any{key.Database, nil, uint32(key.Value >> 32), uint32(key.Value), either(key.Pair, 2, 1)}
			case "relation":
				target = []any{databases[l.Owner], l.Space, nil, nil, nil}
			case "object":
				target = []any{databases[l.Owner], nil, nil, l.Space, 0}
			default:
				target, modes = make([]any, 5), lock.Share.Names()
			}
			for _, mode := range modes {
				emit(kind, target, l.Owner, mode, l.WaitingSince.IsZero(), timestamp(l.WaitingSince))
			}
		}
		return nil
	})

// lockType names a lock as PostgreSQL does, where to wait for a row or a new name is to wait for a transaction.
func (s scope) lockType(l lock.Entry) string {
	if _, ok := advisory.KeyOf(l.Resource); ok {
		return "advisory"
	} else if l.Key != "" {
		return "transactionid"
	}
	switch s.Path.Object(oid(l.Space)).(type) {
	case *catalog.Relation, nil: // What another transaction has only just made is most likely one.
		return "relation"
	}
	return "object"
}
