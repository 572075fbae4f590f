package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// An insertion builds the new rows of an INSERT from the values given for some columns.
type insertion struct {
	*binder
	into *destination
	// table has the stored columns, with the defaults that apply.
	table    []catalog.Column
	items    []*pg.ResTarget
	columns  []int // Of each item, among those that the statement sees.
	listed   bool
	override pg.OverridingKind
}

func (b *binder) insertion(d *destination, list []*pg.Node, override pg.OverridingKind) *insertion {
	r := d.named
	in := &insertion{binder: b, into: d, table: d.insertedColumns(), listed: list != nil, override: override}
	for i, column := range in.table {
		if viewDefault := column.Default != d.Table.Columns[i].Default; viewDefault && in.refusesValues(&column) {
			fail(errNonDefault(&column))
		}
	}
	set := newAssigned(len(r.Columns))
	for _, node := range list {
		item := node.GetResTarget()
		i := columnOf(r, item.Name, item.Location)
		if !set.add(i, item) {
			failAt(item.Location, pgerror.DuplicateColumn, `column "%s" specified more than once`, item.Name)
		}
		in.items, in.columns = append(in.items, item), append(in.columns, i)
	}
	for i := 0; list == nil && i < len(r.Columns); i++ {
		in.items, in.columns = append(in.items, &pg.ResTarget{Name: r.Columns[i].Name, Location: -1}), append(in.columns, i)
	}
	return in
}

// row returns a value for each column of the table: nil for those not given. A nil among the given ones is DEFAULT.
func (in *insertion) row(given []*plan.Expr) []*plan.Expr {
	if len(given) > len(in.items) {
		failAt(-1, pgerror.SyntaxError, "INSERT has more expressions than target columns")
	} else if len(given) < len(in.items) && in.listed {
		failAt(in.items[len(given)].Location, pgerror.SyntaxError, "INSERT has more target columns than expressions")
	}
	row, set := make([]*plan.Expr, len(in.table)), newAssigned(len(in.table))
	for at, value := range given {
		if _, computedBy := in.into.follow(in.columns[at]); computedBy != nil && value == nil {
			continue
		}
		i := in.stored(at)
		column := &in.table[i]
		if !set.add(i, in.items[at]) {
			failAt(-1, pgerror.SyntaxError, `multiple assignments to same column "%s"`, column.Name)
		}
		switch {
		case value == nil:
		case column.Identity != 0 && in.override == pg.OverridingKind_OVERRIDING_USER_VALUE:
			value = nil
		case in.refusesValues(column):
			fail(errNonDefault(column))
		}
		if row[i] == nil {
			row[i] = in.empty(i)
		}
		row[i] = in.assignItem(column, row[i], in.items[at], value)
	}
	return row
}

func (in *insertion) refusesValues(column *catalog.Column) bool {
	return column.Generated || column.Identity == catalog.Always && in.override != pg.OverridingKind_OVERRIDING_SYSTEM_VALUE
}

func errNonDefault(column *catalog.Column) error {
	return pgerror.New(pgerror.GeneratedAlways, `cannot insert a non-DEFAULT value into column "%s"`, column.Name)
}

// stored returns the column of the table that an item fills.
func (in *insertion) stored(item int) int { return in.into.stored(in.columns[item], plan.Insert) }

func (in *insertion) empty(column int) *plan.Expr {
	c := &in.table[column]
	return withTypmod(null(in.Path.Type(c.Type)), c.Typmod)
}

// complete fills in the defaults.
func (in *insertion) complete(row []*plan.Expr) []*plan.Expr {
	for i := range row {
		if row[i] == nil {
			row[i] = in.defaultOf(&in.table[i])
		}
	}
	return row
}

// fromValues binds VALUES, in which each value is converted straight to its column's type.
func (in *insertion) fromValues(lists []*pg.Node) (plan.Node, []*plan.Expr) {
	b := in.binder
	if b.scope.level.clause = plain("VALUES"); len(lists) == 1 {
		b.scope.level.clause.allows |= setFunctions
		row := in.complete(in.row(b.valuesOrDefaults(lists[0].GetList().Items)))
		return b.expandSets(plan.OneRow(), pointers(row)), row
	}
	node := &plan.Values{Rows: b.valueRows(lists, b.valuesOrDefaults)}
	var row []*plan.Expr
	for i, given := range node.Rows {
		row = in.row(given)
		node.Rows[i] = slices.DeleteFunc(slices.Clone(row), func(e *plan.Expr) bool { return e == nil })
	}
	for i, value := range row {
		if value != nil {
			node.Cols = append(node.Cols, b.columns.For("", in.empty(i)))
			row[i] = b.columns.Ref(node.Cols[len(node.Cols)-1])
		}
	}
	return node, in.complete(row)
}

