package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A scope is the names that an expression can see, before those of its parent.
type scope struct {
	parent  *scope
	level   *level
	sources []*source
	ctes    []*cte
}

// A level is one SELECT, or one statement that changes rows. Its scopes share it.
type level struct {
	clause clause
	// noColumns is set within a DEFAULT.
	noColumns bool
	// from holds the columns of its FROM, and named the names given there.
	from  plan.Set
	named []*source

	aggregates []*plan.AggregateCall
	groupings  []grouping
	windows    []*plan.Window
	windowDefs []*pg.Node

	// mergeAction is the value of MERGE_ACTION(), while the RETURNING of a MERGE is bound.
	mergeAction *plan.Expr
}

// A clause is the place in a statement where an expression stands.
type clause struct {
	name   string
	allows feature
}

type feature uint8

const (
	aggregates feature = 1 << iota
	windows
	setFunctions
	subqueries
)

func plain(name string) clause { return clause{name, subqueries} }

var selectList = clause{"SELECT", aggregates | windows | setFunctions | subqueries}

// in runs f with the current level in a clause.
func (b *binder) in(c clause, f func()) {
	l := b.scope.level
	outer := l.clause
	l.clause = c
	f()
	l.clause = outer
}

func (b *binder) exprIn(c clause, node *pg.Node) (e *plan.Expr) {
	b.in(c, func() { e = b.expr(node) })
	return e
}

// enter starts a level. The function that it returns ends it.
func (b *binder) enter() (leave func()) {
	outer := b.scope
	b.scope = &scope{parent: outer, level: new(level)}
	return func() { b.scope = outer }
}

// seeing runs f with other sources in place of the current scope's.
func (b *binder) seeing(sources []*source, f func()) {
	outer := b.scope
	b.scope = &scope{parent: outer.parent, level: outer.level, sources: sources}
	f()
	b.scope = outer
}

// A source is something in FROM, as names reach it.
type source struct {
	name    string // Empty if it cannot be named.
	columns []sourceColumn
	// qualifiedOnly is set on the inputs of a join, whose columns the join itself offers.
	qualifiedOnly bool
	// barred sources are the target of an UPDATE or DELETE, as its FROM sees it.
	barred bool

	relation *catalog.Relation
	aliased  bool
	scan     *plan.Scan
	nullable bool // On the outer side of a join.
	// unlockable says what it is, if FOR UPDATE cannot name it.
	unlockable string
	// wholeRow returns the source's row as one value.
	wholeRow func() *plan.Expr
}

type sourceColumn struct {
	name  string
	value *plan.Expr
	// renamed is the name that a table's column has now, if stored text knows it by another.
	renamed string
	// origin is the value of the one side's column that a column of USING is the same as, if it is.
	origin *plan.Expr
	// system columns are left out of *.
	system bool
	// use, if set, is the note that text being recorded depends on the column.
	use *catalog.SourceColumn
}

func (c *sourceColumn) at(offset int32) *plan.Expr {
	if c.use != nil {
		c.use.Used = true
	}
	return c.value.With(func(e *plan.Expr) { e.Offset = offset })
}

func (s *source) visible() []sourceColumn {
	return slices.DeleteFunc(slices.Clone(s.columns), func(c sourceColumn) bool { return c.system })
}

