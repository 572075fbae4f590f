package builtin

import "github.com/tarn/tarn/kv/vector"

// A WindowFunc is the body of a function that is only called with OVER. It fills out, which has c.Rows rows and no
// NULL on entry.
type WindowFunc func(c *Call, w *Window, args []*vector.Vector, out *vector.Vector) error

// A Window is some whole partitions, one after another and each in order.
type Window struct {
	// Partitions has the partition of each row, and Peers the part of it that ties with the row in the order.
	Partitions, Peers []Span
	// Frames works out the frame of each row. The result lasts until the next call.
	Frames func() (Frames, error)
}

// A Span is the rows [From, To). To is never less than From.
type Span struct{ From, To int32 }

// Len is the number of rows.
func (s Span) Len() int32 { return s.To - s.From }

// Intersect returns the rows in both spans.
func (s Span) Intersect(t Span) Span {
	from := max(s.From, t.From)
	return Span{from, max(from, min(s.To, t.To))}
}

// Frames holds a frame for each row, in pieces: Frames[piece][row]. There is one piece unless EXCLUDE cuts the frames.
// A row's pieces are in order, and any may be empty.
type Frames [][]Span

// A RangeTest reports whether the key of one row is within an offset of that of the base row. Neither may be NULL.
type RangeTest func(row, base int32) (bool, error)

// A RangeFunc is the body of in_range as a RANGE frame uses it: for many pairs of rows of one vector. The test is
// whether a key is at most (if less) or at least the base's key minus (if subtract) or plus the offset.
type RangeFunc func(c *Call, keys, offset *vector.Vector, subtract, less bool) RangeTest

// InRange lifts in_range(value, base, offset, subtract, less), given how value compares with base ± offset. A result
// of 0 passes either test.
func InRange[K, O vector.Value](compare func(c *Call, value, base K, offset O, subtract bool) (int, error)) Impl {
	holds := func(order int, less bool) bool { return order == 0 || order < 0 == less }
	kinds := []vector.Kind{kindOf[K](), kindOf[K](), kindOf[O](), vector.Int, vector.Int}
	impl := strict(kinds, func(c *Call, args []*vector.Vector, out *vector.Vector, results []bool) (err error) {
		values, bases, offsets := vector.Values[K](args[0]), vector.Values[K](args[1]), vector.Values[O](args[2])
		for i := 0; i < len(results) && err == nil; i++ {
			if !out.IsNull(i) {
				var order int
				order, err = compare(c, values[i], bases[i], offsets[i], args[3].Ints[i] != 0)
				results[i] = holds(order, args[4].Ints[i] != 0)
			}
		}
		return err
	})
	impl.Range = func(c *Call, keys, offset *vector.Vector, subtract, less bool) RangeTest {
		values, distance := vector.Values[K](keys), vector.Values[O](offset)[0]
		return func(row, base int32) (bool, error) {
			order, err := compare(c, values[row], values[base], distance, subtract)
			return holds(order, less), err
		}
	}
	return impl
}
