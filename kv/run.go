package kv

import (
	"sync"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/segment"
)

// A run is a layer on disk: the keys that it hides, and its new rows. Either may be nil. A commit installs the
// file of new rows as it is.
type run struct {
	kills, puts *part

	mu      sync.Mutex
	victims map[*part]RowSet
}

func (r *run) span() codec.Span {
	switch {
	case r.kills == nil:
		return r.puts.span()
	case r.puts == nil:
		return r.kills.span()
	}
	return spanOf(min(r.kills.FirstKey(), r.puts.FirstKey()), max(r.kills.LastKey(), r.puts.LastKey()))
}

// victimsIn returns the rows of p whose keys r hides. The caller must not change them.
func (r *run) victimsIn(p *part) (RowSet, error) {
	if r.kills == nil || !p.overlaps(r.kills.span()) {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if known, ok := r.victims[p]; ok {
		return known, nil
	}
	victims := make(RowSet, len(p.Blocks))
	if err := p.FindAll(r.kills.Segment, func(pos segment.Pos) { victims.add(p, pos) }); err != nil {
		return nil, err
	}
	if r.victims == nil {
		r.victims = map[*part]RowSet{}
	}
	r.victims[p] = victims
	return victims, nil
}
