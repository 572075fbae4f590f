package kv

import (
	"encoding/binary"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/simd"
)

// A journal is what one group of commits does to one generation, or to the marks of one part. It is one entry in Pebble,
// whose key ends in the first of the commits: appending to Pebble takes a fraction of the time of inserting into it.
type journal struct {
	key, value []byte
}

// journal returns the value to append to.
func (d *draft) journal(j *journal, space byte, table TableID, within uint64) *[]byte {
	if len(j.key) == 0 {
		j.key, d.journals = appendKey(j.key, space, uint64(table), within, d.next.Commit), append(d.journals, j)
	}
	return &j.value
}

func (d *draft) flushJournals() {
	const keptBytes = 16 << 10
	for _, j := range d.journals {
		d.set(j.key, j.value)
		if j.key, j.value = j.key[:0], j.value[:0]; cap(j.value) > keptBytes {
			j.value = nil
		}
	}
	clear(d.journals)
	d.journals = d.journals[:0]
}

// A generation's journal has a key and a row for each change, and for a row that is not empty its stamp. An empty row
// deletes the key.

func appendRowChange(dst []byte, key, row string, stamp schema.Stamp) []byte {
	if dst = codec.AppendString(codec.AppendString(dst, key), row); row == "" {
		return dst
	}
	return binary.AppendVarint(binary.AppendUvarint(dst, stamp.Commit), stamp.Time)
}

// replay makes the changes of a journal, which it keeps, as if no snapshot could tell them apart.
func (g *generation) replay(changes string) {
	for changes != "" {
		var key, row string
		key, changes = codec.ReadString(changes)
		if node := g.rows.Find(key); node != nil && node.Value.newest.Swap(nil) != nil {
			g.live.Add(-1)
		}
		if row, changes = codec.ReadString(changes); row == "" {
			g.deleted.Add(1)
			continue
		}
		var stamp schema.Stamp
		stamp.Commit, changes = codec.ReadUvarint(changes)
		stamp.Time, changes = codec.ReadVarint(changes)
		g.put(key, row, stamp, 0)
	}
}

// A part's journal has the position of each dead row, doubled. An odd number stands for the first of a block, and is
// followed by that block's bitmap.

func appendDeadMarks(dst []byte, block int, m deadMarks) []byte {
	switch {
	case m.many == nil:
		return binary.AppendUvarint(dst, 2*uint64(segment.At(block, m.row)))
	case simd.Mask(m.many).Count() < 2*len(m.many):
		for row := range m.many.rows {
			dst = appendDeadMarks(dst, block, deadMarks{row: row})
		}
		return dst
	}
	dst = binary.AppendUvarint(dst, 2*uint64(segment.At(block, 0))+1)
	for _, word := range m.many {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst
}

func (p *part) replay(marks string) {
	for marks != "" {
		var number uint64
		number, marks = codec.ReadUvarint(marks)
		pos := segment.Pos(number / 2)
		m := deadMarks{row: pos.Row()}
		if number%2 == 1 {
			m.many = m.many.ensure(p.Blocks[pos.Block()].Rows)
		}
		for i := range m.many {
			m.many[i], marks = binary.LittleEndian.Uint64(codec.Bytes(marks)), marks[8:]
		}
		p.kill(pos.Block(), m, 0)
	}
}
