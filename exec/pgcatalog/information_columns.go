package pgcatalog

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/types"
)

var _ = declare(13295, "information_schema.columns", `table_catalog name, table_schema name, table_name name, column_name name,
	ordinal_position int4, column_default varchar, is_nullable varchar, data_type varchar, character_maximum_length int4,
	character_octet_length int4, numeric_precision int4, numeric_precision_radix int4, numeric_scale int4,
	datetime_precision int4, interval_type varchar, interval_precision int4 = NULL, character_set_catalog name = NULL,
	character_set_schema name = NULL, character_set_name name = NULL, collation_catalog name,
	collation_schema name, collation_name name, domain_catalog name, domain_schema name, domain_name name,
	udt_catalog name, udt_schema name, udt_name name, scope_catalog name = NULL, scope_schema name = NULL,
	scope_name name = NULL, maximum_cardinality int4 = NULL, dtd_identifier name, is_self_referencing varchar = NO,
	is_identity varchar, identity_generation varchar, identity_start varchar, identity_increment varchar,
	identity_maximum varchar, identity_minimum varchar, identity_cycle varchar, is_generated varchar,
	generation_expression varchar, is_updatable varchar`,
	func(s scope, emit emitter) error {
		for _, r := range s.tablesAndViews() {
			updatable := s.writableColumns(r)
			for i, c := range r.Columns {
				expr, err := s.printTree(tree{defaultTree, r.OID, c.ID}, false)
				if err != nil {
					return err
				}
				t, typmod := bind.BaseType(s.Path.Catalog, s.Path.Type(c.Type), c.Typmod)
				domainName, required, collation := []any{nil, nil, nil}, c.NotNull, c.Collation
				if t.OID != c.Type {
					domain := s.Path.Object(c.Type).(*catalog.Type)
					domainName, required, collation = s.fullName(domain), required || domain.NotNull, cmp.Or(collation, domain.Collation)
				}
				emit(s.fullName(r), c.Name, c.ID, when(hasDefault(c) && !c.Generated, expr), yesOrNo(!required),
					either(t.IsArray(), "ARRAY", either(isSystem(t.OID), t.SQLName, "USER-DEFINED")),
					characterLimits(t, typmod), numericLimits(t, typmod), temporalLimits(t, typmod), s.collationName(collation), domainName,
					s.fullName(&catalog.Header{Parent: s.names().TypeSchema(t), Name: t.Name}), fmt.Sprint(c.ID), s.identity(r, c),
					either(c.Generated, "ALWAYS", "NEVER"), when(c.Generated, expr), yesOrNo(updatable[i]))
			}
		}
		return nil
	})

// collationName is the full name of a collation other than the default.
func (s scope) collationName(name string) []any {
	if name == "" || name == "default" {
		return []any{nil, nil, nil}
	}
	return []any{s.Path.Database.Name, catalog.SystemSchemaName, name}
}

// characterLimits is the greatest length in characters, and in bytes.
func characterLimits(t *types.Type, typmod int32) []any {
	const header, unlimited = 4, 1 << 30
	switch t {
	case types.Text, types.Varchar, types.Bpchar:
		return []any{when(typmod >= 0, typmod-header), either(typmod >= 0, (typmod-header)*utf8.UTFMax, unlimited)}
	case types.Bit, types.Varbit:
		return []any{when(typmod >= 0, typmod), nil}
	}
	return []any{nil, nil}
}

// numericLimits is the precision, its radix, and the scale.
func numericLimits(t *types.Type, typmod int32) []any {
	switch t {
	case types.Int2, types.Int4, types.Int8:
		return []any{8 * t.Len, 2, 0}
	case types.Float4:
		return []any{24, 2, nil}
	case types.Float8:
		return []any{53, 2, nil}
	case types.Numeric:
		precision, scale := t.Modifier.Bounds(typmod)
		return []any{when(typmod >= 0, precision), 10, when(typmod >= 0, scale)}
	}
	return []any{nil, nil, nil}
}

// temporalLimits is the digits of a second's fraction, and the fields of an interval.
func temporalLimits(t *types.Type, typmod int32) []any {
	const fullPrecision = 6
	precision := min(typmod&0xffff, fullPrecision)
	switch {
	case t == types.Date:
		return []any{0, nil}
	case t.Category == types.DateTimeCategory:
		return []any{precision, nil}
	case t == types.Interval:
		fields, restricted := strings.CutPrefix(t.NameWith(typmod), "interval ")
		return []any{precision, when(restricted, strings.ToUpper(fields))}
	}
	return []any{nil, nil}
}

// identity is the columns from is_identity to identity_cycle.
func (s scope) identity(r *catalog.Relation, c catalog.Column) []any {
	if c.Identity == 0 {
		return []any{"NO", nil, nil, nil, nil, nil, "NO"}
	}
	q := s.ownedSequence(r, c.ID).Sequence
	return []any{
		"YES", either(c.Identity == catalog.Always, "ALWAYS", "BY DEFAULT"), fmt.Sprint(q.Start), fmt.Sprint(q.Increment),
		fmt.Sprint(q.Max), fmt.Sprint(q.Min), yesOrNo(q.Cycle),
	}
}

var _ = declare(13263, "information_schema.column_column_usage", `table_catalog name, table_schema name, table_name name,
	column_name name, dependent_column name`,
	func(s scope, emit emitter) error {
		for _, r := range s.tablesAndViews() {
			for _, dependent := range r.Columns {
				for _, c := range r.Columns {
					if dependent.Generated && dependent.Default.Uses(r.OID, c.ID) {
						emit(s.fullName(r), c.Name, dependent.Name)
					}
				}
			}
		}
		return nil
	})
