// Package segment writes and reads the immutable Parquet files that hold settled rows.
//
// Invariants:
//  1. A segment's rows are in key order. A block, which is a Parquet row group, holds at most BlockRows of them.
//  2. Every value comes back exactly. One that its Parquet type cannot hold is NULL in the file and kept in the Meta.
//  3. Every byte read is first checked against the Meta's checksums.
//  4. A decoded Column is immutable and owned by the collector, so eviction from the cache never affects a reader.
package segment

import (
	"fmt"
	"sort"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/kv/schema"
)

// BlockRows is the most rows in a block.
const BlockRows = 1 << 16

// A Pos is a row's place in its segment: its block, and its row within the block.
type Pos uint32

// At returns the position of a row. The row after a block's last is a valid end for a range.
func At(block, row int) Pos { return Pos(block*BlockRows + row) }

// Block is the number of p's block.
func (p Pos) Block() int { return int(p / BlockRows) }

// Row is p's row within its block.
func (p Pos) Row() int { return int(p % BlockRows) }

// Meta is what the store keeps about a segment outside its file.
type Meta struct {
	Rows  int
	Bytes int64
	// Columns are those in the file, in its order.
	Columns []schema.Column
	// Key lists the columns that make up the key. If it is empty, the file has a key column.
	Key       []schema.ColumnID
	Blocks    []Block
	Checksums []uint32
}

// A Block describes one row group.
type Block struct {
	Rows              int
	FirstKey, LastKey string
	Chunks            []Chunk
	// A Bloom filter of its keys lies in the file, where no Parquet reader looks. It is left out where a search is as quick.
	FilterOffset, FilterBytes int64
}

// A Chunk describes one column of one block.
type Chunk struct {
	Nulls int
	// Min and Max are keys that bound the values. An empty Max is no bound.
	Min, Max   string
	Exceptions []Exception
	// Packable means that the file's integers are the values, or their coefficients, but for a shift, and have this range.
	Packable        bool
	Least, Greatest int64
}

// An Exception is a value that the file holds as NULL.
type Exception struct {
	Row   int
	Value string
}

// A DamagedError reports a file that is missing or does not hold what was written.
type DamagedError struct {
	Path string
	Err  error
}

func (e *DamagedError) Error() string { return fmt.Sprintf("cannot read %s: %v", e.Path, e.Err) }

func (e *DamagedError) Unwrap() error { return e.Err }

// A Segment is an open file. It holds no descriptor, and any number of goroutines may read it.
type Segment struct {
	*Meta
	Path string

	fs    vfs.FS
	cache *Cache
	slots []slot // For each block: one per column, and then those that are derived.
	// intKey is the position of the key's column if the key is one integer, and otherwise -1.
	intKey int

	footerMu sync.Mutex
	footer   *parquet.File
}

// Open returns the segment that meta describes. It reads nothing yet.
func Open(fs vfs.FS, cache *Cache, path string, meta *Meta) *Segment {
	return &Segment{
		Meta: meta, Path: path, fs: fs, cache: cache,
		slots: make([]slot, len(meta.Blocks)*(len(meta.Columns)+derived)), intKey: meta.intKeyColumn(),
	}
}

// Column returns the decoded values of one block, for a position in s.Columns.
func (s *Segment) Column(block, column int) (*Column, error) {
	slot := s.slot(block, column)
	if c := slot.get(); c != nil {
		return c, nil
	}
	return s.cache.load(slot, func() (c *Column, err error) {
		switch column - len(s.Columns) {
		case joinedKeys:
			return s.buildKeys(block)
		case keyIndex:
			return s.buildIndex(block)
		case keyFilter:
			c, err = s.readFilter(block)
		default:
			c, err = s.decode(block, column)
		}
		if err != nil {
			return nil, &DamagedError{s.Path, err}
		}
		return c, nil
	})
}

// What the cache holds of a block besides its columns.
const (
	joinedKeys = iota
	keyIndex
	keyFilter
	derived
)

func (s *Segment) slot(block, column int) *slot {
	return &s.slots[block*(len(s.Columns)+derived)+column]
}

// Evict drops the segment's columns from the cache.
func (s *Segment) Evict() { s.cache.evict(s.slots) }

func (s *Segment) parquetFile() (_ *parquet.File, err error) {
	s.footerMu.Lock()
	defer s.footerMu.Unlock()
	if s.footer == nil {
		s.footer, err = parquet.OpenFile(checkedFile{s}, s.Bytes,
			parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.SkipMagicBytes(true))
	}
	return s.footer, err
}

// Locate returns the position in s.Columns of the column with this id, if the file has it.
func (s *Segment) Locate(id schema.ColumnID) (column int, ok bool) {
	// Unless some have been dropped, a table's columns count from 1, and the system's come last.
	for _, guess := range [...]int{int(id) - 1, len(s.Columns) - 1 - int(s.Columns[len(s.Columns)-1].ID-id)} {
		if uint(guess) < uint(len(s.Columns)) && s.Columns[guess].ID == id {
			return guess, true
		}
	}
	column = sort.Search(len(s.Columns), func(i int) bool { return s.Columns[i].ID >= id })
	return column, column < len(s.Columns) && s.Columns[column].ID == id
}
