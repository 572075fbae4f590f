package main

import (
	"math/rand/v2"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestKill(t *testing.T) {
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		dir := t.TempDir()
		p := start(t, dir)
		b := openBank(t, p.pg, 20_000) // Enough to go straight to a segment.
		for range 4 {
			clients := b.work(t, rng, p.pg)
			require.NoError(t, p.Process.Kill())
			require.Error(t, p.Wait())
			clients.wait(t)
			require.Empty(t, p.stderr.String())
			p = start(t, dir)
			b.audit(t, p.pg, b.acknowledged())
		}
	})
}

func TestPowerLoss(t *testing.T) {
	random.Run(t, 2, func(t *testing.T, rng *rand.Rand) {
		boot := func(disk vfs.FS) *pgtest.Server {
			store := kv.Options{FS: disk, BlockRows: 64, SegmentRows: 512, BulkRows: 100, HotBytes: 8 << 10, TxnBytes: 16 << 10}
			return pgtest.StartIn(t, "/data", exec.Options{Store: store})
		}
		disk := vfs.NewCrashableMem()
		server := boot(disk)
		b := openBank(t, server.Address, 500)
		for range 6 {
			clients := b.work(t, rng, server.Address)
			// The server runs on for a moment, but what it says once its disk has been copied does not count.
			promised := b.acknowledged()
			kept := vfs.CrashCloneCfg{UnsyncedDataPercent: random.Pick(rng, 0, 50, 100), RNG: rand.New(rand.NewPCG(rng.Uint64(), 0))}
			disk = disk.CrashClone(kept)
			server.Stop()
			clients.wait(t)
			server = boot(disk)
			b.audit(t, server.Address, promised)
		}
	})
}
