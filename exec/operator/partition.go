package operator

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// heldRowsPerPartition is how many rows all workers together hold for a partition before it groups them. The more, the
// fewer times that its tables are brought into the processor's cache.
const heldRowsPerPartition = 1 << 16

// partitioned is an aggregate of very many groups. It divides the rows by their keys, and groups each part by itself:
// so its tables fit the cache, and no two workers hold the same group.
type partitioned struct {
	builder
	node   *plan.Aggregate
	input  Operator
	parts  []*partition
	memory *Lease
	// taken counts the parts that its readers have started on.
	taken atomic.Int32
	partitionReader
}

type partition struct {
	sync.Mutex
	groups *grouper
	// waiting holds the rows that were left when the input ended.
	waiting []*vector.Batch
}

// A divider is one worker's share of the input.
type divider struct {
	of          *partitioned
	keys        expr.Keys
	partitioner hashtable.Partitioner
	held        [hashtable.Partitions]*vector.Batch
	limit       int // Of the rows in each of held.
}

func (b builder) partitioned(n *plan.Aggregate) Operator {
	p := &partitioned{builder: b, node: n, input: b.build(n.Input), memory: b.lease()}
	p.partitionReader = partitionReader{of: p, rows: groupReader{out: b.newBatch(n.Output())}}
	return p
}

func (p *partitioned) close() {
	p.parts, p.rows.groups = nil, nil
	p.memory.Release()
}

func (p *partitioned) Open() error {
	p.close()
	p.taken.Store(0)
	for range hashtable.Partitions {
		p.parts = append(p.parts, &partition{groups: p.grouper(p.node, p.memory)})
	}
	var dividers []*divider
	err := p.drainInParallel(p.input, func() func(*vector.Batch) error {
		dividers = append(dividers, &divider{of: p, keys: p.over(p.node.Input).Keys(p.node.Compared())})
		return dividers[len(dividers)-1].add
	})
	for _, d := range dividers {
		for i, rows := range d.held {
			if rows != nil {
				p.parts[i].waiting = append(p.parts[i].waiting, rows)
			}
		}
	}
	return err
}

func (d *divider) add(batch *vector.Batch) error {
	keys, err := d.keys.Comparable(batch, nil)
	if err != nil {
		return err
	}
	if d.limit == 0 {
		d.limit = int(min(heldRowsPerPartition, d.of.Budget.spare()/int64(hashtable.Partitions*(batch.Size()/batch.Rows+1)))) / d.of.Workers
	}
	for i, rows := range d.partitioner.Divide(keys, batch.Rows) {
		if len(rows) == 0 {
			continue
		}
		if d.held[i] == nil {
			d.held[i] = vector.NewBatch(batch.Kinds())
		}
		if d.held[i].AppendRows(batch, rows); d.held[i].Rows >= d.limit {
			if err := d.of.parts[i].add(d.held[i]); err != nil {
				return err
			}
			d.held[i].Reset(0)
		}
	}
	return nil
}

func (p *partition) add(rows *vector.Batch) error {
	p.Lock()
	defer p.Unlock()
	if rows.Rows == 0 {
		return nil
	}
	return p.groups.add(rows)
}

func (p *partitioned) ways() (int, error) { return len(p.parts), nil }

func (p *partitioned) split() Operator {
	return &partitionReader{of: p, rows: groupReader{out: p.newBatch(p.node.Output())}}
}

// A partitionReader finishes parts and returns their groups, one part after another.
type partitionReader struct {
	of   *partitioned
	rows groupReader
}

func (r *partitionReader) Open() error { return nil }

func (r *partitionReader) Next(want int) (*vector.Batch, error) {
	for {
		if r.rows.groups != nil {
			if batch, err := r.rows.next(r.of.node, want); batch != nil || err != nil {
				return batch, err
			}
		}
		i := int(r.of.taken.Add(1)) - 1
		if i >= len(r.of.parts) {
			return nil, nil
		}
		part := r.of.parts[i]
		r.of.parts[i] = nil
		for _, rows := range part.waiting {
			if err := part.add(rows); err != nil {
				return nil, err
			}
		}
		if err := errors.Join(r.of.Interrupted(), part.groups.finish()); err != nil {
			return nil, err
		}
		r.rows.start(part.groups)
	}
}
