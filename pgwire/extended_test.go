package pgwire_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/require"
)

func TestParametersAreInferred(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE t (k bigint, day date, price numeric(8, 2), tags text[])")
	for _, c := range []struct {
		sql            string
		declared       []uint32
		params, result string
	}{
		{"SELECT $1 AS v", nil, "[25]", "Columns v:25"},
		{"SELECT $1 + 1 AS v", nil, "[23]", "Columns v:23"},
		{"SELECT $1 + 1 AS v", []uint32{pgtype.Float8OID}, "[701]", "Columns v:701"},
		{"SELECT day FROM t WHERE k = $1 AND day < $2 LIMIT $3", []uint32{pgtype.Int2OID, 0}, "[21 1082 20]", "Columns day:1082"},
		{"SELECT k FROM t WHERE k = ANY($1) AND $2", nil, "[1016 16]", "Columns k:20"},
		{"INSERT INTO t VALUES ($1, $2, $3, $4)", nil, "[20 1082 1700 1009]", "NoData"},
		{"UPDATE t SET price = $2 WHERE k = $1 RETURNING price", nil, "[20 1700]", "Columns price:1700"},
		{"EXPLAIN SELECT FROM t WHERE day = $1", nil, "[1082]", "Columns QUERY PLAN:25"},
		{"SHOW TimeZone", nil, "[]", "Columns TimeZone:25"},
		{"BEGIN", nil, "[]", "NoData"},
	} {
		w.send(parse("", c.sql, c.declared...), describe('S', ""), syncs).expect("ParseComplete", "Parameters "+c.params, c.result, "Ready I")
	}
	w.send(parse("", "SELECT $2::int"), syncs).expect("ERROR 42P18", "Ready I")
	w.send(parse("", "SELECT 1; SELECT 2"), syncs).expect("ERROR 42601", "Ready I")
}

func TestFormatsMix(t *testing.T) {
	w := logIn(t, serve(t))
	w.send(parse("s", "SELECT $1::int4 AS a, $2::int2 AS b, $3::bool AS c"), syncs).expect("ParseComplete", "Ready I")
	run := func(in, out []int16, args ...[]byte) *wire {
		return w.send(&pgproto3.Bind{PreparedStatement: "s", ParameterFormatCodes: in, Parameters: args, ResultFormatCodes: out},
			describe('P', ""), execute("", 0), syncs)
	}
	run([]int16{1, 0, 0}, []int16{0, 1, 1}, []byte{0, 0, 1, 2}, []byte("-2"), nil).
		expect("BindComplete", "Columns a:23 b:21:binary c:16:binary", "Row 258 \xff\xfe NULL", "Complete SELECT 1", "Ready I")
	run([]int16{1}, nil, []byte{0, 0, 0, 1}, []byte{0, 2}, []byte{1}).
		expect("BindComplete", "Columns a:23 b:21 c:16", "Row 1 2 t", "Complete SELECT 1", "Ready I")
	run(nil, []int16{1}, []byte("1"), []byte("2"), []byte("no")).
		expect("BindComplete", "Columns a:23:binary b:21:binary c:16:binary", "Row \x00\x00\x00\x01 \x00\x02 \x00", "Complete SELECT 1", "Ready I")

	run(nil, nil, nil, nil).expect("ERROR 08P01", "Ready I")
	run([]int16{0, 0}, nil, nil, nil, nil).expect("ERROR 08P01", "Ready I")
	run(nil, []int16{0, 0}, nil, nil, nil).expect("ERROR 08P01", "Ready I")
	run([]int16{2}, nil, nil, nil, nil).expect("ERROR 22023", "Ready I")
	run(nil, nil, []byte("one"), nil, nil).expect("ERROR 22P02", "Ready I")
	run([]int16{1}, nil, []byte{0, 0, 0, 0, 1}, nil, nil).expect("ERROR 22P03", "Ready I")
}

func TestPortalsOutliveSyncOnlyInABlock(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE t AS SELECT generate_series(1, 4) AS k", "BEGIN")
	w.send(parse("s", "SELECT k FROM t WHERE k >= $1 ORDER BY k"), bind("a", "s", "1"), bind("b", "s", "2"), execute("a", 2), execute("b", 1), syncs).
		expect("ParseComplete", "BindComplete", "BindComplete", "Row 1", "Row 2", "PortalSuspended", "Row 2", "PortalSuspended", "Ready T")
	w.send(query("DELETE FROM t WHERE k = 4")).expect("Complete DELETE 1", "Ready T")
	w.send(execute("a", 2), execute("b", 5), syncs).expect("Row 3", "Row 4", "PortalSuspended", "Row 3", "Row 4", "Complete SELECT 2", "Ready T")
	w.send(execute("a", 2), syncs).expect("Complete SELECT 0", "Ready T")
	w.send(query("COMMIT")).expect("Complete COMMIT", "Ready I")
	w.send(execute("a", 1), syncs).expect("ERROR 34000", "Ready I")

	w.send(bind("a", "s", "1"), execute("a", 1), syncs).expect("BindComplete", "Row 1", "PortalSuspended", "Ready I")
	w.send(execute("a", 1), syncs).expect("ERROR 34000", "Ready I")
}

