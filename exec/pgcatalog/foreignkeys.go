package pgcatalog

import (
	"slices"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
)

// noForeignKey is what the catalogs say of any other constraint.
var noForeignKey = catalog.ForeignKey{OnDelete: ' ', OnUpdate: ' '}

// matchType is pg_constraint.confmatchtype.
func (c constraint) matchType() byte {
	if c.foreign == nil {
		return ' '
	}
	return either[byte](c.foreign.MatchFull, 'f', 's')
}

// hasTriggers is true of both tables of a foreign key, as in PostgreSQL. Clients look for foreign keys only there.
func (s scope) hasTriggers(r *catalog.Relation) bool {
	return len(r.ForeignKeys) > 0 || s.Path.ReferencesTo(r) != nil
}

// placeInParent returns where one of a constraint's columns stands in the index that it refers to, or NULL.
func (s scope) placeInParent(c constraint, column int) any {
	if c.foreign == nil {
		return nil
	}
	_, index := s.names().Index(c.foreign.Index)
	return 1 + slices.IndexFunc(index.Parts, func(p catalog.IndexPart) bool { return p.Column == c.foreign.ParentColumns[column] })
}

// usedColumns returns those that a constraint reads: for a foreign key, the parent's.
func (s scope) usedColumns(c constraint) (*catalog.Relation, []schema.ColumnID) {
	if c.foreign != nil {
		return s.Path.Relation(c.foreign.Parent), c.foreign.ParentColumns
	}
	return c.table, c.columns()
}

var _ = declare(13339, "information_schema.referential_constraints", `constraint_catalog name, constraint_schema name,
	constraint_name name, unique_constraint_catalog name, unique_constraint_schema name, unique_constraint_name name,
	match_option varchar, update_rule varchar, delete_rule varchar`,
	func(s scope, emit emitter) error {
		for c := range s.constraints() {
			if key := c.foreign; key != nil {
				parent, index := s.names().Index(key.Index)
				named := index.Constraint
				emit(s.fullName(&c), when(named, s.Path.Database.Name), when(named, s.Path.SchemaName(parent)), when(named, index.Name),
					either(key.MatchFull, "FULL", "NONE"), key.OnUpdate.String(), key.OnDelete.String())
			}
		}
		return nil
	})
