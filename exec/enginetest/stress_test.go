package enginetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"

	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/pgwire/pgtest"
)

// A workload is what some sessions do to a table t, which has integer columns k and v, while another alters it.
type workload struct {
	setup string
	// step is one transaction.
	step func(*session)
	// faults are queries that no snapshot may answer with a row.
	faults []string
}

const sessions, steps = 5, 50

// stress returns a connection to what the workload has left.
func stress(t *testing.T, rng *rand.Rand, w workload) *pgx.Conn {
	address := pgtest.Start(t, smallSizes(t, rng)).Address
	last := pgtest.Connect(t, address, w.setup)
	open := func() *session {
		return &session{T: t, Rand: rand.New(rand.NewPCG(rng.Uint64(), 0)), conn: pgtest.Connect(t, address, "SET deadlock_timeout = '2ms'")}
	}
	var workers, alterer sync.WaitGroup
	var committed atomic.Int64
	ticks := make(chan struct{}, 1)
	s := open()
	alterer.Go(func() {
		for range ticks {
			s.alone(random.Pick(s.Rand, alterations...))
		}
	})
	for range sessions {
		s := open()
		workers.Go(func() {
			for i := 0; i < steps && !t.Failed(); i++ {
				if w.step(s); s.IntN(2) == 0 {
					s.transaction(levels, func() { s.expectNone(w.faults) })
				}
				if s.IntN(6) == 0 {
					ticks <- struct{}{}
				}
			}
			committed.Add(s.committed)
		})
	}
	workers.Wait()
	close(ticks)
	alterer.Wait()
	s.expectNone(w.faults)
	assert.Greater(t, committed.Load(), int64(sessions*steps/2))
	return last
}

var alterations = []string{
	"CHECKPOINT", "CHECKPOINT", "CHECKPOINT", "CHECKPOINT",
	"CREATE INDEX IF NOT EXISTS by_k ON t (k)", "CREATE INDEX IF NOT EXISTS by_v ON t (v DESC, k)",
	"CREATE INDEX IF NOT EXISTS by_k ON t (k) WHERE v >= 0", "DROP INDEX IF EXISTS by_k", "DROP INDEX IF EXISTS by_v", "REINDEX TABLE t",
	"ALTER TABLE t ADD COLUMN IF NOT EXISTS extra text DEFAULT 'x'", "ALTER TABLE t DROP COLUMN IF EXISTS extra",
	"ALTER TABLE t ALTER v TYPE int USING v + 0",
	"ALTER TABLE t DROP CONSTRAINT IF EXISTS known, ADD CONSTRAINT known CHECK (v IS NOT NULL)",
}

// disagreement is a query of the rows that only one of two ways of asking finds: by an index if there is one, or by a scan.
func disagreement(column string, value int) string {
	indexed := fmt.Sprintf("SELECT _row_id, k, v FROM t WHERE %s = %d AND v >= 0", column, value)
	scanned := fmt.Sprintf("SELECT _row_id, k, v FROM t WHERE %s + 0 = %d AND v + 0 >= 0", column, value)
	return fmt.Sprintf("(%[1]s EXCEPT ALL %[2]s) UNION ALL (%[2]s EXCEPT ALL %[1]s)", indexed, scanned)
}

type session struct {
	*testing.T
	*rand.Rand
	conn *pgx.Conn
	// refusals are the states, besides those of conflicts, with which the workload's statements may fail.
	refusals  []string
	failed    bool
	committed int64
	history   []string
}

func (s *session) send(sql string, conflicts ...string) answer {
	a := ask(s.conn, sql)
	s.history = append(s.history, sql)
	if s.failed = a.err != nil; s.failed {
		assert.Contains(s, slices.Concat(conflicts, s.refusals), a.state, "%v: %q", a.err, s.history)
	}
	return a
}

// alone runs a statement as its own transaction, which may meet a deadlock but never a serialization failure.
func (s *session) alone(sql string) answer {
	s.history = nil
	a := s.send(sql, "40P01")
	if !s.failed {
		s.committed++
	}
	s.failed = false
	return a
}

// transaction runs a body at one of some levels, and reports whether it has committed.
func (s *session) transaction(levels []string, body func()) bool {
	s.history = nil
	s.do(random.Pick(s.Rand, levels...))
	body()
	if s.do("COMMIT"); s.failed {
		s.send("ROLLBACK")
		return false
	}
	s.committed++
	return true
}

// do runs the next statement of a transaction, unless that has failed.
func (s *session) do(format string, args ...any) answer {
	if s.failed {
		return answer{}
	} else if args != nil {
		format = fmt.Sprintf(format, args...)
	}
	return s.send(format, "40001", "40P01")
}

// number is do for a query that has to return one integer.
func (s *session) number(format string, args ...any) int {
	rows := s.do(format, args...).rows
	if s.failed || !assert.Len(s, rows, 1, "%q", s.history) {
		return 0
	}
	n, err := strconv.Atoi(rows[0])
	assert.NoError(s, err)
	return n
}

func (s *session) expectNone(faults []string) {
	for _, sql := range slices.Concat(faults, []string{disagreement("k", s.IntN(4)), disagreement("v", s.IntN(4))}) {
		assert.Empty(s, s.do(sql).rows, "%q", s.history)
	}
}
