// Package bind turns a parsed statement into a plan: it resolves names, chooses overloads and adds conversions.
//
// Invariants:
//  1. Every expression that it returns has its final type, and every argument the type of its parameter.
//  2. What parses but is not built is refused with 0A000, never ignored.
//  3. It takes no lock and reads no row. The plan lists the locks that it needs.
//  4. Inside the package an error unwinds as a panic, since every step can fail. None leaves it so.
package bind

import (
	"fmt"
	"slices"
	"sort"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/builtin/library"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/overload"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// Env is what a statement's meaning depends on.
type Env struct {
	Path    *catalog.Path
	Library *library.Library
	Values  *types.Env
	// SystemRows returns the rows of a system relation that is not a view.
	SystemRows func(catalog.OID) plan.OpenRows
}

type binder struct {
	*Env
	types   overload.Resolver
	query   *plan.Query
	columns *plan.Columns
	scope   *scope

	// script and literals tie constants to their places in the statement. They are unset within stored text.
	script   *parse.Script
	literals []parse.Literal
	// moreParams lets $n go beyond the parameters whose types were given.
	moreParams bool
	paramUses  int

	// frozen gives the names in stored text their meaning, and recording collects that for text to be stored.
	frozen, recording *catalog.Source
	// reading, if set, collects what the parts of the text mean.
	reading *Reading
	// views lists those being expanded.
	views []catalog.OID
	// locking is the FOR UPDATE of an enclosing query, which reaches into the subqueries in its FROM.
	locking  []*pg.LockingClause
	collated bool // Some expression has had COLLATE.
}

type failure struct{ err error }

func fail(err error) { panic(failure{err}) }

// failAt raises an error that points into the statement.
func failAt(offset int32, code pgerror.Code, format string, args ...any) {
	fail(pgerror.New(code, format, args...).At(offset))
}

func unsupported(offset int32, format string, args ...any) {
	fail(pgerror.Unsupported(format, args...).At(offset))
}

func must[T any](value T, err error) T {
	if err != nil {
		fail(err)
	}
	return value
}

func mustAt[T any](offset int32, value T, err error) T {
	if err != nil {
		fail(pgerror.From(err).At(offset))
	}
	return value
}

// run calls f with a new binder, and returns its failure as an error.
func run[T any](env *Env, f func(*binder) T) (result T, err error) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case failure:
			err = raised.err
		default:
			panic(raised)
		}
	}()
	b := &binder{Env: env, types: overload.Resolver{Library: env.Library}, columns: new(plan.Columns)}
	b.query, b.scope = &plan.Query{Columns: b.columns}, &scope{level: new(level)}
	return f(b), nil
}

// Params says what is known of a statement's parameters.
type Params struct {
	// Types may hold types.Unknown for one to be inferred.
	Types []*types.Type
	// More allows parameters beyond those in Types.
	More bool
}

// Statement binds a SELECT, INSERT, UPDATE, DELETE or MERGE. The literals are those of its shape, if its plan is to be cached.
func Statement(env *Env, statement *parse.Statement, params Params, literals []parse.Literal) (*plan.Query, error) {
	var again bool
	query, err := run(env, func(b *binder) *plan.Query {
		b.script, b.literals = statement.Script, literals
		b.query.Params, b.moreParams = slices.Clone(params.Types), params.More
		b.finish(b.statement(statement.Node, true))
		again = b.paramUses > len(b.query.Params) && !slices.Equal(b.query.Params, params.Types)
		return b.query
	})
	if err == nil && again {
		// One use of a parameter may have been bound before another gave it its type.
		return Statement(env, statement, Params{Types: query.Params}, literals)
	}
	return query, err
}

// finish makes a relation the result of the query.
func (b *binder) finish(r *relation) {
	b.resolveUnknowns(r)
	b.query.Root = r.node
	if r.cols != nil {
		b.query.Root = b.narrow(r.node, r.cols)
		b.query.Result = make([]plan.Column, len(r.cols))
		for i, id := range r.cols {
			b.query.Result[i] = *b.columns.Get(id)
		}
	}
	for i, t := range b.query.Params {
		if t == nil {
			failAt(-1, pgerror.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
		} else if t == types.Unknown {
			b.query.Params[i] = types.Text
		}
	}
}

// narrow returns a node whose output is just these columns of another.
func (b *binder) narrow(node plan.Node, cols []plan.ColumnID) *plan.Project {
	return &plan.Project{Unary: plan.Over(node), Cols: slices.Clone(cols), Values: b.columns.Refs(cols)}
}

// compute extends a node with a column for a value, and returns that.
func (b *binder) compute(node *plan.Node, value *plan.Expr) *plan.Expr {
	project, id := b.narrow(*node, (*node).Output()), b.columns.For("", value)
	project.Add(id, value)
	*node = project
	return b.columns.Ref(id)
}

// statement binds anything that WITH or the top level can hold.
func (b *binder) statement(node *pg.Node, top bool) (r *relation) {
	var command string
	var modify *plan.Modify
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		command, r = "SELECT", b.queryWith(n.SelectStmt, top)
	case *pg.Node_InsertStmt:
		command, r = "INSERT", b.with(n.InsertStmt.WithClause, top, func() *relation { return b.insert(n.InsertStmt, &modify) })
	case *pg.Node_UpdateStmt:
		command, r = "UPDATE", b.with(n.UpdateStmt.WithClause, top, func() *relation { return b.update(n.UpdateStmt, &modify) })
	case *pg.Node_DeleteStmt:
		command, r = "DELETE", b.with(n.DeleteStmt.WithClause, top, func() *relation { return b.delete(n.DeleteStmt, &modify) })
	case *pg.Node_MergeStmt:
		command, r = "MERGE", b.with(n.MergeStmt.WithClause, top, func() *relation { return b.merge(n.MergeStmt, &modify) })
	default:
		unsupported(-1, "%s in this place", parse.Describe(node))
	}
	if top {
		b.query.Command, b.query.Counted = command, modify
	}
	return r
}

