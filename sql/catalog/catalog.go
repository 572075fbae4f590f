// Package catalog describes the databases and what is in them.
//
// Invariants:
//  1. A Catalog and its objects are immutable. A change makes a new Catalog that shares the rest, so two are the same
//     exactly when their pointers are.
//  2. Each object is one entry of the store, so transactions that change different objects merge when they commit.
//  3. Objects refer to each other by OID. Renaming one changes no other.
package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"sync"

	"github.com/tidwall/btree"

	"github.com/tarn/tarn/kv"
)

// A Catalog is all objects as of one moment.
type Catalog struct {
	objects *btree.BTreeG[objectEntry]
	names   *btree.BTreeG[nameEntry]
	types   sync.Map // OID to *types.Type, built on demand.
	// Derived is where others may keep what they work out from this catalog alone.
	Derived sync.Map
	// committed is set in a catalog that has changes of an open transaction: it is the one without them.
	committed *Catalog
}

// An objectEntry leads from any OID to its object: from an index's to its table, and from a type's to its relation.
type objectEntry struct {
	oid    OID
	object Object
}

// A Namespace is a set of names that must differ within one parent.
type Namespace byte

// The namespaces. Indexes are among the relations, and each relation's row type is among the types.
const (
	Databases  Namespace = 'd'
	Schemas    Namespace = 'n'
	Relations  Namespace = 'r'
	Types      Namespace = 't'
	Extensions Namespace = 'x'
)

type nameEntry struct {
	parent OID
	space  Namespace
	name   string
	object Object
}

// New returns the empty catalog.
func New() *Catalog {
	return &Catalog{
		objects: btree.NewBTreeG(func(a, b objectEntry) bool { return a.oid < b.oid }),
		names: btree.NewBTreeG(func(a, b nameEntry) bool {
			return cmp.Or(cmp.Compare(a.parent, b.parent), cmp.Compare(a.space, b.space), cmp.Compare(a.name, b.name)) < 0
		}),
	}
}

// stored is the form of an object in the store. One field is set.
type stored struct {
	Database  *Database  `json:",omitempty"`
	Schema    *Schema    `json:",omitempty"`
	Relation  *Relation  `json:",omitempty"`
	Type      *Type      `json:",omitempty"`
	Extension *Extension `json:",omitempty"`
}

// Put returns the change that stores an object.
func Put(object Object) (kv.CatalogChange, error) {
	var s stored
	switch object := object.(type) {
	case *Database:
		s.Database = object
	case *Schema:
		s.Schema = object
	case *Relation:
		s.Relation = object
	case *Type:
		s.Type = object
	case *Extension:
		s.Extension = object
	}
	change := Remove(object)
	var err error
	change.Value, err = json.Marshal(s)
	return change, err
}

// Remove returns the change that removes an object.
func Remove(object Object) kv.CatalogChange {
	return kv.CatalogChange{Key: strconv.FormatUint(uint64(object.Head().OID), 10)}
}

func (s *stored) object() Object {
	switch {
	case s.Database != nil:
		return s.Database
	case s.Schema != nil:
		return s.Schema
	case s.Relation != nil:
		return s.Relation
	case s.Extension != nil:
		return s.Extension
	}
	return s.Type
}

// Apply returns the catalog with the changes made.
func (c *Catalog) Apply(changes []kv.CatalogChange) (kv.Catalog, error) {
	next := &Catalog{objects: c.objects.Copy(), names: c.names.Copy()}
	for _, change := range changes {
		oid, err := strconv.ParseUint(change.Key, 10, 32)
		var s stored
		if err == nil && change.Value != nil {
			err = json.Unmarshal(change.Value, &s)
		}
		if err != nil {
			return nil, fmt.Errorf("catalog entry %s: %w", change.Key, err)
		}
		if old := next.Object(OID(oid)); old != nil {
			forget := func(e nameEntry) { next.names.Delete(e) }
			entries(old, func(e objectEntry) { next.objects.Delete(e) }, forget)
			reverseEntries(old, forget)
		}
		if change.Value != nil {
			file := func(e nameEntry) { next.names.Set(e) }
			entries(s.object(), func(e objectEntry) { next.objects.Set(e) }, file)
			reverseEntries(s.object(), file)
		}
	}
	return next, nil
}

// Pending is Apply for the changes of a transaction that is still open.
func (c *Catalog) Pending(changes ...kv.CatalogChange) *Catalog {
	applied, err := c.Apply(changes)
	if err != nil {
		panic(err) // The transaction encoded these changes itself.
	}
	next := applied.(*Catalog)
	next.committed = cmp.Or(c.committed, c)
	return next
}

