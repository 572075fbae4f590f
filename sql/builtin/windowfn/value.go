package windowfn

import (
	"slices"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
)

func valueFuncs() []builtin.Func {
	lag, lead := shifted(-1), shifted(1)
	return []builtin.Func{
		over("lag(anyelement) anyelement", lag),
		over("lag(anyelement, int4) anyelement", lag),
		over("lag(anycompatible, int4, anycompatible) anycompatible", lag),
		over("lead(anyelement) anyelement", lead),
		over("lead(anyelement, int4) anyelement", lead),
		over("lead(anycompatible, int4, anycompatible) anycompatible", lead),
		over("first_value(anyelement) anyelement", inFrame(nthRow)),
		over("nth_value(anyelement, int4) anyelement", inFrame(nthRow)),
		over("last_value(anyelement) anyelement", inFrame(lastRow)),
	}
}

// noRow is what a function finds when it looks outside its partition or frame.
const noRow = -1

// A finder returns the row whose value a row takes, or noRow. N is the second argument, or 1 if there is none.
type finder func(row int32, n int64) (int32, error)

// pick fills out from the first argument. Where there is no row to take it from, the third stands in, or else NULL.
func pick(args []*vector.Vector, out *vector.Vector, find finder) (err error) {
	sources := make([]int32, out.Len())
	var missing, nulls []int32
	for row := range int32(len(sources)) {
		n := int64(1)
		if len(args) > 1 {
			if n = args[1].Ints[row]; args[1].IsNull(int(row)) {
				nulls = append(nulls, row)
				continue
			}
		}
		if sources[row], err = find(row, n); err != nil {
			return err
		} else if sources[row] == noRow {
			sources[row], missing = row, append(missing, row)
		}
	}
	if out.Gather(args[0], sources); len(args) > 2 {
		defaults := vector.New(out.Kind)
		defaults.Gather(args[2], missing)
		out.Scatter(defaults, missing)
	} else {
		nulls = append(nulls, missing...)
	}
	out.Const = false
	for _, row := range nulls {
		out.SetNull(int(row))
	}
	return nil
}

// shifted is lag or lead.
func shifted(direction int64) builtin.WindowFunc {
	return func(_ *builtin.Call, w *builtin.Window, args []*vector.Vector, out *vector.Vector) error {
		return pick(args, out, func(row int32, n int64) (int32, error) {
			if at, partition := int64(row)+direction*n, w.Partitions[row]; int64(partition.From) <= at && at < int64(partition.To) {
				return int32(at), nil
			}
			return noRow, nil
		})
	}
}

func inFrame(find func(frames builtin.Frames, row int32, n int64) int32) builtin.WindowFunc {
	return func(_ *builtin.Call, w *builtin.Window, args []*vector.Vector, out *vector.Vector) error {
		frames, err := w.Frames()
		if err != nil {
			return err
		}
		return pick(args, out, func(row int32, n int64) (int32, error) {
			if n <= 0 {
				return noRow, pgerror.New(pgerror.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
			}
			return find(frames, row, n), nil
		})
	}
}

func nthRow(frames builtin.Frames, row int32, n int64) int32 {
	for _, piece := range frames {
		if n <= int64(piece[row].Len()) {
			return piece[row].From + int32(n) - 1
		}
		n -= int64(piece[row].Len())
	}
	return noRow
}

func lastRow(frames builtin.Frames, row int32, _ int64) int32 {
	for _, piece := range slices.Backward(frames) {
		if piece[row].Len() > 0 {
			return piece[row].To - 1
		}
	}
	return noRow
}
