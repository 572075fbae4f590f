package kv

import (
	"encoding/binary"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/tarn/tarn/kv/codec"
)

// Counters stand outside snapshots and transactions. Sequences log themselves ahead in them.

// SetCounter durably stores a value under an id from NewID.
func (s *Store) SetCounter(id uint64, value int64, flag bool) error {
	data := binary.AppendVarint(nil, value)
	if flag {
		data = append(data, 1)
	}
	return s.edit(func(d *draft) error {
		d.set(appendKey(nil, counterSpace, id), data)
		return nil
	})
}

// Counter returns what SetCounter last stored, if anything.
func (s *Store) Counter(id uint64) (value int64, flag, found bool, err error) {
	data, closer, err := s.db.Get(appendKey(nil, counterSpace, id))
	if errors.Is(err, pebble.ErrNotFound) {
		return 0, false, false, nil
	} else if err != nil {
		return 0, false, false, err
	}
	value, rest := codec.ReadVarint(string(data))
	return value, rest != "", true, closer.Close()
}
