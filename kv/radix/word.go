package radix

import (
	"math"
	"math/bits"
	"sync"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// A word is 64 bits by which to sort: as many whole fields as fit, or the next bytes of a column of strings.
type word struct {
	fields []field
	bits   int
	text   *field
}

// A field is the values of a column or, if it has none of those, whether they are NULL.
type field struct {
	ints    []int64
	floats  []float64
	strings []string
	nulls   []bool
	// A value is held as its distance from least, in so many bits, which flip reverses.
	least int64
	bits  int
	flip  uint64
}

// wordBytes of a string go into a word, followed by how many bytes it has left, up to one more than these.
const wordBytes = 7

func ones(bits int, set bool) uint64 { return uint64(-vector.BoolInt(set)) >> (64 - bits) }

// layOut divides the columns into words.
func (s *Sorter) layOut(columns []*vector.Vector, orders []codec.Order) {
	s.fields, s.words = vector.Resize(s.fields, 2*len(columns))[:0], s.words[:0]
	for i, v := range columns {
		if v.HasNulls() {
			s.add(field{nulls: v.Nulls, bits: 1, flip: ones(1, orders[i].NullsFirst)})
		}
		f := valuesOf(v)
		levelNulls(f.ints, v.Nulls, f.least)
		levelNulls(f.floats, v.Nulls, 0)
		f.nulls, f.flip = v.Nulls, ones(f.bits, orders[i].Descending)
		s.add(f)
	}
}

// levelNulls makes all NULLs tie.
func levelNulls[T any](values []T, nulls []bool, value T) {
	for i := 0; i < len(nulls) && values != nil; i++ {
		if nulls[i] {
			values[i] = value
		}
	}
}

func valuesOf(v *vector.Vector) field {
	switch _, scaled := v.Scaled(); {
	case v.Kind == vector.Int || scaled:
		least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
		for i, x := range v.Ints {
			if !v.IsNull(i) {
				least, greatest = min(least, x), max(greatest, x)
			}
		}
		return field{ints: v.Ints, least: least, bits: bits.Len64(uint64(greatest - least))}
	case v.Kind == vector.Float:
		return field{floats: v.Floats, least: math.MinInt64, bits: 64}
	case v.Kind == vector.Bytes:
		return field{strings: v.Strings(), bits: 64}
	}
	var builder codec.KeyBuilder
	for i := range v.Len() {
		builder.Buf = codec.AppendOrderedKey(builder.Buf, v.Kind, v.Get(i), codec.Order{})
		builder.End()
	}
	var keys vector.Vector
	builder.Finish(&keys)
	return field{strings: keys.Strings(), bits: 64}
}

func (s *Sorter) add(f field) {
	if f.bits == 0 {
		return
	}
	at := len(s.fields)
	s.fields = append(s.fields, f)
	switch last := len(s.words) - 1; {
	case f.strings != nil:
		s.words = append(s.words, word{text: &s.fields[at], bits: f.bits})
	case last >= 0 && s.words[last].bits+f.bits <= 64:
		w := &s.words[last]
		w.fields, w.bits = w.fields[:len(w.fields)+1], w.bits+f.bits
	default:
		s.words = append(s.words, word{fields: s.fields[at : at+1], bits: f.bits})
	}
}

// load gives entries this word. For strings it first moves the offset past what all of them have in common.
func (w *word) load(entries []entry, offset int) int {
	if w.text != nil {
		offset += w.text.commonBytes(entries, offset)
	}
	if len(entries) < sharedRows {
		w.fill(entries, offset)
	} else {
		inStretches(len(entries), func(from, to int) { w.fill(entries[from:to], offset) })
	}
	return offset
}

func (w *word) fill(entries []entry, offset int) {
	if w.text != nil {
		w.text.fillText(entries, offset)
	}
	for i := range w.fields {
		w.fields[i].shiftIn(entries, i == 0)
	}
}

// goesOn reports whether the strings that have given a value of this word have more bytes.
func (w *word) goesOn(value uint64) bool {
	return w.text != nil && uint8(value^w.text.flip) > wordBytes
}

func (f *field) isNull(row int32) bool { return len(f.nulls) != 0 && f.nulls[row] }

// shiftIn's loops are short, so that the processor waits for many rows at once.
func (f *field) shiftIn(entries []entry, first bool) {
	kept, bits, least, flip := ones(64, !first && f.bits < 64), f.bits&63, f.least, f.flip
	switch ints, floats, nulls := f.ints, f.floats, f.nulls; {
	case ints != nil:
		for i := range entries {
			e := &entries[i]
			e.word = e.word&kept<<bits | (uint64(ints[e.row]-least) ^ flip)
		}
	case floats != nil:
		for i := range entries {
			entries[i].word = math.Float64bits(floats[entries[i].row])
		}
		for i := range entries {
			entries[i].word = uint64(codec.OrderedFloat(math.Float64frombits(entries[i].word))-least) ^ flip
		}
	default:
		for i := range entries {
			e := &entries[i]
			e.word = e.word&kept<<bits | (uint64(vector.BoolInt(nulls[e.row])) ^ flip)
		}
	}
}

func (f *field) rest(row int32, offset int) string {
	if f.isNull(row) {
		return ""
	}
	return f.strings[row][offset:]
}

func (f *field) commonBytes(entries []entry, offset int) int {
	if len(entries) < sharedRows {
		return f.commonWith(entries[0].row, entries, offset)
	}
	var mu sync.Mutex
	common := math.MaxInt
	inStretches(len(entries), func(from, to int) {
		n := f.commonWith(entries[0].row, entries[from:to], offset)
		mu.Lock()
		defer mu.Unlock()
		common = min(common, n)
	})
	return common
}

func (f *field) commonWith(row int32, entries []entry, offset int) int {
	prefix := f.rest(row, offset)
	for i := 0; i < len(entries) && prefix != ""; i++ {
		f.touchAhead(entries, i, offset)
		s := f.rest(entries[i].row, offset)
		if prefix = prefix[:min(len(prefix), len(s))]; s[:len(prefix)] != prefix {
			n := 0
			for s[n] == prefix[n] {
				n++
			}
			prefix = prefix[:n]
		}
	}
	return len(prefix)
}

func (f *field) fillText(entries []entry, offset int) {
	for i := range entries {
		f.touchAhead(entries, i, offset)
		rest := f.rest(entries[i].row, offset)
		head := uint64(codec.IntOfKey(rest)) ^ 1<<63
		entries[i].word = (head&^0xff | uint64(min(len(rest), wordBytes+1))) ^ f.flip
	}
}

const touchedRows = 64

// touchAhead is for a loop over entries. A short run has been touched with its neighbours.
func (f *field) touchAhead(entries []entry, i, offset int) {
	if i%touchedRows == 0 && len(entries) > insertionRows {
		f.touch(entries[i:], offset)
	}
}

func (f *field) touch(entries []entry, offset int) {
	var strs [touchedRows]string
	entries = entries[:min(len(entries), touchedRows)]
	for i, e := range entries {
		strs[i] = f.rest(e.row, offset)
	}
	vector.Touch(strs[:len(entries)])
}
