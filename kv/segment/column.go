package segment

import (
	"slices"

	"github.com/tarn/tarn/kv/decimal"
	"github.com/tarn/tarn/kv/vector"
)

// A Column is one block of one column, decoded and narrow. It is in one of three forms, of which the first two hold
// no pointer per row for the collector to trace.
type Column struct {
	kind  vector.Kind
	nulls []bool // Empty if no row is NULL.

	// Integers, decimals at one scale, or positions in a sorted dictionary.
	ints     packed
	min, max int64
	scale    int32
	dict     *vector.Dict

	// Strings laid end to end. With a dictionary, text holds its entries.
	text    string
	offsets []uint32

	// Anything else: floats, and decimals of mixed scale.
	plain *vector.Vector
}

func (c *Column) setInts(values []int64) {
	// NULL rows take the value of some other row, so that they do not widen the range.
	filler := int64(0)
	if row := slices.Index(c.nulls, false); row >= 0 {
		filler = values[row]
	}
	for i, null := range c.nulls {
		if null {
			values[i] = filler
		}
	}
	lo, hi := values[0], values[0]
	for _, v := range values {
		lo, hi = min(lo, v), max(hi, v)
	}
	c.makeInts(lo, hi, len(values)).append64(values, 0)
}

func (c *Column) makeInts(lo, hi int64, rows int) packed {
	c.min, c.max, c.ints = lo, hi, newPacked(lo, hi, rows)
	return c.ints
}

func (c *Column) isNull(row int) bool { return len(c.nulls) != 0 && c.nulls[row] }

func (c *Column) stringAt(row int) string { return c.text[c.offsets[row]:c.offsets[row+1]] }

func (c *Column) size() int64 {
	size := 200 + len(c.nulls) + len(c.text) + 4*len(c.offsets)
	if c.ints != nil {
		size += c.ints.size()
	}
	if c.dict != nil {
		size += 16 * len(c.dict.Values)
	}
	if c.plain != nil {
		size += c.plain.Size()
	}
	return int64(size)
}

// Get returns one row.
func (c *Column) Get(row int) vector.Datum {
	switch {
	case c.isNull(row):
		return vector.Null
	case c.kind == vector.Int:
		return vector.IntDatum(c.ints.at(row))
	case c.plain != nil:
		return c.plain.Get(row)
	case c.dict != nil:
		return vector.StrDatum(c.dict.Values[c.ints.at(row)])
	case c.kind == vector.Decimal:
		return vector.DecDatum(decimal.New(c.ints.at(row), c.scale))
	default:
		return vector.StrDatum(c.stringAt(row))
	}
}

// ReadRow copies one row to a row of a vector that is not coded, and reports true, unless it is NULL.
func (c *Column) ReadRow(row int, out *vector.Vector, at int) bool {
	switch {
	case c.isNull(row):
		return false
	case c.kind == vector.Int:
		out.Ints[at] = c.ints.at(row)
	default:
		out.Set(at, c.Get(row))
	}
	return true
}

// resetInts gives out n rows in the coding of c.ints, and returns the integers to fill.
func (c *Column) resetInts(out *vector.Vector, n int) []int64 {
	switch c.kind {
	case vector.Bytes:
		return out.ResetCoded(n, c.dict)
	case vector.Decimal:
		return out.ResetScaled(n, c.scale)
	}
	out.Reset(n)
	return out.Ints
}

// Read makes out the rows [from, to).
func (c *Column) Read(out *vector.Vector, from, to int) {
	switch {
	case c.ints != nil:
		c.ints.read(c.resetInts(out, to-from), from)
	case c.plain != nil:
		out.CopyRange(c.plain, from, to)
	default:
		out.Reset(to - from)
		strs := out.Strings()
		for i := range strs {
			strs[i] = c.stringAt(from + i)
		}
	}
	if len(c.nulls) != 0 {
		out.Nulls = append(out.Nulls[:0], c.nulls[from:to]...)
	}
}

// Gather makes out the given rows.
func (c *Column) Gather(out *vector.Vector, rows []int32) {
	switch {
	case c.ints != nil:
		c.ints.gather(c.resetInts(out, len(rows)), rows)
	case c.plain != nil:
		out.Gather(c.plain, rows)
	default:
		out.Reset(len(rows))
		strs := out.Strings()
		for i, row := range rows {
			strs[i] = c.stringAt(int(row))
		}
	}
	if len(c.nulls) != 0 {
		nulls := out.NullFlags()
		for i, row := range rows {
			nulls[i] = c.nulls[row]
		}
	}
}
