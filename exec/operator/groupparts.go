package operator

import (
	"sync"

	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
)

// This file holds what an aggregate does with the rows that its full tables have no group for.

// A groupOverflow takes the rows of one full table.
type groupOverflow struct {
	divider *divider
	prober  hashtable.Prober
	// optional means that a row may be set aside although its group is in the table, and so need not be looked up while
	// few are found. Skipped counts the batches to go before the next try.
	optional bool
	skipped  int

	hits, misses []int32
	found        *vector.Batch
}

func (o *groupOverflow) add(s *groupSet, batch *vector.Batch, keys []*vector.Vector) error {
	const fewHits, pause = 8, 15
	if o.skipped--; o.skipped >= 0 || s.table.Len() == 0 {
		return o.divider.add(batch, keys, nil)
	}
	ids := o.prober.Find(&s.table, keys, batch.Rows)
	hits, misses, found := vector.Resize(o.hits, len(ids)), vector.Resize(o.misses, len(ids)), 0
	for row, id := range ids {
		hits[found], ids[found], misses[row-found] = int32(row), id, int32(row)
		found += int(vector.BoolInt(id != hashtable.Absent))
	}
	if o.hits, o.misses = hits, misses; o.optional && found*fewHits < batch.Rows {
		o.skipped = pause
	}
	if err := o.divider.add(batch, keys, misses[:batch.Rows-found]); err != nil || found == 0 {
		return err
	}
	return s.accumulate(keep(batch, hits[:found], o.found), ids[:found])
}

// groupParts is the rows that an aggregate has set aside.
type groupParts struct {
	mu        sync.Mutex
	divisions []*division // By grouping set.
	parts     []groupPart // Those that no reader has taken.
	// unmerged counts the parts that may yet add to the main groups.
	unmerged int
	readers  []*partReader
}

type groupPart struct {
	set    int
	chunks []chunk
	// shared lists the main groups that may have rows here too.
	shared []int32
}

func (p *groupParts) overflowOf(a *aggregate, set int) *groupOverflow {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.divisions == nil {
		p.divisions = make([]*division, len(a.main.sets))
	}
	if p.divisions[set] == nil {
		p.divisions[set] = &division{Program: a.Program, memory: a.memory}
	}
	return &groupOverflow{divider: p.divisions[set].newDivider(), optional: a.mergeable, found: a.newBatch(a.node.Input.Output())}
}

// list readies the parts, once the input has ended.
func (p *groupParts) list(a *aggregate) {
	for set, d := range p.divisions {
		if d == nil {
			continue
		}
		d.finish()
		s, shared := a.main.sets[set], new([hashtable.Partitions][]int32)
		if s.overflow = nil; a.mergeable {
			shared = new(hashtable.Partitioner).Divide(s.comparable(s.values), s.values.Rows, nil)
		}
		for i, chunks := range d.parts {
			if chunks != nil {
				p.parts = append(p.parts, groupPart{set, chunks, shared[i]})
			}
		}
	}
	if p.divisions, p.unmerged = nil, len(p.parts); p.unmerged == 0 {
		a.first.mainNext = true
	}
}

func (p *groupParts) take() (part groupPart, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ok = len(p.parts) > 0; ok {
		part, p.parts = p.parts[0], p.parts[1:]
	}
	return part, ok
}

func (p *groupParts) close() {
	for _, r := range p.readers {
		r.close()
	}
	p.divisions, p.parts, p.readers = nil, nil, nil
}

// A partReader groups one part after another, and returns their groups. The last to finish returns the main ones too.
type partReader struct {
	of       *aggregate
	own      *grouper // Made when first needed.
	memory   Lease
	chunks   chunkReader
	rows     groupReader
	mainNext bool
}

func (a *aggregate) newReader() *partReader {
	return &partReader{of: a, memory: Lease{Budget: a.Budget}, rows: groupReader{out: a.newBatch(a.node.Output())}}
}

func (r *partReader) close() {
	if r.rows.groups, r.chunks.chunks, r.mainNext = nil, nil, false; r.own != nil {
		r.own.free()
	}
}

func (r *partReader) Open() error { return nil }

func (r *partReader) Next(want int) (*vector.Batch, error) {
	a := r.of
	for {
		if err := a.Interrupted(); err != nil {
			return nil, err
		}
		if r.rows.groups != nil {
			if batch, err := r.rows.next(a.node, want); batch != nil || err != nil {
				return batch, err
			}
			if r.rows.groups == a.main {
				a.main.free()
			}
		}
		if r.mainNext {
			r.mainNext = false
			r.rows.start(a.main)
		} else if part, ok := a.rest.take(); !ok {
			r.close()
			return nil, nil
		} else if err := r.group(part); err != nil {
			return nil, err
		}
	}
}

// group starts the groups that a part shares with the main table first, so that they are easy to hand over.
func (r *partReader) group(part groupPart) error {
	a, rest := r.of, &r.of.rest
	if r.own == nil {
		rest.mu.Lock()
		r.own, r.chunks = a.grouper(a.node, &r.memory), chunkReader{Program: a.Program, buf: a.newBatch(a.node.Input.Output())}
		rest.mu.Unlock()
	}
	r.own.empty()
	s, main := r.own.sets[part.set], a.main.sets[part.set]
	if len(part.shared) > 0 {
		keys := vector.NewBatch(main.values.Kinds())
		keys.Gather(main.values, part.shared)
		s.number(keys)
	}
	r.chunks.chunks = part.chunks
	err := a.consume(&r.chunks, func(batch *vector.Batch) error {
		keys, err := r.own.keys.Eval(batch, nil)
		if err != nil {
			return err
		}
		return r.own.addTo(s, batch, keys)
	})
	if clear(part.chunks); err == nil {
		err = r.own.finish()
	}
	rest.mu.Lock()
	defer rest.mu.Unlock()
	if err == nil && len(part.shared) > 0 {
		err = main.merge(part.shared, s)
	}
	rest.unmerged--
	r.mainNext, r.rows.groups, r.rows.set, r.rows.group = rest.unmerged == 0, r.own, part.set, len(part.shared)
	return err
}
