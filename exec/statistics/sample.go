package statistics

import (
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/tarn/tarn/exec/hashtable"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
)

const (
	sampleMorsels = 8
	sampleRows    = 4096
	// runRows neighbours are taken together, which shows whether equal values lie together.
	runRows = 16
	// A sample lasts until its table's size has changed by sampleDrift, or for sampleAge, since updates change no size.
	sampleDrift = 0.2
	sampleAge   = 5 * time.Minute
	// cacheBytes bounds all samples together.
	cacheBytes = 64 << 20
)

// Samples holds the samples of all sessions. The zero value is ready to use.
type Samples struct {
	mu    sync.Mutex
	byKey map[string]*sample
	bytes int
}

// A sample is some rows of some columns. It is immutable.
type sample struct {
	rows *vector.Batch
	// They are spread over morsels with readRows of the table's.
	tableRows, readRows float64
	taken               time.Time
	distinct            func() float64
}

// of returns nil if no row can be read.
func (c *Samples) of(txn *kv.Txn, table kv.TableID, rows float64, columns []schema.Column) *sample {
	key := fmt.Append(nil, table)
	for _, column := range columns {
		key = fmt.Append(key, " ", column.ID)
	}
	c.mu.Lock()
	s := c.byKey[string(key)]
	c.mu.Unlock()
	if s != nil && math.Abs(rows-s.tableRows) <= sampleDrift*s.tableRows && time.Since(s.taken) < sampleAge {
		return s
	}
	s = &sample{tableRows: rows, taken: time.Now()}
	if s.take(txn, table, columns); s.rows.Rows == 0 {
		return nil
	}
	s.distinct = sync.OnceValue(s.estimateDistinct)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes += s.rows.Size(); c.byKey == nil || c.bytes > cacheBytes {
		c.byKey, c.bytes = map[string]*sample{}, s.rows.Size()
	}
	c.byKey[string(key)] = s
	return s
}

// take reads a few morsels, and keeps runs of rows at even steps through them.
func (s *sample) take(txn *kv.Txn, table kv.TableID, columns []schema.Column) {
	rows := vector.NewBatch(schema.Kinds(columns))
	var scan kv.Scan
	release, err := scan.Sample(txn, table, sampleMorsels)
	defer release()
	if s.rows, s.readRows = rows, float64(scan.Rows()); err != nil {
		return
	}
	reader := kv.NewReader(columns, len(columns))
	reader.Attach(&scan)
	step, next := max(scan.Rows()/sampleRows, 1)*runRows, 0
	for rows.Rows < 2*sampleRows {
		batch, err := reader.Next(vector.BatchRows)
		if batch == nil || err != nil {
			break
		}
		for ; next < batch.Rows; next += step {
			rows.AppendRange(batch, next, min(next+runRows, batch.Rows))
		}
		next -= batch.Rows
	}
}

// copy returns the rows for one goroutine's use: reading a coded vector decodes it in place.
func (s *sample) copy() *vector.Batch {
	rows := vector.NewBatch(s.rows.Kinds())
	rows.Append(s.rows)
	return rows
}

// estimateDistinct is the Duj1 estimator of Haas and Stokes. Equal neighbours count as one sighting, or a column that
// the table is ordered by would seem to have no more values than the sample shows. A value that fills several runs
// is one of few, which are missed only in the morsels that were not read.
func (s *sample) estimateDistinct() float64 {
	var table hashtable.Table
	ids := table.Insert(s.copy().Cols, s.rows.Rows)
	sightings, rows := make([]int, table.Len()), make([]int, table.Len())
	for i, id := range ids {
		if rows[id]++; i == 0 || id != ids[i-1] {
			sightings[id]++
		}
	}
	var seen, once, long float64
	for id, n := range sightings {
		if seen += float64(n); n == 1 && rows[id] > runRows {
			long++
		} else if n == 1 {
			once++
		}
	}
	sampled := min(1, float64(s.rows.Rows)/s.tableRows)
	return seen*float64(table.Len())/(seen-once+once*sampled) + long*max(s.tableRows/max(s.readRows, 1)-1, 0)
}
