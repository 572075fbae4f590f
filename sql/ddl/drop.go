package ddl

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// A reach says what becomes of the things that depend on what is dropped.
type reach uint8

const (
	restrict reach = iota
	cascade
	silently
)

func reachOf(behavior pg.DropBehavior) reach {
	if behavior == pg.DropBehavior_DROP_CASCADE {
		return cascade
	}
	return restrict
}

// DropSchema drops a schema of any database and all that depends on it, without notices.
func DropSchema(host Host, s *catalog.Schema) error {
	return define(host, func(d *definer) { d.drop([]part{whole(s.OID)}, silently) })
}

func (d *definer) dropObjects(n *pg.DropStmt) {
	if n.Concurrent {
		d.refuseInBlock("DROP INDEX CONCURRENTLY")
	}
	var targets []part
	for _, node := range n.Objects {
		if target, missing := d.dropTarget(n.RemoveType, node); missing != nil {
			d.failOrSkip(n.MissingOk, missing)
		} else {
			targets = append(targets, target)
		}
	}
	if targets != nil {
		d.drop(targets, reachOf(n.Behavior))
	}
}

// dropTarget locks an object that DROP names, or says that it is missing.
func (d *definer) dropTarget(objectType pg.ObjectType, node *pg.Node) (target part, missing *pgerror.Error) {
	switch objectType {
	case pg.ObjectType_OBJECT_SCHEMA:
		name := node.GetString_().Sval
		if s := d.findSchema(name, lock.AccessExclusive); s != nil && !s.Temporary {
			return whole(s.OID), nil
		}
		return part{}, undefinedSchema(name)
	case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW, pg.ObjectType_OBJECT_SEQUENCE, pg.ObjectType_OBJECT_INDEX:
		return d.relationToDrop(d.qualified(node.GetList().Items), relationKinds[objectType])
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		return d.typeToDrop(node.GetTypeName(), objectType)
	case pg.ObjectType_OBJECT_EXTENSION:
		e, missing := d.findExtension(node, lock.AccessExclusive)
		if missing != nil {
			return part{}, missing
		}
		return whole(e.OID), nil
	default:
		panic(failure{pgerror.Unsupported("%s", d.result.Tag)})
	}
}

func (d *definer) relationToDrop(name catalog.Name, kind catalog.RelationKind) (target part, missing *pgerror.Error) {
	e := d.find(name, lock.AccessExclusive)
	switch {
	case e.Relation == nil && d.path().CheckSchema(name) != nil:
		return part{}, undefinedSchema(name.Schema)
	case e.Relation == nil && kind == catalog.IndexKind:
		return part{}, pgerror.New(pgerror.UndefinedObject, `index "%s" does not exist`, name.Name)
	case e.Relation == nil:
		return part{}, pgerror.New(pgerror.UndefinedTable, `%s "%s" does not exist`, kind, name.Name)
	case e.kind() != kind:
		fail(e.wrongKind(kind).WithHint("Use DROP %s to remove it.", strings.ToUpper(e.kind().String())))
	}
	if target = whole(e.changeable().OID); e.index != nil {
		if target = indexOf(e.OID, e.index); e.index.Constraint {
			d.refuseRequired("index "+e.index.Name, d.describe(target))
		}
	} else if d.servesIdentity(e.Relation) {
		d.refuseRequired(d.describe(target), d.describe(columnOf(e.Sequence.Owner, e.Sequence.OwnerColumn)))
	}
	return target, nil
}

func (d *definer) typeToDrop(n *pg.TypeName, objectType pg.ObjectType) (target part, missing *pgerror.Error) {
	name := d.qualified(n.Names)
	t, object := d.findType(name, objectType, lock.AccessExclusive)
	if t == nil {
		return part{}, d.undefinedType(name)
	} else if n.ArrayBounds != nil && t.Array != nil {
		t = t.Array
	}
	switch r, isRelation := object.(*catalog.Relation); {
	case object == nil:
		failWith(pgerror.DependentObjectsStillExist, "cannot drop type %s because it is required by the database system", t)
	case t.Base == nil && t.IsArray(), isRelation && r.Kind != catalog.CompositeKind:
		d.refuseRequired("type "+t.String(), d.describe(whole(object.Head().OID)))
	}
	return whole(object.Head().OID), nil
}

// refuseRequired refuses to drop what only implements something else.
func (d *definer) refuseRequired(target, owner string) {
	fail(pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop %s because %s requires it", target, owner).
		WithHint("You can drop %s instead.", owner))
}

// A demolition is all that a drop takes away.
type demolition struct {
	doomed map[part]bool
	// objects lists those that go or lose a part.
	objects []catalog.OID
	// cascades lists what goes only under CASCADE.
	cascades []dependency
}

func (g *graph) demolition(targets []part) *demolition {
	m := &demolition{doomed: map[part]bool{}}
	expected := map[part]bool{}
	var visit func(part)
	visit = func(p part) {
		m.doomed[p], m.objects = true, append(m.objects, p.object)
		for _, dependent := range g.dependentsOf(p) {
			if expected[dependent.part] = expected[dependent.part] || dependent.automatic; !m.doomed[dependent.part] {
				m.cascades = append(m.cascades, dependent)
				visit(dependent.part)
			}
		}
	}
	for _, target := range targets {
		expected[target] = true
		visit(target)
	}
	m.cascades = slices.DeleteFunc(m.cascades, func(c dependency) bool { return expected[c.part] || m.takesOwner(c.part) })
	return m
}

