package foreignkey_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/pgwire/pgtest"
)

const tables = `
	CREATE TABLE parent (id int PRIMARY KEY, code int UNIQUE, v int);
	CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES parent ON DELETE CASCADE ON UPDATE CASCADE);
	CREATE INDEX ON child (parent);
	CREATE TABLE grandchild (child int REFERENCES child ON DELETE SET NULL);
	CREATE TABLE coded (code int REFERENCES parent (code) INITIALLY DEFERRED)`

const orphans = `SELECT
	(SELECT count(*) FROM child WHERE parent NOT IN (SELECT id FROM parent)) +
	(SELECT count(*) FROM grandchild WHERE child NOT IN (SELECT id FROM child) AND child IS NOT NULL) +
	(SELECT count(*) FROM coded WHERE code NOT IN (SELECT code FROM parent))`

var (
	levels = []string{"BEGIN", "BEGIN ISOLATION LEVEL READ COMMITTED", "BEGIN ISOLATION LEVEL REPEATABLE READ"}
	writes = []string{
		"INSERT INTO parent VALUES (%[1]d, %[1]d, 0), (%[2]d, %[2]d, 0) ON CONFLICT DO NOTHING",
		"DELETE FROM parent WHERE id = %[1]d OR code = %[2]d",
		"UPDATE parent SET id = %[2]d WHERE id = %[1]d",
		"UPDATE parent SET code = %[2]d WHERE id = %[1]d",
		"UPDATE parent SET v = %[2]d WHERE id = %[1]d",
		"INSERT INTO child VALUES (%[1]d, %[2]d) ON CONFLICT (id) DO UPDATE SET parent = excluded.parent",
		"INSERT INTO grandchild SELECT id FROM child WHERE id IN (%[1]d, %[2]d)",
		"INSERT INTO coded SELECT code FROM parent WHERE id IN (%[1]d, %[2]d)",
		"DELETE FROM coded WHERE code <= %[1]d OR code = %[2]d",
	}
	// The states with which a transaction may lose to another, or to a constraint.
	refusals = []string{"23503", "23505", "40001", "40P01"}
)

func TestNoSnapshotHasAnOrphan(t *testing.T) {
	const writers, transactions, keys = 6, 300, 8
	for name, store := range map[string]kv.Options{"rows": {}, "runs": {BulkRows: 2, HotBytes: 4 << 10}} {
		t.Run(name, func(t *testing.T) {
			address := pgtest.Start(t, exec.Options{Store: store}).Address
			pgtest.Connect(t, address, tables)
			var all sync.WaitGroup
			for seed := range uint64(writers) {
				conn, random := pgtest.Connect(t, address, "SET deadlock_timeout = '2ms'"), rand.New(rand.NewPCG(seed, 0))
				all.Go(func() {
					committed := 0
					for range transactions {
						script := levels[random.IntN(len(levels))]
						for range 1 + random.IntN(3) {
							script += "; " + fmt.Sprintf(writes[random.IntN(len(writes))], random.IntN(keys), random.IntN(keys))
						}
						_, err := conn.Exec(t.Context(), script+"; COMMIT")
						if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
							assert.Contains(t, refusals, refusal.Code, "%s: %v", script, err)
							_, err = conn.Exec(t.Context(), "ROLLBACK")
						} else {
							committed++
						}
						var count int
						if !assert.NoError(t, errors.Join(err, conn.QueryRow(t.Context(), orphans).Scan(&count))) || !assert.Zero(t, count, script) {
							return
						}
					}
					assert.Greater(t, committed, transactions/10)
				})
			}
			all.Wait()
			require.Zero(t, pgtest.Value[int](t, pgtest.Connect(t, address), orphans))
		})
	}
}
