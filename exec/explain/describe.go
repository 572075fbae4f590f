package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// A describer turns nodes into steps, inputs first, so that a computed column is defined before it is used.
type describer struct {
	query   *plan.Query
	env     *types.Env
	profile operator.Profile
	verbose bool
	// qualify is whether columns are shown with their tables.
	qualify bool
	// defined holds the text of the expression for which a computed column stands.
	defined map[plan.ColumnID]string
	// subplans names the subqueries met so far; pending holds the steps of those that the current node has met.
	subplans map[*plan.Subquery]string
	pending  []*step
}

func newDescriber(query *plan.Query, env *types.Env, profile operator.Profile, options Options) *describer {
	sources := 0
	plan.Walk(query.Root, func(n plan.Node) bool {
		if len(n.Inputs()) == 0 && len(n.Output()) > 0 {
			sources++
		}
		return true
	})
	return &describer{
		query: query, env: env, profile: profile, verbose: options.Verbose, qualify: options.Verbose || sources > 1,
		defined: map[plan.ColumnID]string{}, subplans: map[*plan.Subquery]string{},
	}
}

func (d *describer) describe(n plan.Node) *step {
	enclosing := d.pending
	d.pending = nil
	s := d.stepFor(n)
	n.Exprs(func(e **plan.Expr) {
		if (*e).HasSubquery() {
			d.expr(*e) // Finds the subplans of expressions that are not shown.
		}
	})
	s.children, d.pending = append(s.children, d.pending...), enclosing
	d.measure(s, n)
	if d.verbose {
		d.showOutput(s, n)
	}
	return s
}

// measure gives a step the figures of a node. Those of the topmost node in a step are the ones that remain.
func (d *describer) measure(s *step, n plan.Node) {
	if rows, known := d.query.Estimates[n]; known {
		s.estimate = max(rows, 1)
	}
	work := d.profile[n]
	if work == nil {
		return
	}
	loops, helpers := work.Loops.Load(), work.ExtraWorkers.Load()
	if helpers > 0 && s.actual == nil {
		s.detail("Workers Launched", helpers)
	}
	s.actual = &actual{loops: loops}
	if loops > 0 {
		s.actual.rows = float64(work.Rows.Load()) / float64(loops)
		s.actual.time = time.Duration(work.Nanoseconds.Load() / (loops + helpers))
	}
}

func (d *describer) showOutput(s *step, n plan.Node) {
	s.details = slices.DeleteFunc(s.details, func(p property) bool { return p.key == "Output" })
	if modify, ok := n.(*plan.Modify); ok && !modify.Returning || len(n.Output()) == 0 {
		return
	}
	s.details = slices.Insert(s.details, 0, property{"Output", each(n.Output(), d.column)})
}

func (d *describer) stepFor(n plan.Node) *step {
	switch n := n.(type) {
	case *plan.Filter:
		return d.filter(n)
	case *plan.Project:
		s := d.describe(n.Input)
		d.defineAll(n.Cols, n.Values)
		return s
	case *plan.With:
		cte := d.describe(n.CTE.Query)
		cte.role, cte.name = "InitPlan", "CTE "+quote.Ident(n.CTE.Name)
		s := d.describe(n.Input)
		s.children = slices.Insert(s.children, 0, cte)
		return s
	}
	s := &step{estimate: -1}
	for i, input := range n.Inputs() {
		s.adopt([]string{"Outer", "Inner"}[min(i, 1)], d.describe(*input))
	}
	d.fill(s, n)
	return s
}

func (d *describer) filter(n *plan.Filter) *step {
	s := d.describe(n.Input)
	if s.closed {
		input := s
		s = &step{estimate: -1}
		s.call("Result")
		s.adopt("Outer", input)
	}
	s.closed = true
	s.detail("Filter", d.conditions(n.Conditions))
	if in, out := d.profile[n.Input], d.profile[n]; in != nil && out != nil && out.Loops.Load() > 0 {
		if removed := (in.Rows.Load() - out.Rows.Load()) / out.Loops.Load(); removed > 0 {
			s.detail("Rows Removed by Filter", removed)
		}
	}
	return s
}

