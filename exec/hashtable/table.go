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
}

// A translation remembers the ids of a dictionary's entries, or of decimals at one scale.
type translation struct {
	dict *vector.Dict
	ids  []int32 // Each id plus two, or 0 if not yet looked up.

	// coefficients gives each its place in ids.
	coefficients intMap
	scale        int32
}

// Len is the number of keys.
func (t *Table) Len() int { return t.count }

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
		p.numberEach(c, v, ids, insert)
	case v.Kind == vector.Int:
		c.ints.number(v.Ints, ids, insert)
	case v.Coded() != nil:
		c.numberCodes(v, known, ids, insert)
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
		p.numberEach(c, v, ids, insert)
	}
}

// translatedDecimals bounds a translation, which only saves work while values repeat.
const translatedDecimals = 1 << 20

func (p *Prober) numberEach(c *column, v *vector.Vector, ids []int32, insert bool) {
	for i := range ids {
		switch {
		case v.IsNull(i):
			if c.null == 0 && insert {
				c.null = c.ints.reserve() + 1
			}
			ids[i] = c.null - 1
		case v.Kind == vector.Int:
			c.ints.number(v.Ints[i:], ids[i:i+1], insert)
		case v.Kind == vector.Float:
			ids[i] = c.ints.id(codec.OrderedFloat(v.Floats[i]), insert)
		case v.Kind == vector.Bytes:
			ids[i] = c.stringID(v.Get(i).Str, insert)
		default:
			ids[i] = p.decimalID(c, v.Get(i), insert)
		}
	}
}

func (p *Prober) decimalID(c *column, d vector.Datum, insert bool) int32 {
	p.key = codec.AppendKey(p.key[:0], vector.Decimal, d)
	if id := c.stringID(codec.String(p.key), false); id != Absent || !insert {
		return id
	}
	return c.stringID(string(p.key), true)
}

func (c *column) numberCodes(v *vector.Vector, known *translation, ids []int32, insert bool) {
	dict := v.Coded()
	if known.dict != dict {
		known.dict, known.ids = dict, vector.Resize(known.ids, len(dict.Values))
		clear(known.ids)
	}
	cached := known.ids
	for i, code := range v.Ints[:len(ids)] {
		if cached[code] == 0 {
			cached[code] = c.stringID(dict.Values[code], insert) + 2
		}
		ids[i] = cached[code] - 2
	}
}
