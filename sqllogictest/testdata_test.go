package sqllogictest_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/pgwire/pgtest"
	"github.com/tarn/tarn/sqllogictest"
)

var tiny = exec.Options{
	BatchRows: 3, ParallelRows: 1, Workers: 3, Magnification: 5000,
	Store: kv.Options{BlockRows: 8, SegmentRows: 4096, BulkRows: 5, TxnBytes: 2 << 10, HotBytes: 4 << 10},
}

// No configuration may change an answer.
var configurations = []struct {
	name   string
	engine exec.Options
	runner sqllogictest.Options
}{
	{name: "hot", engine: exec.Options{Store: kv.Options{HotBytes: 1 << 40, HotAge: time.Hour, BulkRows: 1 << 30}}},
	{name: "settled", runner: sqllogictest.Options{AfterWrite: sqllogictest.Checkpoint}},
	{name: "tiny", engine: tiny},
	{name: "binary", runner: sqllogictest.Options{Binary: true}},
}

func TestScripts(t *testing.T) {
	paths, err := sqllogictest.Find("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, c := range configurations {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.runner.Address = pgtest.Start(t, c.engine).Address
			for _, path := range paths {
				t.Run(strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), ".test"), func(t *testing.T) {
					report, err := sqllogictest.Run(t.Context(), path, c.runner)
					for _, failure := range report.Failures {
						t.Error(failure)
					}
					require.NoError(t, err)
				})
			}
		})
	}
}
