package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/pgwire/pgtest"
)

const testBodyBytes = 64 << 10

type fixture struct {
	*testing.T
	*pgtest.Server
	api *API
	web *httptest.Server
}

func start(t *testing.T) fixture {
	server := pgtest.Start(t, exec.Options{})
	api := New(server.Engine, Options{Name: "lake", Address: "127.0.0.1:8080", BodyBytes: testBodyBytes})
	web := httptest.NewServer(api)
	t.Cleanup(web.Close)
	return fixture{t, server, api, web}
}

type reply struct {
	status          int
	body            string
	header, trailer http.Header
	err             error
}

// request takes a line such as "GET /ready", and headers as names and values.
func (f fixture) request(ctx context.Context, line string, body io.Reader, headers ...string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, f.web.URL+path, body)
	require.NoError(f, err)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	request.Host = request.Header.Get("Host")
	return request
}

func (f fixture) do(request *http.Request) reply {
	response, err := f.web.Client().Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, strings.TrimSuffix(string(body), "\n"), response.Header, response.Trailer, err}
}

func (f fixture) send(line, body string, headers ...string) reply {
	return f.do(f.request(f.Context(), line, strings.NewReader(body), headers...))
}

func (f fixture) sql(text string) reply { return f.send("POST /sql", text) }

func (f fixture) json(body string) reply {
	return f.send("POST /sql", body, "Content-Type", "application/json; charset=utf-8")
}

func (f fixture) succeeds(r reply, body string) {
	f.Helper()
	require.NoError(f, r.err)
	require.Equal(f, body, r.body)
	require.Equal(f, http.StatusOK, r.status)
}

func (f fixture) fails(r reply, sqlState, text string) {
	f.Helper()
	require.NoError(f, r.err)
	require.Contains(f, r.body, text)
	require.Equal(f, sqlState, r.header.Get(sqlStateHeader), r.body)
	require.Equal(f, http.StatusInternalServerError, r.status)
	require.Contains(f, r.header.Get("Content-Type"), "text/plain")
}

func TestAnswers(t *testing.T) {
	f := start(t)
	for _, step := range [][2]string{
		{"CREATE TABLE visits (user varchar, n bigint)", `{"table":"visits","publish":[]}`},
		{"SELECT * FROM visits", `[]`},
		{"INSERT INTO visits VALUES ('ida', 1), (NULL, 2), ('jo', NULL), (NULL, NULL)", `{"rows":4}`},
		{"SELECT * FROM visits ORDER BY 1, 2", `[{"user":"ida","n":1},{"user":"jo"},{"n":2},{}]`},
		{"UPDATE visits SET n = n + 1 WHERE n > 0", `{"rows":2,"updated":2,"deleted":0,"inserted":0}`},
		{"DELETE FROM visits WHERE n IS NULL", `{"rows":2,"updated":0,"deleted":2,"inserted":0}`},
		{"DELETE FROM visits WHERE n = 3 RETURNING n", `[{"n":3}]`},
		{"CREATE TABLE copied AS SELECT * FROM visits", `{"table":"copied","publish":[]}`},
		{"DROP TABLE copied", `{"command":"DROP TABLE"}`},
		{"SELECT generate_series(1, 100000); SELECT 2 AS last;", `[{"last":2}]`},
		{"SELECT 1; INSERT INTO visits VALUES ('kai', 9)", `{"rows":1}`},
		{"BEGIN; DELETE FROM visits; ROLLBACK; SELECT count(*) FROM visits", `[{"count":2}]`},
		{"SELECT FROM visits", `[{},{}]`},
		{"SHOW TimeZone", `[{"TimeZone":"UTC"}]`},
		{`SELECT 1.50 AS "a""b", 'NaN'::float8 AS f, true AS b, DATE '2031-02-03' AS d, ARRAY[1, NULL] AS a, '{"k":1}'::json AS j, E'\n' AS t`,
			`[{"a\"b":1.50,"f":"NaN","b":true,"d":"2031-02-03","a":[1,null],"j":{"k":1},"t":"\n"}]`},
	} {
		r := f.sql(step[0])
		f.succeeds(r, step[1])
		require.Equal(t, "application/json", r.header.Get("Content-Type"))
	}
}

func TestErrors(t *testing.T) {
	f := start(t)
	f.sql("CREATE TABLE t (k int PRIMARY KEY)")
	f.fails(f.sql("SELEC 1"), "42601", "syntax error")
	f.fails(f.sql(" -- nothing"), "42601", "no SQL statement")
	f.fails(f.sql("SELECT '\xff'"), "22021", "invalid byte sequence")
	f.fails(f.sql("INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)"), "23505", "\nDETAIL: Key (k)=(1) already exists.")
	f.fails(f.sql("SELECT 1 / (3000 - n) FROM generate_series(1, 4000) n"), "22012", "division by zero")
	f.fails(f.sql("BEGIN; INSERT INTO t VALUES (2); SELECT * FROM t"), "25000", "rolled back")
	f.succeeds(f.sql("BEGIN; LOCK t NOWAIT; COMMIT; SELECT * FROM t"), "[]")
	require.Equal(t, http.StatusNotFound, f.send("GET /nowhere", "").status)
	require.Equal(t, http.StatusMethodNotAllowed, f.send("GET /sql", "").status)
}

