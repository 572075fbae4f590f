package segment

import (
	"math"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// Filter removes the rows whose values lie outside b.
func (c *Column) Filter(b *Bound, rows *Rows) {
	b = b.now()
	lo, hi, ranged := c.intRange(b)
	switch hasNulls := len(c.nulls) != 0; {
	case b.Lo.Null && b.Hi.Null:
	case b.AdmitsNull && hasNulls || !ranged && c.kind != vector.Float && c.kind != vector.Bytes:
		rows.Drop(func(row int32) bool { return !b.Admits(c.kind, c.Get(int(row))) })
		return
	case ranged:
		c.filterInts(lo, hi, b, rows)
	case c.kind == vector.Float:
		c.filterFloats(b, rows)
	default:
		c.filterStrings(b, rows)
	}
	if len(c.nulls) != 0 && !b.AdmitsNull {
		rows.DropNulls(c.nulls)
	}
}

func (c *Column) filterInts(lo, hi int64, b *Bound, rows *Rows) {
	lo, hi = max(lo, c.min), min(hi, c.max)
	switch none, all := lo > hi, lo == c.min && hi == c.max; {
	case none && !b.Outside || all && b.Outside:
		rows.List, rows.Narrowed = rows.List[:0], true
	case b.Among != nil:
		c.ints.keepAmong(b.Among, rows)
	case !none && !all:
		c.ints.keepWithin(lo, hi, b.Outside, rows)
	}
}

func (c *Column) filterFloats(b *Bound, rows *Rows) {
	lo, hi := int64(math.MinInt64), int64(math.MaxInt64)
	if !b.Lo.Null {
		lo = codec.OrderedFloat(b.Lo.Float)
	}
	if !b.Hi.Null {
		hi = codec.OrderedFloat(b.Hi.Float)
	}
	// No float stands for the least integer, so the strict ends can be moved down without overflow.
	lo, hi = max(lo, math.MinInt64+1)-vector.BoolInt(!b.LoStrict), hi-vector.BoolInt(b.HiStrict && !b.Hi.Null)
	rows.Narrow()
	list, floats, outside, n := rows.List, c.plain.Floats, vector.BoolInt(b.Outside), int64(0)
	for _, row := range list {
		x := codec.OrderedFloat(floats[row])
		list[n] = row
		n += vector.BoolInt(lo < x)&vector.BoolInt(x <= hi) ^ outside
	}
	rows.List = list[:n]
}

func (c *Column) filterStrings(b *Bound, rows *Rows) {
	point := !b.Lo.Null && !b.Hi.Null && !b.LoStrict && !b.HiStrict && b.Lo.Str == b.Hi.Str
	above, below := int(vector.BoolInt(b.LoStrict)), -int(vector.BoolInt(b.HiStrict))
	rows.Narrow()
	list, n := rows.List, int64(0)
	for _, row := range list {
		s := c.stringAt(int(row))
		if list[n] = row; point {
			n += vector.BoolInt(s == b.Lo.Str != b.Outside)
		} else {
			n += vector.BoolInt((b.Lo.Null || strings.Compare(s, b.Lo.Str) >= above) && (b.Hi.Null || strings.Compare(s, b.Hi.Str) <= below))
		}
	}
	rows.List = list[:n]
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
