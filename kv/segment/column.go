package segment

import (
	"math"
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
	c.min, c.max, c.ints = lo, hi, pack(values, lo, hi)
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

// Rows is some rows of a block: all of [From, To) until something narrows them, and after that those in List.
type Rows struct {
	From, To int
	Narrowed bool
	List     []int32
}

// Len is the number of rows.
func (r *Rows) Len() int {
	if r.Narrowed {
		return len(r.List)
	}
	return r.To - r.From
}

// Narrow spells the rows out in List.
func (r *Rows) Narrow() {
	if !r.Narrowed {
		r.List, r.Narrowed = vector.Sequence(r.List, r.From, r.To), true
	}
}

// Keep leaves the rows at some positions, which are in order.
func (r *Rows) Keep(positions []int32) {
	switch {
	case len(positions) == r.Len():
	case r.Narrowed:
		for i, at := range positions {
			r.List[i] = r.List[at]
		}
		r.List = r.List[:len(positions)]
	default:
		r.List, r.Narrowed = vector.Resize(r.List, len(positions)), true
		for i, at := range positions {
			r.List[i] = int32(r.From) + at
		}
	}
}

// Drop removes the rows that fail a test.
func (r *Rows) Drop(fails func(row int32) bool) {
	r.Narrow()
	r.List = slices.DeleteFunc(r.List, fails)
}

// DropMarked removes the rows whose bits are set.
func (r *Rows) DropMarked(bits []uint64) {
	if !slices.ContainsFunc(bits[r.From/64:(r.To+63)/64], func(word uint64) bool { return word != 0 }) {
		return
	}
	r.Narrow()
	list, n := r.List, uint64(0)
	for _, row := range list {
		list[n] = row
		n += ^bits[uint32(row)/64] >> (uint32(row) % 64) & 1
	}
	r.List = list[:n]
}

// Filter removes the rows whose values lie outside b.
func (c *Column) Filter(b *Bound, rows *Rows) {
	lo, hi, ok := c.intRange(b)
	switch {
	case !ok:
		rows.Drop(func(row int32) bool { return !b.Admits(c.kind, c.Get(int(row))) })
		return
	case lo > hi:
		rows.List, rows.Narrowed = rows.List[:0], true
	case b.Among != nil && rows.Narrowed:
		rows.List = c.ints.refineAmong(b.Among, rows.List)
	case b.Among != nil:
		rows.List, rows.Narrowed = c.ints.among(b.Among, rows.From, rows.To, rows.List), true
	case lo <= c.min && c.max <= hi:
	case rows.Narrowed:
		rows.List = c.ints.refine(lo, hi, rows.List)
	default:
		rows.List, rows.Narrowed = c.ints.within(lo, hi, rows.From, rows.To, rows.List), true
	}
	if len(c.nulls) != 0 {
		rows.Drop(func(row int32) bool { return c.nulls[row] })
	}
}

// intRange translates b into an inclusive range of c.ints, if it can.
func (c *Column) intRange(b *Bound) (lo, hi int64, ok bool) {
	if c.ints == nil {
		return 0, 0, false
	}
	lo, hi = math.MinInt64, math.MaxInt64
	if !b.Lo.Null {
		code, exact, ok := c.ceiling(b.Lo)
		if exclude := exact && b.LoStrict; !ok || exclude && code == math.MaxInt64 {
			return 0, 0, false
		} else if lo = code; exclude {
			lo++
		}
	}
	if !b.Hi.Null {
		code, exact, ok := c.ceiling(b.Hi)
		if exclude := !exact || b.HiStrict; !ok || exclude && code == math.MinInt64 {
			return 0, 0, false
		} else if hi = code; exclude {
			hi--
		}
	}
	return lo, hi, true
}

// ceiling returns the least integer that stands for a value of at least d, and whether it stands for d itself.
func (c *Column) ceiling(d vector.Datum) (code int64, exact, ok bool) {
	switch c.kind {
	case vector.Bytes:
		i, found := slices.BinarySearch(c.dict.Values, d.Str)
		return int64(i), found, true
	case vector.Decimal:
		code, ok = d.Dec.SmallAt(c.scale)
		return code, true, ok
	}
	return d.Int, true, true
}
