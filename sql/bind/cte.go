package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A cte is one query of a WITH.
type cte struct {
	def   *pg.CommonTableExpr
	group *withClause
	state cteState
	plan  *plan.CTE // Its work table, while its recursive term is bound.
	cols  []plan.ColumnID
	refs  int
	// ban, if set, names the construct being bound, within which it may not refer to itself.
	ban string
	// reader is the query that reads the work table.
	reader *level
	// traversal is set if it has a SEARCH or CYCLE clause.
	traversal *traversal
}

type cteState uint8

const (
	unbound cteState = iota
	binding
	bindingStart
	bindingStep
	bound
)

type withClause struct {
	scope     *scope
	recursive bool
	top       bool
	active    []*cte // Those being bound, innermost last.
	done      []*cte // Each after all that it reads.
}

// with binds a WITH clause and the statement that it heads.
func (b *binder) with(n *pg.WithClause, top bool, body func() *relation) *relation {
	if n == nil {
		return body()
	}
	defer b.enter()()
	group := &withClause{scope: b.scope, recursive: n.Recursive, top: top}
	var all []*cte
	for _, node := range n.Ctes {
		def := node.GetCommonTableExpr()
		if slices.ContainsFunc(all, func(c *cte) bool { return c.def.Ctename == def.Ctename }) {
			failAt(def.Location, pgerror.DuplicateAlias, `WITH query name "%s" specified more than once`, def.Ctename)
		}
		all = append(all, &cte{def: def, group: group})
	}
	for i, c := range all {
		// Under RECURSIVE each sees all the others, and is bound when first needed.
		if b.scope.ctes = all[:i]; n.Recursive {
			b.scope.ctes = all
		}
		b.bindCTE(c)
	}
	b.scope.ctes = all
	r := body()
	for _, c := range slices.Backward(group.done) {
		if changesRows := c.def.Ctequery.GetSelectStmt() == nil; c.refs > 0 || changesRows {
			c.plan.Inline = c.refs == 1 && c.def.Ctematerialized != pg.CTEMaterialize_CTEMaterializeAlways &&
				!plan.Volatile(c.plan.Query) && c.plan.Marker == 0
			r.node = &plan.With{Unary: plan.Over(r.node), CTE: c.plan}
		}
	}
	return r
}

