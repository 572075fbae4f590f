package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

func (d *definer) rename(n *pg.RenameStmt) {
	switch n.RenameType {
	case pg.ObjectType_OBJECT_DATABASE:
		d.renameDatabase(n.Subname, n.Newname)
	case pg.ObjectType_OBJECT_SCHEMA:
		s := *d.openSchema(n.Subname, lock.AccessExclusive)
		d.claimSchema(n.Newname, false)
		s.Name = n.Newname
		d.put(&s)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		object := d.openType(n.Object.GetList().Items, n.RenameType, lock.AccessExclusive)
		d.place(object, object.Head().Parent, n.Newname)
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		d.renameDomainCheck(d.openDomain(n.Object.GetList().Items), n.Subname, n.Newname)
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_ATTRIBUTE:
		if e, found := d.openIfExists(n.Relation, lock.AccessExclusive, n.MissingOk); found {
			d.renameColumn(e.changeable(), n.Subname, n.Newname)
		}
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		if e, found := d.openIfExists(n.Relation, lock.AccessExclusive, n.MissingOk); found {
			d.alter(e.changeable().require(catalog.TableKind).Relation).renameConstraint(n.Subname, n.Newname)
		}
	default:
		d.renameRelation(n)
	}
}

// place gives a relation or a type a new schema or a new name.
func (d *definer) place(object catalog.Object, parent catalog.OID, name string) {
	switch o := object.(type) {
	case *catalog.Relation:
		d.claimRelation(parent, name, o.Kind, false)
		object = o.Clone()
	case *catalog.Type:
		d.claimType(parent, name)
		object = new(*o)
	}
	object.Head().Parent, object.Head().Name = parent, name
	d.put(object)
}

func (d *definer) renameRelation(n *pg.RenameStmt) {
	objectType, mode := n.RenameType, lock.AccessExclusive
	if objectType == pg.ObjectType_OBJECT_INDEX {
		objectType, mode = pg.ObjectType_OBJECT_TABLE, lock.ShareUpdateExclusive // ALTER INDEX may rename any kind too.
	}
	switch e, found := d.openToAlter(n.Relation, objectType, mode, n.MissingOk); {
	case !found:
	case e.index != nil:
		a := d.alter(e.Relation)
		a.nameIndex(a.table.IndexNamed(e.index.Name), n.Newname)
		a.finish()
	default:
		d.place(d.lockedRelation(e.OID, lock.AccessExclusive), e.Parent, n.Newname)
	}
}

func (d *definer) renameColumn(e entry, from, to string) {
	switch kind := e.kind(); {
	case kind == catalog.IndexKind || kind == catalog.SequenceKind:
		failWith(pgerror.WrongObjectType, `cannot rename columns of relation "%s"`, e.name())
	case isSystemColumn(e.Relation, from):
		failWith(pgerror.FeatureNotSupported, `cannot rename system column "%s"`, from)
	case e.ColumnNamed(from) < 0:
		failWith(pgerror.UndefinedColumn, `column "%s" does not exist`, from)
	}
	a := d.alter(e.Relation)
	a.requireFreeColumn(to)
	a.requireUnselected(e.Relation, from, new(demolition))
	a.column(from).Name = to
	a.finish()
}

func (a *alteration) renameConstraint(from, to string) {
	if a.isFreeConstraint(from) {
		failWith(pgerror.UndefinedObject, `constraint "%s" for table "%s" does not exist`, from, a.table.Name)
	}
	if i := checkNamed(a.table.Checks, from); i >= 0 {
		a.requireFreeConstraint(to)
		a.table.Checks[i].Name = to
	} else if key := a.table.ForeignKeyNamed(from); key != nil {
		a.requireFreeConstraint(to)
		key.Name = to
	} else {
		a.nameIndex(a.table.IndexNamed(from), to)
	}
	a.finish()
}

func (d *definer) renameDatabase(from, to string) {
	database := d.openDatabase(from, lock.AccessExclusive, false)
	if d.claimDatabase(to); database.OID == d.path().Database.OID {
		failWith(pgerror.FeatureNotSupported, "current database cannot be renamed")
	}
	check(d.Vacate(database, false))
	renamed := *database
	renamed.Name = to
	d.put(&renamed)
}
