package plan

import (
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
)

// Scan reads a table. As bound, it has every column and reads every row; the optimizer narrows both.
type Scan struct {
	leaf
	Table *catalog.Relation
	Alias string
	// Stored describes each of Cols to the store.
	Cols   []ColumnID
	Stored []schema.Column
	// Keys are the orders in which rows can be found: by the primary key first, if there is one, then by each index.
	Keys []*Key

	// Access, if set, reads only part of the table, or reads it in order.
	Access *Access
	// Bounds are conditions that the store applies. Their columns need not be among Cols.
	Bounds []Bound
	// Tests are any other conditions, in order, on a scan that is neither ordered nor by whole keys. The columns that only
	// they read follow Cols in Tested, and in Stored.
	Tests  []*Expr
	Tested []ColumnID
}

// A Key is the primary key of a table or one of its indexes, as expressions over a row.
type Key struct {
	Index *catalog.Index
	Parts []SortKey
	// Predicate, if set, says which rows a partial index holds.
	Predicate *Expr
}

// Access is the rows whose first key parts equal some values, and whose next part lies in a range.
type Access struct {
	Key   *Key
	Equal []*Expr
	// AnyOf, if set, is an array of the values that the next part may have. There is then no range.
	AnyOf          *Expr
	Lo, Hi         *Expr // Nil for an open end.
	LoOpen, HiOpen bool  // The end itself is left out.
	// Ordered asks for rows in key order, and Reverse for its opposite.
	Ordered, Reverse bool
}

// A Bound compares a stored column with a value that is the same for all rows.
type Bound struct {
	Col        ColumnID
	Stored     schema.Column
	Comparison builtin.Comparison
	Value      *Expr
	// Among stands in for the comparison and the value.
	Among *KeyFilter
}

// A KeyFilter is the values that a column has in a node's finished table. A scan may skip the rows that have none of them.
type KeyFilter struct {
	Source ColumnID
	// First, if set, makes it the values that come early enough in this order to pass a limit.
	First *codec.Order
}

// ByRow reports whether the scan finds its rows one by one.
func (n *Scan) ByRow() bool {
	return n.Access != nil && (n.Access.Point() || !n.Access.Key.Index.Primary)
}

func (n *Scan) Output() []ColumnID { return n.Cols }

func (n *Scan) Exprs(visit func(**Expr)) {
	if a := n.Access; a != nil {
		visitAll(a.Equal, visit)
		visitSet(visit, &a.AnyOf, &a.Lo, &a.Hi)
	}
	for i := range n.Bounds {
		visitSet(visit, &n.Bounds[i].Value)
	}
	visitAll(n.Tests, visit)
}

// A Target is a table being written, with all that must hold of its rows.
type Target struct {
	Table      *catalog.Relation
	SchemaName string
	Schema     *schema.Table
	// Row stands for one of its rows in the expressions below: the stored columns, then the key.
	Row []ColumnID
	// Generated has, for each of the table's columns, the expression that computes it, or nil.
	Generated []*Expr
	Checks    []Check
	Keys      []*Key
	// References are its foreign keys, and Referrers those that point at it.
	References, Referrers []catalog.Reference
	// DeferrableKeys are the unique constraints that its indexes do not enforce.
	DeferrableKeys []catalog.Reference
}

// A Check is a condition that no row may make false.
type Check struct {
	Name      string
	Condition *Expr
}

// Action is what a Modify does.
type Action uint8

// The actions.
const (
	Insert Action = iota
	Update
	Delete
	Merge // Do to each row what one of Clauses says.
	Index // Add the rows in Old, which the table has, to the target's Keys.
)

// Modify changes one row of the target for each input row. It yields Target.Row as written, or as deleted, and then Pass.
type Modify struct {
	Unary
	Action Action
	Target *Target
	// Old is the row to update or delete, laid out as Target.Row. New is the values of the table's own columns.
	Old, New []*Expr
	// Repeats means that the input may name a row more than once. Only the first counts.
	Repeats    bool
	OnConflict *OnConflict
	Returning  bool
	Pass       []ColumnID
	// Verbatim is for copying a table: New also has the system columns.
	Verbatim bool
	// Line, in a COPY, is the line that a row came from.
	Line *Expr
	// ViewChecks must be true of each row as written, which they read as Target.Row. Each has the name of its view.
	ViewChecks []Check
	// Choice, in a merge, is the position of a row's clause, or NULL to leave the row alone.
	Choice  *Expr
	Clauses []MergeClause
}

// A MergeClause stands in for the Action and New of a Modify, for some of its rows.
type MergeClause struct {
	Action Action
	New    []*Expr
}

// OnConflict says what to do with a new row whose key is taken.
type OnConflict struct {
	Arbiters []*Key
	// New is nil to do nothing. Like Where, it reads the existing row as Target.Row, and the refused one as Excluded.
	New      []*Expr
	Where    *Expr
	Excluded []ColumnID
}

func (n *Modify) Output() []ColumnID { return slices.Concat(n.Target.Row, n.Pass) }

func (n *Modify) Exprs(visit func(**Expr)) {
	visitAll(n.Old, visit)
	visitAll(n.New, visit)
	visitSet(visit, &n.Choice, &n.Line)
	for _, clause := range n.Clauses {
		visitAll(clause.New, visit)
	}
	for i := range n.ViewChecks {
		visit(&n.ViewChecks[i].Condition)
	}
	if c := n.OnConflict; c != nil {
		visitAll(c.New, visit)
		visitSet(visit, &c.Where)
	}
}

// WaitPolicy is what to do about a row that another transaction has locked.
type WaitPolicy uint8

// The wait policies, from the one that yields to all others.
const (
	Wait WaitPolicy = iota
	SkipLocked
	NoWait
)

// A RowLock locks the rows that a query reads from one table.
type RowLock struct {
	Table  *catalog.Relation
	Key    *Expr
	Mode   lock.Mode
	Policy WaitPolicy
}

// LockRows locks rows as they are asked for.
type LockRows struct {
	Unary
	Locks []RowLock
}

func (n *LockRows) Exprs(visit func(**Expr)) {
	for i := range n.Locks {
		visit(&n.Locks[i].Key)
	}
}

// Exprs returns the expression of each part.
func (k *Key) Exprs() []*Expr {
	exprs := make([]*Expr, len(k.Parts))
	for i, part := range k.Parts {
		exprs[i] = part.Expr
	}
	return exprs
}

// Refs returns the columns on which a row's entry depends.
func (k *Key) Refs() Set {
	refs := And(k.Exprs()...).Refs()
	if k.Predicate != nil {
		k.Predicate.AddRefs(&refs)
	}
	return refs
}

// Fixed is how many of the key's parts have given values.
func (a *Access) Fixed() int {
	if a.AnyOf != nil {
		return len(a.Equal) + 1
	}
	return len(a.Equal)
}

// Point reports whether the values name whole keys, each of at most one row.
func (a *Access) Point() bool { return a.Key.Index.Unique && a.Fixed() == len(a.Key.Parts) }
