package exec

import (
	"context"

	"github.com/tarn/tarn/exec/advisory"
	"github.com/tarn/tarn/exec/sequence"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// This file holds what built-in functions ask of a session.

// Context ends when the running statement is cancelled.
func (s *Session) Context() context.Context { return s.ctx }

// Database is the one to which the session is connected.
func (s *Session) Database() catalog.OID { return s.database }

// AdvisoryLocks are those that the session holds.
func (s *Session) AdvisoryLocks() *advisory.Locks { return &s.advisory }

// Warn sends the client a warning.
func (s *Session) Warn(code pgerror.Code, format string, args ...any) { s.warn(code, format, args...) }

// Sequences returns the engine's counters, and what the session has drawn from them.
func (s *Session) Sequences() (*sequence.Counters, *sequence.Memory) {
	return s.engine.sequences, &s.sequences
}

// OpenSequence locks a sequence for the named function, which may be one that changes it.
func (s *Session) OpenSequence(oid catalog.OID, function string, changes bool) (*catalog.Relation, error) {
	if err := s.lock(oid, lock.RowExclusive, true); err != nil {
		return nil, err
	}
	switch r := s.refreshCatalog().Path.RelationWithOID(oid); {
	case r == nil:
		return nil, pgerror.New(pgerror.UndefinedTable, "relation with OID %d does not exist", oid)
	case r.OID != oid || r.Kind != catalog.SequenceKind:
		return nil, pgerror.New(pgerror.WrongObjectType, `"%s" is not a sequence`, types.RegClass.Text(&s.env, vector.IntDatum(int64(oid))))
	case changes && s.settings.ReadOnly && !r.Temporary:
		return nil, errReadOnly(function + "()")
	default:
		return r, nil
	}
}

// SequenceState returns where a sequence stands.
func (s *Session) SequenceState(r *catalog.Relation) (last int64, called bool, err error) {
	return s.engine.sequences.State(r)
}

// ToDomain applies a domain's modifier and constraints to a value of its underlying type.
func (s *Session) ToDomain(domain *types.Type, d types.Datum) (types.Datum, error) {
	query, err := bind.Conversion(s.BindEnv(), domain, types.NoTypmod)
	if err != nil {
		return d, err
	}
	row, _, err := s.runOnce(query, []vector.Datum{d})
	if err != nil {
		return d, err
	}
	return row[0], nil
}
