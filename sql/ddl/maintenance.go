package ddl

import (
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

func (d *definer) lockTables(n *pg.LockStmt) {
	if !d.InBlock() {
		failWith(pgerror.NoActiveSQLTransaction, "LOCK TABLE can only be used in transaction blocks")
	}
	mode := lock.AccessShare << (n.Mode - 1)
	for _, node := range n.Relations {
		v := node.GetRangeVar()
		err := define(d.Host, func(d *definer) {
			d.noWait = n.Nowait
			e := d.open(v, mode)
			if e.kind() != catalog.TableKind && e.kind() != catalog.ViewKind {
				failWith(pgerror.WrongObjectType, `cannot lock relation "%s"`, e.name())
			}
			d.lockBeneath(e.Relation, mode, map[catalog.OID]bool{})
		})
		if n.Nowait && pgerror.Is(err, pgerror.LockNotAvailable) {
			failWith(pgerror.LockNotAvailable, `could not obtain lock on relation "%s"`, v.Relname)
		}
		check(err)
	}
}

// lockBeneath locks the tables and views that r reads, if it is a view.
func (d *definer) lockBeneath(r *catalog.Relation, mode lock.Mode, seen map[catalog.OID]bool) {
	if r == nil || r.View == nil || seen[r.OID] {
		return
	}
	seen[r.OID] = true
	for _, oid := range slices.Sorted(maps.Keys(r.View.Columns)) {
		d.lockBeneath(d.lockedRelation(oid, mode), mode, seen)
	}
}

var (
	analyzeOptions = []string{"verbose", "skip_locked", "buffer_usage_limit"}
	vacuumOptions  = append(strings.Fields(`analyze freeze full disable_page_skipping index_cleanup process_main process_toast
		truncate parallel skip_database_stats only_database_stats`), analyzeOptions...)
)

// vacuum only checks the statement: the store drops dead rows and keeps its statistics by itself.
func (d *definer) vacuum(n *pg.VacuumStmt) {
	known, analyzes := analyzeOptions, !n.IsVacuumcmd
	if n.IsVacuumcmd {
		known = vacuumOptions
		d.refuseInBlock("VACUUM")
	}
	for _, option := range parse.Options(n.Options) {
		if !slices.Contains(known, option.Name) {
			failWith(pgerror.SyntaxError, `unrecognized %s option "%s"`, d.result.Tag, option.Name)
		}
		analyzes = analyzes || option.Name == "analyze" && isOn(option)
	}
	for _, node := range n.Rels {
		columns := parse.Strings(node.GetVacuumRelation().VaCols)
		if len(columns) > 0 && !analyzes {
			failWith(pgerror.FeatureNotSupported, "ANALYZE option must be specified when a column list is provided")
		}
		r := d.open(node.GetVacuumRelation().Relation, lock.AccessShare).Relation
		for i, name := range columns {
			if r.ColumnNamed(name) < 0 {
				fail(undefinedColumn(r, name))
			} else if slices.Contains(columns[:i], name) {
				failWith(pgerror.DuplicateColumn, `column "%s" of relation "%s" appears more than once`, name, r.Name)
			}
		}
	}
}

func (d *definer) reindex(n *pg.ReindexStmt) {
	for _, option := range parse.Options(n.Params) {
		switch option.Name {
		case "concurrently":
			if isOn(option) {
				d.refuseInBlock("REINDEX CONCURRENTLY")
			}
		case "tablespace":
			checkTablespace(valueOf(option))
		case "verbose":
		default:
			failWith(pgerror.SyntaxError, `unrecognized REINDEX option "%s"`, option.Name)
		}
	}
	switch n.Kind {
	case pg.ReindexObjectType_REINDEX_OBJECT_INDEX:
		d.rebuild(d.open(n.Relation, lock.AccessExclusive).require(catalog.IndexKind))
	case pg.ReindexObjectType_REINDEX_OBJECT_TABLE:
		d.rebuild(d.open(n.Relation, lock.AccessExclusive).require(catalog.TableKind))
	default:
		d.refuseInBlock("REINDEX " + strings.TrimPrefix(n.Kind.String(), "REINDEX_OBJECT_"))
		for _, r := range d.reindexed(n) {
			if r.Indexes != nil && !r.Temporary {
				d.rebuild(entry{Relation: d.lockedRelation(r.OID, lock.AccessExclusive)})
			}
		}
	}
}

// reindexed lists the relations of the schema or the database that REINDEX names.
func (d *definer) reindexed(n *pg.ReindexStmt) []*catalog.Relation {
	switch path := d.path(); {
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_SCHEMA:
		check(path.CheckSchema(catalog.Name{Schema: n.Name}))
		return path.Relations(path.SchemaOID(n.Name))
	case n.Name != "" && n.Name != path.Database.Name:
		failWith(pgerror.FeatureNotSupported, "can only reindex the currently open database")
	case n.Kind == pg.ReindexObjectType_REINDEX_OBJECT_DATABASE:
		return slices.Collect(path.AllRelations(path.Database.OID))
	}
	return nil
}

// rebuild fills an index anew, or all those of a table.
func (d *definer) rebuild(e entry) {
	if e.Relation == nil || e.OID < kv.FirstID {
		return
	}
	a := d.alter(e.Relation)
	for _, index := range a.table.Indexes {
		if index.Storage != 0 && (e.index == nil || e.index.OID == index.OID) {
			index.Storage = d.newStorage()
		}
	}
	a.finish()
}
