// Package statistics tells the optimizer what is in the tables, from samples that it takes when first asked. There is
// nothing to ANALYZE.
//
// Invariants:
//  1. Sampling counts as no read, takes no lock and raises no error: it changes plans, never answers.
//  2. A plan knows the sizes that it rests on, and so when it is out of date.
package statistics

import (
	"context"
	"math"
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// slackRows is how much a table may grow or shrink, besides doubling or halving, before its plans are out of date.
const slackRows = 32

// A Basis is the statistics of one plan.
type Basis struct {
	Samples *Samples
	Txn     *kv.Txn
	Env     *types.Env
	Ctx     context.Context
	// Magnification multiplies the size of each table.
	Magnification float64

	sizes []size
	// indexed has the indexes that were found usable, and their tables.
	indexed []kv.TableID
	// partial means that an index was withheld, which a later snapshot will have.
	partial bool
}

type size struct {
	table kv.TableID
	rows  int64
}

// Holds reports whether the tables are still much as they were.
func (b *Basis) Holds() bool {
	for _, then := range b.sizes {
		if now := b.Txn.EstimateRows(then.table); max(now, then.rows) > 2*min(now, then.rows)+slackRows {
			return false
		}
	}
	return !b.partial && !slices.ContainsFunc(b.indexed, b.Txn.Masks)
}

// Rows estimates the size of a table.
func (b *Basis) Rows(table *catalog.Relation) float64 { return b.Magnification * b.rows(table) }

func (b *Basis) rows(table *catalog.Relation) float64 {
	i := slices.IndexFunc(b.sizes, func(s size) bool { return s.table == table.Storage })
	if i < 0 {
		i, b.sizes = len(b.sizes), append(b.sizes, size{table.Storage, b.Txn.EstimateRows(table.Storage)})
	}
	return float64(b.sizes[i].rows)
}

// Usable reports whether the transaction can read an index.
func (b *Basis) Usable(table *catalog.Relation, index *catalog.Index) bool {
	snapshot := b.Txn.Snapshot()
	built := snapshot == nil || snapshot.Has(index.Storage) || b.Txn.Defines(index.Storage)
	if !built || b.Txn.Masks(table.Storage) || b.Txn.Masks(index.Storage) {
		b.partial = true
		return false
	}
	if !slices.Contains(b.indexed, index.Storage) {
		b.indexed = append(b.indexed, table.Storage, index.Storage)
	}
	return true
}

// Distinct estimates how many values a column has.
func (b *Basis) Distinct(table *catalog.Relation, column schema.Column) float64 {
	if s := b.sample(table, []schema.Column{column}); s != nil {
		return s.distinct()
	}
	return b.Rows(table)
}

// Spread estimates the distance between the least and the greatest value of a column of integers.
func (b *Basis) Spread(table *catalog.Relation, column schema.Column) float64 {
	lo, hi := math.Inf(1), math.Inf(-1)
	if s := b.sample(table, []schema.Column{column}); s != nil {
		for i := range s.rows.Rows {
			if d := s.rows.Cols[0].Get(i); !d.Null {
				lo, hi = min(lo, float64(d.Int)), max(hi, float64(d.Int))
			}
		}
	}
	return max(hi-lo, 0)
}

// Passing estimates the share of a table's rows that pass some conditions.
func (b *Basis) Passing(table *catalog.Relation, cols []plan.ColumnID, stored []schema.Column, conditions []*plan.Expr) (float64, bool) {
	s := b.sample(table, stored)
	if s == nil {
		return 0, false
	}
	predicate := b.compiler().Over(cols).Predicate(conditions)
	passed, err := predicate.Select(s.copy())
	return max(float64(len(passed)), 0.5) / float64(s.rows.Rows), err == nil
}

// Value evaluates a constant expression, unless that fails.
func (b *Basis) Value(constant *plan.Expr) (_ vector.Datum, ok bool) {
	value, err := expr.Value(b.compiler().Compile(constant))
	return value, err == nil
}

func (b *Basis) compiler() expr.Compiler {
	return expr.Compiler{Frame: &expr.Frame{Ctx: b.Ctx, Env: b.Env, Execution: 1}}
}

func (b *Basis) sample(table *catalog.Relation, columns []schema.Column) *sample {
	if rows := b.rows(table); rows > 1 {
		return b.Samples.of(b.Txn, table.Storage, rows, columns)
	}
	return nil
}