func (b *binder) bindCTE(c *cte) {
	if c.state != unbound {
		return
	}
	group, query := c.group, c.def.Ctequery.GetSelectStmt()
	outer, locking := b.scope, b.locking
	b.scope, b.locking, c.state, group.active = group.scope, nil, binding, append(group.active, c)
	var r *relation
	switch {
	case query == nil && !group.top:
		failAt(c.def.Location, pgerror.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level")
	case group.recursive && query != nil && query.Op == pg.SetOperation_SETOP_UNION:
		r = b.with(query.WithClause, false, func() *relation { return b.recursiveUnion(c, query) })
	default:
		r = b.resolveUnknowns(b.statement(c.def.Ctequery, false))
	}
	if c.refs == 0 && hasTraversal(c.def) {
		failAt(c.def.Location, pgerror.SyntaxError, "WITH query is not recursive")
	}
	node := b.narrow(r.node, r.cols)
	c.plan = &plan.CTE{Name: c.def.Ctename, Query: node, Outer: plan.Outer(node)}
	if c.refs > 0 {
		c.plan.Marker = b.columns.Add(plan.Column{}) // Recursion runs once, however often its reader does.
	}
	c.cols, c.refs, c.state = b.nameColumns(c, r.cols), 0, bound
	b.scope, b.locking = outer, locking
	group.active, group.done = group.active[:len(group.active)-1], append(group.done, c)
}

// nameColumns returns columns like the given ones, under the names that the CTE declares.
func (b *binder) nameColumns(c *cte, cols []plan.ColumnID) []plan.ColumnID {
	names := c.def.Aliascolnames
	if len(names) > len(cols) {
		failAt(c.def.Location, pgerror.InvalidColumnReference,
			`WITH query "%s" has %d columns available but %d columns specified`, c.def.Ctename, len(cols), len(names))
	}
	named := b.copyColumns(cols)
	for i, name := range names {
		b.columns.Get(named[i]).Name = name.GetString_().Sval
	}
	return named
}

func (b *binder) copyColumns(cols []plan.ColumnID) []plan.ColumnID {
	copies := slices.Clone(cols)
	for i, id := range cols {
		copies[i] = b.columns.Add(*b.columns.Get(id))
	}
	return copies
}

// recursiveUnion binds a UNION under WITH RECURSIVE, which is recursive only if its right side names it.
func (b *binder) recursiveUnion(c *cte, n *pg.SelectStmt) *relation {
	c.state = bindingStart
	start := b.branch(n.Larg)
	work := &plan.CTE{Name: c.def.Ctename, Marker: b.columns.Add(plan.Column{})}
	work.Outer = plan.SetOf(work.Marker)
	c.state, c.plan, c.cols = bindingStep, work, b.nameColumns(c, start.cols)
	for _, id := range c.cols {
		if column := b.columns.Get(id); column.Type == types.Unknown {
			column.Type = types.Text
		}
	}
	var step *relation
	var parent []plan.ColumnID
	if hasTraversal(c.def) {
		c.traversal = b.traversal(c.def, n, c.cols)
		c.cols = append(c.cols, c.traversal.added...)
		step, parent = c.traversal.bindStep(c, n.Rarg)
	} else {
		step = b.branch(n.Rarg)
	}
	if c.state = binding; c.refs == 0 {
		return b.orderResult(n, b.setOperation(n, start, step))
	}
	switch {
	case n.SortClause != nil || n.LimitCount != nil || n.LimitOffset != nil || n.LockingClause != nil:
		failAt(c.def.Location, pgerror.FeatureNotSupported, "ORDER BY, LIMIT, OFFSET or FOR UPDATE in a recursive query is not implemented")
	case c.reader.aggregates != nil:
		failAt(c.def.Location, pgerror.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
	}
	cols := b.commonColumns("UNION", n.All, start, step)
	for i, id := range cols {
		if overall, first := b.columns.Get(id), b.columns.Get(c.cols[i]); !types.Same(overall.Type, first.Type) || overall.Typmod != first.Typmod {
			fail(pgerror.New(pgerror.DatatypeMismatch, `recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				c.def.Ctename, i+1, first.Type.NameWith(first.Typmod), overall.Type.NameWith(overall.Typmod)).
				WithHint("Cast the output of the non-recursive term to the correct type."))
		} else if overall.Type != first.Type {
			first.Type = overall.Type
		}
	}
	node := &plan.Recursive{Start: b.conform(start, cols), Step: b.conform(step, cols), Work: work, Distinct: !n.All, Cols: cols}
	if c.traversal != nil {
		c.traversal.extend(node, parent)
	}
	return &relation{node: node, cols: node.Cols}
}

// findCTE returns the query of this name in an enclosing WITH, or nil.
func (b *binder) findCTE(name string) *cte {
	for s := b.scope; s != nil; s = s.parent {
		if i := slices.IndexFunc(s.ctes, func(c *cte) bool { return c.def.Ctename == name }); i >= 0 {
			return s.ctes[i]
		}
	}
	return nil
}

// cteItem binds the name of a CTE in FROM.
func (b *binder) cteItem(c *cte, v *pg.RangeVar) (plan.Node, *source) {
	node, src := b.derived(b.readCTE(c, v.Location), v.Alias, v.Relname)
	src.unlockable = "a WITH query"
	if c.traversal != nil && c.state != bound {
		for i := range c.traversal.added {
			src.columns[len(src.columns)-1-i].system = true // The recursive term does not list them itself.
		}
	}
	return node, src
}

func (b *binder) readCTE(c *cte, at int32) *relation {
	b.bindCTE(c)
	name := c.def.Ctename
	switch active := c.group.active; {
	case c.state == bound && c.cols == nil:
		failAt(at, pgerror.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, name)
	case c.state == bound:
	case active[len(active)-1] != c:
		failAt(at, pgerror.FeatureNotSupported, "mutual recursion between WITH items is not implemented")
	case c.state == binding:
		failAt(at, pgerror.InvalidRecursion, `recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, name)
	case c.state == bindingStart:
		failAt(at, pgerror.InvalidRecursion, `recursive reference to query "%s" must not appear within its non-recursive term`, name)
	case c.ban != "":
		failAt(at, pgerror.InvalidRecursion, `recursive reference to query "%s" must not appear within %s`, name, c.ban)
	case c.refs > 0:
		failAt(at, pgerror.InvalidRecursion, `recursive reference to query "%s" must not appear more than once`, name)
	}
	c.refs, c.reader = c.refs+1, b.scope.level
	cols := b.copyColumns(c.cols)
	return &relation{node: &plan.CTEScan{CTE: c.plan, Cols: cols}, cols: cols}
}

// withoutRecursion runs f, which binds a construct that recursion cannot pass through.
func (b *binder) withoutRecursion(construct string, f func()) {
	var banned []*cte
	for s := b.scope; s != nil; s = s.parent {
		for _, c := range s.ctes {
			if c.state == bindingStep && c.ban == "" {
				c.ban, banned = construct, append(banned, c)
			}
		}
	}
	f()
	for _, c := range banned {
		c.ban = ""
	}
}
