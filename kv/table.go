package kv

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
)

// newest, as a commit number, reads everything that the committer has applied, published or not.
const newest = math.MaxUint64

// A table is where one table's rows are in some snapshots. It is replaced, not changed, when that changes.
type table struct {
	id     TableID
	schema *schema.Table
	hot    []*generation // Oldest first. Only the last takes new rows.
	parts  []*part       // By first key.
	// lastCommit is the last that changed a row. All versions of the table share it.
	lastCommit *atomic.Uint64
}

// noTable is what a snapshot holds of a table made after it.
var noTable = &table{lastCommit: new(atomic.Uint64)}

func newTable(id TableID, s *schema.Table) *table {
	return &table{id: id, schema: s, hot: []*generation{newGeneration(0)}, lastCommit: new(atomic.Uint64)}
}

func (s *Snapshot) table(id TableID) *table {
	if t := s.tables[id]; t != nil {
		return t
	}
	return noTable
}

func (t *table) active() *generation { return t.hot[len(t.hot)-1] }

// freeze sends new rows to a new generation.
func (t *table) freeze(number uint64) {
	t.active().frozen = true
	t.hot = append(slices.Clip(t.hot), newGeneration(number))
}

func (t *table) hotRows() (rows int64) {
	for _, g := range t.hot {
		rows += g.live.Load()
	}
	return rows
}

// A place is where a row is: encoded in memory, or at a position in a part. The zero place is no row.
type place struct {
	row   string
	stamp schema.Stamp
	part  *part
	pos   segment.Pos
	// For a hot row:
	generation *generation
	version    *version
}

func (p *place) found() bool { return p.row != "" || p.part != nil }

// find returns the row that has this key as of a commit.
func (t *table) find(key string, commit uint64) (place, error) {
	for _, g := range slices.Backward(t.hot) {
		if node := g.rows.Find(key); node != nil {
			if v := node.Value.at(commit); v != nil {
				return place{row: v.row, stamp: v.stamp, generation: g, version: v}, nil
			}
		}
	}
	for _, p := range t.parts {
		if p.FirstKey() > key {
			break
		}
		pos, found, err := p.Find(key)
		if err != nil {
			return place{}, err
		}
		if found && !p.isDead(pos, commit) {
			return place{part: p, pos: pos}, nil
		}
	}
	return place{}, nil
}

// writtenAfter reports whether a later commit than the given one wrote the row.
func (p *place) writtenAfter(commit uint64) (bool, error) {
	if p.part == nil {
		return p.stamp.Commit > commit, nil
	}
	if p.part.Newest <= commit {
		return false, nil
	}
	var version vector.Vector
	version.Reset(1)
	err := p.part.read(p.pos, &schema.SystemColumns[schema.Version-schema.RowID], &version, 0)
	return uint64(version.Get(0).Int) > commit, err
}

// mayHold reports whether t has, or had, any key in the span.
func (t *table) mayHold(span codec.Span) bool {
	return slices.ContainsFunc(t.parts, func(p *part) bool { return p.overlaps(span) }) ||
		slices.ContainsFunc(t.hot, func(g *generation) bool {
			for range g.rows.Within(span) {
				return true
			}
			return false
		})
}
