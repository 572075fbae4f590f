package catalog

import (
	"slices"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// The schemas that every database has, and that are not stored.
const (
	SystemSchema          OID = 11
	SystemSchemaName          = "pg_catalog"
	InformationSchema     OID = 13000
	InformationSchemaName     = "information_schema"
	// TemporarySchemaName stands for the session's own temporary schema.
	TemporarySchemaName = "pg_temp"
)

// A Name is the name of a relation or a type as written. Schema is empty if it was left out.
type Name struct{ Schema, Name string }

func (n Name) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// System is the relations of the system schemas.
type System interface {
	// Relation and RelationWithOID return nil if there is no such relation.
	Relation(schema OID, name string) *Relation
	RelationWithOID(oid OID) *Relation
}

// A Path resolves names as one session sees them.
type Path struct {
	*Catalog
	System   System
	Database *Database
	// Search is search_path, with $user replaced.
	Search []string
	// Temporary is the name of the session's temporary schema, which need not exist.
	Temporary string
}

// SchemaOID returns the schema of this name, or 0.
func (p *Path) SchemaOID(name string) OID {
	switch name {
	case SystemSchemaName:
		return SystemSchema
	case InformationSchemaName:
		return InformationSchema
	case TemporarySchemaName:
		name = p.Temporary
	}
	if s := p.Schema(p.Database.OID, name); s != nil {
		return s.OID
	}
	return 0
}

// Searched lists the schemas in which a name is looked for, in order.
func (p *Path) Searched(name Name) []OID {
	names := []string{name.Schema}
	if name.Schema == "" {
		names = slices.DeleteFunc([]string{TemporarySchemaName, SystemSchemaName}, func(implicit string) bool {
			return slices.Contains(p.Search, implicit)
		})
		names = append(names, p.Search...)
	}
	var schemas []OID
	for _, name := range names {
		if oid := p.SchemaOID(name); oid != 0 {
			schemas = append(schemas, oid)
		}
	}
	return schemas
}

// CheckSchema fails if a name has a schema that does not exist.
func (p *Path) CheckSchema(name Name) error {
	if name.Schema == "" || name.Schema == TemporarySchemaName || p.SchemaOID(name.Schema) != 0 {
		return nil
	}
	return pgerror.New(pgerror.InvalidSchemaName, `schema "%s" does not exist`, name.Schema)
}

// FindRelation returns the relation of this name or, if the name is an index's, its table. It returns nil for neither.
func (p *Path) FindRelation(name Name) *Relation {
	for _, schema := range p.Searched(name) {
		if r := p.System.Relation(schema, name.Name); r != nil {
			return r
		}
		if r, ok := p.Named(schema, Relations, name.Name).(*Relation); ok {
			return r
		}
	}
	return nil
}

// RelationWithOID is Relation, but also finds the system's.
func (p *Path) RelationWithOID(oid OID) *Relation {
	if r := p.System.RelationWithOID(oid); r != nil {
		return r
	}
	return p.Relation(oid)
}

// FindType returns the type of this name, or nil.
func (p *Path) FindType(name Name) *types.Type {
	for _, schema := range p.Searched(name) {
		if t := types.ByName(name.Name); t != nil && schema == SystemSchema {
			return t
		}
		switch object := p.Named(schema, Types, name.Name).(type) {
		case *Type:
			return p.Type(object.OID)
		case *Relation:
			return p.Type(object.RowType())
		}
	}
	if len(name.Name) > 1 && name.Name[0] == '_' {
		if elem := p.FindType(Name{name.Schema, name.Name[1:]}); elem != nil {
			return elem.Array
		}
	}
	return nil
}

// UndefinedRelation is the error for a name that no relation has.
func UndefinedRelation(name Name) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedTable, `relation "%s" does not exist`, name)
}
