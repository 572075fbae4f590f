package window

import (
	"cmp"
	"math"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// maxPieces is the rows before those excluded, the current row, and the rows after.
const maxPieces = 3

// A framer finds the frame of each row.
type framer struct {
	start, end edge
	exclude    plan.FrameExclusion
	pieces     [maxPieces][]span
}

// An edge is one end of a frame. Its position is the frame's first row, or the row after its last.
type edge struct {
	plan.FrameBound
	unit   plan.FrameUnit
	isEnd  bool
	offset expr.Evaluator
	// distance is the value of the offset.
	distance vector.Datum
	// order and call are for a RANGE with an offset.
	order codec.Order
	call  *builtin.Call
}

func newFramer(c expr.Compiler, frame plan.Frame, order []plan.SortKey) framer {
	newEdge := func(bound plan.FrameBound, isEnd bool) edge {
		e := edge{FrameBound: bound, unit: frame.Unit, isEnd: isEnd, offset: c.Compile(bound.Offset)}
		if bound.InRange != nil {
			e.order, e.call = order[0].Order, c.NewCall([]*plan.Expr{order[0].Expr, order[0].Expr, bound.Offset}, types.Bool)
		}
		return e
	}
	return framer{start: newEdge(frame.Start, false), end: newEdge(frame.End, true), exclude: frame.Exclude}
}

func (f *framer) open() error { return cmp.Or(f.start.open("starting"), f.end.open("ending")) }

func (e *edge) open(name string) (err error) {
	if e.offset == nil {
		return nil
	}
	switch e.distance, err = expr.Value(e.offset); {
	case err != nil:
		return err
	case e.distance.Null:
		return pgerror.New(pgerror.NullValueNotAllowed, "frame %s offset must not be null", name)
	case e.unit != plan.Range && e.distance.Int < 0:
		return pgerror.New(pgerror.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", name)
	}
	return nil
}

func (f *framer) frames(rows *Rows) (builtin.Frames, error) {
	whole := f.piece(0, rows.Rows)
	if err := f.start.locate(rows, func(row, at int32) { whole[row].From = at }); err != nil {
		return nil, err
	}
	if err := f.end.locate(rows, func(row, at int32) { whole[row].To = max(at, whole[row].From) }); err != nil {
		return nil, err
	}
	if f.exclude == plan.ExcludeNothing {
		return builtin.Frames{whole}, nil
	}
	before, own, after := whole, f.piece(1, rows.Rows), f.piece(2, rows.Rows)
	for row, frame := range whole {
		current := span{From: int32(row), To: int32(row) + 1}
		excluded := rows.Peers[row]
		if f.exclude == plan.ExcludeCurrentRow {
			excluded = current
		}
		before[row] = frame.Intersect(span{To: excluded.From})
		own[row] = frame.Intersect(current)
		after[row] = frame.Intersect(span{From: excluded.To, To: math.MaxInt32})
	}
	if f.exclude == plan.ExcludeTies {
		return builtin.Frames{before, own, after}, nil
	}
	return builtin.Frames{before, after}, nil
}

func (f *framer) piece(i, rows int) []span {
	f.pieces[i] = vector.Resize(f.pieces[i], rows)
	return f.pieces[i]
}

// locate reports the edge's position for each row.
func (e *edge) locate(rows *Rows, report func(row, at int32)) error {
	// An edge at the rows of some step starts with the first of them, and ends with the first of the next step.
	steps := min(e.distance.Int, math.MaxInt32)
	if e.Kind == plan.Preceding {
		steps = -steps
	}
	steps += vector.BoolInt(e.isEnd)
	switch {
	case e.Kind == plan.UnboundedPreceding || e.Kind == plan.UnboundedFollowing:
		e.locateAtEdges(rows.Partitions, report)
	case e.unit == plan.Rows:
		for row, partition := range rows.Partitions {
			report(int32(row), clamp(int64(row)+steps, partition))
		}
	case e.Kind == plan.CurrentRow:
		e.locateAtEdges(rows.Peers, report)
	case e.unit == plan.Groups:
		locateByGroups(rows, steps, report)
	default:
		return e.locateByRange(rows, report)
	}
	return nil
}

func clamp(at int64, within span) int32 {
	return int32(max(int64(within.From), min(at, int64(within.To))))
}

func (e *edge) locateAtEdges(spans []span, report func(row, at int32)) {
	for row, s := range spans {
		if e.isEnd {
			report(int32(row), s.To)
		} else {
			report(int32(row), s.From)
		}
	}
}

func locateByGroups(rows *Rows, steps int64, report func(row, at int32)) {
	starts := []int32{0}
	for at := int32(0); int(at) < rows.Rows; starts = append(starts, at) {
		at = rows.Peers[at].To
	}
	groups := span{To: int32(len(starts) - 1)}
	for group := range groups.To {
		at := clamp(int64(starts[clamp(int64(group)+steps, groups)]), rows.Partitions[starts[group]])
		for row := starts[group]; row < starts[group+1]; row++ {
			report(row, at)
		}
	}
}

// locateByRange moves the edge forward through each partition, a group of peers at a time.
func (e *edge) locateByRange(rows *Rows, report func(row, at int32)) error {
	offset := vector.New(e.Offset.Type.Kind())
	offset.Append(e.distance)
	inRange := e.InRange.Range(e.call, rows.Key, offset, e.Kind == plan.Preceding != e.order.Descending, e.isEnd != e.order.Descending)
	// passes reports whether a row lies before the edge of the base row's frame. No offset leads to or from NULL.
	passes := func(row, base int32) (bool, error) {
		switch null, baseNull := rows.Key.IsNull(int(row)), rows.Key.IsNull(int(base)); {
		case null && baseNull:
			return e.isEnd, nil
		case null || baseNull:
			return null == e.order.NullsFirst, nil
		}
		within, err := inRange(row, base)
		return within == e.isEnd, err
	}
	var at int32
	for row := range int32(rows.Rows) {
		if row%vector.BatchRows == 0 {
			if err := e.call.Interrupted(); err != nil {
				return err
			}
		}
		partition := rows.Partitions[row]
		for at = max(at, partition.From); row == rows.Peers[row].From && at < partition.To; at++ {
			if passed, err := passes(at, row); err != nil {
				return err
			} else if !passed {
				break
			}
		}
		report(row, at)
	}
	return nil
}
