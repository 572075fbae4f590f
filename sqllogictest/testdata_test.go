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
	// except names a script that is left out.
	except string
}{
	{name: "hot", engine: exec.Options{Store: kv.Options{HotBytes: 1 << 40, HotAge: time.Hour, BulkRows: 1 << 30}}},
	// Every commit is tiered before the next step, whatever transactions are open or waiting.
	{name: "settled", runner: sqllogictest.Options{AfterWrite: sqllogictest.Checkpoint}},
	// That script is big enough to cross the default sizes, and would fill tens of thousands of tiny blocks.
	{name: "tiny", engine: tiny, except: "dml/settled"},
	{name: "spilled", engine: exec.Options{BatchRows: 16, Magnification: 5000, MemoryBytes: 1 << 30, SpillBytes: 1}, except: "dml/settled"},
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
				name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(path), "testdata/"), ".test")
				if name == c.except {
					continue
				}
				t.Run(name, func(t *testing.T) {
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
