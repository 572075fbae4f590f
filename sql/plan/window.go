package plan

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
)

// Window adds a column for each of its calls. It sorts its input by Partition and then Order, and yields it so.
type Window struct {
	Unary
	Partition []*Expr
	Order     []SortKey
	Calls     []*WindowCall
}

// A WindowCall is a window function or an aggregate, over a frame.
type WindowCall struct {
	AggregateCall
	Frame Frame
}

// A Frame is the rows of a partition that a call sees from the current row.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    FrameExclusion
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units of a frame.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

// BoundKind says where one end of a frame is.
type BoundKind uint8

// The kinds of frame bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// A FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset, for Preceding and Following, is the same for all rows. It is a bigint unless the unit is Range.
	Offset *Expr
	// InRange, for an offset in a Range, is PostgreSQL's in_range(value, base, offset, subtract, less).
	InRange *builtin.Func
}

// FrameExclusion is what a frame leaves out around the current row.
type FrameExclusion uint8

// The exclusions.
const (
	ExcludeNothing FrameExclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

func (n *Window) Output() []ColumnID {
	cols := slices.Clone(n.Input.Output())
	for _, call := range n.Calls {
		cols = append(cols, call.Col)
	}
	return cols
}

func (n *Window) Exprs(visit func(**Expr)) {
	visitAll(n.Partition, visit)
	visitKeys(n.Order, visit)
	for _, call := range n.Calls {
		call.Exprs(visit)
		visitSet(visit, &call.Frame.Start.Offset, &call.Frame.End.Offset)
	}
}
