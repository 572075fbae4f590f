package pgcatalog

import (
	"maps"
	"slices"

	"github.com/tarn/tarn/sql/catalog"
)

// pg_depend has the ties that clients follow: those of sequences to their columns, and of views to what they read.
var _ = declare(2608, "pg_depend", `classid oid = 1259, objid oid, objsubid int4 = 0, refclassid oid = 1259, refobjid oid,
	refobjsubid int4, deptype char`,
	func(s scope, emit emitter) error {
		for r := range s.Path.AllRelations(s.Path.Database.OID) {
			if q := r.Sequence; q != nil && q.Owner != 0 {
				emit(r.OID, q.Owner, q.OwnerColumn, either(s.servesIdentity(q), 'i', 'a'))
			}
			if r.Kind == catalog.ViewKind {
				for _, read := range slices.Compact(slices.Sorted(maps.Values(r.View.Relations))) {
					emit(r.OID, read, 0, 'n')
				}
			}
		}
		return nil
	})
