package pgcatalog

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/catalog"
)

// The access methods that PostgreSQL has always numbered so.
var accessMethods = map[string]oid{"heap": 2, "btree": 403, "hash": 405, "gist": 783, "gin": 2742, "brin": 3580, "spgist": 4000}

// relations lists the system's relations, and then those of the current database.
func (s scope) relations() (list []*catalog.Relation) {
	for _, t := range system.all {
		list = append(list, &t.Relation)
	}
	return slices.AppendSeq(list, s.Path.AllRelations(s.Path.Database.OID))
}

func isSystem(id oid) bool { return id < kv.FirstID }

// rowType is 0 for a relation that has none.
func rowType(r *catalog.Relation) oid {
	return either(isSystem(r.OID) || r.Kind == catalog.SequenceKind, 0, r.RowType())
}

var _ = declare(1259, "pg_class", `oid oid, relname name, relnamespace oid, reltype oid, reloftype oid = 0, relowner oid = 10,
	relam oid, relfilenode oid, reltablespace oid = 0, relpages int4 = NULL, reltuples float4 = NULL, relallvisible int4 = 0,
	reltoastrelid oid = 0, relhasindex bool, relisshared bool = f, relpersistence char, relkind char, relnatts int2,
	relchecks int2, relhasrules bool, relhastriggers bool, relhassubclass bool = f, relrowsecurity bool = f,
	relforcerowsecurity bool = f, relispopulated bool = t, relreplident char, relispartition bool = f, relrewrite oid = 0,
	relfrozenxid oid = 0, relminmxid oid = 0, relacl text[] = NULL, reloptions text[], relpartbound text = NULL`,
	func(s scope, emit emitter) error {
		for _, r := range s.relations() {
			isTable, persistence := r.Kind == catalog.TableKind, either(r.Temporary, 't', either(r.Unlogged, 'u', 'p'))
			emit(r.OID, r.Name, r.Parent, rowType(r), either(isTable, accessMethods["heap"], 0), r.Storage,
				len(r.Indexes) > 0, persistence, r.Kind, r.LastColumn,
				len(r.Checks), r.Kind == catalog.ViewKind, s.hasTriggers(r),
				either(isTable && !isSystem(r.OID), cmp.Or(r.ReplicaIdentity, 'd'), 'n'), optionsOf(r))
			for _, index := range r.Indexes {
				emit(index.OID, index.Name, r.Parent, 0, accessMethods[index.Method], index.Storage,
					false, persistence, catalog.IndexKind, len(index.Parts)+len(index.Include), 0, false, false, 'n', index.Hints)
			}
		}
		return nil
	}).kept().
	computing("relpages", "(pg_catalog.pg_relation_size(oid) / 8192)::int4").
	computing("reltuples", "CASE WHEN relkind = 'i' OR relkind = 'r' AND relfilenode <> 0 THEN pg_catalog.pg_stat_get_live_tuples(oid) ELSE -1 END::float4")

func optionsOf(r *catalog.Relation) []string {
	if r.CheckOption == "" {
		return r.Hints
	}
	return slices.Concat(r.Hints, []string{"check_option=" + string(r.CheckOption)})
}

// size returns about how many rows a storage has, and the bytes of its files.
func (s scope) size(storage kv.TableID) (rows, bytes int64) {
	if storage == 0 {
		return 0, 0
	}
	size := s.Store().Size(storage)
	for _, file := range size.Files {
		rows, bytes = rows+file.Rows-file.DeadRows, bytes+file.Bytes
	}
	return rows + size.HotRows, bytes
}

var _ = declare(12033, "pg_tables", `schemaname name, tablename name, tableowner name, tablespace name = NULL, hasindexes bool,
	hasrules bool = f, hastriggers bool, rowsecurity bool = f`,
	func(s scope, emit emitter) error {
		for _, r := range s.relationsOf(catalog.TableKind) {
			emit(s.Path.SchemaName(r), r.Name, s.User(), len(r.Indexes) > 0, s.hasTriggers(r))
		}
		return nil
	})

var _ = declare(12028, "pg_views", `schemaname name, viewname name, viewowner name, definition text`,
	func(s scope, emit emitter) error {
		for _, r := range s.relationsOf(catalog.ViewKind) {
			emit(s.Path.SchemaName(r), r.Name, s.User(), s.listedDefinition(r))
		}
		return nil
	})

// listedDefinition is NULL for a view that is not SQL or cannot be printed, so that one view cannot hide the others.
func (s scope) listedDefinition(view *catalog.Relation) any {
	if view.View == nil {
		return nil
	}
	text, err := s.style(false).View(view)
	return when(err == nil, text)
}

// tarn_segments lists the Parquet files of tables and indexes, as of the newest commit.
var _ = declare(12900, "tarn_segments", `relation regclass, file text, rows int8, dead_rows int8, bytes int8`,
	func(s scope, emit emitter) error {
		segments := func(owner oid, storage kv.TableID) {
			for _, file := range s.Store().Size(storage).Files {
				emit(owner, file.Path, file.Rows, file.DeadRows, file.Bytes)
			}
		}
		for r := range s.Path.AllRelations(s.Path.Database.OID) {
			segments(r.OID, r.Storage)
			for _, index := range r.Indexes {
				segments(index.OID, index.Storage)
			}
		}
		return nil
	})
