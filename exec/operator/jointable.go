package operator

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// none ends a chain of rows, and stands for the missing side of an outer join's row.
const none = -1

// A joinTable is rows found by key. Once built it is only read, so workers share it.
type joinTable struct {
	*Program
	input Operator
	keys  expr.Keys
	// lasting means that its rows are the same each time that the join is opened.
	lasting, built bool

	pile *vector.Pile
	kept *vector.Batch
	// overflow, if it may have one, takes all the rows once they crowd the memory.
	mayOverflow bool
	overflow    *divider

	rows  *vector.Batch
	index hashtable.Table
	// first has the first row of each key, and next the following one of each row.
	first, next []int32
	// unique means that each row has a key of its own, whose id is so its position.
	unique  bool
	filters []*keyFilter
	memory  Lease
}

func (b builder) joinTable(n plan.Node, keys []*plan.Expr) *joinTable {
	t := b.newJoinTable(n, b.build(n), keys)
	t.lasting = plan.Outer(n).Empty() && plan.And(keys...).Refs().Within(plan.SetOf(n.Output()...))
	b.closers = append(b.closers, t)
	return t
}

func (b builder) newJoinTable(n plan.Node, input Operator, keys []*plan.Expr) *joinTable {
	return &joinTable{
		Program: b.Program, input: input, keys: b.over(n).Keys(keys),
		pile: vector.NewPile(b.kinds(n.Output())), kept: b.newBatch(n.Output()), memory: Lease{Budget: b.Budget},
	}
}

func (t *joinTable) close() {
	t.pile.Clear()
	t.kept.Clear()
	t.rows, t.overflow = t.pile.Whole(), nil
	t.memory.Release()
	t.index, t.first, t.next, t.built = hashtable.Table{}, nil, nil, false
	for _, f := range t.filters {
		f.keys = nil
	}
}

// build reports whether it had anything to do.
func (t *joinTable) build() (fresh bool, err error) {
	if t.built {
		return false, nil
	}
	t.close()
	if err := t.gather(t.input, t.add); err != nil {
		return false, err
	}
	if t.built = t.overflow != nil; t.built {
		t.overflow.of.finish()
		return true, nil
	}
	t.rows = t.pile.Whole()
	for _, f := range t.filters {
		f.keys = segment.NewIntSet(t.rows.Cols[f.column])
	}
	if t.rows.Rows > 0 {
		err = t.link()
	}
	t.built = err == nil
	return true, err
}

func (t *joinTable) add(batch *vector.Batch) error {
	if t.overflow != nil {
		return divideBy(&t.keys, t.overflow, batch)
	}
	t.pile.Append(t.toKeep(batch, t.kept))
	if err := t.memory.Hold(batch, 1); err != nil || !t.mayOverflow || !t.memory.Crowded() {
		return err
	}
	t.overflow = (&division{Program: t.Program}).newDivider()
	defer t.memory.Release()
	defer t.pile.Clear()
	for _, rows := range t.pile.Chunks() {
		if err := divideBy(&t.keys, t.overflow, rows); err != nil {
			return err
		}
	}
	return nil
}

// link numbers the keys all at once, when their range is known, and chains the rows of each.
func (t *joinTable) link() error {
	keys, err := t.keys.Comparable(t.rows, nil)
	if err != nil {
		return err
	}
	t.next = t.index.Insert(keys, t.rows.Rows)
	t.first, t.unique = slices.Repeat([]int32{none}, t.index.Len()), t.index.Len() == t.rows.Rows
	for _, key := range keys {
		for row, null := range key.Nulls {
			if null {
				t.next[row], t.unique = none, false // NULL equals nothing.
			}
		}
	}
	for row, id := range slices.Backward(t.next) {
		if id != none {
			t.next[row], t.first[id] = t.first[id], int32(row)
		}
	}
	return t.Interrupted()
}

// heads replaces the ids of keys by their first rows.
func (t *joinTable) heads(ids []int32) []int32 {
	for i := 0; i < len(ids) && !t.unique; i++ {
		if ids[i] != hashtable.Absent {
			ids[i] = t.first[ids[i]]
		}
	}
	return ids
}

// probe looks up one key in a table each time that it is opened.
type probe struct {
	table  *joinTable
	values expr.Keys
	prober hashtable.Prober
	next   int32
	rows   []int32
	out    *vector.Batch
}

func (b builder) probe(n *plan.Probe) Operator {
	return &probe{table: b.joinTable(n.Input, n.Keys), values: b.compiler.Over(nil).Keys(n.Values), out: b.newBatch(n.Output())}
}

func (p *probe) Open() error {
	if fresh, err := p.table.build(); err != nil {
		return err
	} else if fresh {
		p.prober.Forget()
	}
	key, err := p.values.Comparable(oneRow, nil)
	if err == nil {
		p.next = p.table.heads(p.prober.Find(&p.table.index, key, 1))[0]
	}
	return err
}

func (p *probe) Next(want int) (*vector.Batch, error) {
	if p.next == none {
		return nil, nil
	}
	for p.rows = p.rows[:0]; p.next != none && len(p.rows) < want; p.next = p.table.next[p.next] {
		p.rows = append(p.rows, p.next)
	}
	p.out.Gather(p.table.rows, p.rows)
	return p.out, p.table.Interrupted()
}
