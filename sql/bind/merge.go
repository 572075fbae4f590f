package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A merger binds a MERGE as the statements that it stands for. The source is joined with the target once, and each pair
// of rows gets the number of the first WHEN clause that accepts it. Each clause is then an ordinary INSERT, UPDATE or
// DELETE of the pairs that have its number.
type merger struct {
	*binder
	stmt     *pg.MergeStmt
	scan     *plan.Scan
	existing *source
	sources  []*source
	// pairs holds the joined rows, with the clause's number last.
	pairs *plan.CTE
}

// A mergeBranch is the work of one WHEN clause.
type mergeBranch struct {
	reader *plan.CTEScan
	modify *plan.Modify
	result *relation
}

const (
	matched    = pg.MergeMatchKind_MERGE_WHEN_MATCHED
	onlySource = pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET
	onlyTarget = pg.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE
)

// merge also returns the nodes that change rows.
func (b *binder) merge(n *pg.MergeStmt) (*relation, []*plan.Modify) {
	defer b.enter()()
	m := &merger{binder: b, stmt: n}
	m.scan, m.existing = b.tableItem(b.targetNamed(n.Relation).Table, n.Relation)
	m.pairs = &plan.CTE{Name: "merge", Query: m.pairRows()}
	var branches []mergeBranch
	for i, node := range n.MergeWhenClauses {
		if when := node.GetMergeWhenClause(); when.CommandType != pg.CmdType_CMD_NOTHING {
			branches = append(branches, m.branch(i, when))
		}
	}
	// Deletions come first and insertions last, so that a key which the statement frees is free for it to take.
	slices.SortStableFunc(branches, func(x, y mergeBranch) int { return cmp.Compare(y.modify.Action, x.modify.Action) })
	m.connect(branches)

	union, changes := new(plan.SetOp), []*plan.Modify{}
	for _, branch := range branches {
		union.Branches, changes = append(union.Branches, b.narrow(branch.result.node, branch.result.cols)), append(changes, branch.modify)
	}
	if branches == nil {
		// With nothing to do it returns no rows, but they still have their columns.
		none := &plan.Modify{Unary: plan.Over(m.pairs.Query), Target: b.target(m.scan.Table)}
		cols := m.returning(none, "NOTHING").cols
		return &relation{node: &plan.Values{Cols: cols}, cols: cols}, changes
	}
	union.Cols = b.copyColumns(branches[0].result.cols)
	return &relation{node: &plan.With{Unary: plan.Over(union), CTE: m.pairs}, cols: union.Cols}, changes
}

// pairRows joins the source with the target, and chooses a clause for each pair.
func (m *merger) pairRows() *plan.Project {
	m.scope.sources, m.existing.barred = []*source{m.existing}, true
	rows := m.from([]*pg.Node{m.stmt.SourceRelation}, nil)
	m.sources, m.existing.barred = m.scope.sources[1:], false
	sourceRows, present := m.narrow(rows, rows.Output()), m.columns.For("*", plan.Bool(true))
	sourceRows.Add(present, plan.Bool(true))
	join := &plan.Join{Left: sourceRows, Right: m.scan, On: []*plan.Expr{m.condition(plain("JOIN/ON"), m.stmt.JoinCondition)}}

	noSource, noTarget := plan.IsNull(m.columns.Ref(present)), plan.IsNull(m.columns.Ref(m.scan.Cols[len(m.scan.Cols)-1]))
	tests := map[pg.MergeMatchKind]*plan.Expr{matched: plan.Not(plan.Or(noSource, noTarget)), onlySource: noTarget, onlyTarget: noSource}
	wanted, settled := map[pg.MergeMatchKind]bool{}, map[pg.MergeMatchKind]bool{}
	var cases []*plan.Expr
	for i, node := range m.stmt.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		test := tests[when.MatchKind]
		if settled[when.MatchKind] {
			failAt(-1, pgerror.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		} else if when.Condition != nil {
			m.seeing(m.visibleTo(when), func() {
				test = plan.New(plan.OpCase, types.Bool, test, m.condition(plain("MERGE WHEN conditions"), when.Condition), plan.Bool(false))
			})
		}
		wanted[when.MatchKind], settled[when.MatchKind] = true, when.Condition == nil
		cases = append(cases, test, integer(types.Int4, int64(i)))
	}
	switch {
	case wanted[onlySource] && wanted[onlyTarget]:
		join.Kind = plan.Full
	case wanted[onlySource]:
		join.Kind = plan.Left
	case wanted[onlyTarget]:
		join.Kind = plan.Right
	}
	pairs, choice := m.narrow(join, join.Output()), plan.New(plan.OpCase, types.Int4, append(cases, null(types.Int4))...)
	pairs.Add(m.columns.For("clause", choice), choice)
	return pairs
}

