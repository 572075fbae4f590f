package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// This file binds what DDL stores, and the queries by which it fills, checks and rewrites tables.

// A Stored is an expression that has been checked and is ready for the catalog.
type Stored struct {
	*catalog.Source
	Type *types.Type
	// Volatility is that of its least stable part.
	Volatility builtin.Volatility
}

// A Use is the place for which an expression is stored.
type Use struct {
	// Clause names it in messages.
	Clause string
	// Table, if set, offers its columns, and Value is the type of VALUE in a domain's constraint.
	Table *catalog.Relation
	Value *types.Type
	// Column, if it has a type, is where the result must fit.
	Column types.Field
}

// Store checks an expression and records what its names mean.
func Store(env *Env, node *pg.Node, use Use) (*Stored, error) {
	return run(env, func(b *binder) *Stored {
		b.recording = new(catalog.Source)
		switch {
		case use.Table != nil:
			b.scope.sources = []*source{b.relationSource(use.Table, b.columns.Refs(b.relationColumns(use.Table)))}
			b.recording.Table = use.Table.Name
		case use.Value != nil:
			b.scope.sources = []*source{valueSource(b.columns.Ref(b.columns.For("value", null(use.Value))))}
		default:
			b.scope.level.noColumns = true
		}
		e := b.exprIn(clause{name: use.Clause}, node)
		if to := use.Column; to.Type == types.Bool && to.Name == "" {
			e = b.require(e, types.Bool, use.Clause)
		} else if to.Type != nil {
			e = b.assign(withTypmod(null(to.Type), to.Typmod), to.Name, nil, e)
		}
		stored := &Stored{Source: b.recording, Type: b.resolveUnknown(e).Type, Volatility: builtin.Immutable}
		e.Contains(func(x *plan.Expr) bool {
			if x.Func != nil && (x.Func != syntax.ThroughText || mayReadClock(x.Type) || mayReadClock(x.Args[0].Type)) {
				stored.Volatility = max(stored.Volatility, x.Func.Volatility)
			}
			return false
		})
		stored.SQL = must(parse.ExprText(node))
		return stored
	})
}

// StoreView checks a view's query, and returns it ready for the catalog, with its columns.
func StoreView(env *Env, n *pg.SelectStmt) (*catalog.Source, []plan.Column, error) {
	stored := new(catalog.Source)
	columns, err := run(env, func(b *binder) []plan.Column {
		b.recording = stored
		b.finish(b.queryWith(n, true))
		if b.query.Writes > 0 {
			failAt(-1, pgerror.FeatureNotSupported, "views must not contain data-modifying statements in WITH")
		}
		stored.SQL = must(parse.QueryText(n))
		return b.query.Result
	})
	return stored, columns, err
}

// Query binds the query of a CREATE TABLE AS.
func Query(env *Env, node *pg.Node, params []*types.Type) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		b.query.Params = params
		b.finish(b.statement(node, true))
		return b.query
	})
}

// Fill turns a query into one that inserts its rows into a table with the same columns.
func Fill(env *Env, query *plan.Query, table *catalog.Relation) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		b.query, b.columns = query, query.Columns
		return b.changeRows(&plan.Modify{Unary: plan.Over(query.Root), Target: b.target(table), New: b.columns.Refs(query.Root.Output())})
	})
}

func (b *binder) changeRows(node *plan.Modify) *plan.Query {
	b.query.Root, b.query.Counted, b.query.Result = node, node, nil
	return b.query
}

// Rewrite binds the copying of a table's rows to new storage. A column takes the expression given for its id, or else
// its old value, or else its default.
func Rewrite(env *Env, from, to *catalog.Relation, using map[schema.ColumnID]*pg.Node) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		scan := b.scan(from)
		old := b.columns.Refs(scan.Cols)
		b.scope.sources = []*source{b.relationSource(from, old)}
		node := &plan.Modify{Unary: plan.Over(scan), Target: b.target(to), Verbatim: true}
		for i, column := range to.Columns {
			var value *plan.Expr
			if expr := using[column.ID]; expr != nil {
				value = b.exprIn(clause{name: "transform expression"}, expr)
			} else if at := from.ColumnWithID(column.ID); at >= 0 {
				value = old[at]
			} else {
				value = b.defaultOf(&column)
			}
			into := b.columns.Ref(node.Target.Row[i])
			if !b.convertible(value, into.Type) {
				fail(pgerror.New(pgerror.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, column.Name, into.Type).
					WithHint(`You might need to specify "USING %s::%s".`, column.Name, into.Type.NameWith(into.Typmod)))
			}
			node.New = append(node.New, b.assign(into, column.Name, nil, value))
		}
		node.New = append(node.New, old[len(from.Columns):len(old)-1]...)
		return b.changeRows(node)
	})
}

// BuildIndex binds the making of an index's entries for the rows that a table has.
func BuildIndex(env *Env, table *catalog.Relation, index *catalog.Index) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		scan := b.scan(table)
		node := &plan.Modify{Unary: plan.Over(scan), Action: plan.Index, Target: b.target(table), Old: b.columns.Refs(scan.Cols)}
		t := node.Target
		t.Keys, scan.Keys = slices.DeleteFunc(t.Keys, func(key *plan.Key) bool { return key.Index.OID != index.OID }), nil
		for i, column := range table.Columns {
			if !index.Uses(table.OID, column.ID) {
				node.Old[i] = null(node.Old[i].Type)
			}
		}
		for i := range schema.SystemColumns {
			node.Old[len(table.Columns)+i] = null(types.Int8)
		}
		return b.changeRows(node)
	})
}

// Violations binds a query for a row of a table that fails a check or, if that is nil, has NULL in a column.
func Violations(env *Env, table *catalog.Relation, check *catalog.Source, column int) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		scan := b.scan(table)
		row := b.columns.Refs(scan.Cols)
		scan.Keys = nil
		if check == nil {
			return b.firstWhere(scan, plan.IsNull(row[column]))
		}
		return b.firstWhere(scan, plan.Not(b.coerce(b.storedExpr(check, table, row), types.Bool)))
	})
}

// Recheck binds a query that fails if a column holds a value that its type's domains now refuse.
func Recheck(env *Env, table *catalog.Relation, column int) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		scan := b.scan(table)
		return b.selectValues(scan, b.checkInput(b.columns.Ref(scan.Cols[column])))
	})
}

func (b *binder) firstWhere(input plan.Node, condition *plan.Expr) *plan.Query {
	return b.selectValues(&plan.Limit{Unary: plan.Over(plan.Where(input, condition)), Count: integer(types.Int8, 1)})
}

// Default binds a query for a column's default. It is volatile if the rows of a table cannot share one value of it.
func Default(env *Env, column *catalog.Column) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query { return b.selectValues(plan.OneRow(), b.defaultOf(column)) })
}
