package pgcatalog

import (
	"sync"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
)

// Listings keeps the rows of the large relations for as long as a session's bind.Env stays the same. Clients describe a
// schema with several queries for each table, which would otherwise each list all tables again.
type Listings struct {
	mu   sync.Mutex
	rows map[*table]*vector.Batch
}

// kept marks a relation whose rows depend on nothing but the bind.Env, apart from what its patch sets.
func (t *table) kept() *table {
	t.keep = true
	return t
}

// patchedBy gives a relation a function that brings some columns of its rows up to date as they are read.
func (t *table) patchedBy(patch func(scope, *vector.Batch)) *table {
	t.patch = patch
	return t
}

func (l *Listings) get(s scope, t *table) (rows *vector.Batch, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if rows = l.rows[t]; rows != nil {
		return rows, nil
	}
	if rows, err = t.rows(s); err != nil {
		return nil, err
	}
	if l.rows == nil {
		l.rows = map[*table]*vector.Batch{}
	}
	l.rows[t] = rows
	return rows, nil
}

func (t *table) open(s scope) (_ builtin.RowSource, err error) {
	var rows *vector.Batch
	if t.keep {
		rows, err = s.Listings().get(s, t)
	} else {
		rows, err = t.rows(s)
	}
	from := 0
	return func(out *vector.Batch, limit int) error {
		to := min(from+limit, rows.Rows)
		for i, column := range out.Cols {
			column.AppendRange(rows.Cols[i], from, to)
		}
		if out.Rows, from = to-from, to; t.patch != nil {
			t.patch(s, out)
		}
		return nil
	}, err
}
