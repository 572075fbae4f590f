package kv

import (
	"github.com/tarn/tarn/kv/btree"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

// readMemory reads the next rows of a generation, or of the transaction. Each step is taken for all the rows before the
// next, so that the processor waits for their memory together.
func (r *Reader) readMemory(limit int) (err error) {
	if r.morsel.generation != nil {
		err = r.collectHot(limit)
	} else {
		r.collectOwn(limit)
	}
	r.all.Reset(0)
	r.decoder.AppendAll(r.all, r.encoded)
	clear(r.encoded)
	if r.encoded = r.encoded[:0]; err != nil {
		return err
	}
	return r.siftMemory()
}

// nextNodes moves the reader past up to so many nodes of a tree, and returns them in the array of buf.
func nextNodes[V any](r *Reader, tree *btree.Tree[V], buf []*btree.Node[V], limit int) []*btree.Node[V] {
	buf = buf[:0]
	// One more tells whether there is any, and where to go on.
	tree.Walk(r.rest, r.scan.reverse, func(n *btree.Node[V]) bool {
		buf = append(buf, n)
		return len(buf) <= limit
	})
	if r.reading = len(buf) > limit; !r.reading {
		return buf
	} else if r.scan.reverse {
		r.rest.Hi = buf[limit-1].Key
	} else {
		r.rest.Lo = buf[limit].Key
	}
	buf[limit] = nil
	return buf[:limit]
}

func (r *Reader) collectHot(limit int) error {
	s := r.scan
	r.hot = nextNodes(r, &r.morsel.generation.rows, r.hot, limit)
	r.versions = vector.Resize(r.versions, len(r.hot))
	defer clear(r.hot)
	defer clear(r.versions)
	for i, node := range r.hot {
		r.versions[i] = node.Value.newest.Load()
	}
	for i, v := range r.versions {
		if v = v.at(s.commit); v == nil {
			continue
		}
		if _, written, err := s.own.find(r.hot[i].Key, s.write); err != nil {
			return err
		} else if !written {
			r.encoded = append(r.encoded, schema.Encoded{Key: r.hot[i].Key, Row: v.row, Stamp: v.stamp})
		}
	}
	return nil
}

func (r *Reader) collectOwn(limit int) {
	r.own = nextNodes(r, &r.scan.own.memory.rows, r.own, limit)
	for _, node := range r.own {
		if w := node.Value.asOf(r.scan.write); w != nil && w.row != "" {
			r.encoded = append(r.encoded, schema.Encoded{Key: node.Key, Row: w.row})
		}
	}
	clear(r.own)
}
