package segment

import (
	"math/bits"
	"sort"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/kv/codec"
)

// Ten bits a key let about one miss in a hundred through.
const filterPolicy = bloom.FilterPolicy(10)

func (s *Segment) readFilter(block int) (*Column, error) {
	data, err := s.read(new([]byte), s.Blocks[block].FilterOffset, s.Blocks[block].FilterBytes)
	return &Column{text: string(data)}, err
}

// buildIndex hashes a block's keys, which a search would take a cache miss for at each step. A slot has a row in its low
// half, and in its high half a part of the hash that is never zero.
func (s *Segment) buildIndex(block int) (*Column, error) {
	keys, err := s.Keys(block)
	if err != nil {
		return nil, err
	}
	rows := s.Blocks[block].Rows
	slots := make([]uint32, 2<<bits.Len(uint(rows-1)))
	for row := range rows {
		at, tag := hashKey(keys.stringAt(row))
		for slots[at&(len(slots)-1)] != 0 {
			at++
		}
		slots[at&(len(slots)-1)] = tag | uint32(row)
	}
	return &Column{offsets: slots}, nil
}

func hashKey(key string) (at int, tag uint32) {
	hash := xxh3.HashString(key)
	return int(hash >> 40), uint32(hash)&^(BlockRows-1) | BlockRows
}

// Find returns the position of the row with this key, if there is one.
func (s *Segment) Find(key string) (pos Pos, found bool, err error) {
	if key > s.LastKey() {
		return 0, false, nil
	}
	block := s.blockOf(key)
	if key < s.Blocks[block].FirstKey {
		return 0, false, nil
	}
	index := s.slot(block, len(s.Columns)+keyIndex).get()
	if index == nil {
		if may, err := s.mayHold(block, key); !may {
			return 0, false, err
		} else if s.intKey >= 0 {
			return s.seekInt(block, key)
		}
		if index, err = s.Column(block, len(s.Columns)+keyIndex); err != nil {
			return 0, false, err
		}
	}
	for at, tag := hashKey(key); ; at++ {
		slot := index.offsets[at&(len(index.offsets)-1)]
		if slot == 0 {
			return 0, false, nil
		} else if row := int(slot ^ tag); row < BlockRows {
			if keys, err := s.Keys(block); err != nil || keys.stringAt(row) == key {
				return At(block, row), err == nil, err
			}
		}
	}
}

func (s *Segment) mayHold(block int, key string) (bool, error) {
	if s.Blocks[block].FilterBytes == 0 {
		return true, nil
	}
	filter, err := s.Column(block, len(s.Columns)+keyFilter)
	return err == nil && filterPolicy.MayContain(pebble.TableFilter, codec.Bytes(filter.text), codec.Bytes(key)), err
}

// Contains reports whether a row has this key.
func (s *Segment) Contains(key string) (bool, error) {
	_, found, err := s.Find(key)
	return found, err
}

// FindAll passes the position of each key that another segment has too.
func (s *Segment) FindAll(other *Segment, found func(Pos)) error {
	for block := other.blockOf(s.FirstKey()); block < len(other.Blocks) && other.Blocks[block].FirstKey <= s.LastKey(); block++ {
		keys, err := other.Keys(block)
		if err != nil {
			return err
		}
		rows := other.Blocks[block].Rows
		row := sort.Search(rows, func(i int) bool { return keys.stringAt(i) >= s.FirstKey() })
		for ; row < rows && keys.stringAt(row) <= s.LastKey() && err == nil; row++ {
			row, err = s.findRun(keys, row, rows, found)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findRun finds one of some keys, and those after it that follow it here as well. It returns the last that it has dealt with.
func (s *Segment) findRun(keys *Column, row, rows int, found func(Pos)) (last int, err error) {
	key := keys.stringAt(row)
	if may, err := s.mayHold(s.blockOf(key), key); !may {
		return row, err
	}
	pos, exists, err := s.Seek(key)
	if !exists {
		return row, err
	}
	if found(pos); s.intKey >= 0 {
		return row, nil
	}
	own, err := s.Keys(pos.Block())
	for at := pos.Row() + 1; err == nil && at < s.Blocks[pos.Block()].Rows && row+1 < rows && own.stringAt(at) == keys.stringAt(row+1); at++ {
		found(At(pos.Block(), at))
		row++
	}
	return row, err
}
