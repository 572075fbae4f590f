package bind

import (
	"slices"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// This file binds the queries that enforce foreign keys.

// A Side is one of the two tables of a foreign key.
type Side uint8

// The sides.
const (
	Child Side = iota
	Parent
)

// Of returns the table on this side, and its columns in the key.
func (s Side) Of(ref catalog.Reference) (*catalog.Relation, []schema.ColumnID) {
	if s == Child {
		return ref.Child, ref.Key.Columns
	}
	return ref.Parent, ref.Key.ParentColumns
}

// A KeyTask is what a query does with a list of keys.
type KeyTask uint8

// The tasks. A search yields, for each row that has one of the keys, the position of that key and the row's own.
const (
	FindChildren KeyTask = iota
	FindParents
	// FindPartlyNull ignores the keys, and yields a child whose key is NULL in part.
	FindPartlyNull
	// ActOnDelete and ActOnUpdate change the children. To cascade an update, each key is followed by its new value.
	ActOnDelete
	ActOnUpdate
)

// A KeyQuery describes a query over a list of keys.
type KeyQuery struct {
	ForeignKey catalog.OID
	Task       KeyTask
	// From is the side whose types the keys have.
	From Side
	// Keys is about how many there are. If it is 1, the key comes as the query's parameters.
	Keys int
}

// ForKeys binds a KeyQuery. Open supplies the keys, each followed by its position.
func ForKeys(env *Env, q KeyQuery, open plan.OpenRows) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		ref, _ := b.Path.Reference(q.ForeignKey)
		searched := Child
		if q.Task == FindParents {
			searched = Parent
		}
		table, _ := searched.Of(ref)
		scan := b.scan(table)
		b.lock(table, lock.RowShare)
		stored := b.keyIn(scan, ref, searched)
		if q.Task == FindPartlyNull {
			return b.firstWhere(scan, plan.And(plan.Or(nullTests(stored)...), plan.Not(plan.And(nullTests(stored)...))))
		}
		list, values, position := b.keyList(ref, q, open)
		var rows plan.Node = scan
		if list != nil {
			rows = crossJoin(list, scan)
		}
		rows = plan.Where(rows, b.keysEqual(ref, stored, searched, values, q.From)...)
		if q.Task >= ActOnDelete {
			return b.keyAction(ref, q.Task, rows, b.columns.Refs(scan.Cols), values[len(stored):])
		}
		return b.selectValues(rows, position, b.columns.Ref(scan.Cols[len(scan.Cols)-1]))
	})
}

// Orphans binds a query for the key of a child that breaks a foreign key.
func Orphans(env *Env, ref catalog.Reference) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		children, parents := b.scan(ref.Child), b.scan(ref.Parent)
		children.Keys, parents.Keys = nil, nil
		key := b.keyIn(children, ref, Child)
		exempt := plan.Or(nullTests(key)...)
		if ref.Key.MatchFull {
			exempt = plan.And(nullTests(key)...)
		}
		orphans := &plan.Join{
			Kind: plan.Anti, Left: plan.Where(children, plan.Not(exempt)), Right: parents,
			On: b.keysEqual(ref, b.keyIn(parents, ref, Parent), Parent, key, Child),
		}
		return b.selectValues(&plan.Limit{Unary: plan.Over(orphans), Count: integer(types.Int8, 1)}, key...)
	})
}

// Duplicates binds a query for a key that breaks a catalog.Uniqueness.
func Duplicates(env *Env, ref catalog.Reference) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		rows, others := b.scan(ref.Child), b.scan(ref.Child)
		rows.Keys, others.Keys = nil, nil
		key, last := b.keyIn(rows, ref, Child), len(rows.Cols)-1
		differ := b.operator("<>", -1, b.columns.Ref(rows.Cols[last]), b.columns.Ref(others.Cols[last]))
		shared := &plan.Join{
			Kind: plan.Semi, Left: rows, Right: others,
			On: append(b.keysEqual(ref, b.keyIn(others, ref, Parent), Parent, key, Child), differ),
		}
		return b.selectValues(&plan.Limit{Unary: plan.Over(shared), Count: integer(types.Int8, 1)}, key...)
	})
}

func nullTests(values []*plan.Expr) (tests []*plan.Expr) {
	for _, value := range values {
		tests = append(tests, plan.IsNull(value))
	}
	return tests
}

