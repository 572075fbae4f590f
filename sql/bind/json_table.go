package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin/jsonfn"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// A jsonTable is JSON_TABLE with its nesting laid flat.
type jsonTable struct {
	jsonfn.Table
	paths   []*pg.Node
	columns []jsonColumn
	names   map[string]bool // Of columns and paths.
}

type jsonColumn struct {
	*pg.JsonTableColumn
	path int // Whose items it reads.
}

func (t *jsonTable) claim(name string, at int32) {
	if name != "" && t.names[name] {
		failAt(at, pgerror.DuplicateAlias, "duplicate JSON_TABLE column or path name: %s", name)
	}
	t.names[name] = true
}

// add numbers a path and those nested in it. A path's own columns come before theirs.
func (t *jsonTable) add(spec *pg.JsonTablePathSpec, columns []*pg.Node) (path int) {
	t.claim(spec.Name, spec.NameLocation)
	path, t.paths, t.Nested = len(t.paths), append(t.paths, spec.String_), append(t.Nested, nil)
	var nested []*pg.JsonTableColumn
	numbered := false
	for _, node := range columns {
		c := node.GetJsonTableColumn()
		switch c.Coltype {
		case pg.JsonTableColumnType_JTC_NESTED:
			nested = append(nested, c)
			continue
		case pg.JsonTableColumnType_JTC_FOR_ORDINALITY:
			if numbered {
				failAt(c.Location, pgerror.SyntaxError, "only one FOR ORDINALITY column is allowed")
			}
			numbered = true
		}
		t.claim(c.Name, c.Location)
		t.columns = append(t.columns, jsonColumn{c, path})
	}
	for _, c := range nested {
		child := t.add(c.Pathspec, c.Columns)
		t.Nested[path] = append(t.Nested[path], child)
	}
	return path
}

// jsonTableItem binds JSON_TABLE as a set of items, of which each column asks its own question. It is always lateral.
func (b *binder) jsonTableItem(n *pg.JsonTable) (plan.Node, *source) {
	table := jsonTable{names: map[string]bool{}}
	if n.OnError != nil {
		behavior := jsonBehaviors[n.OnError.Btype]
		if table.RaiseError = behavior.Raise; !behavior.Raise && behavior.JSON != "[]" {
			failAt(n.OnError.Location, pgerror.SyntaxError, "invalid ON ERROR behavior for JSON_TABLE()")
		}
	}
	table.add(n.Pathspec, n.Columns)
	expand := &plan.Expand{Unary: plan.Over(plan.OneRow())}
	project := &plan.Project{Unary: plan.Over(expand)}
	b.in(clause{"functions in FROM", subqueries}, func() {
		document, variables := b.jsonDocument(n.ContextItem, types.JSONB), b.passing(n.Passing)
		args := []*plan.Expr{document, variables.object}
		table.Datetimes = variables.datetimes
		var fields []types.Field
		for _, path := range table.paths {
			args = append(args, b.jsonPath(path))
			fields = append(fields, types.Field{Type: types.JSONB, Typmod: types.NoTypmod}, types.Field{Type: types.Int4, Typmod: types.NoTypmod})
		}
		scan := syntax.Named(describeCall("JSON_TABLE", table.Table), table.Impl()).Stable()
		expand.Calls = []plan.SetCall{b.setCall(plan.Call(&scan, types.NewRecord(fields), args...))}
		items := b.setValue(expand.Calls[0])
		for _, c := range table.columns {
			value := field(items, 2*c.path+1)
			if c.Coltype != pg.JsonTableColumnType_JTC_FOR_ORDINALITY {
				value = b.jsonColumn(c.JsonTableColumn, field(items, 2*c.path), b.passing(n.Passing))
			}
			project.Add(b.columns.For(c.Name, value), value)
		}
	})
	return b.derived(&relation{node: project, cols: project.Cols}, n.Alias, "json_table")
}

func (b *binder) jsonColumn(c *pg.JsonTableColumn, item *plan.Expr, variables jsonVariables) *plan.Expr {
	query := &pg.JsonFuncExpr{
		Op: pg.JsonExprOp_JSON_VALUE_OP, Output: &pg.JsonOutput{TypeName: c.TypeName, Returning: &pg.JsonReturning{Format: c.Format}},
		OnEmpty: c.OnEmpty, OnError: c.OnError, Wrapper: c.Wrapper, Quotes: c.Quotes, Location: c.Location,
	}
	t, _ := b.typeName(c.TypeName)
	switch t = t.Underlying(); {
	case c.Coltype == pg.JsonTableColumnType_JTC_EXISTS:
		query.Op = pg.JsonExprOp_JSON_EXISTS_OP
	case c.Coltype == pg.JsonTableColumnType_JTC_FORMATTED, isJSONType(t), t.IsArray(), t.IsRow(),
		c.Wrapper > pg.JsonWrapper_JSW_UNSPEC, c.Quotes > pg.JsonQuotes_JS_QUOTES_UNSPEC:
		query.Op = pg.JsonExprOp_JSON_QUERY_OP
	}
	path := c.Pathspec.GetString_()
	if path == nil {
		path = pg.MakeAConstStrNode("$."+jsontext.Quote(c.Name), -1)
	}
	return b.jsonQuery(query, item, b.jsonPath(path), variables)
}