func TestNames(t *testing.T) {
	w := logIn(t, serve(t))
	closing := func(kind byte, name string) message { return &pgproto3.Close{ObjectType: kind, Name: name} }
	w.send(parse("s", "SELECT 1"), parse("s", "SELECT 2"), syncs).expect("ParseComplete", "ERROR 42P05", "Ready I")
	w.send(bind("p", "s"), bind("p", "s"), syncs).expect("BindComplete", "ERROR 42P03", "Ready I")
	w.send(bind("p", "s"), closing('P', "p"), execute("p", 0), syncs).expect("BindComplete", "CloseComplete", "ERROR 34000", "Ready I")
	w.send(closing('S', "s"), closing('S', "s"), bind("", "s"), syncs).expect("CloseComplete", "CloseComplete", "ERROR 26000", "Ready I")
}

func TestRowLimitDoesNotLimitWrites(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE t (k int)")
	w.send(parse("", "INSERT INTO t SELECT generate_series(1, 5000) RETURNING k"), bind("", ""), execute("", 1), syncs).
		expect("ParseComplete", "BindComplete", "Row 1", "PortalSuspended", "Ready I")
	w.answers("SELECT count(*) FROM t", "5000")
}

func TestPipeline(t *testing.T) {
	w := logIn(t, serve(t), "CREATE TABLE t (k int PRIMARY KEY)")
	insert := func(keys ...int) (messages []message) {
		for _, k := range keys {
			messages = append(messages, bind("", "s", fmt.Sprint(k)), execute("", 0))
		}
		return messages
	}
	w.send(parse("s", "INSERT INTO t VALUES ($1)"), flush).expect("ParseComplete")
	w.send(insert(1, 2)...).send(syncs).send(insert(3, 1, 4)...).send(query("DROP TABLE t"), syncs).send(insert(5)...).send(syncs)
	w.expect("BindComplete", "Complete INSERT 0 1", "BindComplete", "Complete INSERT 0 1", "Ready I")
	w.expect("BindComplete", "Complete INSERT 0 1", "BindComplete", "ERROR 23505", "Ready I")
	w.expect("BindComplete", "Complete INSERT 0 1", "Ready I")
	w.answers("SELECT k FROM t ORDER BY k", "1", "2", "5")

	w.send(query("BEGIN")).send(insert(1)...).send(syncs).send(insert(6)...).send(syncs, parse("", "COMMIT"), bind("", ""), execute("", 0), syncs)
	w.expect("Complete BEGIN", "Ready T", "BindComplete", "ERROR 23505", "Ready E", "ERROR 25P02", "Ready E")
	w.expect("ParseComplete", "BindComplete", "Complete ROLLBACK", "Ready I")
}

func TestEmptyQuery(t *testing.T) {
	w := logIn(t, serve(t))
	for _, sql := range []string{"", " ; ;", "-- nothing"} {
		w.send(query(sql)).expect("EmptyQueryResponse", "Ready I")
		w.send(parse("", sql), bind("", ""), describe('P', ""), execute("", 0), syncs).
			expect("ParseComplete", "BindComplete", "NoData", "EmptyQueryResponse", "Ready I")
	}
}

func TestPreparedStatementsFollowTheCatalog(t *testing.T) {
	address := serve(t)
	w := logIn(t, address, "CREATE TABLE t AS SELECT 1 AS k")
	w.send(parse("all", "SELECT * FROM t"), parse("one", "SELECT k FROM t"), syncs).await("Ready I")
	logIn(t, address, "DROP TABLE t", "CREATE TABLE t AS SELECT 'new' AS v, 2 AS k")
	w.send(bind("", "one"), execute("", 0), syncs).expect("BindComplete", "Row 2", "Complete SELECT 1", "Ready I")
	got := w.send(bind("", "all"), execute("", 0), syncs).await("Ready I")
	require.Equal(t, "ERROR 0A000 RevalidateCachedQuery", got[len(got)-1])
	w.send(parse("", "SELECT * FROM t"), bind("", ""), execute("", 0), syncs).expect("ParseComplete", "BindComplete", "Row new 2", "Complete SELECT 1", "Ready I")
}
