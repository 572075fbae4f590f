package builtin

import "github.com/tarn/tarn/kv/vector"

var everyRow = vector.Sequence(nil, 0, vector.BatchRows)

// Live returns the rows in which v is not NULL. The caller must not change them, and they last until it asks again.
func (c *Call) Live(v *vector.Vector) []int32 {
	if !v.HasNulls() && v.Len() <= len(everyRow) {
		return everyRow[:v.Len()]
	}
	live, n := vector.Resize(c.live, v.Len()), int64(0)
	for i := range live {
		live[n] = int32(i)
		n += vector.BoolInt(!v.IsNull(i))
	}
	c.live = live
	return live[:n]
}

// longRowsPerPoll is how often to look for a cancellation where values may be large: a batch of them can take minutes.
const longRowsPerPoll = 16

func rowsPerPoll(kinds []vector.Kind) int {
	for _, kind := range kinds {
		if kind == vector.Bytes || kind == vector.Decimal {
			return longRowsPerPoll
		}
	}
	return vector.BatchRows
}

// eachStretch passes the rows in which out is not NULL to loop, so many at a time, and looks for a cancellation between.
func (c *Call) eachStretch(out *vector.Vector, rows int, loop func(live []int32) error) error {
	live := c.Live(out)
	for ; len(live) > rows; live = live[rows:] {
		err := loop(live[:rows])
		if err == nil && c.Interrupted != nil {
			err = c.Interrupted()
		}
		if err != nil {
			return err
		}
	}
	return loop(live)
}

// ByRows lifts a strict body that reads its arguments from their vectors, and fills the live rows of out or makes them
// NULL. It may be called several times for a batch.
func ByRows(loop func(c *Call, live []int32, args []*vector.Vector, out *vector.Vector) error) Impl {
	return Impl{Strict: true, Scalar: func(c *Call, args []*vector.Vector, out *vector.Vector) error {
		BeginStrict(c, args, out)
		return finished(out, c.eachStretch(out, longRowsPerPoll, func(live []int32) error { return loop(c, live, args, out) }))
	}}
}