func TestParameters(t *testing.T) {
	f := start(t)
	f.sql("CREATE TABLE t (k int, day date, doc jsonb)")
	query := func(sql, params string) reply { return f.json(fmt.Sprintf(`{"sql": %q, "params": %s}`, sql, params)) }
	f.succeeds(query("SELECT $a + $a AS i, $b AS big, $c AS n, $d AS s, $e AS b, $f AS z, '$a' AS lit",
		`{"a": 2, "b": 9007199254740993, "c": 0.10, "d": "it's", "e": true, "f": null, "unused": 1}`),
		`[{"i":4,"big":9007199254740993,"n":0.10,"s":"it's","b":true,"lit":"$a"}]`)
	f.succeeds(query("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO t VALUES ($k, $day, $doc); COMMIT; SELECT *, $later - day AS gap FROM t WHERE day = $day",
		`{"k": 7, "day": "2031-02-03", "doc": {"sql": 1}, "later": {"sql": "DATE '2031-02-13' -- then"}}`),
		`[{"k":7,"day":"2031-02-03","doc":{"sql": 1},"gap":10}]`)
	f.succeeds(query("SELECT $a AS a; SELECT $b AS b; SELECT $c AS c", `{"a": "x", "b": "y", "c": "z"}`), `[{"c":"z"}]`)
	f.succeeds(query("SELECT k FROM t WHERE k = ANY($keys)", `{"keys": {"sql": "ARRAY[6, 7]"}}`), `[{"k":7}]`)
	f.succeeds(query("CREATE TABLE u AS SELECT $v AS v; SELECT * FROM u", `{"v": 3}`), `[{"v":3}]`)

	f.fails(query("DELETE FROM t; SELECT $a / 0", `{"a": 1}`), "22012", "division by zero")
	f.fails(query("SELECT $a, $b", `{"a": 1}`), "42P02", "$b")
	f.fails(f.sql("SELECT $a"), "42P02", "$a")
	f.fails(query("SELECT * FROM t WHERE day = $day", `{"day": "soon"}`), "22007", "parameter $day")
	for _, expression := range []string{"1); DELETE FROM t; SELECT (1", "1), (2", "generate_series(1, 2)", "1) WHERE (false", "$b"} {
		f.fails(query("SELECT $a", fmt.Sprintf(`{"a": {"sql": %q}}`, expression)), "42601", "parameter $a")
	}
	for _, body := range []string{`SELECT 1`, `{"sql": 1}`, `{"sql": "SELECT 1", "params": [1]}`, `{"sql": "SELECT 1"} {}`} {
		f.fails(f.json(body), "08P01", "invalid request")
	}
	f.succeeds(f.json(`{"sql": "SELECT k FROM t", "views": {}, "tables": null}`), `[{"k":7}]`)
}

func TestWhatIsNotBuiltIsRefused(t *testing.T) {
	f := start(t)
	f.sql("CREATE TABLE t (k int)")
	const write = "INSERT INTO t VALUES (1)"
	for _, option := range []string{"format=csv", "format=typed", "job=once", "rows=5"} {
		f.fails(f.send("POST /sql?"+option, write), "0A000", option)
	}
	f.fails(f.send("POST /sql", write, sessionHeader, "abcdefgh"), "0A000", "session")
	f.fails(f.send("DELETE /sessions/abcdefgh", ""), "0A000", "session")
	f.fails(f.send("GET /sql/pages/abc", ""), "0A000", "pages")
	f.fails(f.json(`{"sql": "SELECT * FROM v", "views": {"v": "SELECT 1"}}`), "0A000", "views")
	f.fails(f.sql("COPY t FROM STDIN"), "0A000", "COPY")
	f.fails(f.sql("COPY t TO STDOUT"), "0A000", "COPY")
	f.succeeds(f.send("POST /sql?format=json&after=1&spread=0&stale_ms=10", "SELECT * FROM t"), "[]")
}

func TestNotices(t *testing.T) {
	f := start(t)
	require.Empty(t, f.sql("SELECT 1").header.Values(noticesHeader))
	const drop, want = `DROP TABLE IF EXISTS "é😀";`, `["table \"\u00e9\ud83d\ude00\" does not exist, skipping"]`
	require.Equal(t, want, f.sql(drop).header.Get(noticesHeader))
	require.Equal(t, want, f.sql(drop+"SELECT 1/0").header.Get(noticesHeader))

	var lines []string
	header := f.sql(strings.Repeat(drop, 500)).header.Get(noticesHeader)
	require.Less(t, len(header), 8<<10)
	require.NoError(t, json.Unmarshal([]byte(header), &lines))
	require.Equal(t, fmt.Sprintf("(%d more not shown)", 501-len(lines)), lines[len(lines)-1])

	late := f.sql("SELECT CASE n WHEN 90000 THEN pg_cancel_backend(-n) END AS ok, n FROM generate_series(1, 90000) n")
	require.Equal(t, `["PID -90000 is not a backend process"]`, late.trailer.Get(noticesHeader))
}

