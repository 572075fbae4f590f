package clients

import (
	"database/sql"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/require"

	"github.com/tarn/tarn/pgwire/pgtest"
)

func TestPgx(t *testing.T) {
	t.Parallel()
	onTarnAndPostgres(t, func(t *testing.T, address string) {
		ctx, opened := t.Context(), time.Date(2024, 5, 6, 7, 8, 9, 123456000, time.UTC)
		conn := pgtest.Connect(t, address,
			"CREATE TYPE tier AS ENUM ('free', 'paid')",
			`CREATE TABLE accounts (id int PRIMARY KEY, balance numeric(8, 2) CHECK (balance >= 0), opened timestamptz,
				tiers tier[], profile jsonb)`)
		tiers, err := conn.LoadTypes(ctx, []string{"tier", "_tier"})
		require.NoError(t, err)
		conn.TypeMap().RegisterTypes(tiers)

		copied, err := conn.CopyFrom(ctx, pgx.Identifier{"accounts"}, []string{"id", "balance", "opened", "tiers", "profile"},
			pgx.CopyFromSlice(1000, func(i int) ([]any, error) {
				return []any{i, 10.5, opened, []string{"free", "paid"}, map[string]int{"rank": i}}, nil
			}))
		require.NoError(t, err)
		require.EqualValues(t, 1000, copied)
		require.Equal(t, []string{"free", "paid"}, pgtest.Value[[]string](t, conn, "SELECT tiers FROM accounts WHERE profile @> $1", `{"rank": 7}`))

		// A batch is one transaction.
		transfer := func(amount int) error {
			var batch pgx.Batch
			batch.Queue("UPDATE accounts SET balance = balance + $1 WHERE id = $2", amount, 1)
			batch.Queue("UPDATE accounts SET balance = balance - $1 WHERE id = $2", amount, 2)
			return conn.SendBatch(ctx, &batch).Close()
		}
		require.NoError(t, transfer(10))
		var refusal *pgconn.PgError
		require.ErrorAs(t, transfer(1), &refusal)
		require.Equal(t, "accounts_balance_check", refusal.ConstraintName)
		require.Equal(t, []float64{20.5, 0.5}, pgtest.Column[float64](t, conn, "SELECT balance FROM accounts WHERE id = ANY($1) ORDER BY id", []int{1, 2}))

		db, err := sql.Open("pgx", pgtest.URL(address))
		require.NoError(t, err)
		defer db.Close()
		tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable})
		require.NoError(t, err)
		result, err := tx.ExecContext(ctx, "DELETE FROM accounts WHERE id >= $1", 10)
		require.NoError(t, err)
		deleted, err := result.RowsAffected()
		require.NoError(t, err)
		require.EqualValues(t, 990, deleted)
		require.NoError(t, tx.Commit())

		var total string
		var latest time.Time
		var none sql.NullInt64
		require.NoError(t, db.QueryRowContext(ctx, "SELECT sum(balance), max(opened), min(id) FILTER (WHERE opened > $1) FROM accounts", opened).
			Scan(&total, &latest, &none))
		require.Equal(t, []any{"105.00", opened, false}, []any{total, latest.UTC(), none.Valid})
	})
}
