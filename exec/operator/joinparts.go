package operator

import (
	"sync/atomic"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// A join hashes its right side if that fits in memory. If not, it divides both sides by their keys, and joins each pair
// of parts by itself.
type join struct {
	*hashJoin
	// lefts is nil unless the sides are divided. Taken then counts the parts that its readers have started on.
	lefts   *division
	taken   atomic.Int32
	readers []*partJoiner
}

func (b builder) join(n *plan.Join) Operator {
	left, table := b.build(n.Left), b.publishing(b.joinTable(n.Right, n.RightKeys), n.Right, n.Filters)
	table.mayOverflow = n.RightKeys != nil && !n.Ordered && splittable(n)
	return &join{hashJoin: b.hashJoin(n, left, table)}
}

func divideBy(keys *expr.Keys, d *divider, batch *vector.Batch) error {
	values, err := keys.Comparable(batch, nil)
	if err != nil {
		return err
	}
	return d.add(batch, values, nil)
}

func (j *join) close() {
	for _, r := range j.readers {
		r.join.table.close()
	}
	j.lefts, j.readers = nil, nil
}

func (j *join) Open() error {
	j.close()
	if err := j.buildTable(); err != nil {
		return err
	} else if j.table.overflow == nil {
		return j.start()
	}
	j.lefts = &division{Program: j.Program}
	j.taken.Store(0)
	j.split()
	defer j.lefts.finish()
	return j.drainInParallel(j.left, func() func(*vector.Batch) error {
		keys, divider := j.over(j.node.Left).Keys(j.node.LeftKeys), j.lefts.newDivider()
		return func(batch *vector.Batch) error { return divideBy(&keys, divider, batch) }
	})
}

func (j *join) Next(want int) (*vector.Batch, error) {
	if j.lefts != nil {
		return j.readers[0].Next(want)
	}
	return j.hashJoin.Next(want)
}

func (j *join) ways() (int, error) {
	if j.lefts != nil {
		return hashtable.Partitions, nil
	}
	return j.hashJoin.ways()
}

func (j *join) split() Operator {
	if j.lefts == nil {
		return j.hashJoin.split()
	}
	n := j.node
	r := &partJoiner{of: j, left: chunkReader{Program: j.Program, buf: j.newBatch(n.Left.Output())}, right: chunkReader{Program: j.Program, buf: j.newBatch(n.Right.Output())}}
	r.join = j.builder.hashJoin(n, &r.left, j.newJoinTable(n.Right, &r.right, n.RightKeys))
	j.readers = append(j.readers, r)
	return r
}

// A partJoiner joins one pair of parts after another.
type partJoiner struct {
	of          *join
	left, right chunkReader
	join        *hashJoin
	running     bool
}

func (r *partJoiner) Open() error { return nil }

func (r *partJoiner) Next(want int) (*vector.Batch, error) {
	for {
		if r.running {
			if batch, err := r.join.Next(want); batch != nil || err != nil {
				return batch, err
			}
		}
		part := int(r.of.taken.Add(1)) - 1
		if r.running = part < hashtable.Partitions; !r.running {
			r.join.table.close()
			return nil, nil
		}
		r.left.chunks, r.right.chunks = r.of.lefts.parts[part], r.of.table.overflow.of.parts[part]
		if err := r.join.Open(); err != nil {
			return nil, err
		}
	}
}