func TestBodyIsBounded(t *testing.T) {
	f := start(t)
	body := "SELECT 1 AS n" + strings.Repeat(" ", testBodyBytes)
	f.succeeds(f.sql(body[:testBodyBytes]), `[{"n":1}]`)
	f.fails(f.sql(body), "54000", "at most")
	f.fails(f.do(f.request(t.Context(), "POST /sql", io.MultiReader(strings.NewReader(body)))), "54000", "at most") // Of unknown length.
}

func TestLongAnswers(t *testing.T) {
	f := start(t)
	var rows []struct{ N int }
	require.NoError(t, json.Unmarshal([]byte(f.sql("SELECT generate_series(1, 100000) AS n").body), &rows))
	require.Len(t, rows, 100000)
	require.Equal(t, 100000, rows[99999].N)

	for sql, reason := range map[string]string{
		"SELECT 1 / (90000 - n) FROM generate_series(1, 100000) n": "\nERROR 22012: division by zero",
		"BEGIN; SELECT generate_series(1, 100000)":                 "\nERROR 25000: ",
	} {
		r := f.sql(sql)
		require.ErrorIs(t, r.err, io.ErrUnexpectedEOF)
		require.Contains(t, r.body[len(r.body)-200:], reason)
		require.False(t, json.Valid([]byte(r.body)))
	}
}

const endless = "SELECT generate_series(1, 1000000000000)"

func TestHangingUpEndsTheQuery(t *testing.T) {
	f := start(t)
	conn := pgtest.Connect(t, f.Address, "CREATE TABLE t (k int)")
	locked := func() bool {
		_, err := conn.Exec(t.Context(), "LOCK t NOWAIT; SELECT")
		return err != nil
	}
	for _, query := range []string{endless, "SELECT count(*) FROM (" + endless + ") s"} {
		ctx, hangUp := context.WithCancel(t.Context())
		request := f.request(ctx, "POST /sql", strings.NewReader("INSERT INTO t VALUES (1);"+query))
		go func() {
			if response, err := f.web.Client().Do(request); err == nil {
				<-ctx.Done()
				_ = response.Body.Close()
			}
		}()
		require.Eventually(t, locked, 10*time.Second, time.Millisecond)
		hangUp()
		require.Eventually(t, func() bool { return !locked() }, 10*time.Second, time.Millisecond)
	}
	f.succeeds(f.sql("SELECT * FROM t"), "[]")
}

func TestStopping(t *testing.T) {
	f := start(t)
	f.succeeds(f.send("GET /ready", ""), "ready")
	unread, err := f.web.Client().Do(f.request(t.Context(), "POST /sql", strings.NewReader(endless)))
	require.NoError(t, err)
	defer unread.Body.Close()

	f.api.Stop()
	for _, line := range []string{"GET /ready", "POST /sql", "POST /tier"} {
		r := f.send(line, "SELECT 1")
		require.Equal(t, http.StatusServiceUnavailable, r.status)
		require.Equal(t, "1", r.header.Get("Retry-After"))
	}
	f.Stop()
	f.succeeds(f.send("GET /healthz", ""), "ok")
	_, err = io.Copy(io.Discard, unread.Body)
	require.Error(t, err)
}

func TestTierAndStats(t *testing.T) {
	f := start(t)
	stats := func() (fields map[string]any) {
		require.NoError(t, json.Unmarshal([]byte(f.send("GET /stats", "").body), &fields))
		return fields
	}
	f.sql("CREATE TABLE t (k int PRIMARY KEY, v int UNIQUE)")
	before := stats()
	f.sql("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)")
	require.Subset(t, stats(), map[string]any{
		"lake": "lake", "role": "leader", "leader": "127.0.0.1:8080", "format": 1.0, "untiered_rows": 3.0,
		"hwm": before["hwm"].(float64) + 1, "commits": before["commits"].(float64) + 1,
	})
	f.succeeds(f.send("POST /tier", ""), `{"rows_tiered":3}`)
	f.succeeds(f.send("POST /tier", ""), `{"rows_tiered":0}`)
	require.Equal(t, 0.0, stats()["untiered_rows"])
}

func TestOtherSitesAreRefused(t *testing.T) {
	f := start(t)
	f.sql("CREATE TABLE t (k int)")
	for _, header := range [][]string{
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://shop.example"}, {"Origin", "null"},
		{"Host", "shop.example:8080", "Sec-Fetch-Site", "same-origin"}, {"Host", "localhost.example"}, {"Host", "127.0.0.1.example"},
	} {
		require.Equal(t, http.StatusForbidden, f.send("POST /sql", "DROP TABLE t", header...).status, header)
	}
	require.Equal(t, http.StatusForbidden, f.send("GET /stats", "", "Host", "shop.example").status)
	for _, header := range [][]string{{"Host", "LocalHost:8080"}, {"Host", "[::1]:8080"}, {"Origin", f.web.URL}, {"Sec-Fetch-Site", "same-origin"}} {
		f.succeeds(f.send("POST /sql", "SELECT * FROM t", header...), "[]")
	}
}
