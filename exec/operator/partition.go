package operator

import (
	"sync"
	"sync/atomic"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// chunkRows is how many rows a worker gathers for a part before it hands them over.
const chunkRows = 1024

// partitioned is an aggregate of very many groups. It divides the rows by their keys, and groups each part by itself:
// so its tables fit the processor's cache, and no two workers hold the same group. For as long as memory allows, the
// rows wait, so that one part after another can be grouped in the same tables.
type partitioned struct {
	builder
	node         *plan.Aggregate
	input        Operator
	memory       *Lease
	readerLeases []*Lease // Its own reader's first.
	// compiling is held to make a grouper, which workers do only once a part has too many rows to keep waiting.
	compiling sync.Mutex

	parts []*partition
	// taken counts the parts that its readers have started on.
	taken atomic.Int32
	*partitionReader
}

type partition struct {
	sync.Mutex
	groups       *grouper // Nil until some rows could not wait.
	waiting      []*vector.Batch
	waitingBytes int64
}

// A divider is one worker's share of the input.
type divider struct {
	of          *partitioned
	keys        expr.Keys
	partitioner hashtable.Partitioner
	chunks      [hashtable.Partitions]*vector.Batch
}

func (b builder) partitioned(n *plan.Aggregate) Operator {
	p := &partitioned{builder: b, node: n, input: b.build(n.Input), memory: b.lease()}
	p.partitionReader = p.newReader()
	return p
}

func (p *partitioned) newGrouper(memory *Lease) *grouper {
	p.compiling.Lock()
	defer p.compiling.Unlock()
	return p.grouper(p.node, memory)
}

func (p *partitioned) newReader() *partitionReader {
	memory := &Lease{Budget: p.Budget}
	p.readerLeases = append(p.readerLeases, memory)
	return &partitionReader{of: p, own: p.newGrouper(memory), ownMemory: memory, rows: groupReader{out: p.newBatch(p.node.Output())}}
}

func (p *partitioned) close() {
	p.parts, p.rows.groups = nil, nil
	p.own.free()
	p.memory.Release()
	for _, lease := range p.readerLeases {
		lease.Release()
	}
	p.readerLeases = p.readerLeases[:1]
}

func (p *partitioned) Open() error {
	p.close()
	p.taken.Store(0)
	for range hashtable.Partitions {
		p.parts = append(p.parts, new(partition))
	}
	var dividers []*divider
	err := p.drainInParallel(p.input, func() func(*vector.Batch) error {
		dividers = append(dividers, &divider{of: p, keys: p.over(p.node.Input).Keys(p.node.Compared())})
		return dividers[len(dividers)-1].add
	})
	for _, d := range dividers {
		for i, chunk := range d.chunks {
			if chunk != nil && chunk.Rows > 0 {
				p.parts[i].waiting = append(p.parts[i].waiting, chunk)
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
	for i, rows := range d.partitioner.Divide(keys, batch.Rows) {
		chunk := d.chunks[i]
		switch {
		case len(rows) == 0:
			continue
		case chunk == nil:
			chunk = vector.NewBatch(batch.Kinds())
		case chunk.Rows+len(rows) > chunkRows:
			if err := d.of.hand(d.of.parts[i], chunk); err != nil {
				return err
			}
			chunk = vector.NewBatch(batch.Kinds())
			chunk.Reset(chunkRows) // It is likely to fill too.
			chunk.Reset(0)
		}
		chunk.AppendRows(batch, rows)
		d.chunks[i] = chunk
	}
	return nil
}

// hand adds rows to a part.
func (p *partitioned) hand(part *partition, rows *vector.Batch) error {
	part.Lock()
	defer part.Unlock()
	part.waiting, part.waitingBytes = append(part.waiting, rows), part.waitingBytes+int64(rows.Size())
	if part.waitingBytes < p.Budget.spare()/hashtable.Partitions {
		return nil
	}
	if part.groups == nil {
		part.groups = p.newGrouper(p.memory)
	}
	return part.groupWaiting(p.Program)
}

func (part *partition) groupWaiting(p *Program) error {
	for _, rows := range part.waiting {
		if err := part.groups.add(rows); err != nil {
			return err
		}
	}
	part.waiting, part.waitingBytes = nil, 0
	return p.Interrupted()
}

func (p *partitioned) ways() (int, error) { return len(p.parts), nil }

func (p *partitioned) split() Operator { return p.newReader() }

// A partitionReader finishes parts and returns their groups, one part after another.
type partitionReader struct {
	of        *partitioned
	own       *grouper
	ownMemory *Lease
	rows      groupReader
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
		if r.of.parts[i] = nil; part.groups == nil {
			r.own.empty()
			r.ownMemory.Release()
			part.groups = r.own
		}
		if err := part.groupWaiting(r.of.Program); err != nil {
			return nil, err
		}
		if err := part.groups.finish(); err != nil {
			return nil, err
		}
		r.rows.start(part.groups)
	}
}
