package advisory

import (
	"context"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// A Session is what the functions need of the session that calls them.
type Session interface {
	AdvisoryLocks() *Locks
	Database() catalog.OID
	// Context ends when the running statement is cancelled.
	Context() context.Context
	Warn(code pgerror.Code, format string, args ...any)
}

var void = vector.StrDatum("")

// Funcs declares the pg_advisory family.
func Funcs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("pg_advisory_unlock_all() void", builtin.With0(func(c *builtin.Call) (string, error) {
			c.Session.(Session).AdvisoryLocks().UnlockAll()
			return "", nil
		})).InSession().Volatile(),
	}
	declare := func(name, result string, mode lock.Mode, body func(Session, hold) (builtin.Datum, error)) {
		impl := builtin.Strict(func(c *builtin.Call, args []builtin.Datum) (builtin.Datum, error) {
			s := c.Session.(Session)
			key := Key{Database: s.Database(), Value: uint64(args[0].Int), Pair: len(args) == 2}
			if key.Pair {
				key.Value = key.Value<<32 | uint64(uint32(args[1].Int))
			}
			return body(s, hold{key, mode})
		})
		for _, params := range []string{"(int8) ", "(int4, int4) "} {
			funcs = append(funcs, builtin.Fn(name+params+result, impl).InSession().Volatile())
		}
	}
	for _, kind := range []struct {
		name string
		mode lock.Mode
	}{
		{"lock", lock.KeptExclusive}, {"lock_shared", lock.KeptShare}, {"xact_lock", lock.Exclusive}, {"xact_lock_shared", lock.Share},
	} {
		declare("pg_advisory_"+kind.name, "void", kind.mode, await)
		declare("pg_try_advisory_"+kind.name, "bool", kind.mode, try)
	}
	declare("pg_advisory_unlock", "bool", lock.KeptExclusive, unlock)
	declare("pg_advisory_unlock_shared", "bool", lock.KeptShare, unlock)
	return funcs
}

func await(s Session, h hold) (builtin.Datum, error) {
	_, err := s.AdvisoryLocks().take(s.Context(), h, true)
	return void, err
}

func try(s Session, h hold) (builtin.Datum, error) {
	taken, err := s.AdvisoryLocks().take(s.Context(), h, false)
	return vector.BoolDatum(taken), err
}

func unlock(s Session, h hold) (builtin.Datum, error) {
	held := s.AdvisoryLocks().unlock(h)
	if !held {
		s.Warn(pgerror.Warning, "you don't own a lock of type %s", h.mode.Names()[0])
	}
	return vector.BoolDatum(held), nil
}