// column returns the source's column of this name, or nil.
func (s *source) column(name string, offset int32) (found *sourceColumn) {
	for i := range s.columns {
		if c := &s.columns[i]; c.name == name && !(c.system && found != nil) {
			if found != nil {
				failAt(offset, pgerror.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
			}
			found = c
		}
	}
	if found != nil {
		s.checkNotBarred(offset)
	}
	return found
}

func (s *source) checkNotBarred(offset int32) {
	if s.barred {
		failAt(offset, pgerror.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, s.name)
	}
}

// relationSource offers a relation's columns under the names that the text being bound knows them by. Values has one
// for each column, and then perhaps for the system columns.
func (b *binder) relationSource(r *catalog.Relation, values []*plan.Expr) *source {
	s := &source{name: r.Name, relation: r}
	var known []catalog.SourceColumn
	if b.frozen != nil {
		known = b.frozen.Columns[r.OID]
	} else if b.recording != nil {
		known = b.recording.Columns[r.OID]
	}
	if known == nil {
		for _, column := range r.Columns {
			known = append(known, catalog.SourceColumn{ID: column.ID, Name: column.Name})
		}
	}
	if b.recording != nil {
		if b.recording.Columns == nil {
			b.recording.Columns = map[catalog.OID][]catalog.SourceColumn{}
		}
		b.recording.Columns[r.OID] = known
	}
	for i := range known {
		column := sourceColumn{name: known[i].Name}
		if at := r.ColumnWithID(known[i].ID); at >= 0 {
			if column.value = values[at]; r.Columns[at].Name != column.name {
				column.renamed = r.Columns[at].Name
			}
		} else {
			column.value = null(types.Text) // Dropped, and so unused; it only keeps the others in their places.
		}
		if b.recording != nil {
			column.use = &known[i]
		}
		s.columns = append(s.columns, column)
	}
	own := values[:len(r.Columns)]
	for i, value := range values[len(own):min(len(values), len(own)+len(schema.SystemColumns))] {
		s.columns = append(s.columns, sourceColumn{name: schema.SystemColumns[i].Name, value: value, system: true})
	}
	s.wholeRow = func() *plan.Expr {
		if b.recording != nil && b.recording.Table != "" {
			b.recording.WholeRow = true
		}
		if t := b.Path.Type(r.RowType()); t != nil {
			return plan.Call(syntax.Row, t, own...)
		}
		return rowOf(s.visible())
	}
	return s
}

func rowOf(columns []sourceColumn) *plan.Expr {
	fields, values := make([]types.Field, len(columns)), make([]*plan.Expr, len(columns))
	for i, c := range columns {
		fields[i], values[i] = types.Field{Name: c.name, Type: c.value.Type, Typmod: c.value.Typmod}, c.value
		if c.value.Type == types.Unknown {
			fields[i].Type = types.Text
		}
	}
	return plan.Call(syntax.Row, types.NewRecord(fields), values...)
}

// findColumn looks for an unqualified name, from the innermost scope outwards or only in that.
func (b *binder) findColumn(name string, offset int32, localOnly bool) *sourceColumn {
	for s := b.scope; s != nil; s = s.parent {
		var found *sourceColumn
		for _, src := range s.sources {
			if c := src.findUnqualified(name, offset); c != nil && found != nil {
				failAt(offset, pgerror.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
			} else if c != nil {
				found = c
			}
		}
		if found != nil || localOnly {
			return found
		}
	}
	return nil
}

func (s *source) findUnqualified(name string, offset int32) *sourceColumn {
	if s.qualifiedOnly {
		return nil
	}
	return s.column(name, offset)
}

// findSource looks for a source by its name, and by its schema if that is given.
func (b *binder) findSource(name catalog.Name, offset int32) *source {
	for s := b.scope; s != nil; s = s.parent {
		var found *source
		for _, src := range s.sources {
			if src.name != name.Name ||
				name.Schema != "" && (src.relation == nil || src.aliased || src.relation.Parent != b.Path.SchemaOID(name.Schema)) {
				continue
			}
			if found != nil {
				failAt(offset, pgerror.AmbiguousAlias, `table reference "%s" is ambiguous`, name.Name)
			}
			found = src
		}
		if found != nil {
			found.checkNotBarred(offset)
			return found
		}
	}
	return nil
}

// sourceNamed is findSource for the qualifier of a column, which must exist.
func (b *binder) sourceNamed(parts []string, offset int32) *source {
	name, err := QualifiedName(b.Path, parts)
	if src := b.findSource(mustAt(offset, name, err), offset); src != nil {
		return src
	}
	for s := b.scope; s != nil; s = s.parent {
		for _, src := range s.level.named {
			if src.name == name.Name || src.relation != nil && src.relation.Name == name.Name {
				failAt(offset, pgerror.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name.Name)
			}
		}
	}
	failAt(offset, pgerror.UndefinedTable, `missing FROM-clause entry for table "%s"`, name.Name)
	return nil
}

// columnRef binds a name, or a qualified * as a whole row.
func (b *binder) columnRef(ref *pg.ColumnRef) *plan.Expr {
	parts, star := refParts(ref)
	last := len(parts) - 1
	switch {
	case b.scope.level.noColumns && dotted(parts) != "user":
		failAt(ref.Location, pgerror.FeatureNotSupported, "cannot use column reference in %s", b.scope.level.clause.name)
	case star && len(parts) == 0:
		failAt(ref.Location, pgerror.SyntaxError, `syntax error at or near "*"`)
	case star:
		return b.sourceNamed(parts, ref.Location).wholeRow()
	case last == 0:
		if c := b.findColumn(parts[0], ref.Location, false); c != nil {
			return b.use(ref, c)
		}
		if src := b.findSource(catalog.Name{Name: parts[0]}, ref.Location); src != nil {
			return src.wholeRow()
		}
		if parts[0] == "user" {
			return b.callNamed("current_user", ref.Location)
		}
		failAt(ref.Location, pgerror.UndefinedColumn, `column "%s" does not exist`, parts[0])
	}
	src := b.sourceNamed(parts[:last], ref.Location)
	if c := src.column(parts[last], ref.Location); c != nil {
		return b.use(ref, c)
	}
	if call := b.callAsField(parts[last], src.wholeRow()); call != nil {
		return call
	}
	failAt(ref.Location, pgerror.UndefinedColumn, "column %s does not exist", dotted(parts[last-1:]))
	return nil
}

func refParts(ref *pg.ColumnRef) (parts []string, star bool) {
	for _, field := range ref.Fields {
		if star = field.GetAStar() != nil; !star {
			parts = append(parts, field.GetString_().Sval)
		}
	}
	return parts, star
}

func dotted(parts []string) string { return strings.Join(parts, ".") }

// expandStar returns the columns for which a *, a t.* or an (expr).* stands, and false for any other expression.
func (b *binder) expandStar(node *pg.Node) (columns []sourceColumn, ok bool) {
	if n := node.GetAIndirection(); n != nil && n.Indirection[len(n.Indirection)-1].GetAStar() != nil {
		return b.fieldsOf(n), true
	}
	ref := node.GetColumnRef()
	if ref == nil {
		return nil, false
	}
	parts, star := refParts(ref)
	switch {
	case !star:
		return nil, false
	case len(parts) > 0:
		columns = b.sourceNamed(parts, ref.Location).visible()
	case len(b.scope.sources) == 0:
		failAt(ref.Location, pgerror.SyntaxError, "SELECT * with no tables specified is not valid")
	default:
		for _, src := range b.scope.sources {
			if !src.qualifiedOnly {
				columns = append(columns, src.visible()...)
			}
		}
	}
	b.noteColumns(ref, columns...)
	for i := range columns {
		columns[i].value = columns[i].at(ref.Location)
	}
	return columns, true
}

// exprList binds expressions, among which each * stands for its columns.
func (b *binder) exprList(nodes []*pg.Node) (list []*plan.Expr) {
	for _, node := range nodes {
		columns, isStar := b.expandStar(node)
		if !isStar {
			list = append(list, b.expr(node))
		}
		for _, column := range columns {
			list = append(list, column.value)
		}
	}
	return list
}
