package optimize_test

import (
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

// TestPlans keeps the form of plans; that they give the right answers is for the SQL scripts to show. After a change,
// run it with -rewrite and read the difference.
func TestPlans(t *testing.T) {
	conn := pgtest.Connect(t, pgtest.Start(t, exec.Options{}).Address)
	datadriven.RunTest(t, "testdata/plans", func(t *testing.T, d *datadriven.TestData) string {
		if d.Cmd == "exec" {
			pgtest.Exec(t, conn, d.Input)
			return ""
		}
		return strings.Join(pgtest.Column[string](t, conn, "EXPLAIN (COSTS OFF) "+d.Input), "\n")
	})
}
