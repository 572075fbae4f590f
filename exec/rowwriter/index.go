package rowwriter

import (
	"slices"

	"github.com/tarn/tarn/exec/expr"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// An entry has its row's key and its own. The indexed values and the row's id follow, for the error if they are taken.
const entryColumns = 2

// What a change to a row does to its entry, in the order in which these are flushed.
const (
	removed = iota
	moved
	added
)

// An index turns changes to rows into changes to their entries.
type index struct {
	key           *plan.Key
	parts         expr.Order
	covers        expr.Predicate
	writers       [added + 1]*kv.Writer
	before, after entries
	rows          [added + 1][]int32
	builder       codec.KeyBuilder
}

// entries has one for each row of a batch. The key is empty for a row that the index does not cover.
type entries struct {
	all           vector.Batch
	picked        *vector.Batch
	keys, covered vector.Vector
	values        []vector.Vector
	hasRowID      bool
}

func newIndex(c expr.Compiler, txn *kv.Txn, key *plan.Key) *index {
	x := &index{key: key, parts: c.Order(key.Parts)}
	if key.Predicate != nil {
		x.covers = c.Predicate(key.Predicate.Conjuncts())
	}
	for i := range x.writers {
		x.writers[i] = txn.NewWriter(key.Index.Storage, catalog.IndexSchema(key.Index))
	}
	kinds := []vector.Kind{vector.Bytes, vector.Bytes}
	x.before.init(kinds)
	if key.Index.Unique {
		kinds = append(kinds, expr.Kinds(key.Exprs())...)
	}
	x.after.init(kinds)
	if key.Index.Unique {
		x.after.addRowID()
	}
	return x
}

func (e *entries) init(kinds []vector.Kind) {
	e.picked, e.keys.Kind, e.values = vector.NewBatch(kinds), vector.Bytes, make([]vector.Vector, len(kinds)-entryColumns)
	e.all.Cols = []*vector.Vector{nil, &e.keys}
	for i := range e.values {
		e.values[i].Kind = kinds[entryColumns+i]
		e.all.Cols = append(e.all.Cols, &e.values[i])
	}
}

func (e *entries) addRowID() {
	e.hasRowID, e.all.Cols, e.picked.Cols = true, append(e.all.Cols, nil), append(e.picked.Cols, vector.New(types.Int8.Kind()))
}

func (e *entries) make(row *vector.Batch, x *index) error {
	e.all.Cols[0], e.all.Rows = row.Cols[len(row.Cols)-1], row.Rows
	if e.hasRowID {
		e.all.Cols[len(e.all.Cols)-1] = row.Cols[len(row.Cols)-1-len(schema.SystemColumns)]
	}
	rows, err := x.covers.Select(row)
	e.keys.Fill(vector.StrDatum(""), row.Rows)
	if err != nil || len(rows) == 0 {
		return err
	}
	values, err := x.parts.Eval(row, rows)
	if err != nil {
		return err
	}
	parts, rowKeys, definition := x.parts.Normalize(values.Cols), e.all.Cols[0].Strings(), x.key.Index
	for i, at := range rows {
		x.builder.Buf = x.parts.AppendKey(x.builder.Buf, parts, i)
		if !definition.Unique || !definition.NullsNotDistinct && slices.ContainsFunc(parts, func(v *vector.Vector) bool { return v.IsNull(i) }) {
			x.builder.Buf = append(x.builder.Buf, rowKeys[at]...)
		}
		x.builder.End()
	}
	x.builder.Finish(&e.covered)
	e.keys.Scatter(&e.covered, rows)
	for i := range e.values {
		e.values[i].Reset(row.Rows)
		e.values[i].Scatter(values.Cols[i], rows)
	}
	return nil
}

// at returns the key of an entry and of its row.
func (e *entries) at(i int) (key, row string) { return e.keys.Strings()[i], e.all.Cols[0].Strings()[i] }

func (e *entries) pick(rows []int32) *vector.Batch {
	e.picked.Gather(&e.all, rows)
	return e.picked
}

func (x *index) add(before, after *vector.Batch) error {
	var count int
	for _, side := range []struct {
		row     *vector.Batch
		entries *entries
	}{{before, &x.before}, {after, &x.after}} {
		if side.row != nil {
			if err := side.entries.make(side.row, x); err != nil {
				return err
			}
			count = side.row.Rows
		}
	}
	for change := range x.rows {
		x.rows[change] = x.rows[change][:0]
	}
	for i := range count {
		var oldKey, oldRow, newKey, newRow string
		if before != nil {
			oldKey, oldRow = x.before.at(i)
		}
		if after != nil {
			newKey, newRow = x.after.at(i)
		}
		change := moved
		switch {
		case oldKey == newKey && (oldKey == "" || oldRow == newRow):
			continue
		case oldKey == "":
			change = added
		case newKey == "":
			change = removed
		}
		x.rows[change] = append(x.rows[change], int32(i))
	}
	if rows := x.rows[removed]; len(rows) > 0 {
		x.writers[removed].Add(x.before.pick(rows), nil)
	}
	if rows := x.rows[moved]; len(rows) > 0 {
		x.writers[moved].Add(x.before.pick(rows), x.after.pick(rows))
	}
	if rows := x.rows[added]; len(rows) > 0 {
		x.writers[added].Add(nil, x.after.pick(rows))
	}
	return nil
}
