package enginetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/pgwire/pgtest"
)

var snapshotLevels = []string{levels[0], levels[2], levels[3]}

// Each statement moves %[3]d from the account of owner %[1]d to that of %[2]d, and counts the move in both.
var transfers = []string{
	"UPDATE t SET v = v + CASE owner WHEN %[1]d THEN -%[3]d ELSE %[3]d END, moves = moves + 1 WHERE owner IN (%[1]d, %[2]d)",
	"UPDATE t SET v = v + d, moves = moves + 1, id = -id FROM (VALUES (%[1]d, -%[3]d), (%[2]d, %[3]d)) s (o, d) WHERE owner = o",
	`INSERT INTO t (id, owner, v) VALUES (1000 + %[1]d, %[1]d, -%[3]d), (1000 + %[2]d, %[2]d, %[3]d)
		ON CONFLICT (owner) DO UPDATE SET v = t.v + excluded.v, moves = t.moves + 1`,
	`MERGE INTO t USING (VALUES (%[1]d, -%[3]d), (%[2]d, %[3]d)) s (o, d) ON owner = o
		WHEN MATCHED AND d < 0 THEN UPDATE SET v = v + d, moves = moves + 1
		WHEN MATCHED THEN UPDATE SET v = v + d, moves = moves + 1, id = -id`,
	`WITH gone AS (DELETE FROM t WHERE owner IN (%[1]d, %[2]d) RETURNING *) INSERT INTO t (id, owner, k, v, moves)
		SELECT id, owner, k, v + CASE owner WHEN %[1]d THEN -%[3]d ELSE %[3]d END, moves + 1 FROM gone`,
	`UPDATE t SET v = v + CASE owner WHEN %[1]d THEN -%[3]d WHEN %[2]d THEN %[3]d ELSE 0 END,
		moves = moves + (owner IN (%[1]d, %[2]d))::int, k = (k + 1) %% 4`,
	`UPDATE t SET v = v + CASE owner WHEN %[1]d THEN -%[3]d WHEN %[2]d THEN %[3]d ELSE 0 END,
		moves = moves + (owner IN (%[1]d, %[2]d))::int, id = 25 - abs(id)`,
}

func TestBalancesAddUp(t *testing.T) {
	const accounts = 24
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		var moves atomic.Int64
		conn := stress(t, rng, workload{
			setup: fmt.Sprintf(`CREATE TABLE t (id int %s, owner int UNIQUE, k int, v int, moves int);
				INSERT INTO t SELECT g, g, g %% 4, 2, 0 FROM generate_series(1, %d) g`, random.Pick(rng, "PRIMARY KEY", "PRIMARY KEY", "UNIQUE"), accounts),
			faults: []string{fmt.Sprintf("SELECT count(*), sum(v) FROM t HAVING (count(*), count(DISTINCT abs(id)), sum(v)) <> (%[1]d, %[1]d, 2 * %[1]d)", accounts)},
			step: func(s *session) {
				owners, amount := s.Perm(random.Pick(s.Rand, 3, accounts)), s.IntN(3)
				from, to := owners[0]+1, owners[1]+1
				transfer := fmt.Sprintf(random.Pick(s.Rand, transfers...), from, to, amount)
				readThenWrite := func(locking string) func() {
					return func() {
						for owner, change := range map[int]int{from: -amount, to: amount} {
							balance := s.number("SELECT v FROM t WHERE owner = %d %s", owner, locking)
							s.do("UPDATE t SET v = %d, moves = moves + 1 WHERE owner = %d", balance+change, owner)
						}
					}
				}
				var committed bool
				switch s.IntN(5) {
				case 0:
					committed = s.transaction(snapshotLevels, readThenWrite(""))
				case 1:
					committed = s.transaction(levels, readThenWrite("FOR UPDATE"))
				case 2:
					committed = s.transaction(levels, func() {
						s.do("SAVEPOINT s")
						s.do(random.Pick(s.Rand, transfers...), to, from, 1)
						s.do("ROLLBACK TO s")
						s.do(transfer)
						s.expectNone(nil)
					})
				default:
					committed = s.alone(transfer).err == nil
				}
				if committed {
					moves.Add(2)
				}
			},
		})
		assert.Equal(t, moves.Load(), pgtest.Value[int64](t, conn, "SELECT sum(moves) FROM t"))
	})
}

