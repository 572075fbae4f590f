package compare

import (
	"encoding/binary"
	"math/bits"

	"github.com/tarn/tarn/sql/builtin"
)

// hashFuncs give PostgreSQL's numbers, because applications make advisory lock keys and shard numbers of them.
func hashFuncs() (funcs []builtin.Func) {
	funcs = hashFamily(funcs, "text", hashBytes)
	funcs = hashFamily(funcs, "name", hashBytes)
	funcs = hashFamily(funcs, "bytea", hashBytes)
	for _, name := range []string{"int2", "int4", "int8"} {
		funcs = hashFamily(funcs, name, hashInteger)
	}
	return funcs
}

func hashFamily[T builtin.Value](funcs []builtin.Func, typ string, hash func(v T, seed int64) int64) []builtin.Func {
	return append(funcs,
		builtin.Fn("hash"+typ+"("+typ+") int4", builtin.Pure1(func(v T) int64 { return int64(int32(hash(v, 0))) })),
		builtin.Fn("hash"+typ+"extended("+typ+", int8) int8", builtin.Pure2(hash)))
}

// hashInteger folds the upper half into the lower in a way that leaves a 32-bit value as it is.
func hashInteger(n, seed int64) int64 {
	folded := uint32(n) ^ uint32(n>>32) ^ uint32(n>>63)
	return hashBytes(string(binary.LittleEndian.AppendUint32(nil, folded)), seed)
}

// lookup3 is the state of Bob Jenkins's hash of that name.
type lookup3 [3]uint32

func (s *lookup3) mix() {
	for i, turn := range [...]int{4, 6, 8, 16, 19, 4} {
		x, y, z := &s[i%3], &s[(i+1)%3], &s[(i+2)%3]
		*x = (*x - *z) ^ bits.RotateLeft32(*z, turn)
		*z += *y
	}
}

func (s *lookup3) finish() int64 {
	for i, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		x, y := &s[(i+2)%3], s[(i+1)%3]
		*x = (*x ^ y) - bits.RotateLeft32(y, turn)
	}
	return int64(s[1])<<32 | int64(s[2])
}

func (s *lookup3) add(block [12]byte) {
	for i := range s {
		s[i] += binary.LittleEndian.Uint32(block[4*i:])
	}
}

func hashBytes(v string, seed int64) int64 {
	start := 0x9e3779b9 + uint32(len(v)) + 3923095
	s := lookup3{start, start, start}
	if seed != 0 {
		s[0], s[1] = s[0]+uint32(seed>>32), s[1]+uint32(seed)
		s.mix()
	}
	var block, last [12]byte
	for ; len(v) >= len(block); v = v[len(block):] {
		copy(block[:], v)
		s.add(block)
		s.mix()
	}
	copy(last[9:], v[copy(last[:8], v):]) // The last word's lowest byte stays empty.
	s.add(last)
	return s.finish()
}
