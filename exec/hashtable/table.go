// Package hashtable numbers the distinct keys of rows, for grouping, joining and removing duplicates.
//
// Each column numbers its own values, and the numbers of several columns are combined pair by pair. So there are only
// two maps to make fast, a dictionary is looked up once per entry and not per row, and no key is ever serialized.
//
// Invariants:
//  1. Ids count from 0 in the order in which keys are first seen. NULL is a value like any other.
//  2. Keys are compared by kind: callers apply a type's SortKey first.
//  3. Finding changes only the Prober, so goroutines with one each may share a finished Table.
package hashtable

import (
	"slices"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// Absent is the id of a key that is not in the table.
const Absent = -1

// A Table is a set of keys. The zero value is empty. With no columns, all rows have the same key.
type Table struct {
	columns []column
	pairs   []pairMap // pairs[i] numbers the keys up to column i+1.
	count   int
	prober  Prober
}

type column struct {
	ints    intMap // Its count is that of all the column's values.
	strings stringMap
	null    int32 // Its id plus one.
}

// A Prober is one goroutine's scratch space for one table.
type Prober struct {
	ids, part []int32
	ints      []int64
	key       []byte
	dicts     []translation
	entries   []string
	// The rows that are not NULL, their values and their ids.
	rows, presentIDs []int32
	present          vector.Vector
}

// A translation remembers the ids of a dictionary's entries, or of decimals at one scale.
type translation struct {
	dict *vector.Dict
	ids  []int32 // Each id plus two, or 0 if not yet looked up.

	missing int
	// coefficients gives each its place in ids.
	coefficients intMap
	scale        int32
}

// Len is the number of keys.
func (t *Table) Len() int { return t.count }

// Direct reports whether keys are looked up in arrays, with no hashing.
func (t *Table) Direct() bool {
	return !slices.ContainsFunc(t.columns, func(c column) bool { return c.ints.slots != nil || len(c.strings.slots) > sparseSlots }) &&
		!slices.ContainsFunc(t.pairs, func(p pairMap) bool { return p.slots != nil })
}

// Empty forgets the keys, and keeps their memory for others like them.
func (t *Table) Empty() {
	for i := range t.columns {
		c := &t.columns[i]
		c.ints.empty()
		clear(c.strings.slots)
		c.strings.entries, c.null = c.strings.entries[:0], 0
	}
	for i := range t.pairs {
		t.pairs[i].empty()
	}
	t.count = 0
	t.prober.Forget()
}

// Insert returns the id of each row's key, adding those that are new. The result lasts until the next call.
func (t *Table) Insert(keys []*vector.Vector, rows int) []int32 {
	if t.columns == nil && len(keys) > 0 {
		t.columns, t.pairs = make([]column, len(keys)), make([]pairMap, len(keys)-1)
	}
	ids := t.prober.number(t, keys, rows, true)
	switch n := len(keys); n {
	case 0:
		t.count = max(t.count, min(rows, 1))
	case 1:
		t.count = int(t.columns[0].ints.count)
	default:
		t.count = int(t.pairs[n-2].count)
	}
	return ids
}

// Find returns the id of each row's key, or Absent. The result lasts until the next call.
func (p *Prober) Find(t *Table, keys []*vector.Vector, rows int) []int32 {
	if t.count > 0 {
		return p.number(t, keys, rows, false)
	}
	p.ids = vector.Resize(p.ids, rows)
	for i := range p.ids {
		p.ids[i] = Absent
	}
	return p.ids
}

// Forget readies p for another table.
func (p *Prober) Forget() { clear(p.dicts) }

// FirstRows returns the rows that brought new keys, given their ids and how many keys there were before.
func FirstRows(ids []int32, before int, buf []int32) []int32 {
	buf = buf[:0]
	for row, id := range ids {
		if int(id) == before+len(buf) {
			buf = append(buf, int32(row))
		}
	}
	return buf
}

func (p *Prober) number(t *Table, keys []*vector.Vector, rows int, insert bool) []int32 {
	p.ids = vector.Resize(p.ids, rows)
	if len(keys) == 0 {
		clear(p.ids)
		return p.ids
	}
	if p.dicts == nil {
		p.dicts = make([]translation, len(keys))
	}
	p.numberColumn(&t.columns[0], keys[0], &p.dicts[0], p.ids, insert)
	for c := 1; c < len(keys); c++ {
		p.part = vector.Resize(p.part, rows)
		p.numberColumn(&t.columns[c], keys[c], &p.dicts[c], p.part, insert)
		p.ints = vector.Resize(p.ints, rows)
		t.pairs[c-1].number(p.ids, p.part, t.columns[c].ints.count, p.ints, insert)
	}
	return p.ids
}

func (p *Prober) numberColumn(c *column, v *vector.Vector, known *translation, ids []int32, insert bool) {
	switch scale, scaled := v.Scaled(); {
	case v.HasNulls() && slices.Contains(v.Nulls, true):
		p.numberNullable(c, v, known, ids, insert)
	case v.Kind == vector.Int:
		c.ints.number(v.Ints, ids, insert)
	case v.Kind == vector.Float:
		p.ints = vector.Resize(p.ints, len(ids))
		for i, f := range v.Floats[:len(ids)] {
			p.ints[i] = codec.OrderedFloat(f)
		}
		c.ints.number(p.ints, ids, insert)
	case v.Coded() != nil:
		p.numberCodes(c, v, known, ids, insert)
	case scaled:
		if known.scale != scale || len(known.ids) > translatedDecimals {
			*known = translation{scale: scale}
		}
		known.coefficients.number(v.Ints, ids, true)
		for i, place := range ids {
			if int(place) == len(known.ids) {
				known.ids = append(known.ids, p.decimalID(c, v.Get(i), insert))
			}
			ids[i] = known.ids[place]
		}
	case v.Kind == vector.Bytes:
		c.numberStrings(v.Strings(), ids, insert)
	default:
		for i := range ids {
			ids[i] = p.decimalID(c, v.Get(i), insert)
		}
	}
}

// translatedDecimals bounds a translation, which only saves work while values repeat.
const translatedDecimals = 1 << 20

// numberNullable numbers the rows that are not NULL together, but NULL itself in its turn.
func (p *Prober) numberNullable(c *column, v *vector.Vector, known *translation, ids []int32, insert bool) {
	numberRows := func(from, to int) {
		rows, n := vector.Resize(p.rows, to-from), int64(0)
		for row := from; row < to; row++ {
			ids[row], rows[n] = c.null-1, int32(row)
			n += vector.BoolInt(!v.Nulls[row])
		}
		p.rows, p.presentIDs, p.present.Kind = rows[:n], vector.Resize(p.presentIDs, int(n)), v.Kind
		p.present.Gather(v, p.rows)
		p.numberColumn(c, &p.present, known, p.presentIDs, insert)
		for i, row := range p.rows {
			ids[row] = p.presentIDs[i]
		}
	}
	from := 0
	if c.null == 0 && insert {
		from = slices.Index(v.Nulls, true)
		numberRows(0, from)
		c.null = c.ints.reserve() + 1
	}
	numberRows(from, len(ids))
}

func (p *Prober) decimalID(c *column, d vector.Datum, insert bool) int32 {
	p.key = codec.AppendKey(p.key[:0], vector.Decimal, d)
	if id := c.stringID(codec.String(p.key), false); id != Absent || !insert {
		return id
	}
	return c.stringID(string(p.key), true)
}

// numberCodes looks up together the entries that the batch is the first to use.
func (p *Prober) numberCodes(c *column, v *vector.Vector, known *translation, ids []int32, insert bool) {
	dict, codes := v.Coded(), v.Ints[:len(ids)]
	if known.dict != dict {
		known.dict, known.ids, known.missing = dict, vector.Resize(known.ids, len(dict.Values)), len(dict.Values)
		clear(known.ids)
	}
	cached := known.ids
	if known.missing > 0 {
		fresh, n := vector.Resize(p.ints, len(codes)), 0
		for _, code := range codes {
			if cached[code] == 0 {
				cached[code], fresh[n], n = 1, code, n+1
			}
		}
		p.ints, p.entries, known.missing = fresh, p.entries[:0], known.missing-n
		for _, code := range fresh[:n] {
			p.entries = append(p.entries, dict.Values[code])
		}
		c.numberStrings(p.entries, ids[:n], insert)
		for i, code := range fresh[:n] {
			cached[code] = ids[i] + 2
		}
	}
	for i, code := range codes {
		ids[i] = cached[code] - 2
	}
}