// takes reports whether a part goes, by itself or with what it belongs to.
func (m *demolition) takes(p part) bool { return m.doomed[p] || m.takesOwner(p) }

func (m *demolition) takesOwner(p part) bool {
	return p.kind != wholePart && m.doomed[whole(p.object)] || p.kind == defaultPart && m.doomed[part{p.object, columnPart, p.id}]
}

func (m *demolition) remainingChecks(owner catalog.OID, checks []catalog.Check) []catalog.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c catalog.Check) bool {
		return m.doomed[part{owner, checkPart, uint32(c.OID)}]
	})
}

// drop drops parts of a database.
func (d *definer) drop(targets []part, reach reach) {
	m := settle(d, lock.AccessExclusive, func() (*demolition, []catalog.OID) {
		m := newGraph(d.catalog()).demolition(targets)
		return m, slices.Concat(m.objects, m.parents(d.catalog()))
	})
	for _, oid := range m.objects {
		if m.doomed[whole(oid)] {
			d.requireChecked(d.catalog().Relation(oid))
		}
	}
	if len(m.cascades) > 0 && reach != silently {
		d.reportCascades(targets, m.cascades, reach)
	}
	slices.Sort(m.objects)
	var gone []catalog.Object
	// The survivors change first, since rewriting a table reads the types that it is losing.
	for _, oid := range slices.Compact(m.objects) {
		if object := d.catalog().Object(oid); object != nil && m.doomed[whole(oid)] {
			gone = append(gone, object)
		} else {
			d.strip(object, m)
		}
	}
	for _, object := range slices.Backward(gone) {
		d.remove(object)
	}
}

func (d *definer) reportCascades(targets []part, cascades []dependency, reach reach) {
	const maxLines = 100
	var lines []string
	for _, c := range cascades[:min(len(cascades), maxLines)] {
		if reach == cascade {
			lines = append(lines, "drop cascades to "+d.describe(c.part))
		} else {
			lines = append(lines, d.describe(c.part)+" depends on "+d.describe(c.on))
		}
	}
	if more := len(cascades) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d other objects", more))
	}
	switch detail := strings.Join(lines, "\n"); {
	case reach == restrict:
		subject := "desired object(s) because other objects depend on them"
		if len(targets) == 1 {
			subject = d.describe(targets[0]) + " because other objects depend on it"
		}
		fail(pgerror.New(pgerror.DependentObjectsStillExist, "cannot drop %s", subject).
			WithDetail("%s", detail).WithHint("Use DROP ... CASCADE to drop the dependent objects too."))
	case len(cascades) == 1:
		d.Notice(pgerror.Notice(pgerror.SuccessfulCompletion, "%s", detail))
	default:
		d.Notice(pgerror.Notice(pgerror.SuccessfulCompletion, "drop cascades to %d other objects", len(cascades)).
			WithDetail("%s", detail))
	}
}

// strip takes the doomed parts from an object that survives.
func (d *definer) strip(object catalog.Object, m *demolition) {
	switch object := object.(type) {
	case *catalog.Type:
		domain := *object
		domain.Checks = m.remainingChecks(domain.OID, domain.Checks)
		d.put(&domain)
	case *catalog.Relation:
		a := d.alter(object)
		r := a.table
		r.Checks = m.remainingChecks(r.OID, r.Checks)
		r.ForeignKeys = slices.DeleteFunc(r.ForeignKeys, func(key catalog.ForeignKey) bool { return m.doomed[foreignKeyOf(r.OID, &key)] })
		r.Indexes = slices.DeleteFunc(r.Indexes, func(index *catalog.Index) bool { return m.doomed[indexOf(r.OID, index)] })
		r.Columns = slices.DeleteFunc(r.Columns, func(c catalog.Column) bool { return m.takes(columnOf(r.OID, c.ID)) })
		for i := range r.Columns {
			if c := &r.Columns[i]; m.doomed[part{r.OID, defaultPart, uint32(c.ID)}] {
				c.Default, c.Identity = nil, 0
			}
		}
		if len(r.Columns) < len(object.Columns) {
			for _, column := range object.Columns {
				if m.takes(columnOf(r.OID, column.ID)) {
					d.requireUnselected(r, column.Name, m)
				}
			}
			for _, h := range d.holders(r, lock.AccessShare) {
				if !m.takes(columnOf(h.table.OID, h.table.Columns[h.column].ID)) {
					fail(h.inTheWayOf(r))
				}
			}
		}
		a.finish()
	}
}

// inTheWayOf is the error for a change to a row type that would misread stored rows, whose fields are positional.
func (h holder) inTheWayOf(r *catalog.Relation) *pgerror.Error {
	uses := "its row type"
	if r.Kind == catalog.CompositeKind {
		uses = "it"
	}
	return pgerror.New(pgerror.FeatureNotSupported, `cannot alter %s "%s" because column "%s.%s" uses %s`,
		r.Kind, r.Name, h.table.Name, h.table.Columns[h.column].Name, uses)
}

// remove takes an object out of the catalog, and frees its storage.
func (d *definer) remove(object catalog.Object) {
	if r, ok := object.(*catalog.Relation); ok {
		for _, id := range storageOf(r) {
			d.DefineStorage(id, nil)
		}
	}
	check(d.Remove(object))
}
