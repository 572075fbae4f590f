package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/jsonfn"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// sqlJSON binds the SQL/JSON syntax. It returns nil for any other node.
func (b *binder) sqlJSON(node *pg.Node) *plan.Expr {
	switch n := node.Node.(type) {
	case *pg.Node_JsonValueExpr:
		return b.jsonValue(n.JsonValueExpr)
	case *pg.Node_JsonIsPredicate:
		return b.isJSON(n.JsonIsPredicate)
	case *pg.Node_JsonFuncExpr:
		return b.jsonFunction(n.JsonFuncExpr)
	case *pg.Node_JsonObjectConstructor:
		return b.jsonObject(n.JsonObjectConstructor)
	case *pg.Node_JsonArrayConstructor:
		c := n.JsonArrayConstructor
		builder := jsonfn.Builder{AbsentOnNull: c.AbsentOnNull}
		return b.buildJSON("JSON_ARRAY", builder, jsonfn.Builder.Array, b.exprs(c.Exprs), c.Output, c.Location)
	case *pg.Node_JsonArrayQueryConstructor:
		return b.jsonArrayOfQuery(n.JsonArrayQueryConstructor)
	case *pg.Node_JsonArrayAgg:
		a := n.JsonArrayAgg
		return b.jsonAggregate(aggregateName("_agg", false, a.AbsentOnNull), a.Constructor, jsonValueNode(a.Arg))
	case *pg.Node_JsonObjectAgg:
		a := n.JsonObjectAgg
		return b.jsonAggregate(aggregateName("_object_agg", a.Unique, a.AbsentOnNull), a.Constructor, a.Arg.Key, jsonValueNode(a.Arg.Value))
	case *pg.Node_JsonParseExpr:
		return b.jsonParse(n.JsonParseExpr)
	case *pg.Node_JsonScalarExpr:
		return b.callNamed("to_json", n.JsonScalarExpr.Location, b.resolveUnknown(b.expr(n.JsonScalarExpr.Expr)))
	case *pg.Node_JsonSerializeExpr:
		return b.jsonSerialize(n.JsonSerializeExpr)
	}
	return nil
}

// sqlJSONName is the column name of SQL/JSON syntax, or "".
func sqlJSONName(node *pg.Node) string {
	switch n := node.GetNode().(type) {
	case *pg.Node_JsonFuncExpr:
		return jsonFunctions[n.JsonFuncExpr.Op].column
	case *pg.Node_JsonObjectConstructor:
		return "json_object"
	case *pg.Node_JsonArrayConstructor, *pg.Node_JsonArrayQueryConstructor:
		return "json_array"
	case *pg.Node_JsonArrayAgg:
		return "json_arrayagg"
	case *pg.Node_JsonObjectAgg:
		return "json_objectagg"
	case *pg.Node_JsonParseExpr:
		return "json"
	case *pg.Node_JsonScalarExpr:
		return "json_scalar"
	case *pg.Node_JsonSerializeExpr:
		return "json_serialize"
	}
	return ""
}

func isJSONType(t *types.Type) bool { return t == types.JSON || t == types.JSONB }

// holdsJSONText reports whether values of t can be read as, or written from, a JSON document.
func holdsJSONText(t *types.Type) bool {
	return isJSONType(t) || t == types.Bytea || t.Category == types.StringCategory
}

func saysFormatJSON(f *pg.JsonFormat) bool {
	return f.GetFormatType() == pg.JsonFormatType_JS_FORMAT_JSON
}

// asJSON returns a FORMAT clause, written or not, with JSON implied.
func asJSON(f *pg.JsonFormat) *pg.JsonFormat {
	return &pg.JsonFormat{FormatType: pg.JsonFormatType_JS_FORMAT_JSON, Encoding: f.GetEncoding(), Location: f.GetLocation()}
}

// checkJSONEncoding checks the ENCODING of a FORMAT clause. The code is for a type that can have none.
func checkJSONEncoding(f *pg.JsonFormat, t *types.Type, code pgerror.Code) {
	switch encoding := f.GetEncoding(); {
	case encoding <= pg.JsonEncoding_JS_ENC_DEFAULT:
	case t != types.Bytea:
		failAt(f.Location, code, "JSON ENCODING clause is only allowed for type bytea")
	case encoding != pg.JsonEncoding_JS_ENC_UTF8:
		unsupported(f.Location, "a JSON encoding other than UTF8")
	}
}

func utf8Name() *plan.Expr { return plan.Const(types.Name, vector.StrDatum("UTF8")) }

