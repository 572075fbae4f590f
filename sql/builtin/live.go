package builtin

import "github.com/tarn/tarn/kv/vector"

var everyRow = vector.Sequence(nil, 0, vector.BatchRows)

// liveRows returns the rows in which v is not NULL. The caller must not change them, and they last until it asks again.
func (c *Call) liveRows(v *vector.Vector) []int32 {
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
	live := c.liveRows(out)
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

// A RowsFunc reads some rows of its arguments from their vectors, and fills those rows of out or makes them NULL.
type RowsFunc func(c *Call, rows []int32, args []*vector.Vector, out *vector.Vector) error

// ByRows lifts a strict body, which gets only the rows that have no NULL argument.
func ByRows(loop RowsFunc) Impl { return byRows(true, loop) }

// LenientByRows lifts a body that gets all rows.
func LenientByRows(loop RowsFunc) Impl { return byRows(false, loop) }

func byRows(strict bool, loop RowsFunc) Impl {
	return Impl{Strict: strict, Scalar: func(c *Call, args []*vector.Vector, out *vector.Vector) error {
		if strict {
			BeginStrict(c, args, out)
		} else {
			out.Reset(c.Rows)
		}
		return finished(out, c.eachStretch(out, longRowsPerPoll, func(rows []int32) error { return loop(c, rows, args, out) }))
	}}
}