// visibleTo returns the sources that have a row when a clause applies.
func (m *merger) visibleTo(when *pg.MergeWhenClause) []*source {
	switch when.MatchKind {
	case onlySource:
		return m.sources
	case onlyTarget:
		return []*source{m.existing}
	}
	return m.scope.sources
}

func (m *merger) branch(number int, when *pg.MergeWhenClause) mergeBranch {
	cols := m.pairs.Query.Output()
	reader := &plan.CTEScan{CTE: m.pairs, Cols: cols}
	chosen := m.binary("=", -1, m.columns.Ref(cols[len(cols)-1]), integer(types.Int4, int64(number)))
	node := &plan.Modify{Unary: plan.Over(plan.Where(reader, chosen)), Target: m.target(m.scan.Table), Merging: true}
	var action string
	m.seeing(m.visibleTo(when), func() {
		switch when.CommandType {
		case pg.CmdType_CMD_INSERT:
			m.scope.level.clause = plain("VALUES")
			in := m.insertion(m.scan.Table, when.TargetList, when.Override)
			action, node.Action, node.New = "INSERT", plan.Insert, in.complete(in.row(m.valuesOrDefaults(when.Values)))
		case pg.CmdType_CMD_UPDATE:
			action, node.Action, node.Old = "UPDATE", plan.Update, m.columns.Refs(m.scan.Cols)
			m.setColumns(node, when.TargetList)
		default:
			action, node.Action, node.Old = "DELETE", plan.Delete, m.columns.Refs(m.scan.Cols)
		}
	})
	return mergeBranch{reader, node, m.returning(node, action)}
}

func (m *merger) returning(node *plan.Modify, action string) *relation {
	m.scope.level.mergeAction = action
	defer func() { m.scope.level.mergeAction = "" }()
	return m.resolveUnknowns(m.returningFrom(node, m.stmt.ReturningList, m.stmt.Relation.Alias, m.sources, nil))
}

// connect narrows the pairs to the columns that the branches use. They were all bound over the same columns, and each
// now gets its own.
func (m *merger) connect(branches []mergeBranch) {
	var used plan.Set
	for _, branch := range branches {
		plan.Walk(branch.result.node, func(n plan.Node) bool {
			n.Exprs(func(e **plan.Expr) { (*e).AddRefs(&used) })
			return true
		})
	}
	cols := slices.DeleteFunc(slices.Clone(m.pairs.Query.Output()), func(id plan.ColumnID) bool { return !used.Has(id) })
	m.pairs.Query = m.narrow(m.pairs.Query, cols)
	m.pairs.Outer = plan.Outer(m.pairs.Query)
	for _, branch := range branches {
		branch.reader.Cols = m.copyColumns(cols)
		rename := func(ids []plan.ColumnID) {
			for i, id := range ids {
				if at := slices.Index(cols, id); at >= 0 {
					ids[i] = branch.reader.Cols[at]
				}
			}
		}
		rename(branch.modify.Pass)
		for n := branch.modify.Input; n != plan.Node(branch.reader); n = *n.Inputs()[0] {
			if project, ok := n.(*plan.Project); ok {
				rename(project.Cols)
			}
		}
		plan.SubstituteIn(branch.result.node, func(id plan.ColumnID) *plan.Expr {
			if at := slices.Index(cols, id); at >= 0 {
				return m.columns.Ref(branch.reader.Cols[at])
			}
			return nil
		})
	}
}

// mergeAction binds MERGE_ACTION().
func (b *binder) mergeAction(at int32) *plan.Expr {
	for s := b.scope; s != nil; s = s.parent {
		if s.level.mergeAction != "" {
			return plan.Const(types.Text, vector.StrDatum(s.level.mergeAction))
		}
	}
	failAt(at, pgerror.SyntaxError, "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command")
	return nil
}
