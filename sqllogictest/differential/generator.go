package differential

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// maxWork bounds the rows that any part of a query may have to visit, even by the most naive plan.
const maxWork = 60_000

// A statement is generated SQL, and what may be expected of its answer.
type statement struct {
	sql      string
	ordered  bool   // The order of its rows is fully determined.
	fallible bool   // It may fail in a row or a branch that a server is free to skip.
	writes   bool   // Later statements depend on it.
	table    string // The table whose rows it changes, if any.
}

// A generator makes the statements of one round. They depend on its seed alone, never on an answer.
type generator struct {
	rand      *rand.Rand
	tables    []*table
	relations []relation // The tables, views and CTEs that FROM may name.
	names     int        // How many names have been handed out.
	fallible  bool       // Whether the current statement may use operations that fail on some values.
}

func newGenerator(seed uint64) *generator {
	return &generator{rand: rand.New(rand.NewPCG(seed, 0))}
}

// next makes one statement against the schema.
func (g *generator) next() statement {
	g.names, g.fallible = 0, g.chance(10)
	switch n := g.rand.IntN(100); {
	case n < 8:
		return g.write()
	case n < 22:
		return g.probe()
	case n < 34:
		return g.keyedQuery()
	}
	q := g.query(scope{rows: 1, depth: pick(g, 0, 1, 1, 2)}, g.someTypes(4))
	ordered := g.chance(35)
	if ordered {
		q = g.sorted(q, g.limit())
	}
	return statement{sql: q.sql, ordered: ordered, fallible: g.fallible}
}

func (g *generator) chance(percent int) bool { return g.rand.IntN(100) < percent }

// between includes both ends.
func (g *generator) between(low, high int) int { return low + g.rand.IntN(high-low+1) }

// maybe returns text with the given chance, and otherwise nothing.
func (g *generator) maybe(percent int, text string) string {
	if g.chance(percent) {
		return text
	}
	return ""
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func pick[T any](g *generator, choices ...T) T { return choices[g.rand.IntN(len(choices))] }

// some picks between one and most of the choices, without repeats.
func some[T any](g *generator, most int, choices []T) []T {
	order := g.rand.Perm(len(choices))[:g.between(1, min(most, len(choices)))]
	return each(order, func(i int) T { return choices[i] })
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func times[T any](n int, f func() T) []T {
	return each(make([]struct{}, n), func(struct{}) T { return f() })
}

func where[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func list(items []string) string { return strings.Join(items, ", ") }
