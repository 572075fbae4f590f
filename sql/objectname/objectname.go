// Package objectname translates between catalog objects and their names in SQL.
//
// A name that it writes reads back as the same object under the same search path, and has a schema only if it must.
package objectname

import (
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// Role is the OID of the one role.
const Role catalog.OID = 10

// DatabaseOwner is that role under the name by which it owns the schema public. Dumps leave out a public schema only if
// it is owned so.
const (
	DatabaseOwner     catalog.OID = 6171
	DatabaseOwnerName             = "pg_database_owner"
)

// Names implements types.Names for a session.
type Names struct {
	Env func() *bind.Env
	// User is the name of the one role.
	User string
}

// ObjectOID reads the text of a reg* type.
func (n Names) ObjectOID(class catalog.OID, text string) (catalog.OID, error) {
	r := Resolver{n.Env(), n.User}
	switch class {
	case types.RegClass.OID:
		return r.RelationOID(text)
	case types.RegType.OID:
		f, err := r.Type(text)
		if err != nil {
			return 0, err
		}
		return f.Type.OID, nil
	case types.RegProc.OID:
		return r.funcOID(text)
	case types.RegProcedure.OID:
		return r.signatureOID(text)
	}
	parts, ok := quote.SplitNames(text, '.')
	switch {
	case !ok || len(parts) != 1:
		return 0, errNameSyntax
	case class == types.RegNamespace.OID:
		if schema := r.Path.SchemaOID(parts[0]); schema != 0 {
			return schema, nil
		}
		return 0, pgerror.New(pgerror.InvalidSchemaName, `schema "%s" does not exist`, parts[0])
	case parts[0] == DatabaseOwnerName:
		return DatabaseOwner, nil
	case parts[0] != n.User:
		return 0, pgerror.New(pgerror.UndefinedObject, `role "%s" does not exist`, parts[0])
	}
	return Role, nil
}

// ObjectName writes the text of a reg* type.
func (n Names) ObjectName(class, oid catalog.OID) (string, bool) {
	r := Resolver{n.Env(), n.User}
	switch class {
	case types.RegClass.OID:
		return r.RelationName(oid)
	case types.RegType.OID:
		if t := r.Path.Type(oid); t != nil {
			return r.TypeName(t), true
		}
		return "", false
	case types.RegProc.OID, types.RegProcedure.OID:
		return r.funcName(oid, class == types.RegProcedure.OID)
	case types.RegNamespace.OID:
		name, ok := r.SchemaName(oid)
		return quote.Ident(name), ok
	}
	if oid == DatabaseOwner {
		return DatabaseOwnerName, true
	}
	return quote.Ident(n.User), oid == Role && n.User != ""
}

// A Resolver names objects as one statement sees them.
type Resolver struct {
	*bind.Env
	User string
}

var errNameSyntax = pgerror.New(pgerror.InvalidName, "invalid name syntax")

// parse reads a name that may have a schema, which must exist.
func (r Resolver) parse(text string) (catalog.Name, error) {
	parts, ok := quote.SplitNames(text, '.')
	if !ok || len(parts) == 0 {
		return catalog.Name{}, errNameSyntax
	}
	name, err := bind.QualifiedName(r.Path, parts)
	if err != nil {
		return name, err
	}
	return name, r.Path.CheckSchema(name)
}

// SchemaName returns the name of a schema, without quotes.
func (r Resolver) SchemaName(oid catalog.OID) (string, bool) {
	if _, stored := r.Path.Object(oid).(*catalog.Schema); !stored && oid != catalog.SystemSchema && oid != catalog.InformationSchema {
		return "", false
	}
	return r.Path.SchemaName(&catalog.Header{Parent: oid}), true
}

// Qualified writes a name with its schema.
func (r Resolver) Qualified(schema catalog.OID, name string) string {
	schemaName, _ := r.SchemaName(schema)
	if schemaName == r.Path.Temporary {
		schemaName = catalog.TemporarySchemaName
	}
	return quote.Ident(schemaName) + "." + quote.Ident(name)
}

// RelationOID reads the name of a relation or an index.
func (r Resolver) RelationOID(text string) (catalog.OID, error) {
	name, err := r.parse(text)
	if err != nil {
		return 0, err
	}
	switch relation := r.Path.FindRelation(name); {
	case relation == nil:
		return 0, catalog.UndefinedRelation(name)
	case relation.Name != name.Name:
		return relation.IndexNamed(name.Name).OID, nil
	default:
		return relation.OID, nil
	}
}

// Index returns an index and its table, or nil.
func (r Resolver) Index(oid catalog.OID) (*catalog.Relation, *catalog.Index) {
	if table := r.Path.Relation(oid); table != nil {
		for _, index := range table.Indexes {
			if index.OID == oid {
				return table, index
			}
		}
	}
	return nil, nil
}

// Relation returns a relation and its name or, for an index, its table and the index's name. It returns nil for neither.
func (r Resolver) Relation(oid catalog.OID) (*catalog.Relation, string) {
	if relation := r.Path.RelationWithOID(oid); relation != nil && relation.OID == oid {
		return relation, relation.Name
	}
	if table, index := r.Index(oid); index != nil {
		return table, index.Name
	}
	return nil, ""
}

// RelationVisible reports whether a name alone finds a relation, or an index of it.
func (r Resolver) RelationVisible(relation *catalog.Relation, name string) bool {
	return r.Path.FindRelation(catalog.Name{Name: name}) == relation
}

// RelationName writes the name of a relation or an index.
func (r Resolver) RelationName(oid catalog.OID) (string, bool) {
	switch relation, name := r.Relation(oid); {
	case relation == nil:
		return "", false
	case r.RelationVisible(relation, name):
		return quote.Ident(name), true
	default:
		return r.Qualified(relation.Parent, name), true
	}
}
