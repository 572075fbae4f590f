package pgcatalog

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/types"
)

// indexes yields each index after its table.
func (s scope) indexes() iter.Seq2[*catalog.Relation, *catalog.Index] {
	return func(yield func(*catalog.Relation, *catalog.Index) bool) {
		for r := range s.Path.AllRelations(s.Path.Database.OID) {
			for _, index := range r.Indexes {
				if !yield(r, index) {
					return
				}
			}
		}
	}
}

// allParts lists the parts of an index, and then the columns that it includes.
func allParts(index *catalog.Index) []catalog.IndexPart {
	parts := slices.Clone(index.Parts)
	for _, id := range index.Include {
		parts = append(parts, catalog.IndexPart{Column: id})
	}
	return parts
}

// indexColumns describes an index as a relation of its own.
func (s scope) indexColumns(table *catalog.Relation, index *catalog.Index) (columns []catalog.Column, err error) {
	for i, part := range allParts(index) {
		var c catalog.Column
		if part.Expr == nil {
			c = table.Columns[table.ColumnWithID(part.Column)]
		} else {
			node, reading, err := bind.ReadExpr(s.Env, part.Expr, bind.Use{Table: table})
			if err != nil {
				return nil, err
			}
			e := reading.Exprs[node]
			c = catalog.Column{Name: cmp.Or(bind.ColumnName(node), "expr"), Type: e.Type.OID, Typmod: e.Typmod}
		}
		name := c.Name
		for n := 1; slices.ContainsFunc(columns, func(other catalog.Column) bool { return other.Name == name }); n++ {
			name = c.Name + strconv.Itoa(n)
		}
		columns = append(columns, catalog.Column{ID: schema.ColumnID(i + 1), Name: name, Type: c.Type, Typmod: c.Typmod,
			Collation: cmp.Or(part.Collation, c.Collation)})
	}
	return columns, nil
}

// The bits of pg_index.indoption.
const (
	descending = 1
	nullsFirst = 2
)

var _ = declare(2610, "pg_index", `indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool,
	indnullsnotdistinct bool, indisprimary bool, indisexclusion bool = f, indimmediate bool, indisclustered bool,
	indisvalid bool = t, indcheckxmin bool = f, indisready bool = t, indislive bool = t, indisreplident bool,
	indkey int2vector, indcollation oidvector, indclass oidvector, indoption int2vector, indexprs text, indpred text`,
	func(s scope, emit emitter) error {
		for table, index := range s.indexes() {
			columns, err := s.indexColumns(table, index)
			if err != nil {
				return err
			}
			var keys []schema.ColumnID
			var collations, classes []oid
			var options []int
			for i, part := range allParts(index) {
				if keys = append(keys, part.Column); i < len(index.Parts) {
					collations = append(collations, s.collation(s.Path.Type(columns[i].Type), columns[i].Collation))
					classes = append(classes, either(part.Class != "", partOID(index.OID, i), usualClass(s.Path.Type(columns[i].Type))))
					options = append(options, either(part.Descending, descending, 0)|either(part.NullsFirst, nullsFirst, 0))
				}
			}
			emit(index.OID, table.OID, len(keys), len(index.Parts), index.IsKey(), index.NullsNotDistinct, index.IsPrimaryKey(),
				!index.Deferrable, index.Clustered, index.IdentifiesReplicas, keys, collations, classes, options,
				when(slices.Contains(keys, 0), tree{kind: partsTree, object: index.OID}.String()),
				when(index.Predicate != nil, tree{kind: predicateTree, object: index.OID}.String()))
		}
		return nil
	}).kept()

var _ = declare(12043, "pg_indexes", `schemaname name, tablename name, indexname name, tablespace name = NULL, indexdef text`,
	func(s scope, emit emitter) error {
		for table, index := range s.indexes() {
			definition, err := s.style(false).Index(table, index)
			if err != nil {
				return err
			}
			emit(s.Path.SchemaName(table), table.Name, index.Name, definition)
		}
		return nil
	})

// usualClass is the operator class that stands for a type's own order.
func usualClass(t *types.Type) oid {
	if t = t.Underlying(); t.IsArray() {
		t = types.AnyArray
	} else if !isSystem(t.OID) {
		t = map[byte]*types.Type{'c': types.Record, 'e': types.AnyEnum, 'r': types.AnyRange}[typeKind(t)]
	}
	return partOID(t.OID, 0)
}

// pg_opclass has the usual classes, and a row for each place where an index names another.
var _ = declare(2616, "pg_opclass", `oid oid, opcmethod oid, opcname name, opcnamespace oid = 11, opcowner oid = 10,
	opcfamily oid = 0, opcintype oid, opcdefault bool, opckeytype oid = 0`,
	func(s scope, emit emitter) error {
		generic := []*types.Type{types.AnyArray, types.Record, types.AnyEnum, types.AnyRange}
		for _, t := range types.All() {
			if slices.Contains(generic, t) || !t.Unordered && !t.IsArray() && typeKind(t) != 'p' {
				emit(partOID(t.OID, 0), accessMethods["btree"], strings.TrimPrefix(t.Name, "any")+"_ops", t.OID, true)
			}
		}
		for _, index := range s.indexes() {
			for i, part := range index.Parts {
				if part.Class != "" {
					emit(partOID(index.OID, i), accessMethods[index.Method], part.Class, 0, false)
				}
			}
		}
		return nil
	}).kept()
