package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/pgwire/pgtest"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "tarn-test")
	if err != nil {
		exit(err)
	}
	binary = filepath.Join(dir, "tarn")
	output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binary, ".").CombinedOutput()
	if err == nil {
		m.Run()
	}
	if _ = os.RemoveAll(dir); err != nil {
		exit(fmt.Errorf("%w\n%s", err, output))
	}
}

// command is `tarn serve` on free ports, unless the flags say otherwise. It is killed if it outlasts the context.
func command(ctx context.Context, dir string, flags ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, append([]string{"serve", dir}, flags...)...)
	cmd.Env = append(os.Environ(), "TARN_PG=127.0.0.1:0", "TARN_ADDR=127.0.0.1:0")
	return cmd
}

// A process is a running server.
type process struct {
	*exec.Cmd
	stderr  bytes.Buffer
	pg, sql string // The address and the URL that it printed.
}

var greeting = regexp.MustCompile(`psql -h (\S+) -p (\d+) -U postgres\n +curl (\S+)`)

func start(t *testing.T, dir string) *process {
	p := &process{Cmd: command(t.Context(), dir)}
	p.Stderr = &p.stderr
	stdout, err := p.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() }) // The context has killed it, if the test has not.
	printed := ""
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		printed += lines.Text() + "\n"
		if found := greeting.FindStringSubmatch(printed); found != nil {
			p.pg, p.sql = net.JoinHostPort(found[1], found[2]), found[3]
			return p
		}
	}
	err = p.Wait()
	require.FailNow(t, "the server did not start", "%v\n%s%s", err, printed, &p.stderr)
	return nil
}

// refuses checks that a server ends at once with one line.
func refuses(t *testing.T, want, dir string, flags ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := command(ctx, dir, flags...)
	output, _ := cmd.CombinedOutput()
	require.Regexp(t, `^tarn: .*`+regexp.QuoteMeta(want)+`.*\n$`, string(output))
	require.Equal(t, 1, cmd.ProcessState.ExitCode())
}

func TestRefusals(t *testing.T) {
	used, unmade := t.TempDir(), filepath.Join(t.TempDir(), "data")
	running := start(t, used)
	for _, flag := range []string{"--pg", "--addr"} {
		refuses(t, running.pg+" is in use", unmade, flag, running.pg)
		refuses(t, "loopback only", unmade, flag, "0.0.0.0:0")
		refuses(t, "loopback only", unmade, flag, ":0")
		refuses(t, flag, unmade, flag, "5432")
	}
	require.NoDirExists(t, unmade)
	refuses(t, "in use by another server", used)
	pgtest.Connect(t, running.pg, "CREATE TABLE unharmed ()")

	newer := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(newer, "FORMAT"), fmt.Appendln(nil, kv.Format+1), 0o600))
	refuses(t, "use a newer Tarn", newer)
}

func TestSignalsStopItCleanly(t *testing.T) {
	const endless = "SELECT generate_series(1, 1000000000000)"
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			p := start(t, dir)
			idle := pgtest.Connect(t, p.pg, "CREATE TABLE t (id serial, v text)", "INSERT INTO t (v) VALUES ('kept')", "CREATE TEMP TABLE scrap ()")
			pgtest.Connect(t, p.pg, "BEGIN", "UPDATE t SET v = 'undone'")
			pgtest.Connect(t, p.pg).PgConn().Exec(t.Context(), "DELETE FROM t WHERE v = 'kept'; "+endless) // It waits for a lock.
			pgtest.Connect(t, p.pg).PgConn().Exec(t.Context(), endless)                                    // Its rows are not read.
			silent, err := net.Dial("tcp", p.pg)
			require.NoError(t, err)
			defer silent.Close()
			streaming, err := http.Post(p.sql, "text/plain", strings.NewReader(endless))
			require.NoError(t, err)
			defer streaming.Body.Close()
			require.Equal(t, http.StatusOK, streaming.StatusCode)

			require.NoError(t, p.Process.Signal(signal))
			defer time.AfterFunc(time.Minute, func() { _ = p.Process.Kill() }).Stop()
			require.NoError(t, p.Wait())
			require.Empty(t, p.stderr.String())
			require.ErrorContains(t, idle.PgConn().WaitForNotification(t.Context()), "57P01")
			_, err = io.Copy(io.Discard, streaming.Body)
			require.Error(t, err)

			// Unlike a crash, a clean stop makes a sequence skip no values.
			conn := pgtest.Connect(t, start(t, dir).pg, "INSERT INTO t (v) VALUES ('next')")
			require.Equal(t, []string{"1kept", "2next"}, pgtest.Column[string](t, conn, "SELECT id || v FROM t ORDER BY id"))
		})
	}
}
