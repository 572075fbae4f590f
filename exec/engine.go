// Package exec is the one door to a database: an Engine holds the store, and a Session runs one client's statements.
// Front ends decode a request, call a session, and encode what it sends to their Client.
//
// Invariants:
//  1. A statement is bound against the newest catalog and its own transaction's changes, and runs only once it holds its
//     table locks and that catalog has not changed beneath them.
//  2. A statement that may run again shows the client nothing until it has finished.
//  3. Every error that a session returns is a *pgerror.Error, and has already aborted the transaction and released its locks.
//  4. One goroutine uses a session at a time. Others may only cancel or terminate it.
package exec

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/tarn/tarn/exec/advisory"
	"github.com/tarn/tarn/exec/notify"
	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/exec/pgcatalog"
	"github.com/tarn/tarn/exec/sequence"
	"github.com/tarn/tarn/exec/settings"
	"github.com/tarn/tarn/exec/statistics"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin/library"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/ddl"
)

// The database and the superuser of a new data folder.
const (
	DefaultDatabase = "postgres"
	DefaultUser     = "postgres"
)

// Options configure an engine. Zero values take defaults; the sizes change speed and memory, never an answer.
type Options struct {
	Store kv.Options
	// BatchRows, Workers and ParallelRows are as in operator.Config.
	BatchRows, Workers, ParallelRows int
	// MemoryBytes, unless zero, is divided between the cache of columns, the rows that statements hold, and writes.
	MemoryBytes int64
	// SpillBytes is how much of that statements hold before they spill to disk. By default it is half of their share.
	SpillBytes int64
	// Magnification makes tables seem so many times larger to the optimizer, so that small ones get the plans of large.
	Magnification float64
	// Isolation is the default_transaction_isolation of sessions for which neither the database nor the client sets one.
	Isolation string
}

// divideMemory leaves a fifth for hot rows, transactions' writes and the garbage collector.
func (o *Options) divideMemory() *operator.Budget {
	const mostHotBytes, mostTxnBytes = 32 << 20, 64 << 20
	o.Store.CacheBytes = o.MemoryBytes / 10 * 3
	o.Store.HotBytes = cmp.Or(o.Store.HotBytes, min(o.MemoryBytes/64, mostHotBytes))
	o.Store.TxnBytes = cmp.Or(o.Store.TxnBytes, int(min(o.MemoryBytes/40, mostTxnBytes)))
	return &operator.Budget{LimitBytes: o.MemoryBytes / 2, SpillBytes: cmp.Or(o.SpillBytes, o.MemoryBytes/4)}
}

// An Engine is an open data folder and its sessions.
type Engine struct {
	options   Options
	store     *kv.Store
	sequences *sequence.Counters
	budget    *operator.Budget
	samples   statistics.Samples

	notifications notify.Hub
	exports       exports

	mu       sync.Mutex
	sessions map[int32]*Session
	lastPID  int32
	closed   bool
	open     sync.WaitGroup // Counts the sessions.
}

var builtins = sync.OnceValue(func() *library.Library {
	return library.New(pgcatalog.Funcs(), sequence.Funcs(), advisory.Funcs(), notify.Funcs(), snapshotFuncs(), cursorFuncs(), signalFuncs())
})

// Open opens a data folder, making it if need be.
func Open(dir string, options Options) (*Engine, error) {
	if options.Isolation != "" {
		if _, _, err := settings.Check("default_transaction_isolation", []string{options.Isolation}); err != nil {
			return nil, err
		}
	}
	options.Store.Catalog = catalog.New()
	options.BatchRows = cmp.Or(options.BatchRows, vector.BatchRows)
	options.Workers = cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
	options.ParallelRows = cmp.Or(options.ParallelRows, 50_000)
	options.Magnification = cmp.Or(options.Magnification, 1)
	var budget *operator.Budget
	if options.MemoryBytes > 0 {
		budget = options.divideMemory()
	}
	store, err := kv.Open(dir, options.Store)
	if err != nil {
		return nil, err
	}
	e := &Engine{options: options, store: store, budget: budget, sequences: sequence.NewCounters(store), sessions: map[int32]*Session{}}
	if err := e.prepareCatalog(); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return e, nil
}

// prepareCatalog gives a new folder its database, and drops the temporary tables that a crash left behind.
func (e *Engine) prepareCatalog() error {
	s, err := e.newSession(Login{User: DefaultUser}, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	c := e.catalog()
	if len(c.Databases()) == 0 {
		return s.defineAlone(func(h ddl.Host) error { return ddl.CreateDatabase(h, DefaultDatabase) })
	}
	for _, database := range c.Databases() {
		for _, schema := range c.Schemas(database.OID) {
			if schema.Temporary {
				err = errors.Join(err, s.defineAlone(func(h ddl.Host) error { return ddl.DropSchema(h, schema) }))
			}
		}
	}
	return err
}

// Close ends all sessions, waits for their front ends to close them, and closes the folder.
func (e *Engine) Close() error {
	e.mu.Lock()
	e.closed = true
	for _, s := range e.sessions {
		s.Terminate()
	}
	e.mu.Unlock()
	e.open.Wait()
	return errors.Join(e.sequences.Close(e.catalog()), e.store.Close())
}

func (e *Engine) catalog() *catalog.Catalog { return e.store.Catalog().(*catalog.Catalog) }

// Stats describes the running store.
func (e *Engine) Stats() kv.Stats { return e.store.Stats() }

// Checkpoint moves every committed row into Parquet, and returns how many were not there yet.
func (e *Engine) Checkpoint(ctx context.Context) (rows int64, err error) {
	if rows, err = e.store.Checkpoint(ctx); err != nil {
		return 0, userError(err)
	}
	return rows, nil
}
