package catalog

import (
	"slices"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/types"
)

// OID identifies an object in all databases.
type OID = types.OID

// A Header is what every object has.
type Header struct {
	OID OID
	// Parent is the database of a schema, and the schema of a relation or a type.
	Parent  OID `json:",omitempty"`
	Name    string
	Comment string `json:",omitempty"`
}

// Head returns the object's header.
func (h *Header) Head() *Header { return h }

// An Object is a *Database, *Schema, *Relation, *Type or *Extension.
type Object interface{ Head() *Header }

// A Database is a set of schemas.
type Database struct {
	Header
	// Settings are the defaults of its sessions.
	Settings map[string]string `json:",omitempty"`
}

// A Schema is a namespace within a database.
type Schema struct {
	Header
	// Temporary schemas belong to one session, and do not outlive it.
	Temporary bool `json:",omitempty"`
}

// RelationKind is pg_class.relkind.
type RelationKind byte

// The kinds of relation.
const (
	TableKind    RelationKind = 'r'
	ViewKind     RelationKind = 'v'
	SequenceKind RelationKind = 'S'
	IndexKind    RelationKind = 'i'
	// CompositeKind is the relation behind CREATE TYPE … AS (…).
	CompositeKind RelationKind = 'c'
)

func (k RelationKind) String() string {
	return map[RelationKind]string{
		TableKind: "table", ViewKind: "view", SequenceKind: "sequence", IndexKind: "index", CompositeKind: "type",
	}[k]
}

// A Relation is a table, a view, a sequence or a composite type. Its row type and that type's array have the next two OIDs.
type Relation struct {
	Header
	Kind      RelationKind
	Temporary bool `json:",omitempty"`
	// Unlogged is kept only to be listed: such a table is as durable as any.
	Unlogged bool `json:",omitempty"`
	// Columns are in the order of their ids. LastColumn is the highest id ever used.
	Columns    []Column
	LastColumn schema.ColumnID
	// RowTypeComment is on the type of its rows, and so the only one that a composite type has.
	RowTypeComment string `json:",omitempty"`
	// Hints are parameters, as name=value, that are kept only to be listed.
	Hints []string `json:",omitempty"`
	// ReplicaIdentity is pg_class.relreplident, or 0 if it was never set.
	ReplicaIdentity byte `json:",omitempty"`

	// Storage holds a table's rows or a sequence's counter. Emptying or rewriting it gives it new storage.
	Storage  kv.TableID `json:",omitempty"`
	Indexes  []*Index   `json:",omitempty"` // The primary key first.
	Checks   []Check    `json:",omitempty"`
	OnCommit OnCommit   `json:",omitempty"`
	// ForeignKeys are those by which its rows refer to others, oldest first.
	ForeignKeys []ForeignKey `json:",omitempty"`

	View        *Source     `json:",omitempty"`
	CheckOption CheckOption `json:",omitempty"`
	Sequence    *Sequence   `json:",omitempty"`
}

// CheckOption, unless empty, keeps rows that a view would not show from being written through it.
type CheckOption string

// The check options.
const (
	LocalCheck    CheckOption = "local"
	CascadedCheck CheckOption = "cascaded" // Nor those that a view beneath it would not show.
)

// OnCommit is what becomes of a temporary table at the end of each transaction.
type OnCommit uint8

// The ON COMMIT actions.
const (
	PreserveRows OnCommit = iota
	DeleteRows
	Drop
)

// A Column belongs to a relation. Its id is its attnum.
type Column struct {
	ID      schema.ColumnID
	Name    string
	Type    OID
	Typmod  int32
	NotNull bool `json:",omitempty"`
	// Default is also the expression of a Generated column, and the next value of an Identity.
	Default   *Source  `json:",omitempty"`
	Generated bool     `json:",omitempty"`
	Identity  Identity `json:",omitempty"`
	// Missing is as in schema.Column.
	Missing []byte `json:",omitempty"`
	// Computed, in a system relation, is the expression over its other columns that gives this one.
	Computed *Source `json:"-"`
	// Collation is kept only to be listed: all order by code point.
	Collation string `json:",omitempty"`
	Comment   string `json:",omitempty"`
}

