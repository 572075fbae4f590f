package plan

import (
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/builtin"
)

// A Node produces rows.
type Node interface {
	// Output lists its columns, in the order of its batches. The caller must not change the list.
	Output() []ColumnID
	// Inputs and Exprs give the places of its inputs and of its own expressions, to read or replace.
	Inputs() []*Node
	Exprs(visit func(**Expr))
}

func visitAll(exprs []*Expr, visit func(**Expr)) {
	for i := range exprs {
		visit(&exprs[i])
	}
}

func visitSet(visit func(**Expr), places ...**Expr) {
	for _, e := range places {
		if *e != nil {
			visit(e)
		}
	}
}

// leaf is embedded by nodes with no input.
type leaf struct{}

func (leaf) Inputs() []*Node { return nil }

// Unary is embedded by nodes with one input. Unless they say otherwise, they pass its columns on.
type Unary struct{ Input Node }

func (n *Unary) Inputs() []*Node    { return []*Node{&n.Input} }
func (n *Unary) Output() []ColumnID { return n.Input.Output() }

// Over returns the Unary of a node whose input is given.
func Over(input Node) Unary { return Unary{input} }

// Values is rows written out.
type Values struct {
	leaf
	Cols []ColumnID
	Rows [][]*Expr
}

// OneRow returns the input of a query without FROM.
func OneRow() *Values { return &Values{Rows: [][]*Expr{nil}} }

func (n *Values) Output() []ColumnID { return n.Cols }

func (n *Values) Exprs(visit func(**Expr)) {
	for _, row := range n.Rows {
		visitAll(row, visit)
	}
}

// External is rows from outside the store: a system catalog, or the data of a COPY.
type External struct {
	leaf
	Name string
	Cols []ColumnID
	Open OpenRows
	// Rows is about how many there will be, or 0 if that is not known.
	Rows int
}

// OpenRows starts the rows of an External for a session.
type OpenRows func(session any) (builtin.RowSource, error)

func (n *External) Output() []ColumnID { return n.Cols }
func (n *External) Exprs(func(**Expr)) {}

// Filter keeps the rows for which all conditions are true. They are tested in order.
type Filter struct {
	Unary
	Conditions []*Expr
}

// Where returns input, filtered if there are any conditions.
func Where(input Node, conditions ...*Expr) Node {
	if len(conditions) == 0 {
		return input
	}
	return &Filter{Over(input), conditions}
}

func (n *Filter) Exprs(visit func(**Expr)) { visitAll(n.Conditions, visit) }

// Project computes columns. One that it passes on unchanged may keep its id.
type Project struct {
	Unary
	Cols   []ColumnID
	Values []*Expr
}

func (n *Project) Output() []ColumnID       { return n.Cols }
func (n *Project) Exprs(visit func(**Expr)) { visitAll(n.Values, visit) }

// Add appends a column.
func (n *Project) Add(id ColumnID, value *Expr) {
	n.Cols, n.Values = append(n.Cols, id), append(n.Values, value)
}

// A SetCall is a call of a set-returning function, or any other expression as a set of one row.
type SetCall struct {
	Call *Expr
	Cols []ColumnID
}

// Expand pairs each input row with the rows of its calls, which run side by side, padded with NULLs.
type Expand struct {
	Unary
	Calls      []SetCall
	Ordinality ColumnID // 0 for none.
}

func (n *Expand) Output() []ColumnID {
	cols := slices.Clone(n.Input.Output())
	for _, call := range n.Calls {
		cols = append(cols, call.Cols...)
	}
	if n.Ordinality != 0 {
		cols = append(cols, n.Ordinality)
	}
	return cols
}

func (n *Expand) Exprs(visit func(**Expr)) {
	for i := range n.Calls {
		visit(&n.Calls[i].Call)
	}
}

// JoinKind says what a join does with the rows that match, and with those that do not.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
	Semi // The left rows that have a match.
	Anti // The left rows that have none.
	// The same for the right rows, which lets a join hash the side that it returns.
	RightSemi
	RightAnti
)

