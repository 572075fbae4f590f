package ddl

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/types"
)

// This file says what depends on what. Nothing of it is stored: it is read off the objects.

// A part is something that can be dropped: an object, or a piece of one.
type part struct {
	object catalog.OID
	kind   partKind
	// id is the id of a column or its default, or the OID of an index or a constraint.
	id uint32
}

type partKind uint8

const (
	wholePart partKind = iota
	columnPart
	defaultPart
	indexPart
	checkPart
	foreignKeyPart
)

func whole(object catalog.OID) part { return part{object: object} }

func columnOf(object catalog.OID, id schema.ColumnID) part {
	return part{object, columnPart, uint32(id)}
}

func indexOf(table catalog.OID, index *catalog.Index) part {
	return part{table, indexPart, uint32(index.OID)}
}

// A dependency says that one part needs another.
type dependency struct {
	part, on part
	// automatic means that it goes with the other even without CASCADE.
	automatic bool
}

// A graph lists what depends on each part. It reads only the objects that it is asked about, and their neighbours.
type graph struct {
	*catalog.Catalog
	dependents map[part][]dependency
	texts      []text
	// read has the objects whose own needs are listed, and explored those whose dependents all are.
	read, explored map[catalog.OID]bool
}

// A text is a stored query or expression, and the part that it belongs to.
type text struct {
	*catalog.Source
	part part
}

func newGraph(c *catalog.Catalog) *graph {
	return &graph{Catalog: c, dependents: map[part][]dependency{}, read: map[catalog.OID]bool{}, explored: map[catalog.OID]bool{}}
}

// dependentsOf lists them oldest first.
func (g *graph) dependentsOf(p part) []dependency {
	if object := g.Object(p.object); object != nil && !g.explored[p.object] {
		g.explored[p.object] = true
		for _, neighbour := range append(g.Dependents(object), object) {
			g.addObject(neighbour)
		}
	}
	return slices.SortedStableFunc(slices.Values(g.dependents[p]), func(a, b dependency) int { return cmp.Compare(a.part.object, b.part.object) })
}

// textsIn lists all the stored texts of a database.
func textsIn(c *catalog.Catalog, database catalog.OID) []text {
	g := newGraph(c)
	for t := range c.AllTypes(database) {
		g.addObject(t)
	}
	for r := range c.AllRelations(database) {
		g.addObject(r)
	}
	return g.texts
}

func (g *graph) addObject(object catalog.Object) {
	self := whole(object.Head().OID)
	if g.read[self.object] {
		return
	}
	g.read[self.object] = true
	g.add(self, whole(object.Head().Parent), false)
	switch o := object.(type) {
	case *catalog.Type:
		g.addType(self, o.Base)
		g.addSource(self, o.Default)
		g.addChecks(o.OID, o.Checks)
	case *catalog.Relation:
		g.addRelation(o)
	}
}

func (g *graph) add(p, on part, automatic bool) {
	g.dependents[on] = append(g.dependents[on], dependency{p, on, automatic})
}

func (g *graph) addRelation(r *catalog.Relation) {
	self := whole(r.OID)
	g.addSource(self, r.View)
	g.addChecks(r.OID, r.Checks)
	g.addForeignKeys(r)
	if s := r.Sequence; s != nil && s.Owner != 0 {
		g.add(self, whole(s.Owner), true)
		g.add(self, columnOf(s.Owner, s.OwnerColumn), true)
	}
	for _, column := range r.Columns {
		p := columnOf(r.OID, column.ID)
		if r.Kind == catalog.ViewKind {
			p = self
		}
		if g.addType(p, column.Type); !column.Generated {
			p = part{r.OID, defaultPart, uint32(column.ID)}
		}
		g.addSource(p, column.Default)
	}
	for _, index := range r.Indexes {
		p := indexOf(r.OID, index)
		g.addSource(p, index.Predicate)
		for _, id := range index.Include {
			g.add(p, columnOf(r.OID, id), true)
		}
		for _, key := range index.Parts {
			if g.addSource(p, key.Expr); key.Expr == nil {
				g.add(p, columnOf(r.OID, key.Column), true)
			}
		}
	}
}

func (g *graph) addChecks(owner catalog.OID, checks []catalog.Check) {
	for _, c := range checks {
		g.addSource(part{owner, checkPart, uint32(c.OID)}, c.Expr)
	}
}

func (g *graph) addType(p part, oid catalog.OID) {
	if oid >= kv.FirstID {
		g.add(p, whole(g.Object(oid).Head().OID), false)
	}
}

