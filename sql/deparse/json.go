package deparse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/quote"
)

// sqlJSON prints the SQL/JSON syntax, and refuses any other node.
func (p *printer) sqlJSON(node *pg.Node) string {
	returning := func(output *pg.JsonOutput) string {
		e := p.Exprs[node]
		return " RETURNING " + p.FormatType(e.Type, e.Typmod) + jsonFormat(output.GetReturning().GetFormat())
	}
	switch n := node.Node.(type) {
	case *pg.Node_JsonValueExpr:
		return p.jsonValue(n.JsonValueExpr)
	case *pg.Node_JsonKeyValue:
		return p.jsonMember(n.JsonKeyValue)
	case *pg.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		return jsonCall("JSON_OBJECT", p.list(c.Exprs)+objectOptions(c.AbsentOnNull, c.Unique)+returning(c.Output))
	case *pg.Node_JsonArrayConstructor:
		c := n.JsonArrayConstructor
		return jsonCall("JSON_ARRAY", p.list(c.Exprs)+only(c.Exprs != nil && !c.AbsentOnNull, " NULL ON NULL")+returning(c.Output))
	case *pg.Node_JsonArrayQueryConstructor:
		c := n.JsonArrayQueryConstructor
		return jsonCall("JSON_ARRAY", p.query(c.Query.GetSelectStmt(), nil)+jsonFormat(c.Format)+returning(c.Output))
	case *pg.Node_JsonArrayAgg:
		a, c := n.JsonArrayAgg, n.JsonArrayAgg.Constructor
		order := only(c.AggOrder != nil, " ORDER BY "+p.sortKeys(c.AggOrder, p.text))
		return jsonCall("JSON_ARRAYAGG", p.jsonValue(a.Arg)+order+only(!a.AbsentOnNull, " NULL ON NULL")+returning(c.Output)) +
			p.filterAndWindow(c.AggFilter, c.Over)
	case *pg.Node_JsonObjectAgg:
		a, c := n.JsonObjectAgg, n.JsonObjectAgg.Constructor
		return jsonCall("JSON_OBJECTAGG", p.jsonMember(a.Arg)+objectOptions(a.AbsentOnNull, a.Unique)+returning(c.Output)) +
			p.filterAndWindow(c.AggFilter, c.Over)
	case *pg.Node_JsonParseExpr:
		return jsonCall("JSON", p.jsonValue(n.JsonParseExpr.Expr)+objectOptions(false, n.JsonParseExpr.UniqueKeys))
	case *pg.Node_JsonScalarExpr:
		return jsonCall("JSON_SCALAR", p.text(n.JsonScalarExpr.Expr))
	case *pg.Node_JsonSerializeExpr:
		return jsonCall("JSON_SERIALIZE", p.jsonValue(n.JsonSerializeExpr.Expr)+returning(n.JsonSerializeExpr.Output))
	case *pg.Node_JsonFuncExpr:
		f := n.JsonFuncExpr
		return jsonCall(strings.TrimSuffix(f.Op.String(), "_OP"), p.jsonValue(f.ContextItem)+", "+p.text(f.Pathspec)+p.passing(f.Passing)+
			only(f.Op != pg.JsonExprOp_JSON_EXISTS_OP, returning(f.Output))+p.jsonOptions(f.Wrapper, f.Quotes, f.OnEmpty, f.OnError))
	}
	return p.refuse(parse.Describe(node))
}

func jsonCall(name, inside string) string { return name + "(" + strings.TrimPrefix(inside, " ") + ")" }

func objectOptions(absentOnNull, unique bool) string {
	return only(absentOnNull, " ABSENT ON NULL") + only(unique, " WITH UNIQUE KEYS")
}

func jsonFormat(f *pg.JsonFormat) string {
	return only(f.GetFormatType() == pg.JsonFormatType_JS_FORMAT_JSON, " FORMAT JSON")
}

func (p *printer) jsonValue(n *pg.JsonValueExpr) string {
	return p.text(n.RawExpr) + jsonFormat(n.Format)
}

func (p *printer) jsonMember(n *pg.JsonKeyValue) string {
	return p.text(n.Key) + " : " + p.jsonValue(n.Value)
}

func (p *printer) passing(variables []*pg.Node) string {
	return only(variables != nil, " PASSING ") + commas(variables, func(node *pg.Node) string {
		return p.jsonValue(node.GetJsonArgument().Val) + " AS " + quote.Ident(node.GetJsonArgument().Name)
	})
}

func (p *printer) jsonOptions(wrapper pg.JsonWrapper, quotes pg.JsonQuotes, onEmpty, onError *pg.JsonBehavior) string {
	return only(wrapper == pg.JsonWrapper_JSW_NONE, " WITHOUT WRAPPER") +
		only(wrapper > pg.JsonWrapper_JSW_NONE, " WITH "+words(wrapper, "JSW_")+" WRAPPER") +
		only(quotes > pg.JsonQuotes_JS_QUOTES_UNSPEC, " "+words(quotes, "JS_QUOTES_")+" QUOTES") +
		p.jsonBehavior(onEmpty, "EMPTY") + p.jsonBehavior(onError, "ERROR")
}

func (p *printer) jsonBehavior(n *pg.JsonBehavior, occasion string) string {
	if n == nil {
		return ""
	}
	return " " + words(n.Btype, "JSON_BEHAVIOR_") + p.optional(" ", n.Expr) + " ON " + occasion
}

func (p *printer) jsonTable(n *pg.JsonTable) string {
	return jsonCall("JSON_TABLE", p.jsonValue(n.ContextItem)+", "+jsonTablePath(n.Pathspec)+p.passing(n.Passing)+
		p.jsonColumns(n.Columns)+p.jsonBehavior(n.OnError, "ERROR")) + alias(n.Alias)
}

// jsonTablePath prints a bare string, since the grammar allows no type here.
func jsonTablePath(n *pg.JsonTablePathSpec) string {
	return stringConstant(n.GetString_().GetAConst().GetSval().GetSval()) + only(n.GetName() != "", " AS "+quote.Ident(n.GetName()))
}

func (p *printer) jsonColumns(columns []*pg.Node) string {
	return " COLUMNS (" + commas(columns, func(node *pg.Node) string {
		c := node.GetJsonTableColumn()
		path := only(c.Pathspec != nil, " PATH "+jsonTablePath(c.Pathspec))
		switch c.Coltype {
		case pg.JsonTableColumnType_JTC_NESTED:
			return "NESTED" + path + p.jsonColumns(c.Columns)
		case pg.JsonTableColumnType_JTC_FOR_ORDINALITY:
			return quote.Ident(c.Name) + " FOR ORDINALITY"
		case pg.JsonTableColumnType_JTC_EXISTS:
			path = " EXISTS" + path + p.jsonBehavior(c.OnError, "ERROR")
		default:
			path = jsonFormat(c.Format) + path + p.jsonOptions(c.Wrapper, c.Quotes, c.OnEmpty, c.OnError)
		}
		t := p.Types[c.TypeName]
		return quote.Ident(c.Name) + " " + p.FormatType(t.Type, t.Typmod) + path
	}) + ")"
}
