package clients

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// incidental matches the lines of a dump that differ from one run to the next.
var incidental = regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`)

// contents returns a database's schema, and its rows in an order that does not depend on the server.
func (r release) contents(t *testing.T, database string) (schema string, rows []string) {
	dump := func(part string) string {
		return incidental.ReplaceAllString(r.run(t, "pg_dump", part, database), "")
	}
	return dump("--schema-only"), slices.Sorted(strings.Lines(dump("--data-only")))
}

func TestDumpToTarnAndBack(t *testing.T) {
	t.Parallel()
	forEachRelease(t, func(t *testing.T, r release) {
		postgres, tarn := r.serve(t), serveTarn(t)
		original := createDatabase(t, postgres, "original")
		r.psql(t, original, "-f", shopScript)
		wantSchema, wantRows := r.contents(t, original)
		require.Contains(t, wantSchema, "CREATE VIEW shop.awaiting")
		require.Greater(t, len(wantRows), 2000)

		dump := func(t *testing.T, from string, args ...string) string {
			file := filepath.Join(t.TempDir(), "dump")
			r.run(t, "pg_dump", append(args, "-f", file, from)...)
			return file
		}
		for name, move := range map[string]func(t *testing.T, from, to string){
			"plain": func(t *testing.T, from, to string) { r.psql(t, to, "-f", dump(t, from)) },
			"inserts": func(t *testing.T, from, to string) {
				r.psql(t, to, "--single-transaction", "-f", dump(t, from, "--column-inserts", "--rows-per-insert=100", "--clean", "--if-exists"))
			},
			"custom": func(t *testing.T, from, to string) {
				file := dump(t, from, "-Fc")
				r.run(t, "pg_restore", "--exit-on-error", "-d", to, file)
				r.run(t, "pg_restore", "--exit-on-error", "--clean", "-d", to, file)
			},
			"parallel": func(t *testing.T, from, to string) {
				r.run(t, "pg_restore", "--exit-on-error", "-j3", "-d", to, dump(t, from, "-Fd", "-j3"))
			},
		} {
			t.Run(name, func(t *testing.T) {
				there, back := createDatabase(t, tarn, name), createDatabase(t, postgres, name)
				move(t, original, there)
				move(t, there, back)
				schema, rows := r.contents(t, back)
				require.Equal(t, wantSchema, schema)
				require.Equal(t, wantRows, rows)

				// The copy goes on from where the original was.
				require.Equal(t, "110|4|1030|new\n", r.psql(t, there, "-At", "-c", `
					WITH c AS (INSERT INTO shop.customers (name) VALUES ('Cy') RETURNING id)
					INSERT INTO shop.orders (customer) SELECT id FROM c RETURNING customer, id, invoice, state`))
			})
		}
	})
}

func TestRestoreOfAnApplicationsDump(t *testing.T) {
	t.Parallel()
	r := findRelease(t, "18")
	original := createDatabase(t, r.serve(t), "original")
	r.psql(t, original, "-c", `
		CREATE ROLE app; CREATE ROLE reader;
		ALTER DATABASE original OWNER TO app;
		ALTER DATABASE original SET search_path = app, public;
		COMMENT ON DATABASE original IS 'Notes';
		REVOKE CONNECT ON DATABASE original FROM PUBLIC;
		REVOKE ALL ON SCHEMA public FROM PUBLIC;
		CREATE SCHEMA AUTHORIZATION app;
		SET ROLE app;
		ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT SELECT ON TABLES TO reader;
		CREATE TYPE mood AS ENUM ('fine');
		CREATE TABLE notes (id serial PRIMARY KEY, mood mood);
		GRANT UPDATE (mood) ON notes TO reader;
		GRANT USAGE ON SCHEMA app TO reader;
		GRANT USAGE ON TYPE mood TO reader;
		GRANT USAGE ON SEQUENCE notes_id_seq TO reader;
		INSERT INTO notes (mood) VALUES ('fine')`)
	dump := r.run(t, "pg_dump", "--create", original)
	require.Contains(t, dump, "ALTER TABLE app.notes OWNER TO app;")
	file := filepath.Join(t.TempDir(), "dump.sql")
	require.NoError(t, os.WriteFile(file, []byte(dump), 0o600))
	printed := r.psql(t, createDatabase(t, serveTarn(t), "lobby"), "-At", "-f", file, "-c", `\c original app`, "-c", "TABLE notes")
	require.True(t, strings.HasSuffix(printed, "\n1|fine\n"), printed)
}