// keyIn returns the key's columns in a scan of one side.
func (b *binder) keyIn(scan *plan.Scan, ref catalog.Reference, side Side) (key []*plan.Expr) {
	table, columns := side.Of(ref)
	for _, id := range columns {
		key = append(key, b.columns.Ref(scan.Cols[table.ColumnWithID(id)]))
	}
	return key
}

// keyList returns the given keys as a node, or for just one nil, with the values and the position of each.
func (b *binder) keyList(ref catalog.Reference, q KeyQuery, open plan.OpenRows) (list plan.Node, values []*plan.Expr, position *plan.Expr) {
	table, columns := q.From.Of(ref)
	if q.Task == ActOnUpdate && ref.Key.OnUpdate == catalog.Cascade {
		columns = slices.Concat(columns, columns)
	}
	for i, id := range columns {
		value := plan.New(plan.OpParam, b.Path.Type(table.Columns[table.ColumnWithID(id)].Type))
		value.Param = i
		values = append(values, value)
	}
	if position = integer(types.Int8, 0); q.Keys == 1 {
		return nil, values, position
	}
	keys := &plan.External{Name: "keys", Open: open, Rows: q.Keys}
	for _, value := range append(values, position) {
		keys.Cols = append(keys.Cols, b.columns.For("", value))
	}
	return keys, b.columns.Refs(keys.Cols[:len(values)]), b.columns.Ref(keys.Cols[len(values)])
}

// keysEqual compares two keys, each in the types of one side, as the parent's index does.
func (b *binder) keysEqual(ref catalog.Reference, left []*plan.Expr, leftSide Side, right []*plan.Expr, rightSide Side) (tests []*plan.Expr) {
	for i, id := range ref.Key.ParentColumns {
		parent := baseOf(b.Path.Type(ref.Parent.Columns[ref.Parent.ColumnWithID(id)].Type))
		operand := func(e *plan.Expr, side Side) *plan.Expr {
			if side == Parent || inOneFamily(baseOf(e.Type), parent) {
				return e
			}
			return b.coerce(e, parent)
		}
		tests = append(tests, b.operator("=", -1, operand(left[i], leftSide), operand(right[i], rightSide)))
	}
	return tests
}

func baseOf(t *types.Type) *types.Type {
	for t.Base != nil {
		t = t.Base
	}
	return t
}

// families lists the types that compare with each other as they are.
var families = [][]*types.Type{
	{types.Int2, types.Int4, types.Int8},
	{types.Float4, types.Float8},
	{types.Date, types.Timestamp, types.TimestampTZ},
	{types.Text, types.Varchar, types.Name},
}

func inOneFamily(a, b *types.Type) bool {
	return types.Same(a, b) || slices.ContainsFunc(families, func(family []*types.Type) bool {
		return slices.Contains(family, a) && slices.Contains(family, b)
	})
}

// CanReference reports whether a column of one type may refer to a column of another.
func CanReference(env *Env, child, parent *types.Type) (bool, error) {
	return run(env, func(b *binder) bool {
		child, parent = baseOf(child), baseOf(parent)
		return inOneFamily(child, parent) || !parent.IsArray() && b.types.CanConvert(child, parent, builtin.Implicit)
	})
}

// keyAction changes the children among some rows as their foreign key says.
func (b *binder) keyAction(ref catalog.Reference, task KeyTask, rows plan.Node, old, newKey []*plan.Expr) *plan.Query {
	child, key := ref.Child, ref.Key
	b.lock(child, lock.RowExclusive)
	// Two times of day can be one instant, and so share their children.
	repeats := slices.ContainsFunc(key.Columns, func(id schema.ColumnID) bool { return baseOf(old[child.ColumnWithID(id)].Type) == types.TimestampTZ })
	node := &plan.Modify{Unary: plan.Over(rows), Action: plan.Delete, Target: b.target(child), Old: old, Repeats: repeats}
	action, columns := key.OnUpdate, key.Columns
	if task == ActOnDelete {
		if action = key.OnDelete; action == catalog.Cascade {
			return b.changeRows(node)
		} else if key.DeleteSets != nil {
			columns = key.DeleteSets
		}
	}
	node.Action, node.New = plan.Update, slices.Clone(old[:len(child.Columns)])
	for i, id := range columns {
		at := child.ColumnWithID(id)
		switch column := &child.Columns[at]; action {
		case catalog.Cascade:
			node.New[at] = b.assign(old[at], column.Name, nil, newKey[i])
		case catalog.SetNull:
			node.New[at] = b.assign(old[at], column.Name, nil, null(types.Unknown))
		default:
			node.New[at] = b.defaultOf(column)
		}
	}
	return b.changeRows(node)
}
