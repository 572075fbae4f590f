// Ordinary work through node-postgres, on the empty database whose URL is the argument.
const assert = require("node:assert/strict");
const { once } = require("node:events");
const { Pool, Query } = require("pg");

const pool = new Pool({ connectionString: process.argv[2], max: 4, statement_timeout: 60000, options: "-c search_path=app" });

async function values() {
  const post = {
    title: "It's ☃", tags: ["a,b", 'say "x"', null], meta: { n: [1, 2.5] }, image: Buffer.from([0, 255, 92]),
    at: new Date("2024-05-06T07:08:09.123Z"), day: new Date(2024, 1, 29), price: "12.50", draft: false,
  };
  const { rows, fields } = await pool.query(
    "INSERT INTO posts (title, tags, meta, image, at, day, price, draft) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING *",
    Object.values(post));
  assert.deepEqual(rows, [{ id: 1, ...post, views: "0" }]);
  assert.deepEqual(fields.map((f) => f.dataTypeID), [23, 25, 1009, 3802, 17, 1184, 1082, 1700, 16, 20]);

  const found = await pool.query(
    "SELECT id, at - $1 AS age, json_build_object('n', meta -> $2) AS doc FROM posts WHERE id = ANY($3) AND title ILIKE $4 LIMIT $5",
    [new Date("2024-05-05T07:08:00.123Z"), "n", [1, 2], "it%", 1]);
  assert.deepEqual({ ...found.rows[0].age }, { days: 1, seconds: 9 });
  assert.deepEqual(found.rows[0].doc, post.meta);
}

async function concurrentUpserts() {
  const view = {
    name: "view",
    text: "INSERT INTO posts (title, views) VALUES ($1, 1) ON CONFLICT (title) DO UPDATE SET views = posts.views + 1",
  };
  const results = await Promise.all(Array.from({ length: 100 }, (_, i) => pool.query(view, [`post ${i % 2}`])));
  assert.ok(results.every((result) => result.rowCount === 1));
  const { rows } = await pool.query({ text: "SELECT title, views FROM posts WHERE views > 0 ORDER BY 1", rowMode: "array" });
  assert.deepEqual(rows, [["post 0", "50"], ["post 1", "50"]]);
}

async function transactions(client) {
  await client.query("BEGIN");
  assert.equal((await client.query("DELETE FROM posts WHERE views > $1", [0])).rowCount, 2);
  await assert.rejects(client.query("INSERT INTO posts (title) VALUES ($1)", ["It's ☃"]),
    { code: "23505", constraint: "posts_title_key", schema: "app", table: "posts", detail: "Key (title)=(It's ☃) already exists." });
  await assert.rejects(client.query("SELECT 1"), { code: "25P02" });
  assert.equal((await client.query("COMMIT")).command, "ROLLBACK");
  assert.deepEqual((await client.query("SELECT count(*) FROM posts")).rows, [{ count: "3" }]);
  await assert.rejects(client.query("SELECT 'é', nope FROM posts"), { code: "42703", position: "13" });
}

async function pages(client) {
  const [{ rows }] = await once(client.query(new Query({ text: "SELECT generate_series(1, $1::int) AS n", values: [2500], rows: 100 })), "end");
  assert.deepEqual(rows.map((row) => row.n), Array.from({ length: 2500 }, (_, i) => i + 1));
}

async function notifications(client) {
  await client.query("LISTEN news");
  const heard = once(client, "notification");
  await pool.query("SELECT pg_notify($1, $2)", ["news", "hello"]);
  assert.equal((await heard)[0].payload, "hello");
}

async function timeouts(client) {
  assert.deepEqual((await client.query("SHOW statement_timeout")).rows, [{ statement_timeout: "1min" }]);
  await assert.rejects(client.query("BEGIN; SET LOCAL statement_timeout = 20; SELECT pg_sleep(10)"), { code: "57014" });
  await client.query("ROLLBACK");
}

async function main() {
  const created = await pool.query(`
    CREATE SCHEMA app;
    CREATE TABLE posts (id serial PRIMARY KEY, title text NOT NULL UNIQUE, tags text[], meta jsonb, image bytea, at timestamptz,
      day date, price numeric(6, 2), draft bool, views bigint DEFAULT 0)`);
  assert.deepEqual(created.map((result) => result.command), ["CREATE", "CREATE"]);
  await values();
  await concurrentUpserts();
  const client = await pool.connect();
  for (const step of [transactions, pages, notifications, timeouts]) {
    await step(client);
  }
  client.release();
  await pool.end();
  console.log("done");
}

main();
