package segment

import (
	"sort"
	"strings"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

func (m *Meta) intKeyColumn() int {
	if len(m.Key) == 1 {
		if i := schema.Find(m.Columns, m.Key[0]); m.Columns[i].Kind() == vector.Int {
			return i
		}
	}
	return -1
}

// FirstKey is the least key.
func (m *Meta) FirstKey() string { return m.Blocks[0].FirstKey }

// LastKey is the greatest key.
func (m *Meta) LastKey() string { return m.Blocks[len(m.Blocks)-1].LastKey }

// End is the position after the last row.
func (m *Meta) End() Pos { return At(len(m.Blocks), 0) }

// dense reports whether the block's keys, which must be integers, leave no gap.
func (b *Block) dense() bool {
	return codec.IntOfKey(b.LastKey)-codec.IntOfKey(b.FirstKey) == int64(b.Rows-1)
}

// Keys returns the encoded keys of a block.
func (s *Segment) Keys(block int) (*Column, error) {
	if len(s.Key) == 0 {
		return s.Column(block, len(s.Columns)-1)
	}
	return s.Column(block, len(s.Columns)+joinedKeys)
}

func (s *Segment) buildKeys(block int) (*Column, error) {
	rows := s.Blocks[block].Rows
	parts := make([]*Column, len(s.Key))
	for i, id := range s.Key {
		var err error
		if parts[i], err = s.Column(block, schema.Find(s.Columns, id)); err != nil {
			return nil, err
		}
	}
	text := make([]byte, 0, rows*len(s.Blocks[block].LastKey))
	offsets := make([]uint32, rows+1)
	for row := range rows {
		for _, part := range parts {
			if part.kind == vector.Int {
				text = codec.AppendIntKey(text, part.ints.at(row))
			} else {
				text = codec.AppendKey(text, part.kind, part.Get(row))
			}
		}
		offsets[row+1] = uint32(len(text))
	}
	return &Column{kind: vector.Bytes, text: codec.String(text), offsets: offsets}, nil
}

// KeyAt returns the key of one row.
func (s *Segment) KeyAt(pos Pos) (string, error) {
	if s.intKey >= 0 {
		c, err := s.Column(pos.Block(), s.intKey)
		if err != nil {
			return "", err
		}
		return codec.String(codec.AppendIntKey(nil, c.ints.at(pos.Row()))), nil
	}
	c, err := s.Keys(pos.Block())
	if err != nil {
		return "", err
	}
	return strings.Clone(c.stringAt(pos.Row())), nil
}

// blockOf returns the first block that ends with the key or later.
func (m *Meta) blockOf(key string) int {
	return sort.Search(len(m.Blocks), func(i int) bool { return m.Blocks[i].LastKey >= key })
}

// Seek returns the position of the first row whose key is at least key, or End, and whether it is that key.
func (s *Segment) Seek(key string) (pos Pos, found bool, err error) {
	block := s.blockOf(key)
	if block == len(s.Blocks) {
		return s.End(), false, nil
	}
	b := &s.Blocks[block]
	if key <= b.FirstKey {
		return At(block, 0), key == b.FirstKey, nil
	}
	if s.intKey >= 0 {
		return s.seekInt(block, key)
	}
	keys, err := s.Keys(block)
	if err != nil {
		return 0, false, err
	}
	row := sort.Search(b.Rows, func(i int) bool { return keys.stringAt(i) >= key })
	return At(block, row), keys.stringAt(row) == key, nil
}

// seekInt is Seek within a block of integer keys, which are searched as they are cached.
func (s *Segment) seekInt(block int, key string) (pos Pos, found bool, err error) {
	b, v := &s.Blocks[block], codec.IntOfKey(key)
	if len(key) > codec.IntKeyLen {
		v++ // The key lies just after v's, and not after the block's last.
	}
	exact := len(key) == codec.IntKeyLen
	if b.dense() {
		return At(block, int(v-codec.IntOfKey(b.FirstKey))), exact, nil
	}
	c, err := s.Column(block, s.intKey)
	if err != nil {
		return 0, false, err
	}
	row := c.ints.search(v)
	return At(block, row), exact && c.ints.at(row) == v, nil
}

// IntKey returns the position of the key's column, if the key is one integer. Such keys are cheaper to encode
// when wanted than to cache.
func (s *Segment) IntKey() (column int, ok bool) { return s.intKey, s.intKey >= 0 }