func (g *graph) addSource(p part, s *catalog.Source) {
	if s == nil {
		return
	}
	g.texts = append(g.texts, text{s, p})
	for _, oid := range sourceObjects(g.Catalog, s) {
		g.add(p, whole(oid), false)
	}
	for table, key := range s.GroupedBy {
		g.add(p, part{table, indexPart, uint32(key)}, false)
	}
	for oid, columns := range s.Columns {
		for _, column := range columns {
			if column.Used {
				g.add(p, columnOf(oid, column.ID), p.kind == indexPart || p.kind == checkPart)
			}
		}
	}
}

// sourceObjects lists the stored objects that a query or an expression names.
func sourceObjects(c *catalog.Catalog, s *catalog.Source) (objects []catalog.OID) {
	for _, oid := range s.Named() {
		if object := c.Object(oid); object != nil {
			objects = append(objects, object.Head().OID)
		}
	}
	slices.Sort(objects)
	return slices.Compact(objects)
}

// typeObjects lists the stored objects that define some types and, at any depth, the types within them.
func typeObjects(c *catalog.Catalog, oids ...catalog.OID) (objects []catalog.OID) {
	for pending := slices.Clone(oids); len(pending) > 0; pending = pending[1:] {
		if pending[0] < kv.FirstID {
			continue
		}
		object := c.Object(pending[0])
		if object == nil || slices.Contains(objects, object.Head().OID) {
			continue
		}
		objects = append(objects, object.Head().OID)
		switch object := object.(type) {
		case *catalog.Type:
			pending = append(pending, object.Base)
		case *catalog.Relation:
			for _, column := range object.Columns {
				pending = append(pending, column.Type)
			}
		}
	}
	return objects
}

// A holder is a column of a table whose values hold those of some type.
type holder struct {
	table  *catalog.Relation
	column int
}

// holders locks and lists the stored columns that hold values of the type that an object defines.
func (d *definer) holders(object catalog.Object, mode lock.Mode) []holder {
	return settle(d, mode, func() (list []holder, tables []catalog.OID) {
		c := d.catalog()
		for r := range c.AllRelations(databaseOf(c, object)) {
			for i, column := range r.Columns {
				if r.Kind == catalog.TableKind && slices.Contains(typeObjects(c, column.Type), object.Head().OID) {
					list, tables = append(list, holder{r, i}), append(tables, r.OID)
				}
			}
		}
		return list, tables
	})
}

// describe names a part as PostgreSQL's messages do.
func (d *definer) describe(p part) string {
	switch object := d.catalog().Object(p.object).(type) {
	case *catalog.Relation:
		return d.describeIn(object, p)
	case *catalog.Type:
		if p.kind == checkPart {
			return "constraint " + object.Checks[checkWithOID(object.Checks, p.id)].Name
		}
		return "type " + d.written(types.RegType, object.OID)
	case *catalog.Extension:
		return "extension " + object.Name
	default:
		return "schema " + object.Head().Name
	}
}

func (d *definer) describeIn(r *catalog.Relation, p part) string {
	owner := r.Kind.String() + " " + d.written(types.RegClass, r.OID)
	switch p.kind {
	case columnPart:
		if r.Kind == catalog.CompositeKind {
			owner = "composite " + owner
		}
		return "column " + r.Columns[r.ColumnWithID(schema.ColumnID(p.id))].Name + " of " + owner
	case defaultPart:
		return "default value for " + d.describeIn(r, part{r.OID, columnPart, p.id})
	case checkPart:
		return "constraint " + r.Checks[checkWithOID(r.Checks, p.id)].Name + " on " + owner
	case foreignKeyPart:
		return "constraint " + r.ForeignKeyWithOID(catalog.OID(p.id)).Name + " on " + owner
	case indexPart:
		for _, index := range r.Indexes {
			if index.Constraint && uint32(index.OID) == p.id {
				return "constraint " + index.Name + " on " + owner
			}
		}
		return "index " + d.written(types.RegClass, catalog.OID(p.id))
	default:
		return owner
	}
}

func checkWithOID(checks []catalog.Check, oid uint32) int {
	return slices.IndexFunc(checks, func(c catalog.Check) bool { return c.OID == catalog.OID(oid) })
}

// databaseOf returns the database of a relation or a type.
func databaseOf(c *catalog.Catalog, object catalog.Object) catalog.OID {
	return c.Object(object.Head().Parent).Head().Parent
}
