package catalog

import (
	"fmt"
	"slices"

	"github.com/tarn/tarn/kv/schema"
)

// A ForeignKey says that some columns of its table, the child, name a row of another or the same, the parent.
type ForeignKey struct {
	OID     OID
	Name    string
	Columns []schema.ColumnID
	// Parent has a unique Index over just the ParentColumns, in any order.
	Parent, Index OID
	ParentColumns []schema.ColumnID

	// MatchFull refuses a key of which only a part is NULL.
	MatchFull          bool `json:",omitempty"`
	OnDelete, OnUpdate KeyAction
	// DeleteSets, if not empty, limits the columns that OnDelete sets to NULL or to their defaults.
	DeleteSets []schema.ColumnID `json:",omitempty"`

	Deferrable        bool `json:",omitempty"`
	InitiallyDeferred bool `json:",omitempty"`
	// NotValid means that rows older than the constraint may fail it.
	NotValid bool   `json:",omitempty"`
	Comment  string `json:",omitempty"`
}

// A KeyAction is what becomes of the children of a key that goes. It is pg_constraint.confdeltype.
type KeyAction byte

// The referential actions.
const (
	NoAction   KeyAction = 'a'
	Restrict   KeyAction = 'r'
	Cascade    KeyAction = 'c'
	SetNull    KeyAction = 'n'
	SetDefault KeyAction = 'd'
)

func (a KeyAction) String() string {
	return map[KeyAction]string{
		NoAction: "NO ACTION", Restrict: "RESTRICT", Cascade: "CASCADE", SetNull: "SET NULL", SetDefault: "SET DEFAULT",
	}[a]
}

// ForeignKeyNamed returns a foreign key of r, or nil.
func (r *Relation) ForeignKeyNamed(name string) *ForeignKey {
	return r.foreignKey(func(key ForeignKey) bool { return key.Name == name })
}

// ForeignKeyWithOID returns a foreign key of r, or nil.
func (r *Relation) ForeignKeyWithOID(oid OID) *ForeignKey {
	return r.foreignKey(func(key ForeignKey) bool { return key.OID == oid })
}

func (r *Relation) foreignKey(test func(ForeignKey) bool) *ForeignKey {
	if i := slices.IndexFunc(r.ForeignKeys, test); i >= 0 {
		return &r.ForeignKeys[i]
	}
	return nil
}

// ColumnNames returns the names of some columns.
func (r *Relation) ColumnNames(ids []schema.ColumnID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = r.Columns[r.ColumnWithID(id)].Name
	}
	return names
}

// A Reference is a foreign key with its two tables.
type Reference struct {
	Key           *ForeignKey
	Child, Parent *Relation
}

// Reference returns the foreign key or the Uniqueness of this OID, if there is one.
func (c *Catalog) Reference(oid OID) (ref Reference, found bool) {
	if child := c.Relation(oid); child != nil {
		if key := child.ForeignKeyWithOID(oid); key != nil {
			return Reference{key, child, c.Relation(key.Parent)}, true
		} else if index := child.IndexWithOID(oid); index != nil && index.Deferrable {
			return Uniqueness(child, index), true
		}
	}
	return ref, false
}

// ReferencesFrom lists the foreign keys of a table, oldest first.
func (c *Catalog) ReferencesFrom(child *Relation) (list []Reference) {
	for i, key := range child.ForeignKeys {
		list = append(list, Reference{&child.ForeignKeys[i], child, c.Relation(key.Parent)})
	}
	return list
}

// ReferencesTo lists the foreign keys that point at a table, oldest first.
func (c *Catalog) ReferencesTo(parent *Relation) (list []Reference) {
	c.names.Ascend(nameEntry{parent: parent.OID, space: referrers}, func(e nameEntry) bool {
		if e.parent != parent.OID || e.space != referrers {
			return false
		}
		child := e.object.(*Relation)
		key := child.foreignKey(func(key ForeignKey) bool { return referrerName(key.OID) == e.name })
		list = append(list, Reference{key, child, parent})
		return true
	})
	return list
}

// referrers files each child under its parent, once for each foreign key.
const referrers Namespace = 'f'

func referrerName(key OID) string { return fmt.Sprintf("%08x", uint32(key)) }
