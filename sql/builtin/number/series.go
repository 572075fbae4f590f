package number

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

var errZeroStep = invalidParameter("step size cannot equal zero")

func seriesFuncs() []builtin.Func {
	closed, halfOpen := integerSeries(true), integerSeries(false)
	return []builtin.Func{
		builtin.Fn("generate_series(int4, int4) int4", closed),
		builtin.Fn("generate_series(int4, int4, int4) int4", closed),
		builtin.Fn("generate_series(int8, int8) int8", closed),
		builtin.Fn("generate_series(int8, int8, int8) int8", closed),
		builtin.Fn("generate_series(numeric, numeric) numeric", builtin.Generate(numericSeries)),
		builtin.Fn("generate_series(numeric, numeric, numeric) numeric", builtin.Generate(numericSeries)),
		builtin.Fn("range(int8, int8) (value int8)", halfOpen),
		builtin.Fn("range(int8, int8, int8) (value int8)", halfOpen),
	}
}

func integerSeries(includeStop bool) builtin.Impl {
	return builtin.Generate(func(_ *builtin.Call, args []builtin.Datum) (builtin.RowSource, error) {
		start, stop, step := args[0].Int, args[1].Int, int64(1)
		if len(args) > 2 {
			step = args[2].Int
		}
		if step == 0 {
			return nil, errZeroStep
		}
		// Unsigned, the distance between any two integers fits, so counting steps cannot overflow as taking them can.
		distance, stride, backward := uint64(stop-start), uint64(step), stop < start
		if step < 0 {
			distance, stride, backward = -distance, -stride, stop > start
		}
		s := &progression{next: start, step: step, done: backward || distance == 0 && !includeStop}
		if !includeStop {
			distance--
		}
		s.stepsLeft = distance / stride
		return s.appendTo, nil
	})
}

// A progression is the rest of an integer series: next, and stepsLeft more.
type progression struct {
	next, step int64
	stepsLeft  uint64
	done       bool
	chunk      vector.Vector
}

func (s *progression) appendTo(out *vector.Batch, limit int) error {
	if s.done {
		return nil
	}
	if uint64(limit) > s.stepsLeft {
		limit, s.done = int(s.stepsLeft)+1, true
	}
	s.stepsLeft -= uint64(limit)
	if out.Rows == 0 {
		s.fill(out.Cols[0], limit)
	} else {
		s.fill(&s.chunk, limit)
		out.Cols[0].AppendRange(&s.chunk, 0, limit)
	}
	out.Rows += limit
	return nil
}

func (s *progression) fill(v *vector.Vector, n int) {
	v.Reset(n)
	values, next, step := v.Ints, s.next, s.step
	for i := range values {
		values[i] = next
		next += step
	}
	s.next = next
}

func numericSeries(_ *builtin.Call, args []builtin.Datum) (builtin.RowSource, error) {
	next, stop, step := args[0].Dec, args[1].Dec, one
	if len(args) > 2 {
		step = args[2].Dec
	}
	if err := requireFinite([]string{"start value", "stop value", "step size"}, next, stop, step); err != nil {
		return nil, err
	}
	if step.IsZero() {
		return nil, errZeroStep
	}
	return func(out *vector.Batch, limit int) error {
		for ; limit > 0 && next.Cmp(stop) != step.Sign(); limit-- {
			out.AppendRow([]builtin.Datum{vector.DecDatum(next)})
			next = next.Add(step)
		}
		return nil
	}, nil
}