// Join pairs the rows for which the keys are equal and all conditions are true. The right side is hashed, unless it
// refers to the left's columns: then it runs again for each left row, and there are no keys.
type Join struct {
	Kind                JoinKind
	Left, Right         Node
	On                  []*Expr
	LeftKeys, RightKeys []*Expr
	// Cols, once the optimizer sets it, is the part of both sides' columns that is wanted.
	Cols []ColumnID
	// Filters come from the right side, and serve scans on the left.
	Filters []*KeyFilter
	// Ordered means that the order of the left rows is relied on.
	Ordered bool
}

// PadsLeft reports whether the join makes up NULLs for the left side of a right row that has no match.
func (k JoinKind) PadsLeft() bool { return k == Right || k == Full }

// PadsRight is PadsLeft for the other side.
func (k JoinKind) PadsRight() bool { return k == Left || k == Full }

// Pairs reports whether the join returns pairs of rows, and not those of one side that have or lack a match.
func (k JoinKind) Pairs() bool { return k == Inner || k == Left || k == Right || k == Full }

// TestsRight reports whether it returns just rows of the right side.
func (k JoinKind) TestsRight() bool { return k == RightSemi || k == RightAnti }

// SweepsRight reports whether the join ends by returning right rows, according to whether they have matched.
func (k JoinKind) SweepsRight() bool { return k == Right || k == Full || k.TestsRight() }

func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }

func (n *Join) Output() []ColumnID {
	switch {
	case n.Cols != nil:
		return n.Cols
	case n.Kind.TestsRight():
		return n.Right.Output()
	case !n.Kind.Pairs():
		return n.Left.Output()
	}
	return slices.Concat(n.Left.Output(), n.Right.Output())
}

func (n *Join) Exprs(visit func(**Expr)) {
	visitAll(n.LeftKeys, visit)
	visitAll(n.RightKeys, visit)
	visitAll(n.On, visit)
}

// Lateral reports whether the right side refers to the left.
func (n *Join) Lateral() bool { return Outer(n.Right).Intersects(SetOf(n.Left.Output()...)) }

// Probe returns the input rows whose Keys equal Values. The input refers to no outer column and is hashed once, while
// Values do, so a correlated subquery costs one lookup each time that it runs.
type Probe struct {
	Unary
	Keys, Values []*Expr
}

func (n *Probe) Exprs(visit func(**Expr)) {
	visitAll(n.Keys, visit)
	visitAll(n.Values, visit)
}

// Collect reads all of its input before it passes any on, and so can be the source of filters for what runs above it.
type Collect struct {
	Unary
	Filters []*KeyFilter
}

func (n *Collect) Exprs(func(**Expr)) {}

// A SortKey is one term of an ORDER BY.
type SortKey struct {
	Expr *Expr
	codec.Order
}

func visitKeys(keys []SortKey, visit func(**Expr)) {
	for i := range keys {
		visit(&keys[i].Expr)
	}
}

// Sort orders rows, and keeps ties in the order in which they come.
type Sort struct {
	Unary
	Keys []SortKey
	// Under is the limit above, if only the rows that it lets through are needed.
	Under *Limit
	// Cutoff, if set, tells scans beneath which values of the first key can still be among those.
	Cutoff *KeyFilter
}

func (n *Sort) Exprs(visit func(**Expr)) { visitKeys(n.Keys, visit) }

// Limit skips Offset rows and passes Count, and then any that tie with the last on Ties. Either may be nil.
type Limit struct {
	Unary
	Count, Offset *Expr
	Ties          []*Expr
}

func (n *Limit) Exprs(visit func(**Expr)) {
	visitSet(visit, &n.Count, &n.Offset)
	visitAll(n.Ties, visit)
}

// Distinct passes the first row with each value of its keys.
type Distinct struct {
	Unary
	Keys []*Expr
	// Sorted means that rows with equal keys come together.
	Sorted bool
}

func (n *Distinct) Exprs(visit func(**Expr)) { visitAll(n.Keys, visit) }

// An AggregateCall is an aggregate over the rows of a group, or a function over those of a window.
type AggregateCall struct {
	Col      ColumnID
	Func     *builtin.Func
	Args     []*Expr
	Filter   *Expr // Nil for all rows.
	Distinct bool
	Order    []SortKey
}

