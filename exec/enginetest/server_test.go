package enginetest

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/random"
)

// smallSizes picks some so small that a few rows take the paths of millions.
func smallSizes(t *testing.T, rng *rand.Rand) exec.Options {
	options := exec.Options{
		BatchRows: random.Pick(rng, 3, 0), ParallelRows: random.Pick(rng, 1, 0), Workers: 3,
		Store: kv.Options{
			BlockRows: 8, SegmentRows: random.Pick(rng, 16, 4096), BulkRows: random.Pick(rng, 4, 20, 0),
			TxnBytes: random.Pick(rng, 2<<10, 0), HotBytes: random.Pick[int64](rng, 4<<10, 0),
		},
	}
	t.Logf("%+v", options)
	options.Store.FS = vfs.NewMem()
	return options
}

// hang is how long a statement may take.
const hang = time.Minute

// An answer is the outcome of some statements. Rows are those of the last, with a space between values.
type answer struct {
	rows  []string
	count int
	// state is the SQLSTATE, or the whole error if the server gave no answer.
	state string
	err   error
}

func ask(conn *pgx.Conn, sql string) (a answer) {
	ctx, cancel := context.WithTimeout(context.Background(), hang)
	defer cancel()
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return answer{state: refusal.Code, err: err}
	} else if err != nil {
		return answer{state: err.Error(), err: err}
	}
	last := results[len(results)-1]
	for _, row := range last.Rows {
		a.rows = append(a.rows, string(bytes.Join(row, []byte(" "))))
	}
	a.count = int(last.CommandTag.RowsAffected())
	return a
}

var levels = []string{
	"BEGIN", "BEGIN ISOLATION LEVEL READ COMMITTED", "BEGIN ISOLATION LEVEL REPEATABLE READ", "BEGIN ISOLATION LEVEL SERIALIZABLE",
}