func (in *insertion) fromQuery(r *relation) (plan.Node, []*plan.Expr) {
	b := in.binder
	given := b.columns.Refs(r.cols)
	for at, value := range given {
		if value.Type == types.Unknown {
			// A literal takes the type of its place, as in VALUES, so the query need not compute it.
			b.retype(r, at, func(literal *plan.Expr) *plan.Expr {
				given[at] = literal
				return null(types.Text)
			})
		}
	}
	return r.node, in.complete(in.row(given))
}

func (b *binder) insert(n *pg.InsertStmt, result **plan.Modify) *relation {
	defer b.enter()()
	d := b.destinationNamed(n.Relation, plan.Insert)
	node, in := b.modification(d, plan.Insert), b.insertion(d, n.Cols, n.Override)
	switch query := n.SelectStmt.GetSelectStmt(); {
	case query == nil:
		node.Input, node.New = plan.OneRow(), in.complete(in.row(nil))
	case query.ValuesLists != nil && query.SortClause == nil && query.LimitCount == nil && query.LimitOffset == nil && query.WithClause == nil:
		node.Input, node.New = in.fromValues(query.ValuesLists)
	default:
		node.Input, node.New = in.fromQuery(b.queryWith(query, false))
	}
	if n.OnConflictClause != nil {
		node.OnConflict = b.onConflict(n.OnConflictClause, d)
	}
	*result = node
	return b.returning(node, d, n.ReturningList, nil)
}

func (b *binder) onConflict(n *pg.OnConflictClause, d *destination) *plan.OnConflict {
	t, existing := d.Target, b.rowSource(d, d.Row, d.written.Alias, nil)
	c := new(plan.OnConflict)
	b.seeing([]*source{existing}, func() { c.Arbiters = b.arbiters(n.Infer, t) })
	if n.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
		return c
	}
	if n.Infer == nil {
		failAt(n.Location, pgerror.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name")
	}
	c.Excluded = b.rowColumns(t.Table)
	b.seeing([]*source{existing, b.rowSource(d, c.Excluded, &pg.Alias{Aliasname: "excluded"}, nil)}, func() {
		c.New = b.assignments(n.TargetList, d, b.columns.Refs(t.Row), nil)
		if n.WhereClause != nil {
			c.Where = b.condition(plain("WHERE"), n.WhereClause)
		}
	})
	return c
}

// arbiters returns the unique keys that ON CONFLICT names, or all of them if it names none.
func (b *binder) arbiters(n *pg.InferClause, t *plan.Target) []*plan.Key {
	matches := func(*plan.Key) bool { return true }
	switch {
	case n == nil:
	case n.Conname != "":
		if index := t.Table.IndexNamed(n.Conname); index == nil || !index.Constraint {
			failAt(n.Location, pgerror.UndefinedObject, `constraint "%s" for table "%s" does not exist`, n.Conname, t.Table.Name)
		}
		matches = func(key *plan.Key) bool { return key.Index.Name == n.Conname }
	default:
		var parts, known []*plan.Expr
		for _, node := range n.IndexElems {
			element := node.GetIndexElem()
			expr := element.Expr
			if expr == nil {
				expr = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(element.Name)}, n.Location)
			}
			parts = append(parts, b.exprIn(clause{name: "index expressions"}, expr))
		}
		if n.WhereClause != nil {
			known = b.condition(clause{name: "index predicates"}, n.WhereClause).Conjuncts()
		}
		matches = func(key *plan.Key) bool {
			own := key.Exprs()
			return plan.AllAmong(own, parts) && plan.AllAmong(parts, own) &&
				(key.Predicate == nil || plan.AllAmong(key.Predicate.Conjuncts(), known))
		}
	}
	keys := slices.DeleteFunc(slices.Clone(t.Keys), func(key *plan.Key) bool { return !key.Index.IsKey() || !matches(key) })
	if slices.ContainsFunc(keys, func(key *plan.Key) bool { return key.Index.Deferrable }) {
		failAt(-1, pgerror.ObjectNotInPrerequisiteState, "ON CONFLICT does not support deferrable unique constraints as arbiters")
	}
	if len(keys) == 0 && n != nil {
		failAt(-1, pgerror.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return keys
}
