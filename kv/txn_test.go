package kv

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/kv/schema"
)

// onEveryPath runs a script of two transactions with writes kept in memory, spilled, and made big.
func onEveryPath(t *testing.T, script func(t *testing.T, s *Store, l ledger, a, b *Txn)) {
	for name, options := range map[string]Options{"memory": {}, "spilled": {TxnBytes: 250}, "bulk": {BulkRows: 1}} {
		t.Run(name, func(t *testing.T) {
			s := openStore(t, options)
			a, b := s.NewTxn(1), s.NewTxn(2)
			a.Isolation, b.Isolation = SnapshotIsolation, SnapshotIsolation
			script(t, s, newLedger(t, s, 4, 100), a, b)
			a.Rollback()
			b.Rollback()
			requireNoStrayFiles(t, s)
		})
	}
}

func requireSum(t *testing.T, l ledger, txn *Txn, from, to int64, wantRows int, wantTotal int64) {
	t.Helper()
	n, total, err := l.sum(txn, from, to)
	require.Equal(t, []any{wantRows, wantTotal, nil}, []any{n, total, err})
}

func commitAfter(t *testing.T, txn *Txn, err error) {
	t.Helper()
	require.NoError(t, err)
	require.NoError(t, txn.Commit())
}

func TestSnapshotMovesOnlyPastWhatWasNotRead(t *testing.T) {
	onEveryPath(t, func(t *testing.T, s *Store, l ledger, a, b *Txn) {
		requireSum(t, l, a, 0, 1, 1, 100)
		commitAfter(t, b, l.add(b, 1, 2, 5))
		checkpoint(t, s)
		require.NoError(t, l.add(a, 1, 2, 5))
		requireSum(t, l, a, 1, 2, 1, 110)

		commitAfter(t, b, l.add(b, 0, 1, 5))
		require.ErrorIs(t, l.add(a, 0, 1, 5), ErrStale)
		a.Rollback()

		requireSum(t, l, a, 0, 1, 1, 105)
		a.Pinned = true
		commitAfter(t, b, l.close(b, 1, 2))
		require.ErrorIs(t, l.add(a, 1, 2, 5), ErrStale)
	})
}

func TestTieringCausesNoConflict(t *testing.T) {
	onEveryPath(t, func(t *testing.T, s *Store, l ledger, a, b *Txn) {
		a.Isolation, a.Pinned = Serializable, true
		require.NoError(t, l.add(a, 0, 1, 1))
		commitAfter(t, b, l.add(b, 3, 4, 1))
		checkpoint(t, s)
		commitAfter(t, a, l.add(a, 1, 2, 1))
		requireSum(t, l, b, 0, 4, 4, 403)
	})
}

func TestOnlySerializableRefusesWriteSkew(t *testing.T) {
	for isolation, want := range map[Isolation]error{SnapshotIsolation: nil, Serializable: ErrSerialization} {
		onEveryPath(t, func(t *testing.T, _ *Store, l ledger, a, b *Txn) {
			a.Isolation, b.Isolation = isolation, isolation
			requireSum(t, l, a, 0, 2, 2, 200)
			requireSum(t, l, b, 0, 2, 2, 200)
			require.NoError(t, l.add(a, 0, 1, -200))
			commitAfter(t, b, l.add(b, 1, 2, -200))
			require.ErrorIs(t, a.Commit(), want)

			requireSum(t, l, a, 8, 9, 0, 0)
			requireSum(t, l, b, 9, 10, 0, 0)
			require.NoError(t, l.open(a, 9, 10, 1))
			commitAfter(t, b, l.open(b, 8, 9, 1))
			require.ErrorIs(t, a.Commit(), want, "a miss is a read")
		})
	}
}

func TestConflictsSurviveTheBoundsOnMemory(t *testing.T) {
	onEveryPath(t, func(t *testing.T, s *Store, l ledger, a, b *Txn) {
		other := newLedger(t, s, 1, 1)
		for _, overflow := range []func(){
			func() {
				for range maxReads {
					a.reads.add(TableID(l), codec.Span{Lo: accountKey(3)}, true)
				}
			},
			func() { s.history.bytes += maxHistoryBytes },
		} {
			a.StartStatement()
			overflow()
			_, _, err := l.sum(a, 0, 1)
			commitAfter(t, b, errors.Join(err, other.add(b, 0, 1, 1)))
			require.True(t, a.Advance())
			commitAfter(t, b, l.add(b, 0, 1, 1))
			require.False(t, a.Advance())
			a.Rollback()
		}
	})
}

