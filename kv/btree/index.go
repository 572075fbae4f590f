package btree

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/tarn/tarn/kv/codec"
)

// An index finds a node by its key, or that there is none, in about one cache miss. It is never more than half full:
// the writer publishes a larger one first.
type index[V any] []slot[V]

// A slot's hash is set before its node, and read after.
type slot[V any] struct {
	hash uint64
	node atomic.Pointer[Node[V]]
}

// indexedNodes is the size from which a tree has an index.
const indexedNodes = 1024

var seed = maphash.MakeSeed()

func (x index[V]) find(key string) *Node[V] {
	hash := maphash.String(seed, key)
	for at := hash; ; at++ {
		slot := &x[at&uint64(len(x)-1)]
		if n := slot.node.Load(); n == nil || slot.hash == hash && n.Key == key {
			return n
		}
	}
}

func (x index[V]) add(hash uint64, n *Node[V]) {
	for at := hash; ; at++ {
		if slot := &x[at&uint64(len(x)-1)]; slot.node.Load() == nil {
			slot.hash = hash
			slot.node.Store(n)
			return
		}
	}
}

// note indexes a node that has just been inserted.
func (t *Tree[V]) note(n *Node[V]) {
	t.nodes++
	x := t.index.Load()
	switch {
	case t.nodes == indexedNodes:
		first := make(index[V], 4*indexedNodes)
		for n := range t.Within(codec.Span{}) {
			first.add(maphash.String(seed, n.Key), n)
		}
		t.index.Store(&first)
		return
	case x == nil:
		return
	case 2*t.nodes > len(*x):
		larger := make(index[V], 2*len(*x))
		for i := range *x {
			if old := (*x)[i].node.Load(); old != nil {
				larger.add((*x)[i].hash, old)
			}
		}
		x = &larger
		t.index.Store(x)
	}
	x.add(maphash.String(seed, n.Key), n)
}
