package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

// commentMode is the weakest lock under which an object may be stored.
const commentMode = lock.ShareUpdateExclusive

// comment stores a comment in the object or the part that it is about, with which it therefore goes.
func (d *definer) comment(n *pg.CommentStmt) {
	if name := n.Object.GetString_().GetSval(); n.Objtype == pg.ObjectType_OBJECT_DATABASE && d.catalog().Database(name) == nil {
		// A dump may be restored into a database of another name.
		d.Notice(pgerror.New(pgerror.InvalidCatalogName, `database "%s" does not exist`, name).WithSeverity("WARNING"))
		return
	}
	object, place := d.commentPlace(n.Objtype, n.Object)
	*place = n.Comment
	d.put(object)
}

// commentPlace returns a copy of the object that holds a comment, and where in it that is.
func (d *definer) commentPlace(kind pg.ObjectType, name *pg.Node) (catalog.Object, *string) {
	switch parts := name.GetList().GetItems(); kind {
	case pg.ObjectType_OBJECT_DATABASE:
		database := *d.openDatabase(name.GetString_().Sval, commentMode, false)
		return &database, &database.Comment
	case pg.ObjectType_OBJECT_SCHEMA:
		s := *d.openSchema(name.GetString_().Sval, commentMode)
		return &s, &s.Comment
	case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW, pg.ObjectType_OBJECT_SEQUENCE, pg.ObjectType_OBJECT_INDEX:
		e := d.relationToComment(parts).require(relationKinds[kind])
		if e.index != nil {
			return e.Relation, &e.index.Comment
		}
		return e.Relation, &e.Comment
	case pg.ObjectType_OBJECT_EXTENSION:
		e := d.openExtension(name, commentMode)
		return e, &e.Comment
	case pg.ObjectType_OBJECT_COLUMN:
		return d.columnComment(parts)
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return d.constraintComment(parts)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		return d.typeComment(name.GetTypeName(), kind)
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		object, _ := d.typeComment(parts[0].GetTypeName(), pg.ObjectType_OBJECT_DOMAIN)
		domain, constraint := object.(*catalog.Type), parts[1].GetString_().Sval
		i := checkNamed(domain.Checks, constraint)
		if i < 0 {
			failWith(pgerror.UndefinedObject, `constraint "%s" for domain %s does not exist`, constraint, domain.Name)
		}
		domain.Checks = slices.Clone(domain.Checks)
		return domain, &domain.Checks[i].Comment
	}
	panic(failure{pgerror.Unsupported("COMMENT ON %s", objectWords(kind))})
}

// relationToComment returns a copy.
func (d *definer) relationToComment(parts []*pg.Node) entry {
	name := d.qualified(parts)
	r := d.open(&pg.RangeVar{Schemaname: name.Schema, Relname: name.Name}, commentMode).changeable().Clone()
	return entry{r, r.IndexNamed(name.Name)}
}

// partToComment reads the name of a relation followed by that of a part of it.
func (d *definer) partToComment(parts []*pg.Node) (owner entry, name string) {
	last := len(parts) - 1
	return d.relationToComment(parts[:last]), parse.Strings(parts)[last]
}

func (d *definer) columnComment(parts []*pg.Node) (catalog.Object, *string) {
	if len(parts) == 1 {
		failWith(pgerror.SyntaxError, "column name must be qualified")
	}
	e, name := d.partToComment(parts)
	if e.kind() == catalog.IndexKind || e.kind() == catalog.SequenceKind {
		failWith(pgerror.WrongObjectType, `cannot set comment on relation "%s"`, e.name())
	}
	i := e.ColumnNamed(name)
	if i < 0 {
		fail(undefinedColumn(e.Relation, name))
	}
	return e.Relation, &e.Columns[i].Comment
}

func (d *definer) constraintComment(parts []*pg.Node) (catalog.Object, *string) {
	e, name := d.partToComment(parts)
	switch p, found := constraintNamed(e.Relation, name); {
	case !found || e.index != nil:
		panic(failure{pgerror.New(pgerror.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, e.name())})
	case p.kind == foreignKeyPart:
		return e.Relation, &e.ForeignKeyNamed(name).Comment
	case p.kind == checkPart:
		return e.Relation, &e.Checks[checkWithOID(e.Checks, p.id)].Comment
	}
	return e.Relation, &e.IndexNamed(name).ConstraintComment
}

func (d *definer) typeComment(n *pg.TypeName, kind pg.ObjectType) (catalog.Object, *string) {
	name := d.qualified(n.Names)
	t, object := d.findType(name, kind, commentMode)
	switch {
	case t == nil:
		fail(d.undefinedType(name))
	case object == nil:
		failWith(pgerror.InsufficientPrivilege, "permission denied for type %s", t)
	case n.ArrayBounds != nil || t.Base == nil && t.IsArray():
		unsupported("a comment on an array type")
	}
	if r, ok := object.(*catalog.Relation); ok {
		r = r.Clone()
		return r, &r.RowTypeComment
	}
	definition := *object.(*catalog.Type)
	return &definition, &definition.Comment
}