func (b *binder) lock(r *catalog.Relation, mode lock.Mode) {
	if wanted := (plan.TableLock{Relation: r, Mode: mode}); !slices.Contains(b.query.Locks, wanted) {
		b.query.Locks = append(b.query.Locks, wanted)
	}
}

// literalAt returns the literal that a constant at this offset came from, or nil.
func (b *binder) literalAt(offset int32) *plan.Literal {
	if len(b.literals) == 0 || offset < 0 {
		return nil
	}
	offset = b.script.Original(offset)
	slot := sort.Search(len(b.literals), func(i int) bool { return b.literals[i].Offset >= offset })
	if slot == len(b.literals) || b.literals[slot].Offset != offset && b.literals[slot].SignOffset != offset {
		return nil
	}
	literal := &plan.Literal{Slot: slot, Negated: b.literals[slot].Offset != offset}
	b.query.Literals = append(b.query.Literals, literal)
	return literal
}

// within binds stored text, which sees nothing of the statement that uses it.
func (b *binder) within(source *catalog.Source, f func()) {
	frozen, recording, literals, outer := b.frozen, b.recording, b.literals, b.scope
	b.frozen, b.recording, b.literals, b.scope = source, nil, nil, &scope{level: new(level)}
	defer func() {
		b.frozen, b.recording, b.literals, b.scope = frozen, recording, literals, outer
		if raised := recover(); raised != nil {
			// Its offsets are not into the statement.
			if f, ok := raised.(failure); ok {
				unplaced := *pgerror.From(f.err)
				unplaced.Offset = 0
				raised = failure{&unplaced}
			}
			panic(raised)
		}
	}()
	f()
}

// NameOf reads the name of a relation.
func NameOf(v *pg.RangeVar) catalog.Name { return catalog.Name{Schema: v.Schemaname, Name: v.Relname} }

// QualifiedName reads a name of up to three parts, of which the first of three must be the current database.
func QualifiedName(path *catalog.Path, parts []string) (catalog.Name, error) {
	switch n := len(parts); {
	case n == 1:
		return catalog.Name{Name: parts[0]}, nil
	case n == 2 || n == 3 && parts[0] == path.Database.Name:
		return catalog.Name{Schema: parts[n-2], Name: parts[n-1]}, nil
	case n == 3:
		return catalog.Name{}, pgerror.New(pgerror.FeatureNotSupported, "cross-database references are not implemented: %s", dotted(parts))
	}
	return catalog.Name{}, pgerror.New(pgerror.SyntaxError, "improper qualified name (too many dotted names): %s", dotted(parts))
}

func sourceKey(name catalog.Name) string { return fmt.Sprintf("%q.%q", name.Schema, name.Name) }

func record(names *map[string]catalog.OID, key string, oid catalog.OID) {
	if *names == nil {
		*names = map[string]catalog.OID{}
	}
	(*names)[key] = oid
}

// relationNamed finds a table, a view or a sequence.
func (b *binder) relationNamed(v *pg.RangeVar) *catalog.Relation {
	name := NameOf(v)
	if v.Catalogname != "" {
		name = must(QualifiedName(b.Path, []string{v.Catalogname, v.Schemaname, v.Relname}))
	}
	if b.frozen != nil {
		if r := b.Path.RelationWithOID(b.frozen.Relations[sourceKey(name)]); r != nil {
			if b.reading != nil {
				b.reading.Relations[v] = r
			}
			return r
		}
	}
	r := b.Path.FindRelation(name)
	switch {
	case r == nil:
		fail(catalog.UndefinedRelation(name).At(v.Location))
	case r.Name != name.Name || r.Kind == catalog.CompositeKind:
		failAt(v.Location, pgerror.WrongObjectType, `cannot open relation "%s"`, name.Name)
	case b.recording != nil:
		record(&b.recording.Relations, sourceKey(name), r.OID)
	}
	return r
}
