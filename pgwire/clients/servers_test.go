package clients

import (
	"bytes"
	"cmp"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
	"github.com/tarn/tarn/sqllogictest/process"
)

// A release is the programs of one major version of PostgreSQL.
type release struct{ process.Installation }

// findRelease looks in the folder that TARN_POSTGRES_15 or its like names, then on PATH, then where Debian puts it.
func findRelease(t *testing.T, major string) release {
	onPath, _ := process.FindPostgres("") // If there is none, the others are tried.
	for _, in := range []process.Installation{
		process.Installation(os.Getenv("TARN_POSTGRES_" + major)), onPath, process.Installation("/usr/lib/postgresql/" + major + "/bin"),
	} {
		if version, err := osexec.Command(in.Program("postgres"), "--version").Output(); in != "" && err == nil && bytes.Contains(version, []byte(") "+major+".")) {
			return release{in}
		}
	}
	need(t, false, "PostgreSQL "+major)
	return release{}
}

// serve starts a server for the rest of the test, and returns its address.
func (r release) serve(t *testing.T) string {
	root, err := os.MkdirTemp("", "tarn-clients") // Unlike the test's own folder, another user can be let into this one.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(root)) })
	server, err := r.Start(t.Context(), "PostgreSQL", root, "fsync=off", "timezone=UTC")
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	return server.Address
}

// run returns what one of the release's programs prints.
func (r release) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	return runProgram(t, r.Program(program), args...)
}

// psql stops at the first error.
func (r release) psql(t *testing.T, database string, args ...string) string {
	t.Helper()
	return r.run(t, "psql", append([]string{"-Xq", "-v", "ON_ERROR_STOP=1", "-d", database}, args...)...)
}

func runProgram(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := osexec.CommandContext(t.Context(), program, args...)
	cmd.Stderr, cmd.Env = &complaints, append(os.Environ(), "LC_ALL=C", "PGCLIENTENCODING=UTF8", "TZ=UTC")
	printed, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", cmd, &complaints)
	return string(printed)
}

// findProgram returns the program that a variable names, or else the one on PATH.
func findProgram(t *testing.T, variable, name string) string {
	path, err := osexec.LookPath(cmp.Or(os.Getenv(variable), name))
	need(t, err == nil, name)
	return path
}

func serveTarn(t *testing.T) string { return pgtest.Start(t, exec.Options{}).Address }

// onTarnAndPostgres runs a test on both, so that what it expects is known to be PostgreSQL's behaviour.
func onTarnAndPostgres(t *testing.T, test func(t *testing.T, address string)) {
	t.Run("Tarn", func(t *testing.T) { test(t, serveTarn(t)) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, findRelease(t, "18").serve(t)) })
}

// forEachRelease runs a test with the oldest and the newest clients.
func forEachRelease(t *testing.T, test func(*testing.T, release)) {
	for _, major := range []string{"15", "18"} {
		t.Run(major, func(t *testing.T) {
			t.Parallel()
			test(t, findRelease(t, major))
		})
	}
}

// createDatabase returns the URL of a new database.
func createDatabase(t *testing.T, address, name string) string {
	pgtest.Exec(t, pgtest.Connect(t, address), "CREATE DATABASE "+name)
	return "postgres://postgres@" + address + "/" + name + "?sslmode=disable"
}

var shopScript = filepath.Join("testdata", "shop.sql")