func TestVacatedKeyHidesTheOldRowAndItsIndexEntry(t *testing.T) {
	onEveryPath(t, func(t *testing.T, s *Store, l ledger, a, b *Txn) {
		index, entries := TableID(s.NewID()), []row{{{Str: "entry"}}}
		indexSchema := &schema.Table{Index: true}
		b.DefineTable(index, indexSchema)
		commitAfter(t, b, writeRows(b, index, indexSchema, nil, entries))
		checkpoint(t, s)
		a.StartStatement()
		a.Pinned = true
		commitAfter(t, b, errors.Join(l.close(b, 0, 1), writeRows(b, index, indexSchema, entries, nil)))

		require.NoError(t, errors.Join(l.open(a, 0, 1, 7), writeRows(a, index, indexSchema, nil, entries)))
		for range 2 {
			requireSum(t, l, a, 0, 4, 4, 307)
			require.Equal(t, entries, scanIndex(t, a, index))
			require.NoError(t, a.Commit())
		}
	})
}

func scanIndex(t *testing.T, txn *Txn, index TableID) (rows []row) {
	require.NoError(t, statement(txn, func(v *View) (err error) {
		var scan Scan
		if err = scan.Start(v, index, codec.Span{}, nil); err == nil {
			reader := NewReader([]schema.Column{schema.KeyColumn}, 1)
			reader.Attach(&scan)
			rows, err = drain(reader.Next, 10)
		}
		return err
	}))
	return rows
}

func TestIndexEntriesMayTradeKeys(t *testing.T) {
	onEveryPath(t, func(t *testing.T, s *Store, _ ledger, a, _ *Txn) {
		index, indexSchema := TableID(s.NewID()), &schema.Table{Index: true}
		entries := []row{{{Str: "1"}}, {{Str: "2"}}, {{Str: "3"}}}
		a.DefineTable(index, indexSchema)
		commitAfter(t, a, writeRows(a, index, indexSchema, nil, entries[:2]))
		commitAfter(t, a, writeRows(a, index, indexSchema, entries[:2], entries[1:]))
		require.ElementsMatch(t, entries[1:], scanIndex(t, a, index))
	})
}

func TestWritesHoldTheLocksOfTheirKind(t *testing.T) {
	onEveryPath(t, func(t *testing.T, _ *Store, l ledger, a, b *Txn) {
		try := func(txn *Txn, account int64, mode lock.Mode) error {
			return txn.Locks.Acquire(t.Context(), lock.Resource{Space: uint64(l), Key: accountKey(account)}, mode, false)
		}
		require.NoError(t, errors.Join(l.add(a, 0, 1, 1), l.close(a, 1, 2), l.open(a, 9, 10, 1)))
		require.NoError(t, try(b, 0, lock.ForKeyShare))
		require.ErrorIs(t, try(b, 0, lock.ForShare), lock.ErrBusy)
		require.ErrorIs(t, try(a, 0, lock.ForUpdate), lock.ErrBusy)
		require.ErrorIs(t, try(b, 1, lock.ForKeyShare), lock.ErrBusy)
		require.ErrorIs(t, try(b, 9, lock.Write), lock.ErrBusy)
	})
}

func TestCommitToADroppedTableChangesNothing(t *testing.T) {
	onEveryPath(t, func(t *testing.T, s *Store, l ledger, a, b *Txn) {
		for _, change := range []func(ledger) error{
			func(doomed ledger) error { return doomed.add(a, 0, 1, 1) },
			func(doomed ledger) error { return doomed.open(a, 5, 6, 1) },
			func(doomed ledger) error { a.DefineTable(TableID(doomed), ledgerSchema); return nil },
		} {
			doomed := newLedger(t, s, 1, 1)
			a.ChangeCatalog(CatalogChange{"key", []byte("value")})
			require.NoError(t, errors.Join(l.add(a, 0, 1, 1), change(doomed)))
			b.DefineTable(TableID(doomed), nil)
			require.NoError(t, b.Commit())
			commit := s.Stats().Commit
			require.ErrorIs(t, a.Commit(), ErrNoTable)
			require.Equal(t, commit, s.Stats().Commit)
			require.Empty(t, s.Catalog())
		}
		requireSum(t, l, a, 0, 4, 4, 400)
	})
}

