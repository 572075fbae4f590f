package differential

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/sqllogictest/client"
)

func TestSeedDecidesStatements(t *testing.T) {
	generate := func(seed uint64) []statement {
		g := newGenerator(seed)
		return append(g.setup(), times(roundLength, g.next)...)
	}
	for seed := range uint64(10) {
		require.Equal(t, generate(seed), generate(seed))
		require.NotEqual(t, generate(seed), generate(seed+1))
	}
}

func TestCompare(t *testing.T) {
	rows := func(values ...string) client.Result {
		return client.Result{Rows: each(values, func(v string) client.Row { return client.Row{[]byte(v)} })}
	}
	failure := func(code string) client.Result { return client.Result{Err: &pgconn.PgError{Code: code}} }
	column := func(name string, oid uint32) client.Result {
		return client.Result{Columns: []client.Column{{Name: name, Type: oid}}}
	}
	strict, ordered, fallible := statement{}, statement{ordered: true}, statement{fallible: true}

	for name, c := range map[string]struct {
		st                 statement
		reference, subject client.Result
		want               verdict
	}{
		"any order":       {strict, rows("a", "b"), rows("b", "a"), same},
		"wrong order":     {ordered, rows("a", "b"), rows("b", "a"), different},
		"duplicates":      {strict, rows("a", "a", "b"), rows("a", "b", "b"), different},
		"scale":           {fallible, rows("1.0"), rows("1.00"), different},
		"null":            {strict, rows("NULL"), client.Result{Rows: []client.Row{{nil}}}, different},
		"name":            {strict, column("a", 23), column("b", 23), different},
		"type":            {strict, column("a", 23), column("a", 20), different},
		"tag":             {strict, client.Result{Tag: pgconn.NewCommandTag("DELETE 1")}, rows(), different},
		"same error":      {strict, failure("22012"), failure("22012"), same},
		"certain error":   {strict, failure("22012"), rows(), different},
		"skipped error":   {fallible, failure("22012"), rows(), open},
		"eager error":     {fallible, rows(), failure("22012"), open},
		"two faults":      {fallible, failure("23505"), failure("22003"), open},
		"missed key":      {fallible, failure("23505"), rows(), different},
		"missing feature": {fallible, failure("22012"), failure("0A000"), different},
		"internal error":  {fallible, rows(), failure("XX000"), different},
	} {
		got, detail := compare(c.st, c.reference, c.subject)
		require.Equal(t, c.want, got, name)
		require.Equal(t, c.want == different, detail != "", name)
	}
}
