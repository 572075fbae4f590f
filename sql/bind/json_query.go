package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/jsonfn"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

var jsonFunctions = map[pg.JsonExprOp]struct {
	column   string
	question jsonfn.Question
	result   *types.Type // Without RETURNING.
}{
	pg.JsonExprOp_JSON_EXISTS_OP: {"json_exists", jsonfn.Exists, types.Bool},
	pg.JsonExprOp_JSON_QUERY_OP:  {"json_query", jsonfn.Fragment, types.JSONB},
	pg.JsonExprOp_JSON_VALUE_OP:  {"json_value", jsonfn.Scalar, types.Text},
}

// jsonBehaviors has each ON EMPTY and ON ERROR clause, with the functions that allow it if not all do.
var jsonBehaviors = map[pg.JsonBehaviorType]struct {
	jsonfn.Behavior
	only []jsonfn.Question
}{
	pg.JsonBehaviorType_JSON_BEHAVIOR_ERROR:        {jsonfn.Behavior{Raise: true}, nil},
	pg.JsonBehaviorType_JSON_BEHAVIOR_NULL:         {jsonfn.Behavior{}, []jsonfn.Question{jsonfn.Fragment, jsonfn.Scalar}},
	pg.JsonBehaviorType_JSON_BEHAVIOR_DEFAULT:      {jsonfn.Behavior{Default: true}, []jsonfn.Question{jsonfn.Fragment, jsonfn.Scalar}},
	pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY:        {jsonfn.Behavior{JSON: "[]"}, []jsonfn.Question{jsonfn.Fragment}},
	pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY_ARRAY:  {jsonfn.Behavior{JSON: "[]"}, []jsonfn.Question{jsonfn.Fragment}},
	pg.JsonBehaviorType_JSON_BEHAVIOR_EMPTY_OBJECT: {jsonfn.Behavior{JSON: "{}"}, []jsonfn.Question{jsonfn.Fragment}},
	pg.JsonBehaviorType_JSON_BEHAVIOR_TRUE:         {jsonfn.Behavior{JSON: "true"}, []jsonfn.Question{jsonfn.Exists}},
	pg.JsonBehaviorType_JSON_BEHAVIOR_FALSE:        {jsonfn.Behavior{JSON: "false"}, []jsonfn.Question{jsonfn.Exists}},
	pg.JsonBehaviorType_JSON_BEHAVIOR_UNKNOWN:      {jsonfn.Behavior{}, []jsonfn.Question{jsonfn.Exists}},
}

// jsonFunction binds JSON_EXISTS, JSON_QUERY or JSON_VALUE.
func (b *binder) jsonFunction(n *pg.JsonFuncExpr) *plan.Expr {
	if n.Op == pg.JsonExprOp_JSON_VALUE_OP && saysFormatJSON(n.Output.GetReturning().GetFormat()) {
		failAt(n.Location, pgerror.SyntaxError, "cannot specify FORMAT JSON in RETURNING clause of JSON_VALUE()")
	}
	return b.jsonQuery(n, b.jsonDocument(n.ContextItem, types.JSONB), b.jsonPath(n.Pathspec), b.passing(n.Passing))
}

