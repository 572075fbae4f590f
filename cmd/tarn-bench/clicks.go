package main

import (
	"context"
	"fmt"
)

// clicksSuite asks of one table of page views the kinds of question that ClickBench does, beside DuckDB, and adds windows,
// a sort and JSON.
type clicksSuite struct {
	Hits int `default:"10000000" help:"Rows in the table."`
}

// Tarn makes the rows, and DuckDB loads them from its files. One visit in seven comes from a search.
const fillHits = `CREATE TABLE hits AS SELECT
		hashint8extended(g, 1) AS watch, hashint8extended(abs(hashint8(g)) %% (%[1]d / 6), 2) AS visitor, (g * 200 / %[1]d)::int AS counter,
		abs(hashint8(g + 1)) %% 9000 %% (1 + abs(hashint8(g + 2)) %% 300) AS region, (abs(hashint8(g + 3)) %% 2000)::smallint AS width,
		CASE WHEN abs(hashint8(g + 4)) %% 7 = 0 THEN 'search phrase ' || abs(hashint8(g + 5)) %% (%[1]d / 16) ELSE '' END AS phrase,
		'http://example.com/' || CASE WHEN g %% 97 = 0 THEN 'shop/' ELSE 'page/' END || md5((abs(hashint8(g + 6)) %% (%[1]d / 5))::text) AS url,
		timestamp '2024-07-01' + g / 4 * interval '1 second' AS seen, abs(hashint8(g + 7)) %% 100000 / 8::float8 AS score,
		jsonb_build_object('browser', 'b' || g %% 13, 'depth', g %% 9) AS details
	FROM generate_series(1, %[1]d::bigint) g`

var clickQueries = []query{
	{"sums and extremes", "SELECT sum(width), sum(width + 1), min(seen), max(seen) FROM hits"},
	{"distinct integers", "SELECT count(DISTINCT visitor) FROM hits"},
	{"distinct strings", "SELECT count(DISTINCT phrase) FROM hits"},
	{"distinct within groups", "SELECT region, count(DISTINCT visitor) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"},
	{"top phrases", "SELECT phrase, count(*) FROM hits WHERE phrase <> '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"},
	{"top visitors", "SELECT visitor, count(*) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"},
	{"top (visitor, phrase)", "SELECT visitor, phrase, count(*) FROM hits GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10"},
	{"top URLs", "SELECT url, count(*) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"},
	{"a group for each row", "SELECT watch, region, count(*), avg(width) FROM hits GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT 10"},
	{"lengths by counter", "SELECT counter, sum(length(url)) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"},
	{"by minute", "SELECT date_trunc('minute', seen), count(*) FROM hits GROUP BY 1 ORDER BY 1 LIMIT 10 OFFSET 100"},
	{"LIKE", "SELECT count(*) FROM hits WHERE url LIKE '%shop%'"},
	{"first rows that match", "SELECT watch, url FROM hits WHERE url LIKE '%shop%' ORDER BY seen, watch LIMIT 10"},
	{"top scores", "SELECT watch, score FROM hits ORDER BY score DESC, watch LIMIT 10"},
	{"rank over a fifth", "SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY region ORDER BY score) AS r FROM hits WHERE counter < 40) s"},
	{"sort a fifth", "SELECT max(watch) FROM (SELECT watch FROM hits WHERE counter < 40 ORDER BY score, watch OFFSET 1000) s"},
	{"JSON field", "SELECT details ->> 'browser', count(*) FROM hits GROUP BY 1 ORDER BY 1"},
	{"distinct beside other aggregates", "SELECT region, sum(width), count(*) c, avg(score), count(DISTINCT visitor) FROM hits GROUP BY 1 ORDER BY c DESC, 1 LIMIT 10"},
	{"two distinct counts", "SELECT count(DISTINCT visitor), count(DISTINCT region) FROM hits"},
	{"one visitor", "SELECT count(*) FROM hits WHERE visitor = 435090932899640449"},
	{"phrases of matching URLs", "SELECT phrase, min(url), count(*) c FROM hits WHERE url LIKE '%shop%' AND phrase <> '' GROUP BY 1 ORDER BY c DESC, 1 LIMIT 10"},
	{"ILIKE", "SELECT count(*) FROM hits WHERE url ILIKE '%SHOP%'"},
	{"first phrases", "SELECT phrase FROM hits WHERE phrase <> '' ORDER BY phrase LIMIT 10"},
	{"top (visitor, minute, phrase)", "SELECT visitor, extract(minute FROM seen) m, phrase, count(*) FROM hits GROUP BY 1,2,3 ORDER BY 4 DESC, 1,2,3 LIMIT 10"},
	{"groups by a CASE", "SELECT region, CASE WHEN width > 1000 THEN phrase ELSE '' END s, count(*) c FROM hits WHERE counter between 10 and 60 GROUP BY 1,2 ORDER BY c DESC,1,2 LIMIT 10"},
	{"IN or a range", "SELECT count(*) FROM hits WHERE region IN (1,5,77) OR width < 10"},
	{"float sums", "SELECT sum(score), avg(score*2) FROM hits WHERE score > 5000"},
	{"groups by a substring", "SELECT substr(url, 20, 7), count(*) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10"},
	{"by day and hour", "SELECT seen::date, extract(hour from seen), count(*) FROM hits GROUP BY 1,2 ORDER BY 1,2 LIMIT 3"},
	{"lag by visitor", "SELECT sum(d) FROM (SELECT width - lag(width) OVER (PARTITION BY visitor ORDER BY seen, watch) d FROM hits WHERE counter < 60) s"},
	{"running sums", "SELECT max(d) FROM (SELECT sum(width) OVER (PARTITION BY region ORDER BY seen, watch) d FROM hits WHERE counter < 60) s"},
	{"moving average", "SELECT max(d) FROM (SELECT avg(score) OVER (ORDER BY watch ROWS BETWEEN 10 PRECEDING AND CURRENT ROW) d FROM hits WHERE counter < 40) s"},
	{"top three of each region", "SELECT count(*), sum(width) FROM (SELECT width, row_number() OVER (PARTITION BY region ORDER BY score DESC, watch) n FROM hits) s WHERE n <= 3"},
	{"sort a fifth by URL", "SELECT max(width) FROM (SELECT width FROM hits WHERE counter < 40 ORDER BY url, watch OFFSET 1000) s"},
	{"medians", "SELECT counter, percentile_cont(0.5) WITHIN GROUP (ORDER BY score) FROM hits GROUP BY 1 ORDER BY 1 LIMIT 5"},
	{"JSON filter and sum", "SELECT sum((details->>'depth')::int) FROM hits WHERE details->>'browser' = 'b3'"},
}

func (c *clicksSuite) run(ctx context.Context, b *bench) error {
	b.servers[1].Stop() // It takes no part.
	tarn := b.servers[0].Conn
	if err := tarn.Exec(ctx, fmt.Sprintf(fillHits, c.Hits), "CHECKPOINT"); err != nil {
		return err
	}
	files, err := tarn.Value(ctx, "SELECT string_agg(quote_literal(file), ', ') FROM tarn_segments")
	if err != nil {
		return err
	}
	a := &analysis{bench: b, tables: []string{"hits"}, queries: clickQueries}
	stop, err := a.startDucks(ctx, []string{"CREATE TABLE hits AS SELECT * EXCLUDE (_row_id, _version, _created_at, _updated_at) FROM read_parquet([" + files + "])"})
	defer stop()
	if err != nil {
		return err
	}
	return a.measure(ctx, "warm", warm)
}