// Identity is pg_attribute.attidentity.
type Identity byte

// The kinds of identity column.
const (
	Always    Identity = 'a'
	ByDefault Identity = 'd'
)

// An Index is a table's primary key, under which its rows are stored, or a secondary index.
type Index struct {
	OID  OID
	Name string
	// Storage is 0 for the primary key, and for an index of a method that holds no entries.
	Storage kv.TableID `json:",omitempty"`
	Parts   []IndexPart
	// Include lists the columns of its INCLUDE. Entries do not hold them.
	Include []schema.ColumnID `json:",omitempty"`
	// Predicate, if set, says which rows it holds.
	Predicate        *Source `json:",omitempty"`
	Method           string
	Primary          bool `json:",omitempty"`
	Unique           bool `json:",omitempty"`
	NullsNotDistinct bool `json:",omitempty"`
	// Deferrable marks a unique constraint that is checked after its rows are written. The index is then not Unique.
	Deferrable        bool `json:",omitempty"`
	InitiallyDeferred bool `json:",omitempty"`
	// DeferrablePrimary marks one that was declared as the primary key. It is not Primary: rows are stored by their ids.
	DeferrablePrimary bool `json:",omitempty"`
	// Constraint means that it was declared as a constraint, which has its name and the next OID.
	Constraint        bool   `json:",omitempty"`
	Comment           string `json:",omitempty"`
	ConstraintComment string `json:",omitempty"`
	// Hints, Clustered and IdentifiesReplicas are kept only to be listed.
	Hints              []string `json:",omitempty"`
	Clustered          bool     `json:",omitempty"`
	IdentifiesReplicas bool     `json:",omitempty"`
}

// An IndexPart is a column, or else an expression.
type IndexPart struct {
	Column schema.ColumnID `json:",omitempty"`
	Expr   *Source         `json:",omitempty"`
	codec.Order
	// Collation and Class, the operator class if not the default one, are kept only to be listed.
	Collation, Class string `json:",omitempty"`
}

// A Check is a CHECK constraint of a table or a domain.
type Check struct {
	OID  OID
	Name string
	Expr *Source
	// NotValid means that values older than the constraint may fail it.
	NotValid bool `json:",omitempty"`
	// NoInherit is kept only to be listed.
	NoInherit bool   `json:",omitempty"`
	Comment   string `json:",omitempty"`
}

// A Sequence is the options of a sequence. Its value is not in the catalog.
type Sequence struct {
	Type                       OID
	Start, Increment, Min, Max int64
	Cycle                      bool `json:",omitempty"`
	// Cache is kept only to be listed. Sessions set no values aside.
	Cache int64 `json:",omitempty"`
	// Owner and OwnerColumn name the column with which it is dropped, if any.
	Owner       OID             `json:",omitempty"`
	OwnerColumn schema.ColumnID `json:",omitempty"`
}

// TypeKind is pg_type.typtype.
type TypeKind byte

// The kinds of user-defined type. Composites are relations.
const (
	EnumKind   TypeKind = 'e'
	DomainKind TypeKind = 'd'
	RangeKind  TypeKind = 'r'
)

// A Type is an enum, a domain or a range. Its array has the next OID.
type Type struct {
	Header
	Kind   TypeKind
	Labels []types.EnumLabel `json:",omitempty"`
	// Base is the type beneath a domain, or of a range's bounds.
	Base    OID `json:",omitempty"`
	Typmod  int32
	NotNull bool    `json:",omitempty"`
	Default *Source `json:",omitempty"`
	Checks  []Check `json:",omitempty"`
	// Collation is as in Column.
	Collation string `json:",omitempty"`
}

