package kv

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/random"
)

// contents spells out all that a store holds. Its catalog names its ledgers.
func contents(t *testing.T, s *Store) string {
	txn := s.NewTxn(0)
	defer txn.Rollback()
	txn.StartStatement()
	v := txn.OpenView()
	defer v.Close()
	var text strings.Builder
	fmt.Fprintln(&text, "commit", v.snapshot.Commit, "tables", len(v.snapshot.tables))
	for _, name := range slices.Sorted(maps.Keys(v.snapshot.Catalog.(mapCatalog))) {
		id, _ := strconv.Atoi(name)
		require.LessOrEqual(t, uint64(id), s.lastID.Load())
		rows, err := ledger(id).read(&v, 0, 1000)
		require.NoError(t, err)
		fmt.Fprintln(&text, name, strings.Join(show(keyed(ledgerSchema), rows), "\n"))
		for _, r := range rows {
			require.LessOrEqual(t, uint64(r[2].Int), s.lastRowID.Load())
		}
	}
	return text.String()
}

// A powerLoss is the disk as it might be found, had the power failed just before some write.
type powerLoss struct {
	fs    *vfs.MemFS
	op    errorfs.Op
	acked int // Transactions that had returned.
}

// runLedgers commits small and big writes to tables that come and go, and calls done after each transaction.
func runLedgers(t *testing.T, rng *rand.Rand, s *Store, done func()) {
	var ledgers []ledger
	txn := s.NewTxn(1)
	for step := range 40 {
		if step%12 == 0 || step == 1 {
			id := s.NewID()
			ledgers = append(ledgers, ledger(id))
			txn.DefineTable(TableID(id), ledgerSchema)
			txn.ChangeCatalog(CatalogChange{fmt.Sprint(id), []byte{1}})
		} else if step%12 == 11 {
			txn.DefineTable(TableID(ledgers[0]), nil)
			txn.ChangeCatalog(CatalogChange{Key: fmt.Sprint(ledgers[0])})
			ledgers = ledgers[1:]
		}
		for range 2 {
			l, from := random.Pick(rng, ledgers...), rng.Int64N(30)
			to := from + random.Pick[int64](rng, 1, 3, 3, 12)
			require.NoError(t, errors.Join(l.close(txn, from, to+1), l.open(txn, from, to, 1), l.add(txn, from/2, from/2+to-from, 1)))
		}
		require.NoError(t, txn.Commit())
		if done(); step%7 == 6 {
			checkpoint(t, s)
		}
	}
}

func TestPowerLoss(t *testing.T) {
	random.Run(t, 3, func(t *testing.T, rng *rand.Rand) {
		var mu sync.Mutex
		var losses []powerLoss
		var acked int
		disk, chance := vfs.NewCrashableMem(), rand.New(rand.NewPCG(rng.Uint64(), 0))
		options := Options{BlockRows: 8, SegmentRows: 32, BulkRows: 10, HotBytes: 2000}
		options.FS = errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
			mu.Lock()
			defer mu.Unlock()
			if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpFileClose && !strings.Contains(op.Path, scratchDir) {
				kept := vfs.CrashCloneCfg{UnsyncedDataPercent: random.Pick(chance, 0, 50, 100), RNG: chance}
				losses = append(losses, powerLoss{disk.CrashClone(kept), op, acked})
			}
			return nil
		}))
		s, err := Open(testDir, testOptions(t, options))
		require.NoError(t, err)
		states := []string{contents(t, s)}
		runLedgers(t, rng, s, func() {
			mu.Lock()
			acked++
			mu.Unlock()
			states = append(states, contents(t, s))
		})
		require.NoError(t, s.Close())

		t.Log(len(losses), "power losses")
		for i, loss := range losses {
			options.FS = loss.fs
			s, err := Open(testDir, testOptions(t, options))
			require.NoError(t, err, "loss %d, at %+v", i, loss.op)
			require.Contains(t, states[loss.acked:min(loss.acked+2, len(states))], contents(t, s), "loss %d, at %+v", i, loss.op)
			requireNoStrayFiles(t, s)
			require.NoError(t, s.Close())
			losses[i].fs = nil
		}
	})
}

// TestFailedSegmentIO fails some of the reads and writes of segments. Each transaction must then happen whole or not at all.
func TestFailedSegmentIO(t *testing.T) {
	random.Run(t, 3, func(t *testing.T, rng *rand.Rand) {
		var mu sync.Mutex
		chance := rand.New(rand.NewPCG(rng.Uint64(), 0))
		faults := &errorfs.Toggle{Injector: errorfs.InjectorFunc(func(op errorfs.Op) error {
			mu.Lock()
			defer mu.Unlock()
			if !strings.Contains(op.Path, pebbleDir) && op.Kind != errorfs.OpRemove && op.Kind != errorfs.OpList && chance.IntN(60) == 0 {
				return errorfs.ErrInjected
			}
			return nil
		})}
		options := busyOptions(rng)
		options.FS, options.CacheBytes, options.Log = errorfs.Wrap(vfs.NewMem(), faults), 8000, slog.New(slog.DiscardHandler)
		s := openStore(t, options)
		l, txn := newLedger(t, s, 40, 0), s.NewTxn(1)
		defer txn.Rollback()
		var want int64
		faults.On()
		for range 200 {
			from, width := rng.Int64N(30), random.Pick[int64](rng, 1, 4, 10)
			err := l.add(txn, from, from+width, 1)
			if err == nil {
				err = txn.Commit()
			}
			if txn.Rollback(); err == nil {
				want += width
			} else {
				require.ErrorIs(t, err, errorfs.ErrInjected)
			}
		}
		s.rewriting.Lock()
		faults.Off()
		s.rewriting.Unlock()
		checkpoint(t, s)
		requireNoStrayFiles(t, s)
		requireSum(t, l, txn, 0, 40, 40, want)
	})
}
