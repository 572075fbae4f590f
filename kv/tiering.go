package kv

import (
	"context"
	"math/bits"
	"slices"
	"time"
)

const (
	maintenanceInterval = time.Second
	// diskReserveBytes is kept free for the log and for tiering, since a failed write to the log ends the process.
	diskReserveBytes = 128 << 20
	// mergeWidth is how many runs of one size class are merged into one of the next.
	mergeWidth = 4
)

func (s *Store) requestTiering() {
	select {
	case s.tierSoon <- struct{}{}:
	default:
	}
}

// maintain tiers, merges and removes unused files until ctx ends.
func (s *Store) maintain(ctx context.Context) {
	ticker := time.NewTicker(maintenanceInterval)
	defer ticker.Stop()
	for wake := s.tierSoon; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if usage, err := s.options.FS.GetDiskUsage(s.dir); err == nil {
				s.diskFull.Store(usage.AvailBytes < diskReserveBytes)
			}
		case <-wake:
		}
		wake = s.tierSoon
		if _, err := s.settle(ctx, false); err != nil && ctx.Err() == nil {
			s.options.Log.Error("tiering failed", "error", err)
			wake = nil // Try again on the next tick, not on every commit.
		}
	}
}

// Checkpoint moves every committed row into Parquet, and rewrites the tables' files that hold dead rows, so that an
// outside reader finds just the tables' rows in them. It returns how many rows were hot.
func (s *Store) Checkpoint(ctx context.Context) (rows int64, err error) { return s.settle(ctx, true) }

// settle rewrites what needs it in every table.
func (s *Store) settle(ctx context.Context, everything bool) (rows int64, err error) {
	s.rewriting.Lock()
	defer s.rewriting.Unlock()
	defer s.removeObsoleteFiles()
	tables := s.current.Load().tables
	var hotBytes int64
	for _, t := range tables {
		hotBytes += t.active().bytes.Load()
	}
	// Many busy tables share the memory that a few may take.
	threshold := s.options.HotBytes
	if hotBytes > 8*threshold {
		threshold /= 16
	}
	for id, t := range tables {
		g := t.active()
		age := time.Duration(timeNow()-g.firstWrite.Load()) * time.Microsecond
		bytes := g.bytes.Load()
		freeze := bytes > 0 && (everything || bytes >= threshold || age >= s.options.HotAge || g.slowsScans())
		purge := everything && !t.schema.Index
		for again := freeze || len(t.hot) > 1 || len(s.partsToRewrite(t, purge)) > 0; again; freeze, purge = false, false {
			moved, tableErr := s.rewrite(ctx, id, freeze, purge)
			rows += moved
			if tableErr != nil {
				err = tableErr // The other tables still get their turn.
				break
			}
			again = !everything && len(s.partsToRewrite(s.current.Load().table(id), false)) > 0
		}
	}
	return rows, err
}

// partsToRewrite picks the parts that are a third dead, or with purge that have any dead row, and those that should
// be merged so that a lookup has few to search.
func (s *Store) partsToRewrite(t *table, purge bool) []*part {
	runRows := map[uint64]int64{}
	for _, p := range t.parts {
		runRows[p.Run] += p.liveRows()
	}
	// A size class spans a factor of mergeWidth, so a row is rewritten once for each such factor that its table grows.
	class := func(p *part) int { return bits.Len64(uint64(runRows[p.Run])) / 2 }
	crowded := map[int]map[uint64]bool{}
	mergeable := func(i int) bool {
		p := t.parts[i]
		span := p.span()
		return p.liveRows() < int64(s.options.SegmentRows/mergeWidth) ||
			slices.ContainsFunc(t.parts, func(q *part) bool { return q != p && q.overlaps(span) && class(q) == class(p) })
	}
	candidates := make([]bool, len(t.parts))
	for i, p := range t.parts {
		if candidates[i] = mergeable(i); candidates[i] {
			if crowded[class(p)] == nil {
				crowded[class(p)] = map[uint64]bool{}
			}
			crowded[class(p)][p.Run] = true
		}
	}
	var picked []*part
	for i, p := range t.parts {
		dead := p.deadRows.Load()
		if 3*dead > int64(p.Rows) || purge && dead > 0 || candidates[i] && len(crowded[class(p)]) >= mergeWidth {
			picked = append(picked, p)
		}
	}
	return picked
}
