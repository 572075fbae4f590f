package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// The bits of WindowDef.FrameOptions.
const (
	frameGiven = 1 << iota
	frameRange
	frameRows
	frameGroups
	_
	startUnboundedPreceding
	_
	_
	endUnboundedFollowing
	startCurrentRow
	endCurrentRow
	startPreceding
	endPreceding
	startFollowing
	endFollowing
	excludeCurrentRow
	excludeGroup
	excludeTies
)

// windowCall registers a call with its window, and returns the column that will hold its value.
func (b *binder) windowCall(n *pg.FuncCall, name catalog.Name, funcs []*builtin.Func) *plan.Expr {
	l := b.scope.level
	switch {
	case l.clause.name == "aggregate function calls":
		failAt(n.Location, pgerror.GroupingError, "aggregate function calls cannot contain window function calls")
	case l.clause.allows&windows == 0:
		failAt(n.Location, pgerror.WindowingError, "window functions are not allowed in %s", l.clause.name)
	case n.AggDistinct:
		failAt(n.Location, pgerror.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case n.AggOrder != nil:
		failAt(n.Location, pgerror.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	}
	call := new(plan.WindowCall)
	b.in(clause{"window function arguments", aggregates | subqueries}, func() {
		bound, result := b.groupCall(n, name, funcs)
		call.AggregateCall = *bound
		call.Col = b.columns.For(name.Name, result)
	})
	if call.Func.Window != nil && call.Filter != nil {
		failAt(n.Location, pgerror.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	}
	def := n.Over
	if def.Name != "" {
		def = windowNamed(l.windowDefs, def.Name, def.Location)
	}
	var w *plan.Window
	w, call.Frame = b.window(def)
	if i := slices.IndexFunc(l.windows, func(other *plan.Window) bool {
		return slices.EqualFunc(other.Partition, w.Partition, plan.Equal) && sameKeys(other.Order, w.Order)
	}); i >= 0 {
		w = l.windows[i]
	} else {
		l.windows = append(l.windows, w)
	}
	for _, other := range w.Calls {
		if sameCall(&call.AggregateCall, &other.AggregateCall) && sameFrame(call.Frame, other.Frame) {
			return b.columns.Ref(other.Col)
		}
	}
	w.Calls = append(w.Calls, call)
	return b.columns.Ref(call.Col)
}

func sameFrame(a, b plan.Frame) bool {
	sameBound := func(x, y plan.FrameBound) bool {
		return x.Kind == y.Kind && (x.Offset == nil || plan.Equal(x.Offset, y.Offset))
	}
	return a.Unit == b.Unit && a.Exclude == b.Exclude && sameBound(a.Start, b.Start) && sameBound(a.End, b.End)
}

func windowNamed(defs []*pg.Node, name string, at int32) *pg.WindowDef {
	i := slices.IndexFunc(defs, func(def *pg.Node) bool { return def.GetWindowDef().Name == name })
	if i < 0 {
		failAt(at, pgerror.UndefinedObject, `window "%s" does not exist`, name)
	}
	return defs[i].GetWindowDef()
}

// declareWindows checks a WINDOW clause, used or not.
func (b *binder) declareWindows(defs []*pg.Node) {
	l := b.scope.level
	for i, node := range defs {
		def := node.GetWindowDef()
		if windowNamed(defs, def.Name, def.Location) != def {
			failAt(def.Location, pgerror.WindowingError, `window "%s" is already defined`, def.Name)
		}
		b.window(def) // It may refer only to those before it.
		l.windowDefs = defs[:i+1]
	}
}

func (b *binder) window(def *pg.WindowDef) (*plan.Window, plan.Frame) {
	w := new(plan.Window)
	if def.Refname != "" {
		base := windowNamed(b.scope.level.windowDefs, def.Refname, def.Location)
		switch w, _ = b.window(base); {
		case def.PartitionClause != nil:
			failAt(def.Location, pgerror.WindowingError, `cannot override PARTITION BY clause of window "%s"`, def.Refname)
		case def.OrderClause != nil && w.Order != nil:
			failAt(def.Location, pgerror.WindowingError, `cannot override ORDER BY clause of window "%s"`, def.Refname)
		case base.FrameOptions&frameGiven != 0:
			failAt(def.Location, pgerror.WindowingError, `cannot copy window "%s" because it has a frame clause`, def.Refname)
		}
	}
	b.in(clause{"window definitions", aggregates | subqueries | setFunctions}, func() {
		for _, node := range def.PartitionClause {
			e := b.resolveUnknown(b.expr(node))
			requireOrder(e.Type, "an equality operator", e.Offset)
			w.Partition = append(w.Partition, e)
		}
		for _, node := range def.OrderClause {
			w.Order = append(w.Order, b.sortKey(b.expr(node.GetSortBy().Node), node.GetSortBy()))
		}
	})
	return w, b.frame(def, w.Order)
}

// option returns the value whose bit is set, or the zero value.
func option[T any](options int32, values map[int32]T) (value T) {
	for bit, v := range values {
		if options&bit != 0 {
			return v
		}
	}
	return value
}

func (b *binder) frame(def *pg.WindowDef, order []plan.SortKey) (f plan.Frame) {
	o := def.FrameOptions
	f.Unit = option(o, map[int32]plan.FrameUnit{frameRange: plan.Range, frameRows: plan.Rows, frameGroups: plan.Groups})
	f.Exclude = option(o, map[int32]plan.FrameExclusion{
		excludeCurrentRow: plan.ExcludeCurrentRow, excludeGroup: plan.ExcludeGroup, excludeTies: plan.ExcludeTies,
	})
	f.Start.Kind = option(o, map[int32]plan.BoundKind{
		startUnboundedPreceding: plan.UnboundedPreceding, startPreceding: plan.Preceding, startCurrentRow: plan.CurrentRow, startFollowing: plan.Following,
	})
	f.End.Kind = option(o, map[int32]plan.BoundKind{
		endUnboundedFollowing: plan.UnboundedFollowing, endPreceding: plan.Preceding, endCurrentRow: plan.CurrentRow, endFollowing: plan.Following,
	})
	if f.Unit == plan.Groups && order == nil {
		failAt(def.Location, pgerror.WindowingError, "GROUPS mode requires an ORDER BY clause")
	}
	b.frameOffset(&f.Start, def.StartOffset, f.Unit, order)
	b.frameOffset(&f.End, def.EndOffset, f.Unit, order)
	return f
}

func (b *binder) frameOffset(bound *plan.FrameBound, node *pg.Node, unit plan.FrameUnit, order []plan.SortKey) {
	if node == nil {
		return
	}
	name := [...]string{plan.Range: "RANGE", plan.Rows: "ROWS", plan.Groups: "GROUPS"}[unit]
	offset := b.rowIndependent(b.exprIn(plain("window "+name), node), name)
	if unit != plan.Range {
		bound.Offset = b.require(offset, types.Int8, name)
		return
	}
	if len(order) != 1 {
		failAt(offset.Offset, pgerror.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	}
	// Of the offset types that the column allows, the offset's own is best, and then the column's.
	column := order[0].Expr.Type.Underlying()
	rank := func(f *builtin.Func) int {
		return slices.IndexFunc([]*types.Type{column, offset.Type}, func(t *types.Type) bool { return types.Same(t, f.Args[2].Type) })
	}
	for _, f := range b.Library.Functions("in_range") {
		if types.Same(f.Args[0].Type, column) && b.types.CanConvert(offset.Type, f.Args[2].Type, builtin.Implicit) &&
			(bound.InRange == nil || rank(f) > rank(bound.InRange)) {
			bound.InRange = f
		}
	}
	if bound.InRange == nil {
		failAt(offset.Offset, pgerror.FeatureNotSupported,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s and offset type %s", column, offset.Type)
	}
	bound.Offset = b.coerce(offset, bound.InRange.Args[2].Type)
}

// rowIndependent refuses an expression that reads the current query's rows.
func (b *binder) rowIndependent(e *plan.Expr, construct string) *plan.Expr {
	if e.Refs().Intersects(b.scope.level.from) {
		failAt(e.Offset, pgerror.InvalidColumnReference, "argument of %s must not contain variables", construct)
	}
	return e
}
