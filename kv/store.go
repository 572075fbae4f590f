// Package kv stores versioned rows by key: recent ones in Pebble, settled ones in Parquet. It knows no SQL.
//
// A secondary index is a table like any other, so one mechanism gives both their snapshots, locks and big writes.
// Pebble is read only at start: reads use a mirror of its rows in memory.
//
// Invariants:
//  1. A commit becomes visible all at once, and only after it is durable.
//  2. In any snapshot a key is live in at most one place: one generation of hot rows, or one segment.
//  3. Tiering and merging change no answer and cause no conflict.
//  4. A file and its directory are synced before Pebble names the file, and it is deleted only when no snapshot holds it.
//  5. Only the committer changes shared state, and only after the last step that can fail.
//  6. All file access goes through Options.FS, so one simulated crash covers both tiers.
package kv

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/segment"
)

// TableID identifies a stored table or index.
type TableID uint64

// A Catalog is the caller's immutable description of its tables. The store keeps its entries in the same commits as
// the rows, and carries it in each snapshot.
type Catalog interface {
	Apply(changes []CatalogChange) (Catalog, error)
}

// A CatalogChange sets one entry of the catalog, or with a nil Value removes it.
type CatalogChange struct {
	Key   string
	Value []byte
}

// Options configure a store. Zero values take defaults; the sizes change speed and memory, never an answer.
type Options struct {
	FS vfs.FS
	// Catalog is the empty catalog.
	Catalog Catalog
	Log     *slog.Logger
	// Fatal ends the process after a failed write to the log, when memory and disk may disagree. It must not return.
	Fatal func(error)

	CacheBytes int64 // Of decoded columns.
	// A table's hot rows are tiered once they take HotBytes, or the oldest is HotAge old.
	HotBytes int64
	HotAge   time.Duration
	// BlockRows and SegmentRows bound a Parquet row group and file.
	BlockRows, SegmentRows int
	// BulkRows is the size from which a write goes straight to a segment.
	BulkRows int
	// TxnBytes is how much of its writes a transaction keeps in memory. A big write is cut into runs of twice as much.
	TxnBytes int
}

func (o Options) withDefaults() Options {
	o.FS = cmp.Or(o.FS, vfs.Default)
	o.Log = cmp.Or(o.Log, slog.Default())
	if o.Fatal == nil {
		o.Fatal = func(err error) { panic(err) }
	}
	o.CacheBytes = cmp.Or(o.CacheBytes, 2<<30)
	o.HotBytes = cmp.Or(o.HotBytes, 32<<20)
	o.HotAge = cmp.Or(o.HotAge, time.Minute)
	o.BlockRows = min(cmp.Or(o.BlockRows, segment.BlockRows), segment.BlockRows)
	o.SegmentRows = cmp.Or(o.SegmentRows, 16*segment.BlockRows)
	o.BulkRows = cmp.Or(o.BulkRows, 1<<14)
	o.TxnBytes = cmp.Or(o.TxnBytes, 64<<20)
	return o
}

// A Store is an open data folder.
type Store struct {
	options Options
	dir     string
	dirLock io.Closer
	db      *pebble.DB
	cache   *segment.Cache
	locks   lock.Manager

	current   atomic.Pointer[Snapshot]
	committer committer
	history   history
	retention retention

	lastID, lastRowID, lastFile atomic.Uint64
	diskFull                    atomic.Bool
	txnBytes                    atomic.Int64 // Of the writes that all but small transactions hold in memory.

	directories sync.Mutex // Held while a table's directory is made or removed.
	rewriting   sync.Mutex // One rewrite runs at a time, so that no two share a source.
	tierSoon    chan struct{}
	stop        context.CancelFunc
	stopped     sync.WaitGroup
}

// Open opens the data folder dir, making it if need be.
func Open(dir string, options Options) (*Store, error) {
	s := &Store{options: options.withDefaults(), dir: dir, tierSoon: make(chan struct{}, 1)}
	s.cache = segment.NewCache(s.options.CacheBytes)
	if err := s.openFolder(); err != nil {
		return nil, err
	}
	if err := s.recover(); err != nil {
		return nil, errors.Join(err, s.db.Close(), s.dirLock.Close())
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.stopped.Go(func() { s.maintain(ctx) })
	return s, nil
}

// Close stops background work and closes the folder. All transactions must have ended.
func (s *Store) Close() error {
	s.stop()
	s.stopped.Wait()
	s.removeObsoleteFiles()
	return errors.Join(s.db.Close(), s.dirLock.Close())
}

// FirstID is the least number that NewIDs returns.
const FirstID = 16384

// NewID returns a number that no committed table or catalog entry has used.
func (s *Store) NewID() uint64 { return s.NewIDs(1) }

// NewIDs is NewID for n consecutive numbers. It returns the first.
func (s *Store) NewIDs(n int) uint64 { return s.lastID.Add(uint64(n)) - uint64(n) + 1 }

// NewRowIDs reserves n consecutive row ids and returns the first.
func (s *Store) NewRowIDs(n int) int64 { return int64(s.lastRowID.Add(uint64(n))) - int64(n) + 1 }

// Catalog returns the newest committed catalog.
func (s *Store) Catalog() Catalog { return s.current.Load().Catalog }

// Stats describes a running store.
type Stats struct {
	Commit uint64
	// Commits counts those since the store was opened, and the percentiles are over the most recent of them.
	Commits              uint64
	CommitP50, CommitP95 time.Duration
	HotRows              int64
	Format               int
}

// Stats returns the store's position and health.
func (s *Store) Stats() Stats {
	snapshot := s.current.Load()
	stats := s.committer.stats()
	stats.Commit, stats.Format = snapshot.Commit, Format
	for _, t := range snapshot.tables {
		if !t.schema.Index {
			stats.HotRows += t.hotRows()
		}
	}
	return stats
}