func jsonValueNode(n *pg.JsonValueExpr) *pg.Node {
	return &pg.Node{Node: &pg.Node_JsonValueExpr{JsonValueExpr: n}}
}

// jsonValue binds a value that is a document if it says FORMAT JSON.
func (b *binder) jsonValue(n *pg.JsonValueExpr) *plan.Expr {
	return b.formatted(b.resolveUnknown(b.expr(n.RawExpr)), n.Format)
}

func (b *binder) formatted(e *plan.Expr, format *pg.JsonFormat) *plan.Expr {
	checkJSONEncoding(format, e.Type, pgerror.DatatypeMismatch)
	switch {
	case !saysFormatJSON(format) || isJSONType(e.Type):
		return e
	case !holdsJSONText(e.Type):
		failAt(e.Offset, pgerror.DatatypeMismatch, "cannot use non-string types with FORMAT JSON")
	case e.Type == types.Bytea:
		e = b.callNamed("convert_from", e.Offset, e, utf8Name())
	}
	return b.cast(e, types.JSON, types.NoTypmod, e.Offset)
}

// jsonDocument binds a value that is a document whatever it says.
func (b *binder) jsonDocument(n *pg.JsonValueExpr, to *types.Type) *plan.Expr {
	e := b.jsonValue(n)
	if e.Type == types.Bytea {
		e = b.callNamed("convert_from", e.Offset, e, utf8Name())
	}
	return b.cast(e, to, types.NoTypmod, e.Offset)
}

// jsonOutput returns the type that RETURNING names, or the one given if there is no such clause.
func (b *binder) jsonOutput(n *pg.JsonOutput, otherwise *types.Type) (*types.Type, int32) {
	if n == nil {
		return otherwise, types.NoTypmod
	}
	t, typmod := b.typeName(n.TypeName)
	if n.TypeName.Setof || t.Category == types.PseudoCategory {
		unsupported(n.TypeName.Location, "returning a set or a pseudo-type from a SQL/JSON function")
	}
	if saysFormatJSON(n.Returning.GetFormat()) && !holdsJSONText(t) {
		failAt(n.TypeName.Location, pgerror.FeatureNotSupported, "cannot use JSON format with non-string output types")
	}
	checkJSONEncoding(n.Returning.GetFormat(), t, pgerror.FeatureNotSupported)
	return t, typmod
}

// jsonResult converts a constructed document to the type that RETURNING names.
func (b *binder) jsonResult(e *plan.Expr, output *pg.JsonOutput, at int32) *plan.Expr {
	t, typmod := b.jsonOutput(output, e.Type)
	if t == types.Bytea {
		return b.callNamed("convert_to", at, b.cast(e, types.Text, types.NoTypmod, at), utf8Name())
	}
	converted := b.convert(e, t, typmod, builtin.Assignment)
	if converted == nil {
		failAt(at, pgerror.CannotCoerce, "cannot cast type %s to %s", e.Type, t)
	}
	return converted
}

func (b *binder) jsonObject(n *pg.JsonObjectConstructor) *plan.Expr {
	var args []*plan.Expr
	for _, node := range n.Exprs {
		pair := node.GetJsonKeyValue()
		args = append(args, b.resolveUnknown(b.expr(pair.Key)), b.jsonValue(pair.Value))
	}
	builder := jsonfn.Builder{AbsentOnNull: n.AbsentOnNull, UniqueKeys: n.Unique}
	return b.buildJSON("JSON_OBJECT", builder, jsonfn.Builder.Object, args, n.Output, n.Location)
}

// buildJSON calls a constructor. Without RETURNING it gives jsonb if it is given any.
func (b *binder) buildJSON(name string, builder jsonfn.Builder, body func(jsonfn.Builder) builtin.Impl, args []*plan.Expr, output *pg.JsonOutput, at int32) *plan.Expr {
	t := types.JSON
	if wanted, _ := b.jsonOutput(output, nil); wanted == types.JSONB || wanted == nil && slices.Contains(typesOf(args), types.JSONB) {
		t, builder.Binary = types.JSONB, true
	}
	f := syntax.Named(describeCall(name, builder), body(builder)).Stable()
	return b.jsonResult(plan.Call(&f, t, args...), output, at)
}

// aggregateName is the name, after json or jsonb, of the aggregate with these options.
func aggregateName(name string, unique, absentOnNull bool) string {
	if unique {
		name += "_unique"
	}
	if absentOnNull {
		name += "_strict"
	}
	return name
}