// DirectArgs returns the arguments that stand before WITHIN GROUP, if there is one.
func (c *AggregateCall) DirectArgs() []*Expr {
	if c.Func.DirectArgs < 0 {
		return nil
	}
	return c.Args[:len(c.Args)-len(c.Order)]
}

// Exprs is as Node.Exprs.
func (c *AggregateCall) Exprs(visit func(**Expr)) {
	visitAll(c.Args, visit)
	visitSet(visit, &c.Filter)
	visitKeys(c.Order, visit)
}

// Aggregate makes one row of each group. With no keys there is one group, even of no rows.
type Aggregate struct {
	Unary
	Keys    []*Expr
	KeyCols []ColumnID
	Calls   []*AggregateCall
	// Sets, for GROUPING SETS, lists the positions of the keys in each; SetCol is then the number of a row's set.
	Sets   [][]int
	SetCol ColumnID
	// Dependent holds those of KeyCols whose values follow from the others', and so need not be compared.
	Dependent Set
	// Partitioned means that rows are best divided by their keys first, as when the groups are expected to be very many.
	Partitioned bool
}

// Compared returns the keys that tell groups apart.
func (n *Aggregate) Compared() (keys []*Expr) {
	for i, key := range n.Keys {
		if !n.Dependent.Has(n.KeyCols[i]) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (n *Aggregate) Output() []ColumnID {
	cols := slices.Clone(n.KeyCols)
	for _, call := range n.Calls {
		cols = append(cols, call.Col)
	}
	if n.Sets != nil {
		cols = append(cols, n.SetCol)
	}
	return cols
}

func (n *Aggregate) Exprs(visit func(**Expr)) {
	visitAll(n.Keys, visit)
	for _, call := range n.Calls {
		call.Exprs(visit)
	}
}

// SetKind is a way to combine the rows of queries.
type SetKind uint8

// The kinds of set operation. A union without ALL is a Distinct over one with.
const (
	UnionAll SetKind = iota
	Intersect
	IntersectAll
	Except
	ExceptAll
)

// SetOp combines inputs whose columns match Cols by position. Only a union has more than two.
type SetOp struct {
	Kind     SetKind
	Branches []Node
	Cols     []ColumnID
}

func (n *SetOp) Output() []ColumnID { return n.Cols }
func (n *SetOp) Exprs(func(**Expr)) {}

func (n *SetOp) Inputs() []*Node {
	inputs := make([]*Node, len(n.Branches))
	for i := range inputs {
		inputs[i] = &n.Branches[i]
	}
	return inputs
}

// A CTE is a query whose rows are made once and read by any number of CTEScans, or the work table of a Recursive.
type CTE struct {
	Name  string
	Query Node
	// Inline lets the optimizer put the query in the place of its one reader.
	Inline bool
	// Outer is the columns on which its rows depend. Those of a work table depend on its Marker, a column with no type or value.
	Outer  Set
	Marker ColumnID
}

// With makes a CTE available to its input. One that changes rows runs whether or not it is read.
type With struct {
	Unary
	CTE *CTE
}

func (n *With) Inputs() []*Node    { return []*Node{&n.CTE.Query, &n.Input} }
func (n *With) Exprs(func(**Expr)) {}

// CTEScan reads a CTE, whose columns match Cols by position.
type CTEScan struct {
	leaf
	CTE  *CTE
	Cols []ColumnID
}

func (n *CTEScan) Output() []ColumnID { return n.Cols }
func (n *CTEScan) Exprs(func(**Expr)) {}

// Recursive yields Start, and then Step over the previous round's rows as Work, until a round has none.
type Recursive struct {
	Start, Step Node
	Work        *CTE
	Distinct    bool
	Cols        []ColumnID
}

func (n *Recursive) Output() []ColumnID { return n.Cols }
func (n *Recursive) Inputs() []*Node    { return []*Node{&n.Start, &n.Step} }
func (n *Recursive) Exprs(func(**Expr)) {}

// Ascending returns sort keys for expressions in their default order.
func Ascending(exprs []*Expr) []SortKey {
	keys := make([]SortKey, len(exprs))
	for i, e := range exprs {
		keys[i].Expr = e
	}
	return keys
}
