package pgwire_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

var copyDone = &pgproto3.CopyDone{}

func TestCopyDataMayBeCutAnywhere(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE sent (k int, v text)", "CREATE TABLE got (k int, v text)",
		`INSERT INTO sent VALUES (1, E'é\t"\\\r\n,'), (2, NULL), (NULL, '')`)
	for _, format := range []string{"(FORMAT text)", "(FORMAT csv, HEADER)", "(FORMAT binary)"} {
		var data string
		w.send(query("COPY sent TO STDOUT " + format)).expect("CopyOutResponse")
		for _, line := range w.await("CopyDone") {
			data += strings.TrimPrefix(line, "Data ")
		}
		w.expect("Complete COPY 3", "Ready I")
		for cut := range len(data) + 1 {
			w.send(query("DELETE FROM got; COPY got FROM STDIN " + format)).await("CopyInResponse")
			w.send(copyData(data[:cut]), copyData(data[cut:]), copyDone).expect("Complete COPY 3", "Ready I")
			w.answers("SELECT * FROM got ORDER BY k", "1 é\t\"\\\r\n,", "2 NULL", "NULL ")
		}
	}
}

func TestFailedCopyWritesNothing(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE t (k int PRIMARY KEY)")
	for code, rest := range map[string][]message{
		"57014": {&pgproto3.CopyFail{Message: "changed my mind"}},
		"22P02": {copyData("two\n"), copyData("3\n"), copyDone},
		"23505": {copyData("1\n"), copyDone},
		"08P01": {query("SELECT 1")},
	} {
		w.send(query("COPY t FROM STDIN")).expect("CopyInResponse")
		w.send(copyData("1\n")).send(rest...).expect("ERROR "+code, "Ready I")
		w.answers("SELECT * FROM t")
	}
	w.send(query("COPY missing FROM STDIN"), copyData("1\n"), copyDone).expect("ERROR 42P01", "Ready I")
	w.answers("SELECT * FROM t")
}

// The end of the data may be marked within it, and the client still has the last word.
func TestCopyWaitsForTheClientToFinish(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE t (k int)")
	for format, data := range map[string]string{
		"text":   "1\n\\.\n",
		"binary": "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x01\x00\x00\x00\x04\x00\x00\x00\x01" + "\xff\xff",
	} {
		w.send(query("COPY t FROM STDIN (FORMAT " + format + ")")).expect("CopyInResponse")
		w.send(copyData(data), &pgproto3.CopyFail{}).expect("ERROR 57014", "Ready I")
	}
	w.answers("SELECT * FROM t")
}

func TestCopyByTheExtendedProtocol(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE t (k int)")
	start := func(sql string) {
		w.send(parse("", sql), bind("", ""), describe('P', ""), execute("", 0), syncs).expect("ParseComplete", "BindComplete", "NoData")
	}
	start("COPY t FROM STDIN")
	w.expect("CopyInResponse")
	w.send(copyData("1\n2"), flush, copyData("0\n"), copyDone, syncs).expect("Complete COPY 2", "Ready I")

	start("COPY t FROM STDIN")
	w.expect("CopyInResponse")
	w.send(copyData("3\n"), &pgproto3.CopyFail{}, syncs).expect("ERROR 57014", "Ready I")

	start("COPY (SELECT k FROM t ORDER BY k) TO STDOUT")
	w.expect("CopyOutResponse", "Data 1\n", "Data 20\n", "CopyDone", "Complete COPY 2", "Ready I")
}

func TestCopyOutFailsMidway(t *testing.T) {
	w := logIn(t, serve(t))
	got := w.send(query("COPY (SELECT 1 / (9000 - n) FROM generate_series(1, 9999) n) TO STDOUT")).await("Ready I")
	require.Equal(t, []string{"Data 0\n", "ERROR 22012"}, got[len(got)-2:])
}
