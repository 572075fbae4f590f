package pgcatalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/types"
)

// This file holds information_schema, but for its columns.

func yesOrNo(b bool) string { return either(b, "YES", "NO") }

// fullName is the catalog, the schema and the name of an object.
func (s scope) fullName(object catalog.Object) []any {
	return []any{s.Path.Database.Name, s.Path.SchemaName(object), object.Head().Name}
}

// tablesAndViews leaves out the temporary ones of other sessions.
func (s scope) tablesAndViews() (list []*catalog.Relation) {
	own := s.Path.SchemaOID(catalog.TemporarySchemaName)
	for _, r := range s.relations() {
		if (r.Kind == catalog.TableKind || r.Kind == catalog.ViewKind) && (!r.Temporary || r.Parent == own) {
			list = append(list, r)
		}
	}
	return list
}

// writableColumns counts a view that cannot be read as one that cannot be changed.
func (s scope) writableColumns(r *catalog.Relation) []bool {
	if writable, err := bind.WritableColumns(s.BindEnv(), r); err == nil {
		return writable
	}
	return make([]bool, len(r.Columns))
}

func (s scope) isWritable(r *catalog.Relation) bool {
	return r.Kind == catalog.TableKind && !isSystem(r.OID) || slices.Contains(s.writableColumns(r), true)
}

var _ = declare(13382, "information_schema.schemata", `catalog_name name, schema_name name, schema_owner name,
	default_character_set_catalog name = NULL, default_character_set_schema name = NULL,
	default_character_set_name name = NULL, sql_path varchar = NULL`,
	func(s scope, emit emitter) error {
		for _, schema := range s.schemas() {
			emit(s.Path.Database.Name, schema.Name, s.User())
		}
		return nil
	})

var _ = declare(13425, "information_schema.tables", `table_catalog name, table_schema name, table_name name, table_type varchar,
	self_referencing_column_name name = NULL, reference_generation varchar = NULL, user_defined_type_catalog name = NULL,
	user_defined_type_schema name = NULL, user_defined_type_name name = NULL, is_insertable_into varchar,
	is_typed varchar = NO, commit_action varchar = NULL`,
	func(s scope, emit emitter) error {
		for _, r := range s.tablesAndViews() {
			kind := either(r.Temporary, "LOCAL TEMPORARY", either(r.Kind == catalog.ViewKind, "VIEW", "BASE TABLE"))
			emit(s.fullName(r), kind, yesOrNo(s.isWritable(r)))
		}
		return nil
	})

var _ = declare(13483, "information_schema.views", `table_catalog name, table_schema name, table_name name,
	view_definition varchar, check_option varchar, is_updatable varchar, is_insertable_into varchar,
	is_trigger_updatable varchar = NO, is_trigger_deletable varchar = NO, is_trigger_insertable_into varchar = NO`,
	func(s scope, emit emitter) error {
		for _, r := range s.tablesAndViews() {
			if r.Kind == catalog.ViewKind {
				writable := yesOrNo(s.isWritable(r))
				emit(s.fullName(r), s.listedDefinition(r), cmp.Or(strings.ToUpper(string(r.CheckOption)), "NONE"), writable, writable)
			}
		}
		return nil
	})

var _ = declare(13386, "information_schema.sequences", `sequence_catalog name, sequence_schema name, sequence_name name,
	data_type varchar, numeric_precision int4, numeric_precision_radix int4 = 2, numeric_scale int4 = 0, start_value varchar,
	minimum_value varchar, maximum_value varchar, increment varchar, cycle_option varchar`,
	func(s scope, emit emitter) error {
		for _, r := range s.relationsOf(catalog.SequenceKind) {
			if q := r.Sequence; !s.servesIdentity(q) {
				t := types.ByOID(q.Type)
				emit(s.fullName(r), t.SQLName, 8*t.Len, fmt.Sprint(q.Start), fmt.Sprint(q.Min), fmt.Sprint(q.Max),
					fmt.Sprint(q.Increment), yesOrNo(q.Cycle))
			}
		}
		return nil
	})

// notNull is a column's NOT NULL, which the standard counts as a check.
func notNull(table *catalog.Relation, c catalog.Column) *catalog.Header {
	return &catalog.Header{Parent: table.Parent, Name: table.Name + "_" + c.Name + "_not_null"}
}

var _ = declare(13411, "information_schema.table_constraints", `constraint_catalog name, constraint_schema name,
	constraint_name name, table_catalog name, table_schema name, table_name name, constraint_type varchar,
	is_deferrable varchar, initially_deferred varchar, enforced varchar = YES, nulls_distinct varchar`,
	func(s scope, emit emitter) error {
		kinds := map[byte]string{'c': "CHECK", 'f': "FOREIGN KEY", 'p': "PRIMARY KEY", 'u': "UNIQUE"}
		for c := range s.constraints() {
			if unique := c.kind() == 'u'; c.table != nil {
				deferrable, deferred := c.timing()
				emit(s.fullName(&c), s.fullName(c.table), kinds[c.kind()], yesOrNo(deferrable), yesOrNo(deferred),
					when(unique, yesOrNo(unique && !c.index.NullsNotDistinct)))
			}
		}
		for _, r := range s.tablesAndViews() {
			for _, c := range r.Columns {
				if c.NotNull {
					emit(s.fullName(notNull(r, c)), s.fullName(r), kinds['c'], yesOrNo(false), yesOrNo(false), nil)
				}
			}
		}
		return nil
	})

var _ = declare(13253, "information_schema.check_constraints", `constraint_catalog name, constraint_schema name,
	constraint_name name, check_clause varchar`,
	func(s scope, emit emitter) error {
		for c := range s.constraints() {
			if c.check != nil {
				clause, err := s.style(false).Expr(c.check.Expr, s.useOf(c))
				if err != nil {
					return err
				}
				emit(s.fullName(&c), clause)
			}
		}
		for _, r := range s.tablesAndViews() {
			for _, c := range r.Columns {
				if c.NotNull {
					emit(s.fullName(notNull(r, c)), c.Name+" IS NOT NULL")
				}
			}
		}
		return nil
	})

var _ = declare(13329, "information_schema.key_column_usage", `constraint_catalog name, constraint_schema name,
	constraint_name name, table_catalog name, table_schema name, table_name name, column_name name, ordinal_position int4,
	position_in_unique_constraint int4`,
	func(s scope, emit emitter) error {
		for c := range s.constraints() {
			for i, id := range c.columns() {
				if c.check == nil {
					emit(s.fullName(&c), s.fullName(c.table), c.table.Columns[c.table.ColumnWithID(id)].Name, i+1, s.placeInParent(c, i))
				}
			}
		}
		return nil
	})

var _ = declare(13300, "information_schema.constraint_column_usage", `table_catalog name, table_schema name, table_name name,
	column_name name, constraint_catalog name, constraint_schema name, constraint_name name`,
	func(s scope, emit emitter) error {
		for c := range s.constraints() {
			table, columns := s.usedColumns(c)
			for _, id := range columns {
				emit(s.fullName(table), table.Columns[table.ColumnWithID(id)].Name, s.fullName(&c))
			}
		}
		return nil
	})
