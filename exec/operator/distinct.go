package operator

import (
	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// A deduplicator finds the rows whose keys it has not seen.
type deduplicator struct {
	keys   expr.Keys
	seen   hashtable.Table
	rows   []int32
	memory *Lease
}

func (d *deduplicator) fresh(batch *vector.Batch) ([]int32, error) {
	keys, err := d.keys.Comparable(batch, nil)
	if err != nil {
		return nil, err
	}
	before := d.seen.Len()
	d.rows = hashtable.FirstRows(d.seen.Insert(keys, batch.Rows), before, d.rows)
	return d.rows, d.memory.HoldKeys(batch, len(d.rows))
}

func (d *deduplicator) close() {
	d.seen = hashtable.Table{}
	d.memory.Release()
}

// distinct passes rows on as they come. Once its table is full, it sets aside those that it has not seen for the end.
type distinct struct {
	*Program
	deduplicator
	node          *plan.Distinct
	input, source Operator
	out           *vector.Batch

	divider *divider
	prober  hashtable.Prober
	unseen  []int32
	parts   [][]chunk
}

func (b builder) distinct(n *plan.Distinct) Operator {
	return &distinct{
		Program: b.Program, deduplicator: deduplicator{keys: b.over(n.Input).Keys(n.Keys), memory: b.lease()},
		node: n, input: b.build(n.Input), out: b.newBatch(n.Output()),
	}
}

func (d *distinct) close() {
	d.deduplicator.close()
	d.prober.Forget()
	d.source, d.divider, d.parts = d.input, nil, nil
}

func (d *distinct) Open() error {
	d.close()
	return d.input.Open()
}

func (d *distinct) Next(want int) (*vector.Batch, error) {
	for ; ; want = min(2*want, d.BatchRows) {
		batch, err := d.source.Next(want)
		var rows []int32
		switch {
		case err != nil || batch == nil && !d.nextPart():
			return nil, err
		case batch == nil:
		case d.divider != nil:
			err = d.setAside(batch)
		default:
			if rows, err = d.fresh(batch); err == nil && d.memory.Crowded() {
				err = d.makeRoom(batch)
			}
		}
		if err != nil {
			return nil, err
		} else if len(rows) > 0 {
			return keep(batch, rows, d.out), nil
		}
	}
}

func (d *distinct) makeRoom(last *vector.Batch) error {
	if d.node.Sorted { // Only the last key can come again.
		keys, err := d.keys.Comparable(last, []int32{int32(last.Rows - 1)})
		if d.deduplicator.close(); err == nil {
			d.seen.Insert(keys, 1)
		}
		return err
	}
	if d.source == d.input {
		d.divider = (&division{Program: d.Program}).newDivider()
	}
	return nil
}

func (d *distinct) setAside(batch *vector.Batch) error {
	keys, err := d.keys.Comparable(batch, nil)
	if err != nil {
		return err
	}
	d.unseen = vector.Resize(d.unseen, batch.Rows)[:0]
	for row, id := range d.prober.Find(&d.seen, keys, batch.Rows) {
		if id == hashtable.Absent {
			d.unseen = append(d.unseen, int32(row))
		}
	}
	return d.divider.add(batch, keys, d.unseen)
}

func (d *distinct) nextPart() bool {
	if d.divider != nil {
		d.divider.of.finish()
		d.parts, d.divider = d.divider.of.parts[:], nil
	}
	if len(d.parts) == 0 {
		return false
	}
	d.deduplicator.close()
	d.source, d.parts = &chunkReader{d.Program, d.parts[0], vector.NewBatch(d.out.Kinds())}, d.parts[1:]
	return true
}
