package pgcatalog

import (
	"cmp"
	"fmt"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/types"
)

var _ = declare(1249, "pg_attribute", `attrelid oid, attname name, atttypid oid, attstattarget int4 = -1, attlen int2,
	attnum int2, attndims int4, attcacheoff int4 = -1, atttypmod int4, attbyval bool, attalign char, attstorage char,
	attcompression char = '', attnotnull bool, atthasdef bool, atthasmissing bool, attidentity char, attgenerated char,
	attisdropped bool, attislocal bool = t, attinhcount int4 = 0, attcollation oid, attacl text[] = NULL,
	attoptions text[] = NULL, attfdwoptions text[] = NULL, attmissingval text[] = NULL`,
	func(s scope, emit emitter) error {
		attribute := func(owner oid, c catalog.Column) {
			t := cmp.Or(s.Path.Type(c.Type), types.Text)
			emit(owner, c.Name, c.Type, t.Len, c.ID, either(t.IsArray(), 1, 0), c.Typmod, byValue(t), alignment(t), storage(t),
				c.NotNull, hasDefault(c), c.Missing != nil, c.Identity, either(c.Generated, "s", ""), c.Type == 0, s.collation(t, c.Collation))
		}
		for _, r := range s.relations() {
			for id := schema.ColumnID(1); id <= r.LastColumn; id++ {
				attribute(r.OID, columnOrGap(r, id))
			}
		}
		for table, index := range s.indexes() {
			columns, err := s.indexColumns(table, index)
			if err != nil {
				return err
			}
			for _, c := range columns {
				attribute(index.OID, c)
			}
		}
		return nil
	}).kept()

var _ = declare(2604, "pg_attrdef", `oid oid, adrelid oid, adnum int2, adbin text`,
	func(s scope, emit emitter) error {
		for r := range s.Path.AllRelations(s.Path.Database.OID) {
			for _, c := range r.Columns {
				if hasDefault(c) {
					emit(partOID(r.OID, int(c.ID)), r.OID, c.ID, tree{defaultTree, r.OID, c.ID}.String())
				}
			}
		}
		return nil
	}).kept()

// columnOrGap stands in for a dropped column with one of no type, since clients count on attnum having no gaps.
func columnOrGap(r *catalog.Relation, id schema.ColumnID) catalog.Column {
	if i := r.ColumnWithID(id); i >= 0 {
		return r.Columns[i]
	}
	return catalog.Column{ID: id, Name: fmt.Sprintf("........pg.dropped.%d........", id), Typmod: types.NoTypmod}
}

// hasDefault is false for an identity column, whose next value PostgreSQL does not count as a default.
func hasDefault(c catalog.Column) bool { return c.Default != nil && c.Identity == 0 }
