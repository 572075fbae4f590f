package bind

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/ranges"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/overload"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

const maxFunctionArgs = 100

func (b *binder) funcCall(n *pg.FuncCall) *plan.Expr {
	name, err := QualifiedName(b.Path, parse.Strings(n.Funcname))
	mustAt(n.Location, name, err)
	funcs := b.functions(name)
	if b.reading != nil {
		key := sourceKey(name)
		b.reading.Callees[n] = cmp.Or(b.frozen.Extensions[key], b.frozen.Types[key])
	}
	// The arguments of an aggregate or a window function are under other rules than the call itself.
	switch {
	case n.Over != nil:
		return b.windowCall(n, name, funcs)
	case slices.ContainsFunc(funcs, func(f *builtin.Func) bool { return f.Aggregate != nil || f.Window != nil }):
		return b.aggregateCall(n, name, funcs)
	}
	args, names := b.arguments(n.Args)
	if len(args) == 1 && names[0] == "" {
		if e := b.callAsSyntax(name, funcs, args[0]); e != nil {
			return e
		}
	}
	e := b.call(name, funcs, args, names, n.FuncVariadic, n.Location)
	refuseAggregateSyntax(n, name)
	if c := b.scope.level.clause; isSetCall(e) && c.allows&setFunctions == 0 {
		failAt(n.Location, pgerror.FeatureNotSupported, "set-returning functions are not allowed in %s", c.name)
	}
	return e
}

func refuseAggregateSyntax(n *pg.FuncCall, name catalog.Name) {
	for what, used := range map[string]bool{
		name.String() + "(*)": n.AggStar, "DISTINCT": n.AggDistinct, "ORDER BY": n.AggOrder != nil, "FILTER": n.AggFilter != nil,
	} {
		if used {
			failAt(n.Location, pgerror.WrongObjectType, "%s specified, but %s is not an aggregate function", what, name)
		}
	}
}

// functions returns the overloads of a name. A user's range type brings its constructors.
func (b *binder) functions(name catalog.Name) (funcs []*builtin.Func) {
	if name.Schema == "" || name.Schema == catalog.SystemSchemaName || name.Schema == catalog.InformationSchemaName {
		funcs = b.Library.Functions(name.Name)
	}
	if funcs == nil {
		funcs = b.extensionFunctions(name)
	}
	if funcs == nil {
		if t := b.typeNamed(name); t != nil && t.Category == types.RangeCategory {
			for _, f := range ranges.Constructors(t) {
				funcs = append(funcs, &f)
			}
		}
	}
	return funcs
}

func (b *binder) arguments(nodes []*pg.Node) (args []*plan.Expr, names []string) {
	if len(nodes) > maxFunctionArgs {
		failAt(-1, pgerror.TooManyArguments, "cannot pass more than %d arguments to a function", maxFunctionArgs)
	}
	for _, node := range nodes {
		name := ""
		if named := node.GetNamedArgExpr(); named != nil {
			if name, node = named.Name, named.Arg; slices.Contains(names, name) {
				failAt(named.Location, pgerror.SyntaxError, `argument name "%s" used more than once`, name)
			}
		} else if len(names) > 0 && names[len(names)-1] != "" {
			failAt(-1, pgerror.SyntaxError, "positional argument cannot follow named argument")
		}
		// JDBC passes the result of {? = call f(?)} as an argument of type void.
		if arg := b.expr(node); arg.Op != plan.OpParam || arg.Type != types.Void {
			args, names = append(args, arg), append(names, name)
		}
	}
	return args, names
}

// callAsSyntax returns f(x) as a cast or as a field of x, if that is what it means, and otherwise nil.
func (b *binder) callAsSyntax(name catalog.Name, funcs []*builtin.Func, arg *plan.Expr) *plan.Expr {
	if name.Name == "pg_typeof" {
		return plan.Const(types.RegType, vector.IntDatum(int64(arg.Type.OID)))
	}
	if _, exact := overload.Exact(overload.Candidates(funcs, []string{""}, false), []*types.Type{arg.Type}); exact {
		return nil
	}
	if t := b.typeNamed(name); t != nil && !t.IsRow() {
		method, _ := b.types.Conversion(arg.Type, t, builtin.Explicit)
		if arg.Type == types.Unknown || method != overload.Impossible && !(method == overload.ThroughText && arg.Type.IsRow()) {
			return b.cast(arg, t, types.NoTypmod, arg.Offset)
		}
	}
	if i := fieldNamed(arg.Type, name.Name); i >= 0 && name.Schema == "" && funcs == nil {
		return field(arg, i)
	}
	return nil
}

