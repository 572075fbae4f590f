package clients

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestPgbench(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		server := pgtest.Start(t, exec.Options{})
		url, conn := pgtest.URL(server.Address), pgtest.Connect(t, server.Address)
		r.run(t, "pgbench", "--initialize", "--foreign-keys", url)

		var checkpoints sync.WaitGroup
		done := make(chan struct{})
		defer checkpoints.Wait()
		defer close(done)
		checkpoints.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(50 * time.Millisecond):
					_, err := server.Engine.Checkpoint(t.Context())
					assert.NoError(t, err)
				}
			}
		})
		run := func(script string) {
			for _, mode := range []string{"simple", "extended", "prepared"} {
				printed := r.run(t, "pgbench", "--no-vacuum", "--client=32", "--transactions=10", "--builtin="+script, "--protocol="+mode, url)
				require.Contains(t, printed, "actually processed: 320/320", "%s, %s", script, mode)
			}
		}
		run("tpcb-like")
		run("select-only")
		totals := pgtest.Column[int64](t, conn, `SELECT sum(abalance) FROM pgbench_accounts UNION SELECT sum(tbalance) FROM pgbench_tellers
			UNION SELECT sum(bbalance) FROM pgbench_branches UNION SELECT sum(delta) FROM pgbench_history`)
		require.Len(t, totals, 1)

		run("simple-update") // It leaves the tellers and the branches alone.
		require.True(t, pgtest.Value[bool](t, conn, "SELECT (SELECT sum(abalance) FROM pgbench_accounts) = sum(delta) AND count(*) = 1920 FROM pgbench_history"))
	})
}