// jsonAggregates returns the overloads among which an SQL/JSON aggregate chooses, by the rule of buildJSON.
func (b *binder) jsonAggregates(suffix string, output *pg.JsonOutput) []*builtin.Func {
	plain, binary := b.Library.Functions("json" + suffix)[0], b.Library.Functions("jsonb" + suffix)[0]
	if t, _ := b.jsonOutput(output, nil); t == types.JSONB {
		return []*builtin.Func{binary}
	} else if t != nil {
		return []*builtin.Func{plain}
	}
	ofJSONB := *binary
	ofJSONB.Args = slices.Clone(binary.Args)
	ofJSONB.Args[len(binary.Args)-1].Type = types.JSONB
	return []*builtin.Func{plain, &ofJSONB}
}

func (b *binder) jsonAggregate(suffix string, n *pg.JsonAggConstructor, args ...*pg.Node) *plan.Expr {
	call := &pg.FuncCall{Args: args, AggOrder: n.AggOrder, AggFilter: n.AggFilter, Over: n.Over, Location: n.Location}
	bind := b.aggregateCall
	if n.Over != nil {
		bind = b.windowCall
	}
	return b.jsonResult(bind(call, catalog.Name{Name: "json" + suffix}, b.jsonAggregates(suffix, n.Output)), n.Output, n.Location)
}

func (b *binder) jsonArrayOfQuery(n *pg.JsonArrayQueryConstructor) *plan.Expr {
	r := b.subqueryOf(&pg.SubLink{Subselect: n.Query, Location: n.Location})
	if len(r.cols) != 1 {
		failAt(n.Location, pgerror.SyntaxError, "subquery must return only one column")
	}
	funcs := b.jsonAggregates(aggregateName("_agg", false, n.AbsentOnNull), n.Output)
	element := b.formatted(b.columns.Ref(r.cols[0]), n.Format)
	gather := b.call(catalog.Name{Name: "json_arrayagg"}, funcs, []*plan.Expr{element}, []string{""}, false, n.Location)
	return b.jsonResult(b.aggregateSubquery(r, gather, n.Location), n.Output, n.Location)
}

func (b *binder) jsonParse(n *pg.JsonParseExpr) *plan.Expr {
	if !n.UniqueKeys {
		return b.jsonDocument(n.Expr, types.JSON)
	}
	e := b.resolveUnknown(b.expr(n.Expr.RawExpr))
	if e.Type != types.Bytea && e.Type.Category != types.StringCategory {
		failAt(n.Location, pgerror.DatatypeMismatch, "cannot use non-string types with WITH UNIQUE KEYS clause")
	}
	return plan.Call(syntax.Named("WITH UNIQUE KEYS", jsonfn.WithUniqueKeys), types.JSON, b.formatted(e, asJSON(n.Expr.Format)))
}

func (b *binder) jsonSerialize(n *pg.JsonSerializeExpr) *plan.Expr {
	e := b.formatted(b.resolveUnknown(b.expr(n.Expr.RawExpr)), asJSON(n.Expr.Format))
	if t, _ := b.jsonOutput(n.Output, types.Text); !holdsJSONText(t) || isJSONType(t) {
		failAt(n.Location, pgerror.DatatypeMismatch, "cannot use type %s in RETURNING clause of JSON_SERIALIZE()", t)
	}
	return b.jsonResult(b.cast(e, types.Text, types.NoTypmod, n.Location), n.Output, n.Location)
}

func (b *binder) isJSON(n *pg.JsonIsPredicate) *plan.Expr {
	e := b.underlying(b.resolveUnknown(b.expr(n.Expr)))
	if !holdsJSONText(e.Type) {
		failAt(e.Offset, pgerror.DatatypeMismatch, "cannot use type %s in IS JSON predicate", e.Type)
	}
	shape := map[pg.JsonValueType]jsonfn.Shape{
		pg.JsonValueType_JS_TYPE_ANY: jsonfn.AnyShape, pg.JsonValueType_JS_TYPE_OBJECT: jsonfn.ObjectShape,
		pg.JsonValueType_JS_TYPE_ARRAY: jsonfn.ArrayShape, pg.JsonValueType_JS_TYPE_SCALAR: jsonfn.ScalarShape,
	}[n.ItemType]
	return plan.Call(syntax.Named(describeCall("IS JSON", shape, n.UniqueKeys), jsonfn.IsJSON(shape, n.UniqueKeys)), types.Bool, e)
}
