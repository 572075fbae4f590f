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
	all    []int32
	rows   [Partitions][]int32
}

// Divide returns the rows of each partition: of some rows, or with nil of all so many. The lists last until the next call.
func (p *Partitioner) Divide(keys []*vector.Vector, count int, rows []int32) *[Partitions][]int32 {
	if rows == nil {
		p.all = vector.Sequence(p.all, 0, count)
		rows = p.all
	}
	p.hashes = vector.Resize(p.hashes, len(rows))
	clear(p.hashes)
	for _, v := range keys {
		p.mix(v, rows)
	}
	for i := range p.rows {
		p.rows[i] = p.rows[i][:0]
	}
	for i, hash := range p.hashes {
		part := &p.rows[hash>>(64-partitionBits)]
		*part = append(*part, rows[i])
	}
	return &p.rows
}

func (p *Partitioner) mix(v *vector.Vector, rows []int32) {
	// It is not the factor of the maps, or the keys of a partition would crowd into one end of theirs.
	const mixer = 0xd6e8feb86659fd93
	hashes := p.hashes[:len(rows)]
	for i, row := range rows {
		hash := hashes[i]
		switch {
		case v.IsNull(int(row)):
		case v.Kind == vector.Int:
			hash += uint64(v.Ints[row])
		case v.Kind == vector.Float:
			hash += uint64(codec.OrderedFloat(v.Floats[row]))
		case v.Coded() != nil:
			hash += xxh3.HashString(v.Coded().Values[v.Ints[row]])
		case v.Kind == vector.Bytes:
			hash += xxh3.HashString(v.Strings()[row])
		default:
			p.key = codec.AppendKey(p.key[:0], v.Kind, v.Get(int(row)))
			hash += xxh3.Hash(p.key)
		}
		hashes[i] = (hash ^ hash>>32) * mixer
	}
}
