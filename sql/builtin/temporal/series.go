package temporal

import (
	"cmp"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/datetime"
)

func seriesFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("generate_series(timestamp, timestamp, interval) timestamp", series(utc)),
		builtin.Fn("generate_series(timestamptz, timestamptz, interval) timestamptz", series(sessionZone)).Stable(),
		builtin.Fn("generate_series(timestamptz, timestamptz, interval, text) timestamptz", series(sessionZone)),
	}
}

// series uses the zone in the fourth argument, if there is one.
func series(where zoneOf) builtin.Impl {
	return builtin.Generate(func(c *builtin.Call, args []builtin.Datum) (_ builtin.RowSource, err error) {
		next, stop, step, z := args[0].Int, args[1].Int, datetime.DecodeInterval(args[2].Str), where(c)
		if len(args) == 4 {
			if z, err = findZone(c, args[3].Str); err != nil {
				return nil, err
			}
		}
		direction := step.Sign()
		switch {
		case direction == 0:
			return nil, pgerror.New(pgerror.InvalidParameterValue, "step size cannot equal zero")
		case !step.IsFinite():
			return nil, pgerror.New(pgerror.InvalidParameterValue, "step size cannot be infinite")
		}
		return func(out *vector.Batch, limit int) (err error) {
			for ; limit > 0 && err == nil && cmp.Compare(next, stop) != direction; limit-- {
				out.AppendRow([]builtin.Datum{{Int: next}})
				next, err = datetime.Add(next, step, z.Whole())
			}
			return err
		}, nil
	})
}
