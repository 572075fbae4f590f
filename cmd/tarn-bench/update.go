package main

import (
	"context"
	"fmt"
)

// updateSuite changes a small part of a large table of settled rows.
type updateSuite struct {
	SettledRows int `default:"10000000" help:"Rows in the table."`
	ChangedRows int `default:"100000" help:"Rows that each statement changes."`
}

const (
	updateRange = "UPDATE sales SET quantity = quantity + 1 WHERE id BETWEEN %d AND %d"
	updateKeys  = "UPDATE sales SET quantity = sales.quantity + changes.quantity FROM changes WHERE sales.id = changes.id"
	mergeKeys   = `MERGE INTO sales USING changes ON sales.id = changes.id
		WHEN MATCHED THEN UPDATE SET quantity = sales.quantity + changes.quantity
		WHEN NOT MATCHED THEN INSERT (id, quantity) VALUES (changes.id, changes.quantity)`
	digestSales = "SELECT count(*), sum(quantity), sum(id * quantity), sum(price) FROM sales"
)

func (u *updateSuite) run(ctx context.Context, b *bench) error {
	if u.ChangedRows < 1 || u.ChangedRows > u.SettledRows {
		return fmt.Errorf("cannot change %d of %d rows", u.ChangedRows, u.SettledRows)
	}
	if err := loadSales(ctx, b, u.SettledRows); err != nil {
		return err
	}
	return b.compareTasks(ctx,
		task{"UPDATE, a range", func(round int) steps {
			first := u.rangeStart(round)
			return u.steps(fmt.Sprintf(updateRange, first, first+u.ChangedRows-1))
		}},
		task{"UPDATE, scattered keys", func(round int) steps { return u.steps(updateKeys, u.listChanges(u.scattered(round))...) }},
		task{"MERGE, a range", func(round int) steps {
			return u.steps(mergeKeys, u.listChanges(u.someNew(fmt.Sprint("g + ", u.rangeStart(b.rounds+round)), round))...)
		}},
		task{"MERGE, scattered keys", func(round int) steps {
			return u.steps(mergeKeys, u.listChanges(u.someNew(u.scattered(b.rounds+round), b.rounds+round))...)
		}})
}

// steps settle what the last statement changed before they time the next.
func (u *updateSuite) steps(sql string, prepare ...string) steps {
	return steps{append(prepare, "CHECKPOINT"), statement(sql, u.ChangedRows), digestSales}
}

// listChanges makes the table of changes. Its key is an expression of g, which counts from zero.
func (u *updateSuite) listChanges(key string) []string {
	return []string{
		"DROP TABLE IF EXISTS changes",
		fmt.Sprintf("CREATE TABLE changes AS SELECT %s AS id, (g %% 9 + 1)::int AS quantity FROM generate_series(0, %d::bigint) g", key, u.ChangedRows-1),
		"ANALYZE changes",
	}
}

func (u *updateSuite) rangeStart(turn int) int {
	return 1 + turn%(u.SettledRows/u.ChangedRows)*u.ChangedRows
}

// scattered picks a key at random from each of as many stretches of the table as there are changes.
func (u *updateSuite) scattered(turn int) string {
	return fmt.Sprintf("1 + g * %[1]d + abs(hashint8extended(g, %[2]d) %% %[1]d)", u.SettledRows/u.ChangedRows, turn)
}

// someNew replaces every tenth key with one that the table does not have yet.
func (u *updateSuite) someNew(key string, turn int) string {
	return fmt.Sprintf("CASE WHEN g %% 10 = 9 THEN g + %d ELSE %s END", u.SettledRows+turn*u.ChangedRows, key)
}
