package pgwire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestCopyNamesTheLineThatBreaksAConstraint(t *testing.T) {
	conn := pgtest.Connect(t, serve(t), "CREATE TABLE t (k int PRIMARY KEY, u int UNIQUE CHECK (u > 0))")
	for _, good := range []int{2, 50_000} {
		var data strings.Builder
		for i := 1; i <= good; i++ {
			fmt.Fprintf(&data, "%d,%[1]d\n", i)
		}
		for line, code := range map[string]string{"1,999999": "23505", "0,1": "23505", "0,0": "23514", ",999999": "23502"} {
			_, err := conn.PgConn().CopyFrom(t.Context(), strings.NewReader("k,u\n"+data.String()+line+"\n-1,\n"),
				"COPY t FROM STDIN (FORMAT csv, HEADER) WHERE k IS DISTINCT FROM 2")
			var refusal *pgconn.PgError
			require.ErrorAs(t, err, &refusal)
			require.Equal(t, code, refusal.Code)
			require.Equal(t, fmt.Sprintf("COPY t, line %d", good+2), refusal.Where)
		}
	}
}

func TestCopyTakesDefaultsWhereMarked(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE t (k serial, v text DEFAULT 'usual')")
	w.send(query("COPY t FROM STDIN (FORMAT csv, DEFAULT 'D')")).expect("CopyInResponse")
	w.send(copyData("D,D\n9,\"D\"\nD,\n"), copyDone).expect("Complete COPY 3", "Ready I")
	w.answers("SELECT * FROM t ORDER BY k", "1 usual", "2 NULL", "9 D")
}
