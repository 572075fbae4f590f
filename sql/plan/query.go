package plan

import (
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/types"
)

// A Query is a whole statement that reads or changes rows.
type Query struct {
	Root    Node
	Columns *Columns
	// Command starts its tag: SELECT, INSERT, UPDATE, DELETE or MERGE.
	Command string
	// Result describes the root's columns to the client. It is nil if the statement returns no rows.
	Result []Column
	// Counted is the node whose changes the tag counts, if not the rows returned.
	Counted *Modify
	Params  []*types.Type

	// Locks must be held before it runs.
	Locks []TableLock
	// Writes counts the nodes that change rows; LocksRows is set if any node locks them.
	Writes    int
	LocksRows bool
	// Literals are those that the plan reads anew each time, unless pinned. It assumes the values of all others.
	Literals []*Literal
	// Transient means that it depends on the moment of binding, as 'now' does, and cannot be reused.
	Transient bool
	// Estimates holds the rows that the optimizer expects of each node.
	Estimates map[Node]float64
}

// A TableLock is a lock on a relation.
type TableLock struct {
	Relation *catalog.Relation
	Mode     lock.Mode
}
