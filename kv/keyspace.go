package kv

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"

	"github.com/tarn/tarn/kv/codec"
)

// What Pebble holds. A key is one of these letters, then big-endian numbers, then perhaps a name.
const (
	positionSpace = 'p' // → the last commit number, id and row id
	catalogSpace  = 'c' // name → entry
	counterSpace  = 'n' // id → value
	schemaSpace   = 't' // table → schema.Table
	segmentSpace  = 's' // table, file → manifestEntry
	deadSpace     = 'x' // table, file, commit → journal of dead marks
	rowSpace      = 'r' // table, generation, commit → journal of rows
)

func appendKey(dst []byte, space byte, numbers ...uint64) []byte {
	dst = append(dst, space)
	for _, n := range numbers {
		dst = binary.BigEndian.AppendUint64(dst, n)
	}
	return dst
}

// keyNumber returns the i-th number of a key.
func keyNumber(key []byte, i int) uint64 { return binary.BigEndian.Uint64(key[1+8*i:]) }

// keyName returns what follows the given count of numbers.
func keyName(key []byte, numbers int) string { return string(key[1+8*numbers:]) }

// keyRange returns the bounds of all keys that start with these numbers.
func keyRange(space byte, numbers ...uint64) (start, end []byte) {
	start = appendKey(nil, space, numbers...)
	return start, []byte(codec.PrefixEnd(string(start)))
}

func encodeGob(value any) ([]byte, error) {
	var buf bytes.Buffer
	err := gob.NewEncoder(&buf).Encode(value)
	return buf.Bytes(), err
}

func decodeGob(data []byte, value any) error {
	return gob.NewDecoder(bytes.NewReader(data)).Decode(value)
}