var keyWrites = []string{
	"INSERT INTO t (id, u, k, v) VALUES (%[1]d, %[2]d, %[3]d, 0)",
	"INSERT INTO t (id, u, k, v) SELECT g, g + %[2]d, %[3]d, 1 FROM generate_series(%[1]d, %[1]d + 4) g",
	"INSERT INTO t (id, u, k, v) SELECT g, g, %[3]d, 2 FROM generate_series(%[1]d, %[2]d) g ON CONFLICT DO NOTHING",
	"INSERT INTO t (id, u, k, v) VALUES (%[1]d, %[2]d, %[3]d, 3) ON CONFLICT (id) DO UPDATE SET u = excluded.u, k = excluded.k",
	"INSERT INTO t (id, u, k, v) VALUES (%[1]d, %[2]d, %[3]d, 0) ON CONFLICT (u) DO UPDATE SET id = excluded.id",
	`MERGE INTO t USING generate_series(%[1]d, %[2]d) g ON id = g WHEN MATCHED AND k = %[3]d THEN DELETE
		WHEN MATCHED THEN UPDATE SET v = %[3]d WHEN NOT MATCHED THEN INSERT (id, u, k, v) VALUES (g, g, %[3]d, 1)`,
	"UPDATE t SET u = %[2]d, v = %[3]d WHERE id = %[1]d",
	"UPDATE t SET id = %[2]d, k = %[3]d WHERE u = %[1]d",
	"UPDATE t SET id = (id + 1) %% 12, u = (u + 1) %% 12 WHERE id >= %[1]d OR u >= %[2]d OR k = %[3]d",
	"DELETE FROM t WHERE id = %[1]d OR u = %[2]d OR k = %[3]d",
	"DELETE FROM t WHERE id >= %[1]d OR u >= %[2]d OR k = %[3]d",
}

const keys = 12

// keyWrite gives one of some statements two keys and a group.
func keyWrite(s *session, formats []string) string {
	return fmt.Sprintf(random.Pick(s.Rand, formats...), s.IntN(keys), s.IntN(keys), s.IntN(4))
}

func TestKeysStayUniqueAndIndexesAgree(t *testing.T) {
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		stress(t, rng, workload{
			setup: "CREATE TABLE t (id int PRIMARY KEY, u int UNIQUE, k int, v int)",
			faults: []string{
				"SELECT id + 0 FROM t GROUP BY 1 HAVING count(*) > 1", "SELECT u + 0 FROM t GROUP BY 1 HAVING count(*) > 1",
				"SELECT * FROM t a WHERE (SELECT id FROM t WHERE u = a.u LIMIT 1) IS DISTINCT FROM id",
			},
			step: func(s *session) {
				s.refusals = []string{"23505"}
				s.alone(keyWrite(s, keyWrites))
				s.transaction(levels, func() {
					s.expectNone(nil)
					for range 1 + s.IntN(3) {
						s.do(keyWrite(s, keyWrites))
						s.expectNone([]string{disagreement("u", s.IntN(keys)), disagreement("id", s.IntN(keys))})
					}
				})
			},
		})
	})
}

func TestDeferredKeysAreUniqueInEveryCommit(t *testing.T) {
	writes := slices.DeleteFunc(slices.Clone(keyWrites), func(sql string) bool { return strings.Contains(sql, "ON CONFLICT") })
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		stress(t, rng, workload{
			setup:  "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, u int UNIQUE INITIALLY DEFERRED, k int, v int)",
			faults: []string{"SELECT id FROM t GROUP BY id HAVING count(*) > 1", "SELECT u FROM t GROUP BY u HAVING count(*) > 1"},
			step: func(s *session) {
				s.refusals = []string{"23505"}
				s.alone(keyWrite(s, writes))
				s.transaction(levels, func() {
					for range 1 + s.IntN(3) {
						s.do(keyWrite(s, writes))
					}
				})
			},
		})
	})
}

