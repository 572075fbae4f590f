package kv

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
)

// A Scan is the rows of one span of a table, cut into morsels that its Readers take in turn.
// It is the segments minus their dead rows, plus the hot rows, plus the transaction's own.
type Scan struct {
	commit, write uint64
	own           *overlay
	span          codec.Span
	bounds        []segment.Bound
	reverse       bool

	morsels []morsel
	taken   atomic.Int64
}

// A morsel is some rows of one block of a part, or else a generation, or else the transaction's rows in memory.
type morsel struct {
	part            *part
	block, from, to int
	generation      *generation
	// firstRun is the first of the transaction's runs that lies above the morsel.
	firstRun int
}

// Start plans a scan of the rows in span that lie within all bounds. It keeps bounds until the next Start.
func (s *Scan) Start(v *View, id TableID, span codec.Span, bounds []segment.Bound) error {
	v.noteRead(id, span, false)
	t := v.snapshot.table(id)
	if span == (codec.Span{}) && t != noTable {
		if t.active().scans.Add(1); t.active().slowsScans() {
			v.txn.store.requestTiering()
		}
	}
	return s.start(v, id, t.parts, t.hot, span, bounds)
}

func (s *Scan) start(v *View, id TableID, parts []*part, hot []*generation, span codec.Span, bounds []segment.Bound) error {
	s.commit, s.write, s.own, s.span, s.bounds = v.snapshot.Commit, v.mark.write, v.overlay(id), span, bounds
	s.Stop()
	for _, p := range parts {
		if err := s.addPart(p, 0); err != nil {
			return err
		}
	}
	for _, g := range hot {
		if g.bytes.Load() > 0 {
			s.morsels = append(s.morsels, morsel{generation: g})
		}
	}
	if s.own == nil {
		return nil
	}
	for i, r := range s.own.runs {
		if r.puts != nil {
			if err := s.addPart(r.puts, i+1); err != nil {
				return err
			}
		}
	}
	s.morsels = append(s.morsels, morsel{})
	return nil
}

// FirstThingsFirst orders the blocks so that a cutoff on a column tightens soon, and rules the later ones out unread.
func (s *Scan) FirstThingsFirst(column schema.ColumnID, cutoff *segment.Cutoff) {
	promise := func(m morsel) string {
		if m.part != nil {
			if at, ok := m.part.Locate(column); ok {
				return cutoff.Promise(&m.part.Blocks[m.block].Chunks[at])
			}
		}
		return ""
	}
	slices.SortStableFunc(s.morsels, func(a, b morsel) int {
		if cutoff.Descending {
			a, b = b, a
		}
		return strings.Compare(promise(a), promise(b))
	})
}

// Stop lets go of the table's rows.
func (s *Scan) Stop() {
	clear(s.morsels)
	s.morsels = s.morsels[:0]
	s.taken.Store(0)
}

func (s *Scan) addPart(p *part, firstRun int) error {
	if !p.overlaps(s.span) {
		return nil
	}
	start, _, err := p.Seek(s.span.Lo)
	end := p.End()
	if err == nil && s.span.Hi != "" {
		end, _, err = p.Seek(s.span.Hi)
	}
	for block := start.Block(); err == nil && segment.At(block, 0) < end; block++ {
		first := segment.At(block, 0)
		from, to := int(max(start, first)-first), min(int(end-first), p.Blocks[block].Rows)
		if from < to {
			s.morsels = append(s.morsels, morsel{part: p, block: block, from: from, to: to, firstRun: firstRun})
		}
	}
	return err
}

// Morsels is the most readers that the scan can keep busy.
func (s *Scan) Morsels() int { return len(s.morsels) }

// Rows is about how many rows the scan reads, before its bounds.
func (s *Scan) Rows() (rows int) {
	for _, m := range s.morsels {
		if rows += m.to - m.from; m.generation != nil {
			rows += int(m.generation.live.Load())
		}
	}
	return rows
}

func (s *Scan) take() (morsel, bool) {
	if i := int(s.taken.Add(1)) - 1; i < len(s.morsels) {
		return s.morsels[i], true
	}
	return morsel{}, false
}

// hidden returns the rows of a morsel's block that the scan must skip, in the array of buf. It is empty if there are none.
func (s *Scan) hidden(m *morsel, buf bitmap) (bitmap, error) {
	buf = m.part.deadAsOf(m.block, m.from, m.to, s.commit, buf)
	if s.own == nil {
		return buf, nil
	}
	block := &m.part.Blocks[m.block]
	for _, r := range s.own.runs[m.firstRun:] {
		victims, err := r.victimsIn(m.part)
		if err != nil {
			return nil, err
		}
		if victims != nil {
			for i, word := range victims[m.block] {
				buf = buf.ensure(block.Rows)
				buf[i] |= word
			}
		}
	}
	for node := range s.own.memory.rows.Within(codec.Span{Lo: max(s.span.Lo, block.FirstKey), Hi: s.span.Hi}) {
		if node.Key > block.LastKey {
			break
		}
		if w := node.Value.asOf(s.write); w != nil && w.hides {
			if pos, found, err := m.part.Find(node.Key); err != nil {
				return nil, err
			} else if found {
				buf = buf.ensure(block.Rows)
				buf.set(pos.Row())
			}
		}
	}
	return buf, nil
}

// Sample is Start for a few morsels spread over the table, as a transaction sees it now. It counts as no read.
func (s *Scan) Sample(t *Txn, id TableID, morsels int) (release func(), err error) {
	v := t.OpenNewestView()
	table := v.snapshot.table(id)
	err = s.start(&v, id, table.parts, table.hot, codec.Span{}, nil)
	if n := len(s.morsels); n > morsels {
		for i := range morsels {
			s.morsels[i] = s.morsels[(2*i+1)*n/(2*morsels)]
		}
		s.morsels = s.morsels[:morsels]
	}
	return v.Close, err
}
