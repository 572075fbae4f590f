package enginetest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv/random"
)

const ids, groups = 120, 6

// A generator makes up statements. Each method does to a table what its statement does, keys unchecked, and returns
// the statement with the count of its command tag.
type generator struct {
	*rand.Rand
	serial int
}

func (g *generator) next() int {
	g.serial++
	return g.serial
}

// condition returns one that some index could serve.
func (g *generator) condition() condition {
	id, k, v := g.IntN(ids), g.IntN(groups), g.IntN(groups)
	return random.Pick(g.Rand,
		between("id", id, id), between("id", id, id+g.IntN(ids/2)), between("u", id, id), between("u", id, id+g.IntN(ids)),
		between("k", k, k), between("k", k, k).and(between("v", v, v+2)), between("v", v, v).and(between("k", 0, 2)),
		condition{fmt.Sprint("k + v = ", k+v), func(r row) bool { return r["k"]+r["v"] == k+v }},
		condition{"true", everyRow},
	)
}

// newRows returns rows with distinct ids, and their VALUES list.
func (g *generator) newRows(skip func(id int) bool) (rows []row, values string) {
	var list []string
	count := random.Pick(g.Rand, 1, 1, 3, 40)
	for _, id := range g.Perm(2 * ids) {
		if len(rows) == count || id >= ids && len(rows) > 0 || skip(id) {
			continue
		}
		r, u := row{"id": id, "born": g.next(), "k": g.IntN(groups), "v": g.IntN(groups)}, "NULL::int"
		if g.IntN(4) > 0 {
			r["u"] = random.Pick(g.Rand, id, id, id, ids+r["born"])
			u = fmt.Sprint(r["u"])
		}
		rows, list = append(rows, r), append(list, fmt.Sprintf("(%d, %d, %s, %d, %d)", id, r["born"], u, r["k"], r["v"]))
	}
	return rows, "VALUES " + strings.Join(list, ", ")
}

func skipNone(int) bool { return false }

const insertInto = "INSERT INTO t (id, born, u, k, v) "

func (g *generator) insert(t *table) (string, int) {
	careless := g.IntN(8) == 0
	rows, values := g.newRows(func(id int) bool { return !careless && t.find(id) >= 0 })
	for _, r := range rows {
		t.insert(r)
	}
	return insertInto + values, len(rows)
}

func (g *generator) upsert(t *table) (_ string, count int) {
	rows, values := g.newRows(skipNone)
	action := random.Pick(g.Rand, "NOTHING", "UPDATE SET v = excluded.v WHERE t.v <> excluded.v")
	for _, r := range rows {
		if at := t.find(r["id"]); at < 0 {
			t.insert(r)
			count++
		} else if action != "NOTHING" && t.rows[at]["v"] != r["v"] {
			t.rows[at] = t.rows[at].with("v", r["v"])
			count++
		}
	}
	return insertInto + values + " ON CONFLICT (id) DO " + action, count
}

func (g *generator) merge(t *table) (string, int) {
	rows, values := g.newRows(skipNone)
	for _, r := range rows {
		switch at := t.find(r["id"]); {
		case at < 0:
			t.insert(r)
		case r["k"] < 2:
			t.rows = slices.Delete(t.rows, at, at+1)
		default:
			t.rows[at] = t.rows[at].with("k", r["v"])
		}
	}
	return "MERGE INTO t USING (" + values + `) s (id, born, u, k, v) ON t.id = s.id
		WHEN MATCHED AND s.k < 2 THEN DELETE WHEN MATCHED THEN UPDATE SET k = s.v
		WHEN NOT MATCHED THEN INSERT (id, born, u, k, v) VALUES (s.id, s.born, s.u, s.k, s.v)`, len(rows)
}

func (g *generator) update(t *table) (string, int) {
	type assignment struct {
		sql string
		set func(row) row
	}
	n, step := g.IntN(groups), random.Pick(g.Rand, -1, 1, 2)
	choices := []assignment{
		{fmt.Sprint("v = ", n), func(r row) row { return r.with("v", n) }},
		{"k = v, v = k", func(r row) row { return r.with("k", r["v"]).with("v", r["k"]) }},
		{fmt.Sprint("id = id + ", step), func(r row) row { return r.plus("id", step) }},
		{fmt.Sprint("u = u + ", step), func(r row) row { return r.plus("u", step) }},
		{fmt.Sprintf("id = %d - id, k = %d", ids, n), func(r row) row { return r.with("id", ids-r["id"]).with("k", n) }},
		{"u = id", func(r row) row { return r.with("u", r["id"]) }},
	}
	for _, c := range t.added {
		choices = append(choices, assignment{c.name + " = k", func(r row) row { return r.with(c.name, r["k"]) }})
	}
	a, where := random.Pick(g.Rand, choices...), g.condition()
	return "UPDATE t SET " + a.sql + " WHERE " + where.sql, t.update(where.holds, a.set)
}

func (g *generator) delete(t *table) (string, int) {
	where, before := g.condition(), len(t.rows)
	t.rows = slices.DeleteFunc(t.rows, where.holds)
	return "DELETE FROM t WHERE " + where.sql, before - len(t.rows)
}

func (g *generator) toggleIndex(t *table) (string, int) {
	name := random.Pick(g.Rand, slices.Sorted(maps.Keys(indexes))...)
	if t.indexes[name] = !t.indexes[name]; t.indexes[name] {
		return "CREATE " + indexes[name], 0
	}
	return "DROP INDEX " + name, 0
}

func (g *generator) toggleColumn(t *table) (string, int) {
	if at := g.IntN(3); at < len(t.added) {
		name := t.added[at].name
		t.added = slices.Delete(t.added, at, at+1)
		return "ALTER TABLE t DROP COLUMN " + name, 0
	}
	c := addedColumn{fmt.Sprint("c", g.next()), g.IntN(3)}
	if t.added = append(t.added, c); c.initial == 0 {
		return "ALTER TABLE t ADD COLUMN " + c.name + " int", 0
	}
	t.update(everyRow, func(r row) row { return r.with(c.name, c.initial) })
	return fmt.Sprintf("ALTER TABLE t ADD COLUMN %s int DEFAULT %d", c.name, c.initial), 0
}

func (*generator) reindex(*table) (string, int) { return "REINDEX TABLE t", 0 }

func (g *generator) renewStorage(t *table) (string, int) {
	switch t.storage = g.next(); g.IntN(4) {
	case 0:
		t.rows = nil
		return "TRUNCATE t", 0
	case 1:
		t.update(everyRow, func(r row) row { return r.with("v", (r["v"]+1)%groups) })
		return fmt.Sprintf("ALTER TABLE t ALTER v TYPE %s USING (v + 1) %% %d", random.Pick(g.Rand, "int", "bigint"), groups), 0
	}
	t.primary = !t.primary
	key := map[bool]string{true: "PRIMARY KEY", false: "UNIQUE"}[t.primary]
	return "ALTER TABLE t DROP CONSTRAINT by_id, ADD CONSTRAINT by_id " + key + " (id)", 0
}

func (g *generator) statement(t *table) (sql string, count int) {
	switch n := g.IntN(50); {
	case n == 0:
		return g.renewStorage(t)
	case n < 9:
		return random.Pick(g.Rand, g.toggleIndex, g.toggleIndex, g.toggleIndex, g.toggleColumn, g.toggleColumn, g.reindex)(t)
	}
	return random.Pick(g.Rand, g.insert, g.insert, g.upsert, g.merge, g.update, g.update, g.update, g.delete)(t)
}