func TestNoChildOutlivesItsParent(t *testing.T) {
	writes := append([]string{
		"INSERT INTO child SELECT id, u FROM t WHERE id IN (%[1]d, %[2]d) OR k = %[3]d",
		"INSERT INTO child VALUES (%[1]d, NULL), (NULL, %[2]d + 0 * %[3]d)",
		"DELETE FROM child WHERE id = %[1]d OR u = %[2]d OR u = %[3]d",
	}, keyWrites...)
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		stress(t, rng, workload{
			setup: `CREATE TABLE t (id int PRIMARY KEY, u int UNIQUE, k int, v int);
				CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE ON UPDATE CASCADE, u int REFERENCES t (u) ON DELETE SET NULL);
				CREATE INDEX ON child (id)`,
			faults: []string{"SELECT id FROM child WHERE id > -1 EXCEPT SELECT id FROM t", "SELECT u FROM child WHERE u > -1 EXCEPT SELECT u FROM t"},
			step: func(s *session) {
				s.refusals = []string{"23503", "23505"}
				s.alone(keyWrite(s, writes))
				s.transaction(levels, func() {
					s.do(keyWrite(s, writes[:2]))
					s.do(keyWrite(s, writes))
				})
			},
		})
	})
}

func TestAQueueHandsOutEachJobOnce(t *testing.T) {
	const next = "SELECT id FROM t WHERE k = 0 ORDER BY id LIMIT %d FOR UPDATE SKIP LOCKED"
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		var mu sync.Mutex
		var added, taken []string
		conn := stress(t, rng, workload{
			setup: "CREATE TABLE t (id serial PRIMARY KEY, k int DEFAULT 0, v int)",
			step: func(s *session) {
				made := s.alone(fmt.Sprintf("INSERT INTO t (v) SELECT g FROM generate_series(1, %d) g RETURNING id", s.IntN(6))).rows
				pick, finish := fmt.Sprintf(next, 1+s.IntN(5)), random.Pick(s.Rand, "DELETE FROM t", "UPDATE t SET k = 1")
				var jobs []string
				if s.IntN(2) == 0 {
					jobs = s.alone(finish + " WHERE id IN (" + pick + ") RETURNING id").rows
				} else if !s.transaction(levels, func() {
					if jobs = s.do(pick).rows; jobs != nil {
						s.do(finish + " WHERE id IN (" + strings.Join(jobs, ", ") + ")")
					}
				}) {
					jobs = nil
				}
				mu.Lock()
				defer mu.Unlock()
				added, taken = append(added, made...), append(taken, jobs...)
			},
		})
		assert.NotEmpty(t, taken)
		assert.ElementsMatch(t, added, append(taken, ask(conn, "SELECT id FROM t WHERE k = 0").rows...))
	})
}

// Each group k has one or two rows with v = 1, a rule that only the reads of the transactions keep.
func TestSerializableAdmitsNoWriteSkew(t *testing.T) {
	random.Run(t, 1, func(t *testing.T, rng *rand.Rand) {
		stress(t, rng, workload{
			setup:  "CREATE TABLE t (id serial PRIMARY KEY, k int, v int); INSERT INTO t (k, v) SELECT g % 3, (g < 3)::int FROM generate_series(0, 99) g",
			faults: []string{"SELECT g FROM generate_series(0, 2) g WHERE (SELECT count(*) FROM t WHERE k = g AND v = 1) NOT IN (1, 2)"},
			step: func(s *session) {
				s.transaction(levels[3:], func() {
					k := s.IntN(3)
					if on := s.do("SELECT id FROM t WHERE k = %d AND v = 1", k).rows; len(on) > 1 {
						s.do(random.Pick(s.Rand, "DELETE FROM t", "UPDATE t SET v = 0")+" WHERE id = %s", random.Pick(s.Rand, on...))
					} else {
						s.do("INSERT INTO t (k, v) SELECT %d, (g = 1)::int FROM generate_series(1, %d) g", k, 1+s.IntN(5))
					}
				})
			},
		})
	})
}
