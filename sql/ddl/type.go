package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// findType returns the type of this name, or nil, and locks the object that defines it unless it is built in.
func (d *definer) findType(name catalog.Name, objectType pg.ObjectType, mode lock.Mode) (t *types.Type, object catalog.Object) {
	object = locked(d, mode, func() catalog.Object {
		if t = d.path().FindType(name); t == nil {
			return nil
		}
		return d.catalog().Object(t.OID)
	})
	if t != nil && t.Base == nil && objectType == pg.ObjectType_OBJECT_DOMAIN {
		failWith(pgerror.WrongObjectType, "%s is not a domain", t)
	}
	return t, object
}

func (d *definer) undefinedType(name catalog.Name) *pgerror.Error {
	if d.path().CheckSchema(name) != nil {
		return undefinedSchema(name.Schema)
	}
	return pgerror.New(pgerror.UndefinedObject, `type "%s" does not exist`, name)
}

// openType locks the type that ALTER TYPE or ALTER DOMAIN names: a *catalog.Type, or the relation of a composite.
func (d *definer) openType(parts []*pg.Node, objectType pg.ObjectType, mode lock.Mode) catalog.Object {
	name := d.qualified(parts)
	t, object := d.findType(name, objectType, mode)
	switch r, isRelation := object.(*catalog.Relation); {
	case t == nil:
		fail(d.undefinedType(name))
	case object == nil:
		failWith(pgerror.InsufficientPrivilege, "permission denied for type %s", t)
	case t.Base == nil && t.IsArray():
		failWith(pgerror.WrongObjectType, "cannot alter array type %s", t)
	case isRelation && r.Kind != catalog.CompositeKind:
		fail(pgerror.New(pgerror.WrongObjectType, "%s is a table's row type", t).WithHint("Use ALTER TABLE instead."))
	}
	return object
}

// newType returns a type that is not yet in the catalog.
func (d *definer) newType(parts []*pg.Node, kind catalog.TypeKind) *catalog.Type {
	name := d.qualified(parts)
	home := d.home(name)
	d.claimType(home.OID, name.Name)
	return &catalog.Type{Header: catalog.Header{OID: d.NewOIDs(2), Parent: home.OID, Name: name.Name}, Kind: kind, Typmod: types.NoTypmod}
}

func (d *definer) createComposite(n *pg.CompositeTypeStmt) {
	home, name := d.home(d.nameOf(n.Typevar)), n.Typevar.Relname
	d.claimType(home.OID, name)
	a := d.create(d.newRelation(home, name, catalog.CompositeKind, false))
	for _, node := range n.Coldeflist {
		a.addColumn(node.GetColumnDef())
	}
	a.finish()
}

func (d *definer) createRange(n *pg.CreateRangeStmt) {
	t := d.newType(n.TypeName, catalog.RangeKind)
	options := distinctOptions(n.Params)
	var subtype *types.Type
	for _, node := range n.Params {
		switch def := node.GetDefElem(); def.Defname {
		case "subtype":
			subtype = d.typeOf(typeArgument(def)).Type
		case "collation", "subtype_diff": // The latter only helps to build indexes of other methods.
		case "multirange_type_name": // Dumps spell out the name that PostgreSQL chose for the type, which is not made here.
			if d.qualified(typeArgument(def).Names).Name != multirangeName(t.Name) {
				unsupported("naming a multirange type")
			}
		case "canonical", "subtype_opclass":
			unsupported("a range type with %s", strings.ToUpper(def.Defname))
		default:
			failWith(pgerror.SyntaxError, `type attribute "%s" not recognized`, def.Defname)
		}
	}
	if subtype == nil {
		failWith(pgerror.SyntaxError, `type attribute "subtype" is required`)
	} else if isPseudo(subtype) {
		failWith(pgerror.DatatypeMismatch, "range subtype cannot be %s", subtype)
	}
	requireOrdered(subtype, btree)
	if collation, given := options["collation"]; given {
		checkCollation([]*pg.Node{pg.MakeStrNode(strings.TrimPrefix(valueOf(collation), catalog.SystemSchemaName+"."))}, subtype)
	}
	t.Base = subtype.OID
	d.put(t)
}

func multirangeName(rangeName string) string {
	if strings.Contains(rangeName, "range") {
		return strings.Replace(rangeName, "range", "multirange", 1)
	}
	return rangeName + "_multirange"
}

// typeArgument reads the value of an option as a type, which may be written as a string.
func typeArgument(def *pg.DefElem) *pg.TypeName {
	if def.Arg.GetString_() != nil {
		return &pg.TypeName{Names: []*pg.Node{def.Arg}, Location: def.Location}
	} else if def.Arg.GetTypeName() == nil {
		failWith(pgerror.SyntaxError, "argument of %s must be a type name", def.Defname)
	}
	return def.Arg.GetTypeName()
}

func (d *definer) createEnum(n *pg.CreateEnumStmt) {
	t := d.newType(n.TypeName, catalog.EnumKind)
	for _, label := range parse.Strings(n.Vals) {
		t.Labels = must(types.AddEnumLabel(t.Labels, len(t.Labels), label))
	}
	d.put(t)
}

func (d *definer) alterEnum(n *pg.AlterEnumStmt) {
	mode := lock.ShareUpdateExclusive
	if n.OldVal != "" {
		mode = lock.AccessExclusive // No text with the old label may be on its way to the catalog.
	}
	object := d.openType(n.TypeName, pg.ObjectType_OBJECT_TYPE, mode)
	old, _ := object.(*catalog.Type)
	if old == nil || old.Kind != catalog.EnumKind {
		failWith(pgerror.WrongObjectType, "%s is not an enum", object.Head().Name)
	}
	t := *old
	if n.OldVal != "" {
		t.Labels = must(types.RenameEnumLabel(t.Labels, n.OldVal, n.NewVal))
		d.put(&t)
		d.relabel(&t, n.OldVal, n.NewVal)
		return
	}
	if _, err := types.FindEnumLabel(t.Labels, n.NewVal); err == nil {
		d.failOrSkip(n.SkipIfNewValExists, pgerror.New(pgerror.DuplicateObject, `enum label "%s" already exists`, n.NewVal))
		return
	}
	at := len(t.Labels)
	if n.NewValNeighbor != "" {
		if at = must(types.FindEnumLabel(t.Labels, n.NewValNeighbor)); n.NewValIsAfter {
			at++
		}
	}
	t.Labels = must(types.AddEnumLabel(t.Labels, at, n.NewVal))
	d.put(&t)
}
