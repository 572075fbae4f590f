package segment

import (
	"math"
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// A Bound admits the values of a column that lie between two ends. An end that is NULL is open.
type Bound struct {
	Column             int // Among those that a scan reads; not a system column.
	Lo, Hi             vector.Datum
	LoStrict, HiStrict bool
	// Outside, for two equal ends, admits all other values in place of theirs.
	Outside    bool
	AdmitsNull bool
	// Cutoff, if set, stands in for all of the above from when it has a value.
	Cutoff *Cutoff
	// Among, if set, makes the bound a hint: the scan may drop integers that are not in it, or may keep them.
	Among *IntSet
}

// Admits reports whether d lies within b.
func (b *Bound) Admits(kind vector.Kind, d vector.Datum) bool {
	if b = b.now(); d.Null {
		return b.AdmitsNull
	} else if b.Outside {
		return vector.Compare(kind, d, b.Lo) != 0
	}
	return (b.Among == nil || b.Among.has(uint64(d.Int-b.Among.Min)) != 0) &&
		(b.Lo.Null || vector.Compare(kind, d, b.Lo) >= int(vector.BoolInt(b.LoStrict))) &&
		(b.Hi.Null || vector.Compare(kind, b.Hi, d) >= int(vector.BoolInt(b.HiStrict)))
}

// MayAdmit reports whether any value of a block's column may lie within b, without reading the file.
func (s *Segment) MayAdmit(block, column int, b *Bound) bool {
	chunk, kind := &s.Blocks[block].Chunks[column], s.Columns[column].Kind()
	var buf [32]byte
	b = b.now()
	return b.Outside || b.AdmitsNull && chunk.Nulls > 0 || chunk.Nulls < s.Blocks[block].Rows &&
		(b.Hi.Null || string(codec.AppendKey(buf[:0], kind, b.Hi)) >= chunk.Min) &&
		(b.Lo.Null || chunk.Max == "" || string(codec.AppendKey(buf[:0], kind, b.Lo)) <= chunk.Max)
}

// Longer bounds are cut short, outwards.
const maxBoundBytes = 48

// summarize counts the NULLs of v and finds its bounds. It sees the values as they are, before Parquet's types do.
func summarize(v *vector.Vector, unbounded bool) (chunk Chunk) {
	for _, null := range v.Nulls {
		chunk.Nulls += int(vector.BoolInt(null))
	}
	if chunk.Nulls == v.Len() || unbounded {
		return chunk
	}
	least, greatest := extremes(v)
	if _, scaled := v.Scaled(); scaled || v.Kind == vector.Int {
		chunk.Packable, chunk.Least, chunk.Greatest = true, v.Ints[least], v.Ints[greatest]
	}
	chunk.Min = string(codec.AppendKey(nil, v.Kind, v.Get(least)))
	chunk.Max = string(codec.AppendKey(nil, v.Kind, v.Get(greatest)))
	if len(chunk.Min) > maxBoundBytes {
		chunk.Min = string([]byte(chunk.Min[:maxBoundBytes]))
	}
	if len(chunk.Max) > maxBoundBytes {
		chunk.Max = codec.PrefixEnd(chunk.Max[:maxBoundBytes])
	}
	return chunk
}

// extremes returns the rows of the least and the greatest value. There must be one.
func extremes(v *vector.Vector) (least, greatest int) {
	if _, scaled := v.Scaled(); scaled || v.Kind == vector.Int {
		lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
		for i, x := range v.Ints {
			if v.IsNull(i) {
				continue
			}
			if x <= lo {
				lo, least = x, i
			}
			if x >= hi {
				hi, greatest = x, i
			}
		}
		return least, greatest
	}
	if v.Kind == vector.Bytes {
		strs := v.Strings()
		least = max(slices.Index(v.Nulls, false), 0)
		greatest = least
		for i, s := range strs {
			switch {
			case v.IsNull(i):
			case s > strs[greatest]:
				greatest = i
			case s < strs[least]:
				least = i
			}
		}
		return least, greatest
	}
	lo, hi := vector.Null, vector.Null
	for i := range v.Len() {
		d := v.Get(i)
		if d.Null {
			continue
		}
		if lo.Null || vector.Compare(v.Kind, d, lo) < 0 {
			lo, least = d, i
		}
		if hi.Null || vector.Compare(v.Kind, d, hi) > 0 {
			hi, greatest = d, i
		}
	}
	return least, greatest
}

// Within applies bounds to rows that were read one by one. It leaves those that pass in the wanted columns of the
// batch, coded as a block's would be, and returns their number.
func (r *Rows) Within(bounds []Bound, batch *vector.Batch, wanted []*vector.Vector) int {
	r.Reset(0, batch.Rows)
	for i := range bounds {
		b := &bounds[i]
		col := batch.Cols[b.Column]
		r.Drop(func(row int32) bool { return !b.Admits(col.Kind, col.Get(int(row))) })
	}
	for _, col := range wanted {
		if r.Len() < batch.Rows {
			col.Gather(col, r.List)
		}
		if col.Kind == vector.Decimal {
			col.TryScale()
		}
	}
	return r.Len()
}
