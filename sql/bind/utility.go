package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// This file binds the parts of COPY, PREPARE and EXECUTE.

// A Load is a bound COPY FROM.
type Load struct {
	*plan.Query
	Table  string
	Fields []types.Field
	// Data awaits its Open. Its columns are the fields, then the line and, if fields may ask for their defaults, whether
	// each does.
	Data *plan.External
}

// CopyFrom binds COPY FROM as an INSERT of rows from outside.
func CopyFrom(env *Env, statement *parse.Statement, marksDefaults bool) (*Load, error) {
	n := statement.Node.GetCopyStmt()
	return run(env, func(b *binder) *Load {
		table := b.relationNamed(n.Relation)
		if table.Kind != catalog.TableKind {
			failAt(-1, pgerror.WrongObjectType, `cannot copy to %s "%s"`, table.Kind, table.Name)
		}
		d := b.destinationNamed(n.Relation, plan.Insert)
		node := b.modification(d, plan.Insert)
		load := &Load{Query: b.query, Table: table.Name, Data: &plan.External{Name: "STDIN"}}
		all, row := b.relationColumns(table), make([]*plan.Expr, len(table.Columns))
		copied := copiedColumns(table, n.Attlist)
		for _, i := range copied {
			column := b.columns.Get(all[i])
			load.Fields = append(load.Fields, types.Field{Name: column.Name, Type: column.Type, Typmod: column.Typmod})
			load.Data.Cols, row[i] = append(load.Data.Cols, all[i]), b.checkInput(b.columns.Ref(all[i]))
		}
		extra := func(name string, t *types.Type) *plan.Expr {
			id := b.columns.For(name, null(t))
			load.Data.Cols = append(load.Data.Cols, id)
			return b.columns.Ref(id)
		}
		if node.Line = extra("line", types.Int8); marksDefaults {
			for _, i := range copied {
				row[i] = plan.New(plan.OpCase, row[i].Type, extra("default", types.Bool), b.defaultOf(&table.Columns[i]), row[i])
			}
		}
		node.Input, node.New = load.Data, b.insertion(d, nil, 0).complete(row)
		if n.WhereClause != nil {
			project := &plan.Project{Unary: plan.Over(load.Data), Cols: b.relationColumns(table), Values: node.New}
			node.New = b.columns.Refs(project.Cols)
			project.Add(node.Line.Column, node.Line)
			b.scope.sources = []*source{b.relationSource(table, node.New)}
			node.Input = plan.Where(project, b.condition(clause{name: "COPY FROM WHERE conditions"}, n.WhereClause))
		}
		b.query.Root, b.query.Counted, b.query.Command = node, node, "COPY"
		return load
	})
}

func copiedColumns(r *catalog.Relation, list []*pg.Node) (columns []int) {
	for _, name := range parse.Strings(list) {
		i := columnOf(r, name, -1)
		if slices.Contains(columns, i) {
			failAt(-1, pgerror.DuplicateColumn, `column "%s" specified more than once`, name)
		} else if r.Columns[i].Generated {
			failAt(-1, pgerror.InvalidColumnReference, `column "%s" is a generated column`, name)
		}
		columns = append(columns, i)
	}
	for i := 0; list == nil && i < len(r.Columns); i++ {
		if !r.Columns[i].Generated {
			columns = append(columns, i)
		}
	}
	return columns
}

// CopyTo binds the rows of COPY TO.
func CopyTo(env *Env, statement *parse.Statement) (*plan.Query, error) {
	n := statement.Node.GetCopyStmt()
	return run(env, func(b *binder) *plan.Query {
		if n.Query != nil {
			if query := n.Query.GetSelectStmt(); query != nil && parse.Into(query) != nil {
				failAt(-1, pgerror.FeatureNotSupported, "COPY (SELECT INTO) is not supported")
			}
			if b.finish(b.statement(n.Query, true)); b.query.Result == nil {
				failAt(-1, pgerror.FeatureNotSupported, "COPY query must have a RETURNING clause")
			}
			return b.query
		}
		node, src := b.namedItem(n.Relation)
		if src.relation.Kind != catalog.TableKind {
			fail(pgerror.New(pgerror.WrongObjectType, `cannot copy from %s "%s"`, src.relation.Kind, src.relation.Name).
				WithHint("Try the COPY (SELECT ...) TO variant."))
		}
		r := &relation{node: node, cols: []plan.ColumnID{}}
		for _, i := range copiedColumns(src.relation, n.Attlist) {
			r.cols = append(r.cols, src.columns[i].value.Column)
		}
		b.finish(r)
		return b.query
	})
}

// PreparedTypes returns the parameter types that a PREPARE declares.
func PreparedTypes(env *Env, statement *parse.Statement) ([]*types.Type, error) {
	return run(env, func(b *binder) (list []*types.Type) {
		for _, node := range statement.Node.GetPrepareStmt().Argtypes {
			t, _ := b.typeName(node.GetTypeName())
			list = append(list, t)
		}
		return list
	})
}

// Arguments binds the arguments of an EXECUTE, as a query of one row.
func Arguments(env *Env, statement *parse.Statement, params []*types.Type) (*plan.Query, error) {
	n := statement.Node.GetExecuteStmt()
	return run(env, func(b *binder) *plan.Query {
		if len(n.Params) != len(params) && len(params) > 0 {
			fail(pgerror.New(pgerror.SyntaxError, `wrong number of parameters for prepared statement "%s"`, n.Name).
				WithDetail("Expected %d parameters but got %d.", len(params), len(n.Params)))
		}
		values := make([]*plan.Expr, len(params))
		for i, t := range params {
			e := b.exprIn(clause{name: "EXECUTE parameter"}, n.Params[i])
			if !b.convertible(e, t) {
				failAt(e.Offset, pgerror.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", i+1, e.Type, t)
			}
			values[i] = b.assign(null(t), "", nil, e)
		}
		return b.selectValues(plan.OneRow(), values...)
	})
}

// selectValues finishes a query that computes values for each input row.
func (b *binder) selectValues(input plan.Node, values ...*plan.Expr) *plan.Query {
	project := &plan.Project{Unary: plan.Over(input), Cols: []plan.ColumnID{}}
	for _, value := range values {
		project.Add(b.columns.For("", value), value)
	}
	b.finish(&relation{node: project, cols: project.Cols, project: project})
	return b.query
}

// Conversion binds the check of a value, given as $1, against the domains in its type.
func Conversion(env *Env, t *types.Type, typmod int32) (*plan.Query, error) {
	return run(env, func(b *binder) *plan.Query {
		base, _ := BaseType(b.Path.Catalog, t, typmod)
		b.query.Params = []*types.Type{base}
		return b.selectValues(plan.OneRow(), b.assign(withTypmod(null(t), typmod), "", nil, b.param(&pg.ParamRef{Number: 1})))
	})
}
