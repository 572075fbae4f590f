package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

var mergeActions = map[pg.CmdType]plan.Action{
	pg.CmdType_CMD_INSERT: plan.Insert, pg.CmdType_CMD_UPDATE: plan.Update, pg.CmdType_CMD_DELETE: plan.Delete,
}

var mergeActionNames = [...]string{plan.Insert: "INSERT", plan.Update: "UPDATE", plan.Delete: "DELETE"}

// A match is one of the ways in which a row of a MERGE's join can come about.
type match struct {
	// holds tests for it, and visible is what its clauses can read.
	holds   *plan.Expr
	visible []*source
}

// merge binds MERGE as a join of its source with its target, in which each row is labelled with the clause that takes it.
func (b *binder) merge(n *pg.MergeStmt, result **plan.Modify) *relation {
	defer b.enter()()
	if n.WithClause.GetRecursive() {
		failAt(-1, pgerror.SyntaxError, "WITH RECURSIVE is not supported for MERGE statement")
	}
	clauses := reachableClauses(n.MergeWhenClauses)
	d := b.destinationNamed(n.Relation, firstAction(clauses))
	node := b.modification(d, plan.Merge)
	matches := b.mergeJoin(n, d, node, clauses)

	// A row's label is the position of its clause among those that act, or NULL.
	var choices []*plan.Expr
	var acting []*pg.MergeWhenClause
	for _, c := range clauses {
		applies, label := matches[c.MatchKind].holds, null(types.Int4)
		if c.Condition != nil {
			b.seeing(matches[c.MatchKind].visible, func() {
				applies = plan.And(applies, b.require(b.exprIn(plain("MERGE WHEN conditions"), c.Condition), types.Bool, "WHEN"))
			})
		}
		if c.CommandType != pg.CmdType_CMD_NOTHING {
			label, acting = integer(types.Int4, int64(len(acting))), append(acting, c)
		}
		choices = append(choices, applies, label)
	}
	node.Choice = b.compute(&node.Input, plan.New(plan.OpCase, types.Int4, append(choices, null(types.Int4))...))

	var names []*plan.Expr
	for i, c := range acting {
		chosen := b.operator("=", -1, node.Choice, integer(types.Int4, int64(i)))
		b.seeing(matches[c.MatchKind].visible, func() { node.Clauses = append(node.Clauses, b.mergeClause(c, d, node, chosen)) })
		names = append(names, chosen, plan.Const(types.Text, vector.StrDatum(mergeActionNames[node.Clauses[i].Action])))
	}
	b.scope.level.mergeAction = plan.New(plan.OpCase, types.Text, append(names, null(types.Text))...)
	*result = node
	return b.returning(node, d, n.ReturningList, matches[pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET].visible)
}

func reachableClauses(nodes []*pg.Node) (clauses []*pg.MergeWhenClause) {
	for _, node := range nodes {
		c := node.GetMergeWhenClause()
		if slices.ContainsFunc(clauses, func(earlier *pg.MergeWhenClause) bool {
			return earlier.MatchKind == c.MatchKind && earlier.Condition == nil
		}) {
			failAt(-1, pgerror.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		clauses = append(clauses, c)
	}
	return clauses
}

func firstAction(clauses []*pg.MergeWhenClause) plan.Action {
	for _, c := range clauses {
		if action, acts := mergeActions[c.CommandType]; acts {
			return action
		}
	}
	return plan.Merge
}

// mergeJoin gives a MERGE its input, which keeps the unmatched rows of a side only if a clause acts on them.
func (b *binder) mergeJoin(n *pg.MergeStmt, d *destination, node *plan.Modify, clauses []*pg.MergeWhenClause) map[pg.MergeMatchKind]match {
	join := new(plan.Join)
	var target *source
	join.Right, target, node.Old = b.scanDestination(d)
	join.Left = b.from([]*pg.Node{n.SourceRelation}, nil)
	sources := slices.Clip(b.scope.sources)
	if sources[len(sources)-1].name == target.name {
		fail(pgerror.New(pgerror.DuplicateAlias, `name "%s" specified more than once`, target.name).
			WithDetail("The name is used both as MERGE target table and data source."))
	}
	both := append(sources, target)
	b.seeing(both, func() { join.On = []*plan.Expr{b.condition(plain("JOIN/ON"), n.JoinCondition)} })

	actsOn := func(kind pg.MergeMatchKind) bool {
		return slices.ContainsFunc(clauses, func(c *pg.MergeWhenClause) bool {
			return c.MatchKind == kind && c.CommandType != pg.CmdType_CMD_NOTHING
		})
	}
	noSource, noTarget := plan.Bool(false), plan.IsNull(node.Old[len(node.Old)-1])
	if actsOn(pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET) {
		join.Kind = plan.Left
	}
	if actsOn(pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE) {
		noSource = plan.IsNull(b.compute(&join.Left, plan.Bool(true)))
		join.Kind = map[plan.JoinKind]plan.JoinKind{plan.Inner: plan.Right, plan.Left: plan.Full}[join.Kind]
	}
	node.Input = join
	return map[pg.MergeMatchKind]match{
		pg.MergeMatchKind_MERGE_WHEN_MATCHED:               {plan.Not(plan.Or(noSource, noTarget)), both},
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE: {noSource, []*source{target}},
		pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET: {noTarget, sources},
	}
}

// mergeClause binds the action of a clause, which takes the rows for which chosen is true.
func (b *binder) mergeClause(c *pg.MergeWhenClause, d *destination, node *plan.Modify, chosen *plan.Expr) plan.MergeClause {
	clause := plan.MergeClause{Action: mergeActions[c.CommandType]}
	switch clause.Action {
	case plan.Insert:
		in := b.insertion(d, c.TargetList, c.Override)
		b.scope.level.clause = plain("VALUES")
		clause.New = in.complete(in.row(b.valuesOrDefaults(c.Values)))
	case plan.Update:
		clause.New = b.assignments(c.TargetList, d, node.Old, func(row *plan.Expr) *plan.Expr {
			return b.compute(&node.Input, plan.New(plan.OpCase, row.Type, chosen, row, null(row.Type)))
		})
	}
	return clause
}

func (b *binder) mergeAction(n *pg.MergeSupportFunc) *plan.Expr {
	for s := b.scope; s != nil; s = s.parent {
		if s.level.mergeAction != nil {
			return s.level.mergeAction
		}
	}
	failAt(n.Location, pgerror.SyntaxError, "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command")
	return nil
}
