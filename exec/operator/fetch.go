package operator

import (
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/radix"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
)

// A fetch reads rows one by one: by their keys, or by those that an index holds.
type fetch struct {
	*Program
	access  *access
	bounder bounder
	rows    *kv.Lookup
	// At most one of these is set, for an index.
	unique  *kv.Lookup
	index   *spanReader
	entries *vector.Batch

	done bool
	all  *vector.Batch
	out  vector.Batch
	kept segment.Rows
}

func (f *fetch) Open() error {
	possible, err := f.bounder.eval()
	if f.done = !possible; f.done {
		return err
	}
	if err := f.access.start(); err != nil || f.index == nil {
		return err
	}
	return f.index.advance()
}

func (f *fetch) Next(want int) (_ *vector.Batch, err error) {
	for ; !f.done; want = min(2*want, f.BatchRows) {
		f.all.Reset(0)
		if f.index != nil {
			err = f.readSpans(want)
		} else {
			err = f.readPoints(want)
		}
		if err != nil {
			return nil, err
		}
		if f.out.Rows = f.kept.Within(f.bounder.bounds, f.all, f.out.Cols); f.out.Rows > 0 {
			return &f.out, nil
		}
	}
	return nil, nil
}

func (f *fetch) readSpans(want int) error {
	entries, err := f.index.Next(want)
	if f.done = entries == nil; f.done {
		return err
	}
	return f.readEntries(entries)
}

func (f *fetch) readEntries(entries *vector.Batch) error {
	keys := entries.Cols[0].Strings()
	if !f.access.ordered && len(keys) > 1 {
		keys, _ = radix.Keys(keys) // In the table's order, rows that are stored together are read together.
	}
	for _, key := range keys {
		if _, err := f.rows.Append(&f.view, codec.Bytes(key), f.all); err != nil {
			return err
		}
	}
	return nil
}

func (f *fetch) readPoints(want int) (err error) {
	lookup, out := f.rows, f.all
	if f.unique != nil {
		lookup, out = f.unique, f.entries
		out.Reset(0)
	}
	for out.Rows < want && err == nil && f.access.more() {
		_, err = lookup.Append(&f.view, f.access.nextPrefix(), out)
	}
	if f.done = !f.access.more(); err != nil || f.unique == nil {
		return err
	}
	return f.readEntries(f.entries)
}

func (f *fetch) close() {
	if f.index != nil {
		f.index.close()
	}
}
