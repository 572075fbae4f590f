package enginetest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A row lacks the columns in which it is NULL. It is never changed in place.
type row map[string]int

func (r row) with(column string, value int) row {
	changed := maps.Clone(r)
	changed[column] = value
	return changed
}

// plus adds to a column, unless that is NULL.
func (r row) plus(column string, n int) row {
	if value, ok := r[column]; ok {
		return r.with(column, value+n)
	}
	return r
}

// A table is the model: t (id, born, u, k, v) and some added columns. The id is always unique. Born tells a row from
// all others that there have ever been, and no statement changes it.
type table struct {
	rows    []row
	added   []addedColumn
	indexes map[string]bool
	// primary says whether id is the primary key, or only unique.
	primary bool
	// storage is renewed by whatever copies or empties the table.
	storage int
}

type addedColumn struct {
	name string
	// initial is the default, or 0 for NULL.
	initial int
}

var indexes = map[string]string{
	"by_u":      "UNIQUE INDEX by_u ON t (u)",
	"by_k":      "INDEX by_k ON t (k)",
	"by_k_v":    "INDEX by_k_v ON t (k DESC, v)",
	"by_sum":    "INDEX by_sum ON t ((k + v))",
	"by_v_part": "INDEX by_v_part ON t (v) WHERE k < 3",
	"by_u_part": "UNIQUE INDEX by_u_part ON t (u) WHERE k < 3",
}

func (t table) clone() table {
	t.rows, t.added, t.indexes = slices.Clone(t.rows), slices.Clone(t.added), maps.Clone(t.indexes)
	return t
}

func (t *table) find(id int) int {
	return slices.IndexFunc(t.rows, func(r row) bool { return r["id"] == id })
}

func (t *table) insert(r row) {
	for _, c := range t.added {
		if c.initial != 0 {
			r = r.with(c.name, c.initial)
		}
	}
	t.rows = append(t.rows, r)
}

// update returns how many rows it has changed.
func (t *table) update(where func(row) bool, set func(row) row) (count int) {
	for i, r := range t.rows {
		if where(r) {
			t.rows[i] = set(r)
			count++
		}
	}
	return count
}

func everyRow(row) bool { return true }

// keysHold reports whether the rows obey the unique indexes.
func (t *table) keysHold() bool {
	distinct := func(column string, covers func(row) bool) bool {
		seen := map[int]bool{}
		for _, r := range t.rows {
			if value, ok := r[column]; ok && covers(r) {
				if seen[value] {
					return false
				}
				seen[value] = true
			}
		}
		return true
	}
	return distinct("id", everyRow) && (!t.indexes["by_u"] || distinct("u", everyRow)) &&
		(!t.indexes["by_u_part"] || distinct("u", func(r row) bool { return r["k"] < 3 }))
}

// query returns a query of the rows that meet a condition, and its answer. The columns are those of the present
// definition, which may be newer than t.
func (t *table) query(present *table, where condition) (sql string, want []string) {
	columns := []string{"id", "born", "u", "k", "v"}
	missing := row{}
	for _, c := range present.added {
		if columns = append(columns, c.name); c.initial != 0 && !slices.Contains(t.added, c) {
			missing[c.name] = c.initial
		}
	}
	for _, r := range slices.SortedFunc(slices.Values(t.rows), func(a, b row) int { return a["id"] - b["id"] }) {
		if !where.holds(r) {
			continue
		}
		r = maps.Clone(r)
		maps.Copy(r, missing)
		values := make([]string, len(columns))
		for i, column := range columns {
			if value, ok := r[column]; ok {
				values[i] = strconv.Itoa(value)
			}
		}
		want = append(want, strings.Join(values, " "))
	}
	return fmt.Sprintf("SELECT * FROM t WHERE %s ORDER BY id", where.sql), want
}

// A condition is one thing said in SQL and in Go.
type condition struct {
	sql   string
	holds func(row) bool
}

func between(column string, low, high int) condition {
	holds := func(r row) bool { value, ok := r[column]; return ok && low <= value && value <= high }
	if low == high {
		return condition{fmt.Sprintf("%s = %d", column, low), holds}
	}
	return condition{fmt.Sprintf("%s BETWEEN %d AND %d", column, low, high), holds}
}

func (c condition) and(other condition) condition {
	return condition{c.sql + " AND " + other.sql, func(r row) bool { return c.holds(r) && other.holds(r) }}
}
