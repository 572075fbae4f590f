package operator

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
)

// A spanReader reads spans of a table or an index, one after another.
type spanReader struct {
	*Program
	storage kv.TableID
	columns []schema.Column
	wanted  int
	access  *access
	bounds  []segment.Bound

	scan    kv.Scan
	reading bool
	reader  interface {
		Attach(*kv.Scan)
		Next(limit int) (*vector.Batch, error)
	}
	out vector.Batch
}

// newSpanReader reads columns, of which it returns the first wanted.
func (b builder) newSpanReader(storage kv.TableID, columns []schema.Column, wanted int, a *access, bounds []segment.Bound) *spanReader {
	r := &spanReader{Program: b.Program, storage: storage, columns: columns, wanted: wanted, access: a, bounds: bounds}
	if a.ordered {
		r.reader = kv.NewOrderedReader(slices.Insert(slices.Clone(columns), wanted, schema.KeyColumn), wanted+1, a.reverse)
	} else {
		r.reader = kv.NewReader(columns, wanted)
	}
	return r
}

// advance starts on the next span, if there is one.
func (r *spanReader) advance() error {
	span, ok := r.access.nextSpan()
	if r.reading = ok; !ok {
		return nil
	}
	err := r.scan.Start(&r.view, r.storage, span, r.bounds)
	for i := range r.bounds {
		if b := &r.bounds[i]; b.Cutoff != nil {
			r.scan.FirstThingsFirst(r.columns[b.Column].ID, b.Cutoff)
		}
	}
	r.reader.Attach(&r.scan)
	return err
}

func (r *spanReader) Next(want int) (*vector.Batch, error) {
	for r.reading {
		batch, err := r.reader.Next(want)
		if err == nil {
			err = r.Interrupted()
		}
		switch {
		case err != nil:
			return nil, err
		case batch == nil && r.access == nil:
			return nil, nil
		case batch == nil:
			if err := r.advance(); err != nil {
				return nil, err
			}
		case batch.Rows > 0:
			r.out.Cols, r.out.Rows = batch.Cols[:r.wanted], batch.Rows
			return &r.out, nil
		default:
			want = min(2*want, r.BatchRows)
		}
	}
	return nil, nil
}

func (r *spanReader) close() {
	r.reader.Attach(nil)
	r.scan.Stop()
}

// A bounder evaluates the bounds of a scan.
type bounder struct {
	values      []expr.Evaluator
	comparisons []builtin.Comparison
	filters     []*keyFilter // For each bound that has no value.
	bounds      []segment.Bound
}

// eval reports whether any row can pass.
func (b *bounder) eval() (possible bool, err error) {
	for i, e := range b.values {
		if e == nil {
			if !b.filters[i].narrow(&b.bounds[i]) {
				return false, nil
			}
			continue
		}
		value, err := expr.Value(e)
		if value.Null {
			return false, err
		}
		bound, comparison := &b.bounds[i], b.comparisons[i]
		if bound.Outside = comparison == builtin.NotEqual; bound.Outside {
			comparison = builtin.Equal
		}
		strict := comparison&builtin.Equal == 0
		bound.Lo, bound.Hi, bound.LoStrict, bound.HiStrict = vector.Null, vector.Null, strict, strict
		if comparison&builtin.Less == 0 {
			bound.Lo = value
		}
		if comparison&builtin.Greater == 0 {
			bound.Hi = value
		}
	}
	return true, nil
}

func (b builder) scan(n *plan.Scan) Operator {
	a := b.access(n.Access)
	byKey := n.ByRow()
	columns := slices.Clone(n.Stored)
	var bounds bounder
	for _, bound := range n.Bounds {
		at := schema.Find(columns, bound.Stored.ID)
		if at < 0 {
			at, columns = len(columns), append(columns, bound.Stored)
		}
		if a.ordered && !byKey && at >= len(n.Cols) {
			at++ // The key comes first.
		}
		bounds.values, bounds.comparisons = append(bounds.values, b.compiler.Over(nil).Compile(bound.Value)), append(bounds.comparisons, bound.Comparison)
		bounds.bounds, bounds.filters = append(bounds.bounds, segment.Bound{Column: at}), append(bounds.filters, b.keyFilter(bound.Among))
	}
	if !byKey {
		s := &tableScan{b.newSpanReader(n.Table.Storage, columns, len(n.Cols), a, bounds.bounds), bounds, b, n}
		s.addSieves()
		return s
	}
	f := &fetch{
		Program: b.Program, access: a, bounder: bounds, rows: kv.NewLookup(n.Table.Storage, columns), all: vector.NewBatch(schema.Kinds(columns)),
	}
	f.out.Cols = f.all.Cols[:len(n.Cols)]
	if index := n.Access.Key.Index; !index.Primary {
		entry := catalog.IndexSchema(index).Columns
		if f.entries = vector.NewBatch(schema.Kinds(entry)); a.point {
			f.unique = kv.NewLookup(index.Storage, entry)
		} else {
			f.index = b.newSpanReader(index.Storage, entry, 1, a, nil)
		}
	}
	return f
}

// A tableScan reads a table column by column.
type tableScan struct {
	*spanReader
	bounder bounder
	builder builder
	node    *plan.Scan
}

// addSieves makes the reader test each condition as soon as it has decoded the columns of that one.
func (s *tableScan) addSieves() {
	layout := slices.Concat(s.node.Cols, s.node.Tested)
	for _, test := range s.node.Tests {
		sieve := kv.Sieve{Select: new(s.builder.compiler.Over(layout).Predicate([]*plan.Expr{test})).Select}
		for id := range test.Refs().All() {
			if at := slices.Index(layout, id); at >= 0 {
				sieve.Columns = append(sieve.Columns, at)
			}
		}
		reader := s.reader.(*kv.Reader)
		reader.Sieves = append(reader.Sieves, sieve)
	}
}

func (s *tableScan) Open() error {
	s.reading = false
	if possible, err := s.bounder.eval(); !possible {
		return err
	}
	if err := s.access.start(); err != nil {
		return err
	}
	return s.advance()
}

func (s *tableScan) ways() (int, error) {
	if !s.reading || s.access.ordered || s.access.anyOf != nil || s.scan.Rows() < s.ParallelRows || !parallelSafe(s.node.Tests...) {
		return 1, nil
	}
	return s.scan.Morsels(), nil
}

func (s *tableScan) split() Operator {
	r := &spanReader{Program: s.Program, wanted: s.wanted, reading: true, reader: kv.NewReader(s.columns, s.wanted)}
	r.reader.Attach(&s.scan)
	split := &tableScan{spanReader: r, builder: s.builder, node: s.node}
	split.addSieves()
	return split
}
