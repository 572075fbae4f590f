package clients

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// psql words its queries by the version that the server reports, so the reference for both releases is PostgreSQL 15.
func TestPsql(t *testing.T) {
	t.Parallel()
	oldest := findRelease(t, "15")
	reference, tarn := createDatabase(t, oldest.serve(t), "shop"), createDatabase(t, serveTarn(t), "shop")
	oldest.psql(t, reference, "-f", shopScript)
	oldest.psql(t, tarn, "-f", shopScript)

	forEachRelease(t, func(t *testing.T, r release) {
		for command, want := range map[string]string{
			`\dn+`:                 "shop|postgres||Sales",
			`\dt shop.*`:           "shop|lines|table|postgres",
			`\d`:                   "public|countdown|sequence|postgres",
			`\d shop.orders`:       `"shipped_later" CHECK (shipped IS NULL OR shipped >= placed)`,
			`\d shop.lines`:        "MATCH FULL ON DELETE SET DEFAULT DEFERRABLE",
			`\d+ shop.customers`:   "generated always as identity",
			`\d+ shop.products`:    "Options: fillfactor=70",
			`\d+ samples`:          "months|interval year to month",
			`\d "Odd Names".*`:     "Unlogged sequence",
			`\d shop.awaiting`:     "'new'::shop.state",
			`\d shop.open_orders`:  "predicate",
			`\d+ shop.address`:     "Five digits",
			`\di shop.*`:           "shop|by_city|index|postgres|customers",
			`\dv`:                  "public|revenue|view|postgres",
			`\ds shop.*`:           "shop|orders_id_seq|sequence|postgres",
			`\df`:                  "public|uuid_generate_v5|uuid|namespace uuid, name text|func",
			`\df shop.digest`:      "shop|digest|bytea|bytea, text|func",
			`\du`:                  "postgres|Superuser",
			`\dp shop.*`:           "shop|orders|table|||",
			`\dD+ shop.*`:          "CHECK (VALUE >= 0::numeric)",
			`\dT+ shop.state`:      "new\nheld\npaid",
			`\dd shop.*`:           "No time travel",
			`\dx pgcrypto`:         "shop|cryptographic functions",
			`\dx+ "uuid-ossp"`:     "function uuid_generate_v3(uuid,text)",
			`\sv revenue`:          "LEFT JOIN shop.orders o ON o.customer = c.id",
			`TABLE revenue`:        "Ada|2|73.50|2",
			`TABLE samples \gdesc`: "clock|time(2) without time zone",

			`\copy (SELECT * FROM samples WHERE id < 4 ORDER BY id) TO STDOUT CSV HEADER`: "0044-03-15 BC",
		} {
			script := filepath.Join(t.TempDir(), "script")
			require.NoError(t, os.WriteFile(script, []byte(command), 0o600))
			got := r.psql(t, tarn, "-A", "-f", script)
			assert.Contains(t, got, want, command)
			assert.Equal(t, r.psql(t, reference, "-A", "-f", script), got, command)
		}

		assert.Contains(t, r.psql(t, tarn, "-A", "-c", `\l`), "shop|postgres|UTF8|")

		file := filepath.Join(t.TempDir(), "samples.csv")
		assert.Equal(t, "2000|0\n", r.psql(t, tarn, "-At",
			"-c", `\copy samples TO '`+file+`' CSV`, "-c", "CREATE TEMP TABLE again (LIKE samples)", "-c", `\copy again FROM '`+file+`' CSV`,
			"-c", "SELECT count(*), count(*) FILTER (WHERE a::text <> s::text) FROM again a JOIN samples s USING (id)"))
	})
}