// race runs work on several goroutines, each with a transaction, while checkpoints and the store's own tiering go on.
func race(t *testing.T, rng *rand.Rand, s *Store, work func(rng *rand.Rand, txn *Txn)) {
	ctx, stop := context.WithCancel(t.Context())
	var workers, checkpoints sync.WaitGroup
	for id := range int32(5) {
		txn, rng := s.NewTxn(id), rand.New(rand.NewPCG(rng.Uint64(), 0))
		txn.Locks.DeadlockTimeout = time.Millisecond
		workers.Go(func() { work(rng, txn) })
	}
	checkpoints.Go(func() {
		for tick := time.Tick(20 * time.Millisecond); ctx.Err() == nil; <-tick {
			_, err := s.Checkpoint(t.Context())
			assert.NoError(t, err)
		}
	})
	workers.Wait()
	stop()
	checkpoints.Wait()
	requireNoStrayFiles(t, s)
}

// finish commits unless there is an error, and reports whether it did. Only conflicts may stop it.
func finish(t *testing.T, txn *Txn, err error) bool {
	if err == nil {
		err = txn.Commit()
	}
	txn.Rollback()
	_, duplicate := errors.AsType[*DuplicateKeyError](err)
	conflict := errors.Is(err, ErrStale) && txn.Isolation != ReadCommitted || errors.Is(err, ErrSerialization) && txn.Isolation == Serializable
	if !duplicate && !conflict && !errors.Is(err, lock.ErrDeadlock) {
		assert.NoError(t, err)
	}
	return err == nil
}

func busyOptions(rng *rand.Rand) Options {
	return Options{BlockRows: 8, SegmentRows: 32, BulkRows: 6, TxnBytes: random.Pick(rng, 1000, 0), HotBytes: random.Pick[int64](rng, 1, 3000)}
}

func TestBankTransfers(t *testing.T) {
	const accounts, balance = 40, 100
	for name, isolation := range map[string]Isolation{"read committed": ReadCommitted, "snapshot": SnapshotIsolation, "serializable": Serializable} {
		t.Run(name, func(t *testing.T) {
			random.Run(t, 2, func(t *testing.T, rng *rand.Rand) {
				s := openStore(t, busyOptions(rng))
				l := newLedger(t, s, accounts, balance)
				var gains [accounts]atomic.Int64
				race(t, rng, s, func(rng *rand.Rand, txn *Txn) {
					audit := func() error {
						n, total, err := l.sum(txn, 0, accounts)
						assert.Equal(t, []any{accounts, int64(accounts * balance)}, []any{n, total})
						return err
					}
					for range 100 {
						txn.Isolation, txn.Pinned = isolation, rng.IntN(5) == 0
						width := random.Pick[int64](rng, 1, 1, 1, 1, 4, 12)
						from, to, amount := rng.Int64N(accounts-width+1), rng.Int64N(accounts-width+1), rng.Int64N(50)
						err := l.add(txn, from, from+width, -amount)
						if err == nil {
							err = l.add(txn, to, to+width, amount)
						}
						if err == nil && rng.IntN(4) == 0 {
							err = audit()
						}
						if finish(t, txn, err) {
							for i := range width {
								gains[from+i].Add(-amount)
								gains[to+i].Add(amount)
							}
						}
						assert.True(t, finish(t, txn, audit()))
					}
				})
				txn := s.NewTxn(0)
				defer txn.Rollback()
				for account := range int64(accounts) {
					requireSum(t, l, txn, account, account+1, 1, balance+gains[account].Load())
				}
				require.Greater(t, s.Stats().Commits, uint64(10))
			})
		})
	}
}

func TestEachKeyHasOneWinner(t *testing.T) {
	const keys = 400
	random.Run(t, 3, func(t *testing.T, rng *rand.Rand) {
		s := openStore(t, busyOptions(rng))
		l := newLedger(t, s, 0, 0)
		var opened atomic.Int64
		race(t, rng, s, func(rng *rand.Rand, txn *Txn) {
			for from := int64(0); from < keys; from += 2 {
				txn.Isolation = random.Pick(rng, ReadCommitted, SnapshotIsolation, Serializable)
				width := random.Pick[int64](rng, 1, 2, 4, 8)
				if err := l.open(txn, from, from+width, 1); rng.IntN(4) == 0 {
					txn.Rollback()
				} else if finish(t, txn, err) {
					opened.Add(width)
				}
			}
		})
		txn := s.NewTxn(0)
		defer txn.Rollback()
		requireSum(t, l, txn, 0, 2*keys, int(opened.Load()), opened.Load())
		for account := range int64(2 * keys) {
			n, _, err := l.sum(txn, account, account+1)
			require.NoError(t, err)
			opened.Add(-int64(n))
		}
		require.Zero(t, opened.Load(), "some key has two rows")
	})
}
