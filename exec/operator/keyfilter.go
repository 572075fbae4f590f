package operator

import (
	"slices"

	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/plan"
)

// A keyFilter passes the keys of a finished table to the scans that open after it, or a sort's cutoff to those that run.
type keyFilter struct {
	column int
	keys   *segment.IntSet // Nil if the table is on disk.
	cutoff *segment.Cutoff
}

// narrow makes a bound the filter's, and reports whether any row can pass.
func (f *keyFilter) narrow(b *segment.Bound) (possible bool) {
	if *b = (segment.Bound{Column: b.Column, Lo: vector.Null, Hi: vector.Null, AdmitsNull: f.keys == nil, Among: f.keys, Cutoff: f.cutoff}); f.keys != nil {
		b.Lo, b.Hi = vector.IntDatum(f.keys.Min), vector.IntDatum(f.keys.Max)
	}
	return b.Lo.Int <= b.Hi.Int
}

func (b builder) keyFilter(f *plan.KeyFilter) *keyFilter {
	if b.keyFilters[f] == nil {
		if b.keyFilters[f] = new(keyFilter); f != nil && f.First != nil {
			b.keyFilters[f].cutoff = &segment.Cutoff{Order: *f.First}
		}
	}
	return b.keyFilters[f]
}

// publishing makes a table of the rows of n the source of some filters.
func (b builder) publishing(t *joinTable, n plan.Node, filters []*plan.KeyFilter) *joinTable {
	for _, f := range filters {
		b.keyFilter(f).column = slices.Index(n.Output(), f.Source)
		t.filters = append(t.filters, b.keyFilter(f))
	}
	return t
}

// collect reads all its input before it returns any.
type collect struct {
	table *joinTable
	rest  slicer
}

func (b builder) collect(n *plan.Collect) Operator {
	return &collect{table: b.publishing(b.joinTable(n.Input, nil), n.Input, n.Filters)}
}

func (c *collect) Open() error {
	_, err := c.table.build()
	c.rest.load(c.table.rows)
	return err
}

func (c *collect) Next(want int) (*vector.Batch, error) {
	return c.rest.take(want), c.table.Interrupted()
}
