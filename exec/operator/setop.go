package operator

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/plan"
)

func (b builder) setOp(n *plan.SetOp) Operator {
	inputs := make([]Operator, len(n.Branches))
	for i, branch := range n.Branches {
		inputs[i] = b.build(branch)
	}
	if n.Kind == plan.UnionAll {
		return &union{inputs: inputs}
	}
	return &difference{
		Program: b.Program, kind: n.Kind, left: inputs[0], right: inputs[1],
		normalizer: expr.NewNormalizer(b.query.Columns.Refs(n.Cols)), out: b.newBatch(n.Cols), memory: b.lease(),
	}
}

type union struct {
	inputs []Operator
	at     int
	// The first opened inputs are open, and the first shared are read by workers too.
	opened, shared int
}

func (u *union) Open() error {
	u.at, u.opened = 0, 0
	return u.openUpTo(0)
}

func (u *union) openUpTo(input int) (err error) {
	for ; u.opened <= input && err == nil; u.opened++ {
		err = u.inputs[u.opened].Open()
	}
	return err
}

func (u *union) Next(want int) (*vector.Batch, error) {
	for {
		batch, err := u.inputs[u.at].Next(want)
		if batch != nil || err != nil || u.at == len(u.inputs)-1 {
			return batch, err
		}
		u.at++
		if err := u.openUpTo(u.at); err != nil {
			return nil, err
		}
	}
}

// ways opens the next input for as long as the last is worth sharing. Only the original reads the others.
func (u *union) ways() (most int, err error) {
	for u.shared = 0; u.shared < len(u.inputs); u.shared++ {
		var ways int
		if err = u.openUpTo(u.shared); err == nil {
			ways, err = waysOf(u.inputs[u.shared])
		}
		if err != nil || ways <= 1 {
			break
		}
		most = max(most, ways)
	}
	return most, err
}

func (u *union) split() Operator {
	other := &union{opened: u.shared}
	for _, input := range u.inputs[:u.shared] {
		other.inputs = append(other.inputs, splitOf(input))
	}
	return other
}

// difference is INTERSECT and EXCEPT. It counts the right side's rows, and streams the left's past those counts.
type difference struct {
	*Program
	kind        plan.SetKind
	left, right Operator
	normalizer  expr.Normalizer
	table       hashtable.Table
	counts      []int64
	memory      *Lease
	rows        []int32
	out         *vector.Batch
}

func (d *difference) close() {
	d.table, d.counts = hashtable.Table{}, nil
	d.memory.Release()
}

func (d *difference) number(batch *vector.Batch) ([]int32, error) {
	before := d.table.Len()
	ids := d.table.Insert(d.normalizer.Normalize(batch.Cols), batch.Rows)
	d.counts = builtin.ResizeStates(d.counts, d.table.Len())
	return ids, d.memory.HoldKeys(batch, d.table.Len()-before)
}

func (d *difference) Open() error {
	d.close()
	err := d.drain(d.right, func(batch *vector.Batch) error {
		ids, err := d.number(batch)
		for _, id := range ids {
			d.counts[id]++
		}
		return err
	})
	if err != nil {
		return err
	}
	return d.left.Open()
}

func (d *difference) Next(int) (*vector.Batch, error) {
	for {
		batch, err := d.left.Next(d.BatchRows)
		if batch == nil || err != nil {
			return nil, err
		}
		ids, err := d.number(batch)
		if err != nil {
			return nil, err
		}
		d.rows = d.rows[:0]
		for row, id := range ids {
			count := &d.counts[id]
			if onRight := *count > 0; onRight == (d.kind == plan.Intersect || d.kind == plan.IntersectAll) {
				d.rows = append(d.rows, int32(row))
			}
			// Without ALL, the count is left so that the row's duplicates are dropped.
			switch d.kind {
			case plan.Intersect:
				*count = 0
			case plan.Except:
				*count = 1
			default:
				*count--
			}
		}
		if len(d.rows) > 0 {
			return keep(batch, d.rows, d.out), nil
		}
	}
}
