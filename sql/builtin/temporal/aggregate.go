package temporal

import (
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/aggregate"
	"github.com/tarn/tarn/sql/types/datetime"
)

func aggregates() []builtin.Func {
	return append(aggregate.ContinuousPercentiles("interval", interpolate),
		builtin.Fn("sum(interval) interval", totalling(func(sum datetime.Interval, _ int64) (datetime.Interval, error) { return sum, nil })),
		builtin.Fn("avg(interval) interval", totalling(func(sum datetime.Interval, count int64) (datetime.Interval, error) {
			return sum.Divide(float64(count))
		})),
	)
}

func interpolate(low, high builtin.Datum, share float64) (builtin.Datum, error) {
	start := datetime.DecodeInterval(low.Str)
	iv, err := datetime.DecodeInterval(high.Str).Subtract(start)
	if err == nil {
		iv, err = iv.Multiply(share)
	}
	if err == nil {
		iv, err = iv.Add(start)
	}
	return vector.StrDatum(iv.Encode()), err
}

type total struct {
	sum   datetime.Interval
	count int64
}

func (t *total) merge(other *total) (err error) {
	t.count += other.count
	t.sum, err = t.sum.Add(other.sum)
	return err
}

func totalling(result func(sum datetime.Interval, count int64) (datetime.Interval, error)) builtin.Impl {
	return builtin.Fold[total]{
		AddBatch: func(_ *builtin.Call, totals []total, groups []int32, args []*vector.Vector) error {
			for i, span := range args[0].Strings()[:len(groups)] {
				if err := totals[groups[i]].merge(&total{datetime.DecodeInterval(span), 1}); err != nil {
					return err
				}
			}
			return nil
		},
		Merge: func(_ *builtin.Call, t, other *total) error { return t.merge(other) },
		Result: func(_ *builtin.Call, t *total) (builtin.Datum, error) {
			if t.count == 0 {
				return vector.Null, nil
			}
			iv, err := result(t.sum, t.count)
			return vector.StrDatum(iv.Encode()), err
		},
	}.Impl()
}
