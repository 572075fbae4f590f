// Package schema describes a stored table and encodes its rows.
//
// Invariants:
//  1. A Table is immutable. Its columns are in ascending id order, and an id is never reused.
//  2. Rows and files name columns by id, so adding or dropping a column rewrites nothing.
//  3. A table's key and a column's type never change; whoever needs that makes a new table.
package schema

import (
	"math"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// ColumnID identifies a column within its table, and is its Parquet field id.
type ColumnID int32

// A Column is a stored or a system column.
type Column struct {
	ID   ColumnID
	Name string
	Type vector.Type
	// Missing is the encoded value that the column has in rows written before it was added. Empty means NULL.
	Missing string
}

// Kind is how the column's values are held in memory.
func (c *Column) Kind() vector.Kind { return c.Type.Logical.Kind() }

// MissingValue decodes Missing.
func (c *Column) MissingValue() vector.Datum {
	if c.Missing == "" {
		return vector.Null
	}
	d, _ := codec.ReadValue(c.Missing, c.Kind())
	return d
}

// The ids of the system columns, below the 200 that Iceberg reserves.
const (
	RowID ColumnID = math.MaxInt32 - 1000 + iota
	Version
	CreatedAt
	UpdatedAt
	Key
)

// SystemColumns are those that every row of a table has. All but the row id are NULL until the row is committed.
var SystemColumns = []Column{
	{ID: RowID, Name: "_row_id", Type: vector.Type{Logical: vector.Int64}},
	{ID: Version, Name: "_version", Type: vector.Type{Logical: vector.Int64}},
	{ID: CreatedAt, Name: "_created_at", Type: vector.Type{Logical: vector.TimestampTZ}},
	{ID: UpdatedAt, Name: "_updated_at", Type: vector.Type{Logical: vector.TimestampTZ}},
}

// KeyColumn reads a row's encoded key.
var KeyColumn = Column{ID: Key, Name: "_key", Type: vector.Type{Logical: vector.Binary}}

// A Table is a set of rows with distinct keys.
type Table struct {
	Columns []Column
	// Key lists the columns whose keys, joined, are the row's key. It is empty if the writer makes keys in a way of its
	// own; files then hold the key as a column.
	Key []ColumnID
	// Contended means that two writers can come up with the same new key, so new keys are locked and checked.
	Contended bool
	// Index marks the entries of a secondary index, which have no system columns.
	Index bool
}

// Stored lists the columns of a row as writers supply it: the table's own, then the system columns.
func (t *Table) Stored() []Column {
	if t.Index {
		return slices.Clip(t.Columns)
	}
	return slices.Concat(t.Columns, SystemColumns)
}

// Kinds lists the kind of each column.
func Kinds(columns []Column) []vector.Kind {
	kinds := make([]vector.Kind, len(columns))
	for i := range columns {
		kinds[i] = columns[i].Kind()
	}
	return kinds
}

// Find returns the position of the column with this id, or -1.
func Find(columns []Column, id ColumnID) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.ID == id })
}
