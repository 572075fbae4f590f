package hashtable

import (
	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/vector"
)

// Partitions is the number of parts into which keys are divided.
const (
	Partitions    = 1 << partitionBits
	partitionBits = 7
)

// A Partitioner divides rows so that those with equal keys fall together. It belongs to one goroutine.
type Partitioner struct {
	hashes []uint64
	key    []byte
	rows   [Partitions][]int32
}

// Divide returns the rows of each partition. The lists last until the next call.
func (p *Partitioner) Divide(keys []*vector.Vector, rows int) *[Partitions][]int32 {
	// It is not the factor of the maps, or the keys of a partition would crowd into one end of theirs.
	const mixer = 0xd6e8feb86659fd93
	p.hashes = vector.Resize(p.hashes, rows)
	hashes := p.hashes
	clear(hashes)
	for _, v := range keys {
		var strs []string
		if v.Kind == vector.Bytes {
			strs = v.Strings()
		}
		for i, hash := range hashes {
			switch {
			case v.IsNull(i):
			case v.Kind == vector.Int:
				hash += uint64(v.Ints[i])
			case v.Kind == vector.Bytes:
				hash += xxh3.HashString(strs[i])
			default:
				p.key = codec.AppendKey(p.key[:0], v.Kind, v.Get(i))
				hash += xxh3.Hash(p.key)
			}
			hashes[i] = (hash ^ hash>>32) * mixer
		}
	}
	for i := range p.rows {
		p.rows[i] = p.rows[i][:0]
	}
	for row, hash := range hashes {
		part := &p.rows[hash>>(64-partitionBits)]
		*part = append(*part, int32(row))
	}
	return &p.rows
}
