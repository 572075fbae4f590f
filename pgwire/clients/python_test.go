package clients

import (
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

// TestPython runs each file of tests in python/ against a server of its own.
func TestPython(t *testing.T) {
	for client, modules := range map[string]string{
		"psycopg":    "psycopg",
		"psycopg2":   "psycopg2",
		"asyncpg":    "asyncpg",
		"sqlalchemy": "sqlalchemy psycopg psycopg2",
		"alembic":    "alembic psycopg",
		"django":     "django psycopg",
		"pandas":     "pandas sqlalchemy psycopg psycopg2",
	} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			// Every file makes its databases through psycopg.
			needPython(t, strings.Fields("pytest psycopg "+modules))
			server := pgtest.Start(t, exec.Options{})
			pytest := osexec.CommandContext(t.Context(), "python3", "-m", "pytest", "-q", "--tb=short",
				"-p", "no:cacheprovider", "--basetemp", t.TempDir(), filepath.Join("python", "test_"+client+".py"))
			pytest.Env = append(os.Environ(), "TARN_TEST_ADDRESS="+server.Address)
			output, err := pytest.CombinedOutput()
			require.NoError(t, err, "%s", output)
		})
	}
}

// needPython looks for modules without loading them, which would take seconds.
func needPython(t *testing.T, modules []string) {
	t.Helper()
	const find = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	err := osexec.CommandContext(t.Context(), "python3", append([]string{"-c", find}, modules...)...).Run()
	need(t, err == nil, "python3 with "+strings.Join(modules, ", "))
}
