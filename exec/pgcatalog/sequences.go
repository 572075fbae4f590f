package pgcatalog

import (
	"slices"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
)

func (s scope) relationsOf(kind catalog.RelationKind) []*catalog.Relation {
	return slices.DeleteFunc(s.relations(), func(r *catalog.Relation) bool { return r.Kind != kind })
}

// ownedSequence returns the sequence that a column owns, or nil.
func (s scope) ownedSequence(table *catalog.Relation, column schema.ColumnID) *catalog.Relation {
	for _, r := range s.Path.OwnedSequences(table.OID) {
		if r.Sequence.OwnerColumn == column {
			return r
		}
	}
	return nil
}

// servesIdentity reports whether a sequence is that of an identity column.
func (s scope) servesIdentity(q *catalog.Sequence) bool {
	table := s.Path.Relation(q.Owner)
	return table != nil && table.Columns[table.ColumnWithID(q.OwnerColumn)].Identity != 0
}

var _ = declare(2224, "pg_sequence", `seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8,
	seqcache int8, seqcycle bool`,
	func(s scope, emit emitter) error {
		for _, r := range s.relationsOf(catalog.SequenceKind) {
			q := r.Sequence
			emit(r.OID, q.Type, q.Start, q.Increment, q.Max, q.Min, max(q.Cache, 1), q.Cycle)
		}
		return nil
	}).kept()

var _ = declare(12048, "pg_sequences", `schemaname name, sequencename name, sequenceowner name, data_type regtype,
	start_value int8, min_value int8, max_value int8, increment_by int8, cycle bool, cache_size int8, last_value int8`,
	func(s scope, emit emitter) error {
		for _, r := range s.relationsOf(catalog.SequenceKind) {
			last, called, err := s.SequenceState(r)
			if err != nil {
				return err
			}
			q := r.Sequence
			emit(s.Path.SchemaName(r), r.Name, s.User(), q.Type, q.Start, q.Min, q.Max, q.Increment, q.Cycle, max(q.Cache, 1), when(called, last))
		}
		return nil
	})

// sequenceRow is what selecting from a sequence gives: last_value, log_cnt and is_called.
func sequenceRow(s scope, id oid) (builtin.RowSource, error) {
	r := s.Path.Relation(id)
	if r == nil || r.Sequence == nil {
		return nil, missingRelation(id)
	}
	last, called, err := s.SequenceState(r)
	return builtin.Cells([]datum{vector.IntDatum(last), vector.IntDatum(0), vector.BoolDatum(called)}), err
}
