package main

import (
	"context"
	"fmt"
	"reflect"
	"time"
)

// groupBySuite times filtered aggregation over one large table of settled rows.
type groupBySuite struct {
	Rows int `default:"10000000" help:"Rows in the table."`
}

// Multiplying by large primes scatters the values, so that no filter can skip whole blocks.
const (
	createSales = `CREATE TABLE sales (
		id bigint PRIMARY KEY, store int, product int, quantity int, region text, price numeric(10, 2), discount numeric(3, 2), day date)`
	fillSales = `INSERT INTO sales
		SELECT g, g * 7919 %% 101, g * 104729 %% 100003, g * 31 %% 47 + 1, 'region ' || (g * 613 %% 23)::text,
			g * 15485863 %% 99991 * 0.01, g * 17 %% 11 * 0.01, date '2020-01-01' + (g * 389 %% 1461)::int
		FROM generate_series(1, %d::bigint) g`
)

// Each query orders its rows fully and uses no floats, so the servers' answers must be identical.
var groupByQueries = []query{
	{"101 int groups", `SELECT store, count(*), sum(quantity) FROM sales WHERE quantity > 10 GROUP BY store ORDER BY store`},
	{"23 text groups", `SELECT region, count(*), avg(quantity), max(product) FROM sales WHERE store < 50 GROUP BY region ORDER BY region`},
	{"11 numeric groups, numeric sums", `SELECT discount, sum(price), sum(price * quantity * (1 - discount)) FROM sales
		WHERE price >= 100 GROUP BY discount ORDER BY discount`},
	{"2,222 (text, int) groups", `SELECT region, store, sum(price), min(day) FROM sales
		WHERE day >= date '2022-01-01' AND region <> 'region 7' GROUP BY region, store ORDER BY region, store`},
	{"top 10 of 100,003 groups", `SELECT product, sum(price) AS total FROM sales
		WHERE discount < 0.08 GROUP BY product ORDER BY total DESC, product LIMIT 10`},
}

func (g *groupBySuite) run(ctx context.Context, b *bench) error {
	if err := loadSales(ctx, b, g.Rows); err != nil {
		return err
	}

	var workloads []workload
	for _, q := range groupByQueries {
		want, err := b.servers[1].Conn.Rows(ctx, q.sql)
		if err != nil {
			return b.servers[1].Blame(err)
		}
		measure := func(engine int) (float64, error) {
			start := time.Now()
			got, err := b.servers[engine].Conn.Rows(ctx, q.sql)
			took := millisecondsSince(start)
			if err == nil && !reflect.DeepEqual(got, want) {
				err = fmt.Errorf("the answers to %s differ:\n got %.500s\nwant %.500s", q.sql, fmt.Sprintf("%s", got), fmt.Sprintf("%s", want))
			}
			return took, err
		}
		// Giving the expected answer warmed the baseline's caches; this warms the other's.
		if _, err := measure(0); err != nil {
			return b.servers[0].Blame(err)
		}
		workloads = append(workloads, workload{q.name, measure})
	}
	return b.compare(milliseconds, workloads...)
}

func loadSales(ctx context.Context, b *bench, rows int) error {
	return b.load(fmt.Sprintf("loading %d rows", rows), func(s *server) error {
		if err := s.Conn.Exec(ctx, createSales, fmt.Sprintf(fillSales, rows)); err != nil {
			return err
		}
		return settle(ctx, s)
	})
}