// callAsField returns x.f as the call f(x), if there is such a function, and otherwise nil.
func (b *binder) callAsField(name string, arg *plan.Expr) *plan.Expr {
	candidates := overload.Candidates(b.Library.Functions(name), []string{""}, false)
	c, err := b.types.Best(candidates, []*types.Type{arg.Type})
	if err != nil || c.Func.Scalar == nil {
		return nil
	}
	return b.apply(c, []*plan.Expr{arg}, arg.Offset)
}

// callNamed calls a built-in function that some syntax stands for.
func (b *binder) callNamed(name string, at int32, args ...*plan.Expr) *plan.Expr {
	return b.call(catalog.Name{Name: name}, b.Library.Functions(name), args, make([]string, len(args)), false, at)
}

// call chooses among overloads and converts the arguments.
func (b *binder) call(name catalog.Name, funcs []*builtin.Func, args []*plan.Expr, names []string, spread bool, at int32) *plan.Expr {
	argTypes := typesOf(args)
	// VARIADIC is idle where the function takes the array as it is.
	candidates := overload.Candidates(funcs, names, spread)
	if spread && candidates == nil {
		candidates, spread = overload.Candidates(funcs, names, false), false
	}
	c, exact := overload.Exact(candidates, argTypes)
	if !exact {
		var err error
		if c, err = b.types.Best(candidates, argTypes); err != nil {
			mustAt(at, 0, b.Path.CheckSchema(name))
			fail(noSuchFunction(name, argTypes, names, err).At(at))
		}
	}
	e := b.apply(c, args, at)
	if spread {
		if !e.Args[len(e.Args)-1].Type.IsArray() {
			failAt(at, pgerror.DatatypeMismatch, "VARIADIC argument must be an array")
		} else if c.Func.Scalar == nil {
			unsupported(at, "VARIADIC in a call of %s", name)
		}
		e.Func = syntax.Spread(c.Func)
	}
	return e
}

func noSuchFunction(name catalog.Name, args []*types.Type, names []string, cause error) *pgerror.Error {
	list := make([]string, len(args))
	for i, t := range args {
		if list[i] = t.String(); names[i] != "" {
			list[i] = names[i] + " => " + list[i]
		}
	}
	if errors.Is(cause, overload.ErrAmbiguous) {
		return pgerror.New(pgerror.AmbiguousFunction, "function %s(%s) is not unique", name, strings.Join(list, ", ")).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
	}
	return pgerror.New(pgerror.UndefinedFunction, "function %s(%s) does not exist", name, strings.Join(list, ", ")).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// instantiate returns the types of a candidate's parameters and result in one call.
func (b *binder) instantiate(c overload.Candidate, args []*types.Type, at int32) (params []*types.Type, result *types.Type) {
	binding, _ := b.types.Bind(c.Types, args)
	resolve := func(t *types.Type) *types.Type {
		resolved, err := binding.Resolve(t)
		return mustAt(at, resolved, err)
	}
	for _, t := range c.Types {
		params = append(params, resolve(t))
	}
	if len(c.Func.Out) < 2 {
		return params, resolve(c.Func.Result)
	}
	var fields []types.Field
	for _, out := range c.Func.Out {
		fields = append(fields, types.Field{Name: out.Name, Type: resolve(out.Type), Typmod: types.NoTypmod})
	}
	return params, types.NewRecord(fields)
}

// apply builds the call of a chosen overload, with its arguments in the order of its parameters.
func (b *binder) apply(c overload.Candidate, args []*plan.Expr, at int32) *plan.Expr {
	params, result := b.instantiate(c, typesOf(args), at)
	ordered := make([]*plan.Expr, max(len(args), len(c.Func.Args)))
	for i, arg := range args {
		place := c.Params[i]
		if i >= len(c.Func.Args) {
			place = i
		}
		ordered[place] = b.coerce(arg, params[i])
	}
	for i, param := range c.Func.Args {
		if ordered[i] == nil {
			ordered[i] = plan.Const(param.Type, must(param.Type.Parse(b.Values, *param.Default)))
		}
	}
	e := plan.Call(c.Func, result, ordered...)
	e.Offset = at
	return b.underCollation(e)
}
