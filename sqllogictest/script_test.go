package sqllogictest

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sqllogictest/client"
)

// twoRows answers every record in these tests, unless it is given an error.
var twoRows = client.Result{
	Columns: []client.Column{{Type: pgtype.Int4OID}, {Type: pgtype.TextOID}},
	Rows:    []client.Row{{[]byte("2"), []byte("b c")}, {[]byte("10"), nil}},
	Tag:     pgconn.NewCommandTag("SELECT 2"),
}

var divisionByZero = client.Result{Err: &pgconn.PgError{Code: "22012", Message: "division by zero"}}

func TestDirectives(t *testing.T) {
	s, err := parse(strings.ReplaceAll(`# A comment.
hash-threshold 8
skipif postgresql # with a reason
statement ok
skipped

onlyif mysql
halt

skipif mysql
onlyif postgresql
statement ok
first
  line

connection b
statement waits
second

await query I rowsort label
----
# a value

halt
statement ok
never
`, "\n", "\r\n"))
	require.NoError(t, err)
	require.Equal(t, []record{
		{start: 11, sqlEnd: 14, end: 14, session: "default", hashThreshold: 8, verb: "statement", sql: "first\n  line"},
		{start: 16, sqlEnd: 18, end: 18, session: "b", hashThreshold: 8, verb: "statement", sql: "second", expects: waits},
		{
			start: 19, sqlEnd: 20, end: 22, session: "b", hashThreshold: 8, await: true, verb: "query", expects: returnsRows,
			types: "I", sort: "rowsort", label: "label", results: []string{"# a value"},
		},
	}, s.records)
}

func TestMalformedScripts(t *testing.T) {
	for _, text := range []string{
		"SELECT 1", "statement\nx", "statement fine\nx", "statement ok now\nx", "statement ok", "statement ok\nx\n----\n1",
		"query I rowsort label extra\nx", "await", "await statement ok\nx", "hash-threshold many", "connection", "skipif",
	} {
		_, err := parse("\n" + text)
		require.ErrorContains(t, err, "2: ", text)
	}
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		header, results string
		result          client.Result
		passes          bool
	}{
		{"statement ok", "", twoRows, true},
		{"statement ok", "", divisionByZero, false},
		{"statement count 2", "", twoRows, true},
		{"statement count 1", "", twoRows, false},
		{"statement waits", "", twoRows, false},
		{"statement error", "", divisionByZero, true},
		{"statement error", "", twoRows, false},
		{"query error 22012 by zero", "", divisionByZero, true},
		{"query error 22012 by one", "", divisionByZero, false},
		{"query error 22003", "", divisionByZero, false},
		{"query IT", "2 b c\n10 NULL", twoRows, true},
		{"query IT nosort", "2\nb c\n10\nNULL", twoRows, true},
		{"query IT", "10 NULL\n2 b c", twoRows, false},
		{"query IT rowsort", "10 NULL\n2 b c", twoRows, true},
		{"query IT valuesort", "10\n2\nNULL\nb c", twoRows, true},
		{"query IT", "2 b c", twoRows, false},
		{"query IT", "", twoRows, false},
		{"query I", "2\n10", twoRows, false},
		{"query IT", "4 values hashing to c99219607f6034b3c025544f02460f5e", twoRows, true},
		{"query IT rowsort", "4 values hashing to c99219607f6034b3c025544f02460f5e", twoRows, false},
	} {
		s, err := parse(c.header + "\nsql\n----\n" + c.results)
		require.NoError(t, err)
		err = s.records[0].check(c.result)
		require.Equal(t, c.passes, err == nil, "%s, %q: %v", c.header, c.results, err)
	}
}

func TestRenderValue(t *testing.T) {
	for _, c := range []struct{ value, asI, asR, asT string }{
		{"", "(empty)", "(empty)", "(empty)"},
		{"-2.9", "-2", "-2.900", "-2.9"},
		{"-0.5", "0", "-0.500", "-0.5"},
		{"1.5e+20", "150000000000000000000", "150000000000000000000.000", "1.5e+20"},
		{"9007199254740993", "9007199254740993", "9007199254740992.000", "9007199254740993"},
		{"NaN", "NaN", "NaN", "NaN"},
		{"é\n\t", "0", "0.000", "é@@"},
	} {
		as := func(letter byte) string { return renderValue([]byte(c.value), pgtype.TextOID, letter) }
		require.Equal(t, []string{c.asI, c.asR, c.asT}, []string{as('I'), as('R'), as('T')})
	}
	require.Equal(t, "1", renderValue([]byte("t"), pgtype.BoolOID, 'I'))
}

func TestRewrite(t *testing.T) {
	s, err := parse("# Kept.\nquery rowsort\na\n\nstatement count\nb\n\nstatement error\nc\n\nhash-threshold 3\nquery IT\nd\n----\nstale\n")
	require.NoError(t, err)
	r := runner{Options: Options{Rewrite: true}}
	for i, result := range []client.Result{twoRows, twoRows, divisionByZero, twoRows} {
		r.judge(s.records[i], result)
	}
	require.Equal(t, "# Kept.\nquery IT rowsort\na\n----\n10 NULL\n2 b c\n\nstatement count 2\nb\n\nstatement error 22012\nc\n\n"+
		"hash-threshold 3\nquery IT\nd\n----\n4 values hashing to c99219607f6034b3c025544f02460f5e\n", s.splice(r.rewritten))

	r.judge(s.records[0], divisionByZero)
	r.judge(s.records[2], twoRows)
	require.Len(t, r.report.Failures, 2, "success and failure never replace each other")
	require.Len(t, r.rewritten, 4)
}

func TestLabelsAndExcuses(t *testing.T) {
	s, err := parse("query IT nosort same\na\n----\n2 b c\n10 NULL\n\nquery IT rowsort same\nb\n----\n10 NULL\n2 b c\n\nstatement error\nc")
	require.NoError(t, err)
	r := runner{labels: map[string]string{}, report: Report{Total: 3}}
	for _, rec := range s.records {
		r.judge(rec, twoRows)
	}
	r.report.Excuse(Report{Failures: []Failure{{Line: 1}, {Line: 13}}})
	require.Equal(t, []int{1, 2, 1}, []int{r.report.Passed, r.report.Total, len(r.report.Failures)})
	require.ErrorContains(t, r.report.Failures[0].Err, "labelled same")
}