// entries visits the OIDs and names under which an object is found.
func entries(object Object, oid func(objectEntry), name func(nameEntry)) {
	h := object.Head()
	oid(objectEntry{h.OID, object})
	switch o := object.(type) {
	case *Database:
		name(nameEntry{h.Parent, Databases, h.Name, o})
	case *Schema:
		name(nameEntry{h.Parent, Schemas, h.Name, o})
	case *Extension:
		name(nameEntry{o.Database, Extensions, h.Name, o})
	case *Type:
		name(nameEntry{h.Parent, Types, h.Name, o})
		oid(objectEntry{h.OID + 1, o})
		for _, check := range o.Checks {
			oid(objectEntry{check.OID, o})
		}
	case *Relation:
		name(nameEntry{h.Parent, Relations, h.Name, o})
		if o.Kind != SequenceKind {
			name(nameEntry{h.Parent, Types, h.Name, o})
			oid(objectEntry{o.RowType(), o})
			oid(objectEntry{o.RowType() + 1, o})
		}
		for _, index := range o.Indexes {
			name(nameEntry{h.Parent, Relations, index.Name, o})
			oid(objectEntry{index.OID, o})
			oid(objectEntry{index.OID + 1, o})
		}
		for _, check := range o.Checks {
			oid(objectEntry{check.OID, o})
		}
		for _, key := range o.ForeignKeys {
			name(nameEntry{key.Parent, referrers, referrerName(key.OID), o})
			oid(objectEntry{key.OID, o})
		}
	}
}

// Object returns the object that has, or holds what has, this OID, or nil.
func (c *Catalog) Object(oid OID) Object {
	e, _ := c.objects.Get(objectEntry{oid: oid})
	return e.object
}

// Relation is Object for a relation.
func (c *Catalog) Relation(oid OID) *Relation {
	r, _ := c.Object(oid).(*Relation)
	return r
}

// Named returns the object that has, or holds what has, this name, or nil.
func (c *Catalog) Named(parent OID, space Namespace, name string) Object {
	e, _ := c.names.Get(nameEntry{parent: parent, space: space, name: name})
	return e.object
}

// Database returns the database of this name, or nil.
func (c *Catalog) Database(name string) *Database {
	d, _ := c.Named(0, Databases, name).(*Database)
	return d
}

// Schema returns the schema of this name, or nil.
func (c *Catalog) Schema(database OID, name string) *Schema {
	s, _ := c.Named(database, Schemas, name).(*Schema)
	return s
}

// children lists by name the objects of type T that are themselves named in a namespace.
func children[T Object](c *Catalog, parent OID, space Namespace) (list []T) {
	c.names.Ascend(nameEntry{parent: parent, space: space}, func(e nameEntry) bool {
		if e.parent != parent || e.space != space {
			return false
		}
		if object, ok := e.object.(T); ok && object.Head().Name == e.name {
			list = append(list, object)
		}
		return true
	})
	return list
}

// Databases lists the databases.
func (c *Catalog) Databases() []*Database { return children[*Database](c, 0, Databases) }

// Schemas lists the schemas of a database.
func (c *Catalog) Schemas(database OID) []*Schema { return children[*Schema](c, database, Schemas) }

// Relations lists the relations of a schema.
func (c *Catalog) Relations(schema OID) []*Relation { return children[*Relation](c, schema, Relations) }

// Types lists the enums, domains and ranges of a schema.
func (c *Catalog) Types(schema OID) []*Type { return children[*Type](c, schema, Types) }

// AllRelations yields the relations of a database.
func (c *Catalog) AllRelations(database OID) iter.Seq[*Relation] {
	return inDatabase(c, database, c.Relations)
}

// AllTypes yields the enums, domains and ranges of a database.
func (c *Catalog) AllTypes(database OID) iter.Seq[*Type] { return inDatabase(c, database, c.Types) }

func inDatabase[T any](c *Catalog, database OID, list func(schema OID) []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, schema := range c.Schemas(database) {
			for _, object := range list(schema.OID) {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// SchemaName returns the name of the schema that holds an object.
func (c *Catalog) SchemaName(object Object) string {
	switch parent := object.Head().Parent; parent {
	case SystemSchema:
		return SystemSchemaName
	case InformationSchema:
		return InformationSchemaName
	default:
		return c.Object(parent).Head().Name
	}
}