// fill says what a node does, once its inputs are described.
func (d *describer) fill(s *step, n plan.Node) {
	switch n := n.(type) {
	case *plan.Scan:
		d.scan(s, n)
	case *plan.Values:
		s.call("Values Scan")
		if len(n.Rows) <= 1 {
			s.call("Result")
		}
		if len(n.Rows) == 0 {
			s.detail("One-Time Filter", "false")
		} else if len(n.Rows) == 1 {
			d.defineAll(n.Cols, n.Rows[0])
		}
	case *plan.External:
		s.call("Function Scan")
		s.on("Function Name", n.Name, "")
	case *plan.CTEScan:
		s.call("CTE Scan")
		if n.CTE.Query == nil {
			s.call("WorkTable Scan")
		}
		s.on("CTE Name", n.CTE.Name, "")
	case *plan.Expand:
		d.expand(s, n)
	case *plan.Join:
		d.join(s, n)
	case *plan.Probe:
		s.call("Hash Lookup")
		s.detail("Hash Cond", d.equalities(n.Keys, n.Values))
	case *plan.Collect:
		s.call("Materialize")
	case *plan.Aggregate:
		d.aggregate(s, n)
	case *plan.Window:
		d.window(s, n)
	case *plan.Sort:
		s.call("Sort")
		s.detail("Sort Key", each(n.Keys, d.sortKey))
		s.closed = true
	case *plan.Limit:
		s.call("Limit")
		s.closed = true
	case *plan.Distinct:
		s.call("Unique")
		s.detail("Group Key", each(n.Keys, d.expr))
	case *plan.SetOp:
		setOp(s, n)
	case *plan.Recursive:
		s.call("Recursive Union")
	case *plan.LockRows:
		s.call("LockRows")
	case *plan.Modify:
		d.modify(s, n)
	default:
		panic(fmt.Sprintf("no description of %T", n))
	}
}

// on says what a step reads or writes.
func (s *step) on(key, name, alias string) {
	alias = cmp.Or(alias, name)
	s.attribute(key, name)
	s.attribute("Alias", alias)
	if s.title += " on " + quote.Ident(name); alias != name {
		s.title += " " + quote.Ident(alias)
	}
}

func (d *describer) expand(s *step, n *plan.Expand) {
	s.call("ProjectSet")
	if values, ok := n.Input.(*plan.Values); ok && len(values.Rows) == 1 && len(values.Cols) == 0 && n.Calls[0].Call.Func != nil {
		s.children = nil
		s.call("Function Scan")
		s.on("Function Name", n.Calls[0].Call.Func.Name, "")
	}
	if d.verbose {
		s.detail("Function Call", commas(each(n.Calls, func(c plan.SetCall) string { return d.expr(c.Call) })))
	}
}

var joinKinds = [...]string{
	plan.Inner: "Inner", plan.Left: "Left", plan.Right: "Right", plan.Full: "Full", plan.Semi: "Semi", plan.Anti: "Anti",
	plan.RightSemi: "Right Semi", plan.RightAnti: "Right Anti",
}

func (d *describer) join(s *step, n *plan.Join) {
	s.call("Nested Loop")
	method := s.title
	if len(n.LeftKeys) > 0 {
		s.call("Hash Join")
		method = "Hash"
	}
	if n.Kind != plan.Inner {
		s.title = method + " " + joinKinds[n.Kind] + " Join"
	}
	s.attribute("Join Type", joinKinds[n.Kind])
	s.detail("Hash Cond", d.equalities(n.LeftKeys, n.RightKeys))
	s.detail("Join Filter", d.conditions(n.On))
	if len(n.LeftKeys) > 0 {
		right := s.children[1]
		hash := &step{role: right.role, estimate: right.estimate, actual: right.actual}
		hash.call("Hash")
		hash.adopt("Outer", right)
		s.children[1] = hash
	}
}

func (d *describer) aggregate(s *step, n *plan.Aggregate) {
	s.call("Aggregate")
	if len(n.Keys) == 0 {
		s.attribute("Strategy", "Plain")
	} else {
		s.title = "HashAggregate"
		s.attribute("Strategy", "Hashed")
	}
	keys := each(n.Keys, d.expr)
	if n.Sets == nil {
		s.detail("Group Key", keys)
	}
	s.detail("Grouping Sets", each(n.Sets, func(set []int) string {
		return "(" + commas(each(set, func(i int) string { return keys[i] })) + ")"
	}))
	d.defineAll(n.KeyCols, n.Keys)
	for _, call := range n.Calls {
		d.define(call.Col, d.aggregateCall(call))
	}
}

func (d *describer) window(s *step, n *plan.Window) {
	s.call("WindowAgg")
	s.detail("Partition Key", each(n.Partition, d.expr))
	s.detail("Sort Key", each(n.Order, d.sortKey))
	for _, call := range n.Calls {
		d.define(call.Col, d.aggregateCall(&call.AggregateCall)+" OVER (?)")
	}
}

var setCommands = [...]string{
	plan.Intersect: "Intersect", plan.IntersectAll: "Intersect All", plan.Except: "Except", plan.ExceptAll: "Except All",
}

func setOp(s *step, n *plan.SetOp) {
	if n.Kind == plan.UnionAll {
		s.call("Append")
		for _, child := range s.children {
			child.role = "Member"
		}
		return
	}
	s.nodeType, s.title = "SetOp", "HashSetOp "+setCommands[n.Kind]
	s.attribute("Strategy", "Hashed")
	s.attribute("Command", setCommands[n.Kind])
}
