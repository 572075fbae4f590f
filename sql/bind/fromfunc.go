package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A fromCall is one function in FROM, with its column definition list.
type fromCall struct {
	node        *pg.Node
	definitions []*pg.Node
}

func fromCalls(n *pg.RangeFunction) (calls []fromCall) {
	for _, item := range n.Functions {
		pair := item.GetList().Items
		call := fromCall{pair[0], pair[1].GetList().GetItems()}
		// unnest(a, b) is short for ROWS FROM (unnest(a), unnest(b)).
		if f := call.node.GetFuncCall(); f != nil && lastName(f.Funcname) == "unnest" && len(f.Args) > 1 && call.definitions == nil {
			for _, arg := range f.Args {
				calls = append(calls, fromCall{node: pg.MakeFuncCallNode(f.Funcname, []*pg.Node{arg}, f.Location)})
			}
		} else {
			calls = append(calls, call)
		}
	}
	if n.Coldeflist != nil {
		if len(calls) > 1 || calls[0].definitions != nil || n.Ordinality {
			failAt(-1, pgerror.SyntaxError, "a column definition list needs one function, without WITH ORDINALITY or a list of its own")
		}
		calls[0].definitions = n.Coldeflist
	}
	return calls
}

// functionItem binds functions in FROM. They are always lateral.
func (b *binder) functionItem(n *pg.RangeFunction) (plan.Node, *source) {
	calls := fromCalls(n)
	expand := &plan.Expand{Unary: plan.Over(plan.OneRow())}
	project := &plan.Project{Unary: plan.Over(expand)}
	add := func(name string, value *plan.Expr) { project.Add(b.columns.For(name, value), value) }
	var whole *plan.Expr
	for _, call := range calls {
		e := b.resolveUnknown(b.exprIn(clause{"functions in FROM", setFunctions | subqueries}, call.node))
		if slices.ContainsFunc(e.Args, returnsSet) {
			failAt(e.Offset, pgerror.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
		}
		expand.Calls = append(expand.Calls, b.setCall(b.defineColumns(e, call.definitions)))
		if whole = b.setValue(expand.Calls[len(expand.Calls)-1]); whole.Type.IsRow() {
			for i, f := range whole.Type.Fields {
				add(f.Name, field(whole, i))
			}
		} else if e.Func != nil && len(e.Func.Out) == 1 {
			add(e.Func.Out[0].Name, whole)
		} else if len(calls) == 1 {
			add(cmp.Or(n.Alias.GetAliasname(), ColumnName(call.node)), whole)
		} else {
			add(ColumnName(call.node), whole)
		}
	}
	if n.Ordinality {
		expand.Ordinality = b.columns.For("ordinality", integer(types.Int8, 0))
		add("ordinality", b.columns.Ref(expand.Ordinality))
	}
	node, src := b.derived(&relation{node: project, cols: project.Cols}, n.Alias, ColumnName(calls[0].node))
	for i, value := range project.Values {
		if value.Op == plan.OpColumn {
			*b.columns.Get(value.Column) = *b.columns.Get(project.Cols[i]) // So that plans show its name.
		}
	}
	if b.reading != nil {
		b.reading.Functions[n] = nil
		for _, c := range src.columns {
			b.reading.Functions[n] = append(b.reading.Functions[n], NamedColumn{Source: src.name, Written: c.name, Name: c.name})
		}
	}
	if row := src.wholeRow; len(calls) == 1 && !n.Ordinality && !whole.Type.IsRow() {
		src.wholeRow = func() *plan.Expr { return src.columns[0].value }
	} else if len(calls) == 1 && !n.Ordinality && whole.Type.Category == types.CompositeCategory {
		src.wholeRow = func() *plan.Expr { return relabel(row(), whole.Type) }
	}
	return node, src
}

// defineColumns gives a call that returns record the shape that a column definition list declares.
func (b *binder) defineColumns(e *plan.Expr, definitions []*pg.Node) *plan.Expr {
	switch {
	case definitions == nil && e.Type == types.Record:
		failAt(e.Offset, pgerror.SyntaxError, `a column definition list is required for functions returning "record"`)
	case definitions == nil:
		return e
	case !types.Same(e.Type, types.Record) || e.Func != nil && len(e.Func.Out) > 1:
		failAt(e.Offset, pgerror.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
	}
	var fields []types.Field
	for _, node := range definitions {
		def := node.GetColumnDef()
		if slices.ContainsFunc(fields, func(f types.Field) bool { return f.Name == def.Colname }) {
			failAt(def.Location, pgerror.DuplicateColumn, `column name "%s" specified more than once`, def.Colname)
		}
		t, typmod := b.typeName(def.TypeName)
		fields = append(fields, types.Field{Name: def.Colname, Type: t, Typmod: typmod})
	}
	shape := types.NewRecord(fields)
	if e.Type != types.Record && !slices.EqualFunc(e.Type.Fields, fields, func(x, y types.Field) bool { return types.Same(x.Type, y.Type) }) {
		failAt(e.Offset, pgerror.DatatypeMismatch, "function return row and query-specified return row do not match")
	}
	return e.With(func(c *plan.Expr) { c.Type = shape })
}
