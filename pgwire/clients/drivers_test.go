package clients

import (
	"cmp"
	"os"
	osexec "os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/pgwire/pgtest"
)

// These programs make their own assertions, and say so when they have come to the end.

func TestNodePostgres(t *testing.T) {
	t.Parallel()
	node := findProgram(t, "TARN_NODE", "node")
	need(t, osexec.Command(node, "-e", `require("pg")`).Run() == nil, "node-postgres, on NODE_PATH,")
	onTarnAndPostgres(t, func(t *testing.T, address string) {
		require.Equal(t, "done\n", runProgram(t, node, filepath.Join("testdata", "node", "app.js"), pgtest.URL(address)))
	})
}

func TestJDBC(t *testing.T) {
	t.Parallel()
	java, jar := findProgram(t, "TARN_JAVA", "java"), cmp.Or(os.Getenv("TARN_JDBC_JAR"), "/usr/share/java/postgresql.jar")
	_, err := os.Stat(jar)
	need(t, err == nil, "the JDBC driver")
	onTarnAndPostgres(t, func(t *testing.T, address string) {
		require.Equal(t, "done\n", runProgram(t, java, "-XX:TieredStopAtLevel=1", "-cp", jar, filepath.Join("testdata", "App.java"),
			"jdbc:postgresql://"+address+"/postgres?user=postgres"))
	})
}
