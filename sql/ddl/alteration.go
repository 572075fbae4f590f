package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// An alteration is the making or changing of one relation. Its steps edit a copy of the definition; the difference from
// the old one then says what storage to make and drop, and what to check of the rows.
type alteration struct {
	*definer
	// old is nil for a new relation.
	old, table *catalog.Relation
	steps      [passCount][]func()

	// rewrite asks for the rows to be copied, with the columns in using computed anew.
	rewrite bool
	using   map[schema.ColumnID]*pg.Node
	// unpublished means that the catalog does not have the columns as they now are.
	unpublished bool
}

// A pass orders the steps, so that the clauses of a statement may come in any order.
type pass uint8

const (
	loosenPass pass = iota
	retypePass
	columnPass
	defaultPass
	checkPass
	primaryKeyPass
	indexPass
	foreignKeyPass
	lastPass
	passCount
)

func (d *definer) alter(r *catalog.Relation) *alteration {
	return &alteration{definer: d, old: r, table: r.Clone(), using: map[schema.ColumnID]*pg.Node{}}
}

func (d *definer) create(r *catalog.Relation) *alteration {
	if r.Kind == catalog.TableKind {
		r.Storage = d.newStorage()
	}
	return &alteration{definer: d, table: r, unpublished: true}
}

func (a *alteration) at(p pass, step func()) { a.steps[p] = append(a.steps[p], step) }

// publish lets expressions see the relation and its row type.
func (a *alteration) publish() {
	if a.unpublished {
		a.put(a.table)
		a.unpublished = false
	}
}

// storeOverRows is store for an expression over the table's rows.
func (a *alteration) storeOverRows(node *pg.Node, clause string, result types.Field) *bind.Stored {
	a.publish()
	return a.store(node, bind.Use{Clause: clause, Table: a.table, Column: result})
}

// finish runs the steps, and brings the catalog and the store in line with their outcome.
func (a *alteration) finish() {
	for p := range a.steps {
		for _, step := range a.steps[p] {
			step()
		}
	}
	switch {
	case a.old == nil || a.table.Kind != catalog.TableKind:
		a.save(a.old, a.table)
	case a.rewrite || primaryKeyOID(a.old) != primaryKeyOID(a.table):
		a.copyRows()
	default:
		a.save(a.old, a.table)
		a.checkRows()
		a.fillIndexes()
	}
	if a.old != nil {
		a.checkDeferrableKeys()
		a.checkForeignKeys()
		a.dropStorage(a.old, a.table)
		if a.table.LastColumn > a.old.LastColumn {
			a.rekeyHolders()
		}
	}
}

func primaryKeyOID(r *catalog.Relation) catalog.OID {
	if key := r.PrimaryKey(); key != nil {
		return key.OID
	}
	return 0
}

// storageOf lists the storage of a relation, which may be nil, and of its indexes.
func storageOf(r *catalog.Relation) []kv.TableID {
	if r == nil || r.Storage == 0 {
		return nil
	}
	ids := []kv.TableID{r.Storage}
	for _, index := range r.Indexes {
		if index.Storage != 0 {
			ids = append(ids, index.Storage)
		}
	}
	return ids
}

// save stores a relation, and defines to the store what is new since old.
func (d *definer) save(old, r *catalog.Relation) {
	if d.put(r); r.Kind != catalog.TableKind {
		return
	}
	c, existing := d.catalog(), storageOf(old)
	if s := c.TableSchema(r); !slices.Contains(existing, r.Storage) || !slices.Equal(s.Columns, c.TableSchema(old).Columns) {
		d.DefineStorage(r.Storage, s)
	}
	for _, index := range r.Indexes {
		if index.Storage != 0 && !slices.Contains(existing, index.Storage) {
			d.DefineStorage(index.Storage, catalog.IndexSchema(index))
		}
	}
}

// dropStorage frees the storage that old had and r has not.
func (d *definer) dropStorage(old, r *catalog.Relation) {
	kept := storageOf(r)
	for _, id := range storageOf(old) {
		if !slices.Contains(kept, id) {
			d.DefineStorage(id, nil)
		}
	}
}

// renew gives a table and its indexes new, empty storage.
func (d *definer) renew(r *catalog.Relation) {
	r.Storage = d.newStorage()
	for i := range r.Columns {
		r.Columns[i].Missing = nil
	}
	for _, index := range r.Indexes {
		if index.Storage != 0 {
			index.Storage = d.newStorage()
		}
	}
}

func (a *alteration) copyRows() {
	a.renew(a.table)
	a.save(a.old, a.table)
	// The checks come after, so that they fail in their own words, and those not valid not at all.
	unchecked := *a.table
	unchecked.Checks = nil
	a.execute(bind.Rewrite(a.Env(), a.old, &unchecked, a.using))
	for _, c := range a.table.Checks {
		if a.rewrite || a.isNew(c) {
			a.validate(c)
		}
	}
}

func (a *alteration) isNew(c catalog.Check) bool {
	i := checkWithOID(a.old.Checks, uint32(c.OID))
	return i < 0 || a.old.Checks[i].NotValid
}

// checkRows holds the rows to the constraints that are new.
func (a *alteration) checkRows() {
	r := a.table
	for i, column := range r.Columns {
		at := a.old.ColumnWithID(column.ID)
		known := at >= 0 && a.old.Columns[at].NotNull || at < 0 && column.Missing != nil
		if column.NotNull && !known && a.execute(bind.Violations(a.Env(), r, nil, i)) > 0 {
			fail(pgerror.New(pgerror.NotNullViolation, `column "%s" of relation "%s" contains null values`, column.Name, r.Name).
				WithTable(a.catalog().SchemaName(r), r.Name).WithColumn(column.Name))
		}
	}
	for _, c := range r.Checks {
		if a.isNew(c) {
			a.validate(c)
		}
	}
}

func (a *alteration) validate(c catalog.Check) {
	if r := a.table; !c.NotValid && a.execute(bind.Violations(a.Env(), r, c.Expr, 0)) > 0 {
		fail(pgerror.New(pgerror.CheckViolation, `check constraint "%s" of relation "%s" is violated by some row`, c.Name, r.Name).
			WithTable(a.catalog().SchemaName(r), r.Name).WithConstraint(c.Name))
	}
}

func (a *alteration) fillIndexes() {
	filled := storageOf(a.old)
	for _, index := range a.table.Indexes {
		if index.Storage != 0 && !slices.Contains(filled, index.Storage) {
			a.execute(bind.BuildIndex(a.Env(), a.table, index))
		}
	}
}

// rekeyHolders rewrites the tables with keys over the relation's row type, since a new field changes those keys.
func (a *alteration) rekeyHolders() {
	for _, h := range a.holders(a.table, lock.AccessShare) {
		id := h.table.Columns[h.column].ID
		if slices.ContainsFunc(h.table.Indexes, func(index *catalog.Index) bool { return index.Uses(h.table.OID, id) }) {
			rekeyed := a.alter(a.lockedRelation(h.table.OID, lock.AccessExclusive))
			rekeyed.rewrite = true
			rekeyed.finish()
		}
	}
}