// A Source is a stored query or expression: its text, and what its names meant when it was written. Binding it again
// through these gives the same answer after renames and added columns, and under any search path.
type Source struct {
	SQL string
	// Table is the name of the table over whose rows it is an expression, if it is.
	Table string `json:",omitempty"`
	// WholeRow means that such an expression reads the row as one value.
	WholeRow bool `json:",omitempty"`
	// Relations and Types map names as written to objects.
	Relations map[string]OID `json:",omitempty"`
	Types     map[string]OID `json:",omitempty"`
	// Extensions maps the names of functions, as written, to the extensions that have them.
	Extensions map[string]OID `json:",omitempty"`
	// Columns lists the columns that each relation had.
	Columns map[OID][]SourceColumn `json:",omitempty"`
	// GroupedBy has, by table, the primary keys that let it read columns which its GROUP BY leaves out.
	GroupedBy map[OID]OID `json:",omitempty"`
}

// A SourceColumn is a column under the name that a Source knows it by.
type SourceColumn struct {
	ID   schema.ColumnID
	Name string
	Used bool `json:",omitempty"`
}

// Uses reports whether s, which may be nil, depends on an object, or with a column other than 0 on that column of it.
func (s *Source) Uses(object OID, column schema.ColumnID) bool {
	if s == nil {
		return false
	}
	if column != 0 {
		return slices.ContainsFunc(s.Columns[object], func(c SourceColumn) bool { return c.ID == column && c.Used }) ||
			s.WholeRow && s.Columns[object] != nil
	}
	return slices.Contains(s.Named(), object)
}

// Clone returns a copy whose lists, and the indexes in them, can be changed.
func (r *Relation) Clone() *Relation {
	c := *r
	c.Columns, c.Checks, c.Indexes = slices.Clone(r.Columns), slices.Clone(r.Checks), nil
	c.ForeignKeys = slices.Clone(r.ForeignKeys)
	for _, index := range r.Indexes {
		c.Indexes = append(c.Indexes, new(*index))
	}
	return &c
}

// RowType is the OID of the type of the relation's rows.
func (r *Relation) RowType() OID { return r.OID + 1 }

// ColumnNamed returns the position of a column, or -1.
func (r *Relation) ColumnNamed(name string) int {
	return slices.IndexFunc(r.Columns, func(c Column) bool { return c.Name == name })
}

// ColumnWithID returns the position of a column, or -1.
func (r *Relation) ColumnWithID(id schema.ColumnID) int {
	i, found := slices.BinarySearchFunc(r.Columns, id, func(c Column, id schema.ColumnID) int { return int(c.ID - id) })
	if !found {
		return -1
	}
	return i
}

// PrimaryKey returns the primary key, or nil.
func (r *Relation) PrimaryKey() *Index {
	if len(r.Indexes) > 0 && r.Indexes[0].Primary {
		return r.Indexes[0]
	}
	return nil
}

// IndexNamed returns an index of r, or nil.
func (r *Relation) IndexNamed(name string) *Index {
	if i := slices.IndexFunc(r.Indexes, func(index *Index) bool { return index.Name == name }); i >= 0 {
		return r.Indexes[i]
	}
	return nil
}

// IndexWithOID returns an index of r, or nil.
func (r *Relation) IndexWithOID(oid OID) *Index {
	if i := slices.IndexFunc(r.Indexes, func(index *Index) bool { return index.OID == oid }); i >= 0 {
		return r.Indexes[i]
	}
	return nil
}

// IsKey reports whether the index was declared unique, though it may hold duplicates for a while.
func (i *Index) IsKey() bool { return i.Unique || i.Deferrable }

// IsPrimaryKey reports whether the index was declared as the primary key, deferrable or not.
func (i *Index) IsPrimaryKey() bool { return i.Primary || i.DeferrablePrimary }

// Uses reports whether the index depends on a column of its table.
func (i *Index) Uses(table OID, column schema.ColumnID) bool {
	return i.Predicate.Uses(table, column) ||
		slices.ContainsFunc(i.Parts, func(p IndexPart) bool { return p.Column == column || p.Expr.Uses(table, column) })
}