// jsonQuery takes only the options from n.
func (b *binder) jsonQuery(n *pg.JsonFuncExpr, document, path *plan.Expr, variables jsonVariables) *plan.Expr {
	f := jsonFunctions[n.Op]
	t, typmod := b.jsonOutput(n.Output, f.result)
	q := jsonfn.Query{Question: f.question, OmitQuotes: n.Quotes == pg.JsonQuotes_JS_QUOTES_OMIT, Typmod: typmod, Datetimes: variables.datetimes}
	switch n.Wrapper {
	case pg.JsonWrapper_JSW_CONDITIONAL:
		q.Wrapper = jsonfn.ConditionalWrapper
	case pg.JsonWrapper_JSW_UNCONDITIONAL:
		q.Wrapper = jsonfn.UnconditionalWrapper
	}
	if q.OmitQuotes && q.Wrapper != jsonfn.NoWrapper {
		failAt(n.Location, pgerror.SyntaxError, "SQL/JSON QUOTES behavior must not be specified when WITH WRAPPER is used")
	}
	var onEmpty, onError *plan.Expr
	q.OnEmpty, onEmpty = b.jsonBehavior(n.OnEmpty, q.Question, t, typmod)
	q.OnError, onError = b.jsonBehavior(n.OnError, q.Question, t, typmod)
	if q.Question == jsonfn.Exists && n.OnError == nil {
		q.OnError.JSON = "false"
	}
	body := syntax.Named(describeCall(string(q.Question), q), q.Impl())
	if holdsDomain(t) {
		*body = body.InSession()
	} else if mayReadClock(t) || variables.datetimes != nil || path.Op != plan.OpConst || jsonfn.ReadsDatetimes(path.Value.Str) {
		*body = body.Stable()
	}
	return withTypmod(plan.Call(body, t, document, path, variables.object, onEmpty, onError), typmod)
}

// jsonBehavior also returns the value of DEFAULT, which is NULL for the other behaviors.
func (b *binder) jsonBehavior(n *pg.JsonBehavior, question jsonfn.Question, t *types.Type, typmod int32) (jsonfn.Behavior, *plan.Expr) {
	behavior := jsonBehaviors[n.GetBtype()]
	if behavior.only != nil && !slices.Contains(behavior.only, question) {
		failAt(n.Location, pgerror.SyntaxError, "invalid ON EMPTY or ON ERROR behavior for %s()", question)
	}
	if !behavior.Default {
		return behavior.Behavior, null(t)
	}
	e := b.expr(n.Expr)
	if returnsSet(e) || e.Contains(func(x *plan.Expr) bool { return x.Op == plan.OpColumn || x.Subquery != nil }) {
		failAt(n.Location, pgerror.DatatypeMismatch, "can only specify a constant, non-aggregate function, or operator expression for DEFAULT")
	}
	context := builtin.Explicit
	if t.Category == types.StringCategory || t.Category == types.BitCategory {
		context = builtin.Assignment // A default that is too long is an error.
	}
	if e.Type == types.JSONB && t != types.JSONB {
		e = b.cast(e, types.Text, types.NoTypmod, n.Location)
	}
	converted := b.convert(e, t, typmod, context)
	if converted == nil {
		failAt(n.Location, pgerror.CannotCoerce, "cannot cast behavior expression of type %s to %s", e.Type, t)
	}
	return behavior.Behavior, converted
}

func (b *binder) jsonPath(node *pg.Node) *plan.Expr {
	e := b.expr(node)
	path := b.convert(e, types.JSONPath, types.NoTypmod, builtin.Explicit)
	if path == nil {
		failAt(e.Offset, pgerror.DatatypeMismatch, "JSON path expression must be of type jsonpath, not of type %s", e.Type)
	}
	path.Pin() // Its text decides the volatility of the call.
	return path
}

// jsonVariables are the values after PASSING.
type jsonVariables struct {
	object    *plan.Expr
	datetimes []string // The names of those that the object holds as strings, and a path sees as dates and times.
}

func (b *binder) passing(passing []*pg.Node) (variables jsonVariables) {
	var args []*plan.Expr
	for _, node := range slices.Backward(passing) { // Of two with one name, the first counts.
		variable := node.GetJsonArgument()
		value := b.jsonValue(variable.Val)
		if value.Type.Category == types.DateTimeCategory {
			variables.datetimes = append(variables.datetimes, variable.Name)
		}
		args = append(args, plan.Const(types.Text, vector.StrDatum(variable.Name)), value)
	}
	variables.object = plan.Call(syntax.Named("PASSING", jsonfn.Builder{Binary: true}.Object()), types.JSONB, args...)
	return variables
}
