package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// This file finds objects by name, and locks them.

// settle calls resolve until the objects that it lists were locked before it looked at them.
func settle[T any](d *definer, mode lock.Mode, resolve func() (T, []catalog.OID)) T {
	held := map[catalog.OID]bool{}
	for {
		seen, count := d.catalog(), len(held)
		result, objects := resolve()
		for _, oid := range objects {
			if oid >= kv.FirstID && !held[oid] {
				check(d.Lock(oid, mode, !d.noWait))
				held[oid] = true
			}
		}
		if len(held) == count || seen == d.catalog() {
			return result
		}
	}
}

// locked is settle for one object, which find need not find.
func locked[T interface {
	comparable
	catalog.Object
}](d *definer, mode lock.Mode, find func() T) T {
	return settle(d, mode, func() (none T, _ []catalog.OID) {
		if object := find(); object != none {
			return object, []catalog.OID{object.Head().OID}
		}
		return none, nil
	})
}

// lockedRelation locks a relation that is known by OID, and returns it unless it has been dropped.
func (d *definer) lockedRelation(oid catalog.OID, mode lock.Mode) *catalog.Relation {
	return locked(d, mode, func() *catalog.Relation { return d.catalog().Relation(oid) })
}

func (d *definer) qualified(parts []*pg.Node) catalog.Name {
	return must(bind.QualifiedName(d.path(), parse.Strings(parts)))
}

func (d *definer) nameOf(v *pg.RangeVar) catalog.Name {
	if v.Catalogname == "" {
		return bind.NameOf(v)
	}
	return must(bind.QualifiedName(d.path(), []string{v.Catalogname, v.Schemaname, v.Relname}))
}

// An entry is what a relation's name stands for: the relation or, if index is set, one of its indexes.
type entry struct {
	*catalog.Relation
	index *catalog.Index
}

func (e entry) kind() catalog.RelationKind {
	if e.index != nil {
		return catalog.IndexKind
	}
	return e.Kind
}

func (e entry) name() string {
	if e.index != nil {
		return e.index.Name
	}
	return e.Name
}

// relationKinds gives the kind that a statement means by TABLE, VIEW and so on.
var relationKinds = map[pg.ObjectType]catalog.RelationKind{
	pg.ObjectType_OBJECT_TABLE:    catalog.TableKind,
	pg.ObjectType_OBJECT_VIEW:     catalog.ViewKind,
	pg.ObjectType_OBJECT_SEQUENCE: catalog.SequenceKind,
	pg.ObjectType_OBJECT_INDEX:    catalog.IndexKind,
	pg.ObjectType_OBJECT_TYPE:     catalog.CompositeKind,
}

func (e entry) wrongKind(wanted catalog.RelationKind) *pgerror.Error {
	words := "a " + wanted.String()
	switch wanted {
	case catalog.IndexKind:
		words = "an index"
	case catalog.CompositeKind:
		words = "a composite type"
	}
	return pgerror.New(pgerror.WrongObjectType, `"%s" is not %s`, e.name(), words)
}

func (e entry) require(kind catalog.RelationKind) entry {
	if e.kind() != kind {
		fail(e.wrongKind(kind))
	}
	return e
}

// changeable refuses the system's relations.
func (e entry) changeable() entry {
	if e.Relation != nil && e.OID < kv.FirstID {
		failWith(pgerror.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, e.name())
	}
	return e
}

// find locks the relation of this name, or the table of the index. If there is neither, the entry has no Relation.
func (d *definer) find(name catalog.Name, mode lock.Mode) entry {
	r := locked(d, mode, func() *catalog.Relation { return d.path().FindRelation(name) })
	if r == nil {
		return entry{}
	}
	return entry{r, r.IndexNamed(name.Name)}
}

// openIfExists is find, but a missing relation is an error or, if it may be missing, a notice.
func (d *definer) openIfExists(v *pg.RangeVar, mode lock.Mode, missingOK bool) (e entry, found bool) {
	name := d.nameOf(v)
	if e = d.find(name, mode); e.Relation == nil {
		if !missingOK {
			check(d.path().CheckSchema(name))
		}
		d.failOrSkip(missingOK, catalog.UndefinedRelation(name))
	}
	return e, e.Relation != nil
}

func (d *definer) open(v *pg.RangeVar, mode lock.Mode) entry {
	e, _ := d.openIfExists(v, mode, false)
	return e
}

func undefinedSchema(name string) *pgerror.Error {
	return pgerror.New(pgerror.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// findSchema locks the schema of this name, or returns nil.
func (d *definer) findSchema(name string, mode lock.Mode) *catalog.Schema {
	return locked(d, mode, func() *catalog.Schema {
		oid := d.path().SchemaOID(name)
		if oid != 0 && oid < kv.FirstID {
			failWith(pgerror.InsufficientPrivilege, "permission denied for schema %s", name)
		}
		s, _ := d.catalog().Object(oid).(*catalog.Schema)
		return s
	})
}

// home returns the schema in which a new object of this name belongs, and keeps it from being dropped.
func (d *definer) home(name catalog.Name) *catalog.Schema {
	candidates := d.path().Search
	if name.Schema != "" {
		candidates = []string{name.Schema}
	}
	for _, candidate := range candidates {
		if candidate == catalog.TemporarySchemaName {
			oid := must(d.TemporarySchema()) // It may change the catalog.
			return d.catalog().Object(oid).(*catalog.Schema)
		}
		if s := d.findSchema(candidate, lock.AccessShare); s != nil {
			return s
		}
	}
	if name.Schema != "" {
		fail(undefinedSchema(name.Schema))
	}
	panic(failure{pgerror.New(pgerror.InvalidSchemaName, "no schema has been selected to create in")})
}

// The persistences of a RangeVar, but for the ordinary one.
const (
	temporary = "t"
	unlogged  = "u"
)

// relationHome is home for a relation, which may be declared temporary.
func (d *definer) relationHome(v *pg.RangeVar, persistence string) *catalog.Schema {
	name := d.nameOf(v)
	if persistence == temporary && name.Schema == "" {
		name.Schema = catalog.TemporarySchemaName
	}
	s := d.home(name)
	switch {
	case s.Temporary && s.Name != d.path().Temporary:
		failWith(pgerror.InvalidTableDefinition, "cannot create relations in temporary schemas of other sessions")
	case s.Temporary && persistence == unlogged:
		failWith(pgerror.InvalidTableDefinition, "only temporary relations may be created in temporary schemas")
	case !s.Temporary && persistence == temporary:
		failWith(pgerror.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	}
	return s
}

// typeOf resolves a type as written, and keeps it and the types within it as they are.
func (d *definer) typeOf(n *pg.TypeName) types.Field {
	return settle(d, lock.AccessShare, func() (types.Field, []catalog.OID) {
		field := must(bind.TypeName(d.Env(), n))
		return field, typeObjects(d.catalog(), field.Type.OID)
	})
}

// store checks an expression for the catalog, and keeps what it names from being dropped.
func (d *definer) store(node *pg.Node, use bind.Use) *bind.Stored {
	return settle(d, lock.AccessShare, func() (*bind.Stored, []catalog.OID) {
		stored := must(bind.Store(d.Env(), node, use))
		return stored, sourceObjects(d.catalog(), stored.Source)
	})
}
