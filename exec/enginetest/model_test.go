package enginetest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv/random"
	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestStatementsAgreeWithAModel(t *testing.T) {
	random.Run(t, 3, func(t *testing.T, rng *rand.Rand) {
		options := smallSizes(t, rng)
		server := pgtest.Start(t, options)
		m := &modelRun{T: t, generator: generator{Rand: rng}, rowIDs: map[string]string{}, committed: table{primary: true, indexes: map[string]bool{}}}
		m.writer, m.observer = pgtest.Connect(t, server.Address), pgtest.Connect(t, server.Address)
		m.do(m.writer, "CREATE TABLE t (id int CONSTRAINT by_id PRIMARY KEY, born int, u int, k int, v int)")
		for range 2 {
			m.readers = append(m.readers, &oldReader{conn: pgtest.Connect(t, server.Address)})
		}
		for range 60 {
			m.transaction()
			m.verify(m.observer, &m.committed, &m.committed)
			m.verifyRowIDs()
			for _, reader := range m.readers {
				m.revisit(reader)
			}
		}
		server.Stop()
		m.verify(pgtest.Connect(t, pgtest.StartIn(t, server.Dir, options).Address), &m.committed, &m.committed)
	})
}

type modelRun struct {
	*testing.T
	generator
	writer, observer *pgx.Conn
	readers          []*oldReader
	committed        table
	// rowIDs has the _row_id and _created_at of each row, by its born.
	rowIDs map[string]string
}

// An oldReader keeps a snapshot, but no lock, while the table changes.
type oldReader struct {
	conn *pgx.Conn
	sees *table
}

// send logs what it sends, so that a failure shows its history.
func (m *modelRun) send(conn *pgx.Conn, sql string) answer {
	a := ask(conn, sql)
	m.Logf("%d: %.300s -- %d %s", conn.PgConn().PID(), sql, a.count, a.state)
	return a
}

func (m *modelRun) do(conn *pgx.Conn, sql string) { require.NoError(m, m.send(conn, sql).err) }

func (m *modelRun) maybeCheckpoint() {
	if m.IntN(8) == 0 {
		m.do(m.observer, "CHECKPOINT")
	}
}

// change runs one statement, and applies it to the table unless it has to fail.
func (m *modelRun) change(t *table) (succeeded bool) {
	defer m.maybeCheckpoint()
	changed := t.clone()
	sql, count := m.statement(&changed)
	got := m.send(m.writer, sql)
	if !changed.keysHold() {
		require.Equal(m, "23505", got.state, got.err)
		return false
	}
	require.NoError(m, got.err)
	require.Equal(m, count, got.count)
	*t = changed
	return true
}

func (m *modelRun) transaction() {
	if m.IntN(2) == 0 {
		m.change(&m.committed)
		return
	}
	m.do(m.writer, random.Pick(m.Rand, levels...)+"; SAVEPOINT s0")
	own, savepoints := m.committed, []table{m.committed}
	for range 1 + m.IntN(8) {
		if m.IntN(2) == 0 {
			m.do(m.writer, fmt.Sprint("SAVEPOINT s", len(savepoints)))
			savepoints = append(savepoints, own)
		}
		if !m.change(&own) || m.IntN(8) == 0 {
			at := max(len(savepoints)-1-m.IntN(2), 0)
			m.do(m.writer, fmt.Sprint("ROLLBACK TO s", at))
			own, savepoints = savepoints[at], savepoints[:at+1]
		} else if at := m.IntN(4 * len(savepoints)); 0 < at && at < len(savepoints) {
			m.do(m.writer, fmt.Sprint("RELEASE s", at))
			savepoints = savepoints[:at]
		}
		m.verify(m.writer, &own, &own)
	}
	end := random.Pick(m.Rand, "COMMIT", "COMMIT", "COMMIT", "ROLLBACK")
	if m.do(m.writer, end); end == "COMMIT" {
		m.committed = own
	}
	m.maybeCheckpoint()
}

// verify reads the whole table, and some parts of it that indexes can find.
func (m *modelRun) verify(conn *pgx.Conn, sees, present *table) {
	for _, where := range []condition{{"true", everyRow}, m.condition(), m.condition(), m.condition()} {
		sql, want := sees.query(present, where)
		got := ask(conn, sql)
		require.NoError(m, got.err, sql)
		require.Equal(m, want, got.rows, "%d: %s", conn.PgConn().PID(), sql)
	}
}

func (m *modelRun) verifyRowIDs() {
	got := ask(m.observer, "SELECT born, _row_id, _created_at FROM t")
	require.NoError(m, got.err)
	for _, r := range got.rows {
		born, identity, _ := strings.Cut(r, " ")
		if first, known := m.rowIDs[born]; known {
			require.Equal(m, first, identity, "born %s", born)
		}
		m.rowIDs[born] = identity
	}
}

// revisit checks what a reader sees, and now and then gives it a new snapshot.
func (m *modelRun) revisit(r *oldReader) {
	switch {
	case r.sees == nil:
	case r.sees.storage != m.committed.storage:
		require.Equal(m, "40001", m.send(r.conn, "SELECT * FROM t").state)
	default:
		m.verify(r.conn, r.sees, &m.committed)
		if m.do(r.conn, "ROLLBACK TO unlocked"); m.IntN(20) > 0 {
			return
		}
	}
	m.do(r.conn, "ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1; SAVEPOINT unlocked")
	r.sees = new(m.committed)
}
