package parse

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/pgerror"
)

// A Command says what kind of statement a session has to run. It is one of the types below.
type Command any

type (
	// Rows is a SELECT, INSERT, UPDATE or DELETE, for package bind.
	Rows struct{}
	// Definition is a statement for package ddl.
	Definition struct{}
	// Checkpoint is CHECKPOINT.
	Checkpoint struct{}

	// Transaction begins, ends or marks a transaction.
	Transaction struct {
		Action    TransactionAction
		Tag       string
		Savepoint string
		Chain     bool
		Modes     []Assignment
	}

	// Set is SET or RESET.
	Set struct {
		Tag         string
		Assignments []Assignment
		Local, All  bool
		// Transaction means SET TRANSACTION.
		Transaction bool
	}

	// Show is SHOW.
	Show struct{ Name string }

	// Discard is DISCARD of ALL, PLANS, SEQUENCES or TEMP.
	Discard struct{ What string }

	// Explain is EXPLAIN.
	Explain struct {
		Statement *Statement
		Options   []Option
	}

	// Copy is COPY. Its table or query is for package bind.
	Copy struct {
		From    bool
		Options []Option
	}

	// Prepare is PREPARE. Its parameter types are for package bind.
	Prepare struct {
		Name      string
		Statement *Statement
	}

	// Execute is EXECUTE. Its arguments are for package bind.
	Execute struct{ Name string }

	// Deallocate is DEALLOCATE; an empty name means ALL.
	Deallocate struct{ Name string }

	// Declare is DECLARE … CURSOR.
	Declare struct {
		Name                                        string
		Statement                                   *Statement
		Scroll, NoScroll, Hold, Binary, Insensitive bool
	}

	// Fetch is FETCH or MOVE.
	Fetch struct {
		Name      string
		Direction FetchDirection
		Count     int64 // math.MaxInt64 for ALL.
		Move      bool
	}

	// Close is CLOSE; an empty name means ALL.
	Close struct{ Name string }

	// Listen is LISTEN.
	Listen struct{ Channel string }

	// Unlisten is UNLISTEN; an empty name means all channels.
	Unlisten struct{ Channel string }

	// Notify is NOTIFY.
	Notify struct{ Channel, Payload string }

	// ImportSnapshot is SET TRANSACTION SNAPSHOT.
	ImportSnapshot struct{ Name string }
)

// TransactionAction is what a Transaction does.
type TransactionAction uint8

// The transaction actions.
const (
	Begin TransactionAction = iota
	Commit
	Rollback
	Savepoint
	Release
	RollbackTo
)

// FetchDirection is how a Fetch counts.
type FetchDirection uint8

// The fetch directions.
const (
	Forward FetchDirection = iota
	Backward
	Absolute
	Relative
)

// An Assignment gives a setting a list of values, or with none its default.
type Assignment struct {
	Name   string
	Values []string
}

// An Option is one option of a statement.
type Option struct {
	Name  string
	Value *string // Nil if there is none, or if it is a list.
	List  []string
	Star  bool
}

// Command classifies the statement.
func (s *Statement) Command() (Command, error) {
	switch n := s.Node.Node.(type) {
	case *pg.Node_SelectStmt:
		if Into(n.SelectStmt) != nil {
			return Definition{}, nil
		}
		return Rows{}, nil
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return Rows{}, nil
	case *pg.Node_CheckPointStmt:
		return Checkpoint{}, nil
	case *pg.Node_TransactionStmt:
		return transaction(n.TransactionStmt)
	case *pg.Node_VariableSetStmt:
		if set := n.VariableSetStmt; set.Kind == pg.VariableSetKind_VAR_SET_MULTI && set.Name == "TRANSACTION SNAPSHOT" && !set.IsLocal {
			return ImportSnapshot{constantText(set.Args[0])}, nil
		}
		return SetCommand(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return Show{n.VariableShowStmt.Name}, nil
	case *pg.Node_DiscardStmt:
		return Discard{strings.TrimPrefix(n.DiscardStmt.Target.String(), "DISCARD_")}, nil
	case *pg.Node_ExplainStmt:
		return Explain{s.inner(n.ExplainStmt.Query), Options(n.ExplainStmt.Options)}, nil
	case *pg.Node_CopyStmt:
		if n.CopyStmt.Filename != "" {
			return nil, pgerror.Unsupported("COPY with a file or a program on the server").
				WithHint(`Use STDIN or STDOUT, as psql's \copy does.`)
		}
		return Copy{n.CopyStmt.IsFrom, Options(n.CopyStmt.Options)}, nil
	case *pg.Node_PrepareStmt:
		return Prepare{n.PrepareStmt.Name, s.inner(n.PrepareStmt.Query)}, nil
	case *pg.Node_ExecuteStmt:
		return Execute{n.ExecuteStmt.Name}, nil
	case *pg.Node_DeallocateStmt:
		return Deallocate{n.DeallocateStmt.Name}, nil
	case *pg.Node_DeclareCursorStmt:
		const binary, scroll, noScroll, insensitive, hold = 0x1, 0x2, 0x4, 0x8, 0x20
		d := n.DeclareCursorStmt
		has := func(option int32) bool { return d.Options&option != 0 }
		return Declare{d.Portalname, s.inner(d.Query), has(scroll), has(noScroll), has(hold), has(binary), has(insensitive)}, nil
	case *pg.Node_FetchStmt:
		f := n.FetchStmt
		return Fetch{f.Portalname, FetchDirection(f.Direction - pg.FetchDirection_FETCH_FORWARD), f.HowMany, f.Ismove}, nil
	case *pg.Node_ListenStmt:
		return Listen{n.ListenStmt.Conditionname}, nil
	case *pg.Node_UnlistenStmt:
		return Unlisten{n.UnlistenStmt.Conditionname}, nil
	case *pg.Node_NotifyStmt:
		return Notify{n.NotifyStmt.Conditionname, n.NotifyStmt.Payload}, nil
	case *pg.Node_ClosePortalStmt:
		return Close{n.ClosePortalStmt.Portalname}, nil
	}
	return Definition{}, nil
}

func (s *Statement) inner(node *pg.Node) *Statement { return &Statement{node, s.Script} }

// Filling returns the query of a CREATE TABLE AS, or nil for any other statement.
func (s *Statement) Filling() *Statement {
	if n := s.Node.GetCreateTableAsStmt(); n != nil {
		return s.inner(n.Query)
	}
	return nil
}

// Executed returns the EXECUTE of a CREATE TABLE AS EXECUTE, or nil for any other statement.
func (s *Statement) Executed() *Statement {
	if query := s.Filling(); query != nil && query.Node.GetExecuteStmt() != nil {
		return query
	}
	return nil
}

// FilledBy returns a CREATE TABLE AS with another query in place of its own.
func (s *Statement) FilledBy(query *Statement) (*Statement, error) {
	if query.Node.GetSelectStmt() == nil {
		return nil, pgerror.New(pgerror.WrongObjectType, "prepared statement is not a SELECT")
	}
	n := s.Node.GetCreateTableAsStmt()
	filled := &pg.CreateTableAsStmt{Query: query.Node, Into: n.Into, Objtype: n.Objtype, IfNotExists: n.IfNotExists}
	return s.inner(&pg.Node{Node: &pg.Node_CreateTableAsStmt{CreateTableAsStmt: filled}}), nil
}

// Into returns the INTO clause of a query, or nil.
func Into(query *pg.SelectStmt) *pg.IntoClause {
	for query.Larg != nil {
		query = query.Larg
	}
	return query.IntoClause
}

func transaction(n *pg.TransactionStmt) (Command, error) {
	t := Transaction{Savepoint: n.SavepointName, Chain: n.Chain, Modes: transactionModes(n.Options, "")}
	switch n.Kind {
	case pg.TransactionStmtKind_TRANS_STMT_BEGIN:
		t.Action, t.Tag = Begin, "BEGIN"
	case pg.TransactionStmtKind_TRANS_STMT_START:
		t.Action, t.Tag = Begin, "START TRANSACTION"
	case pg.TransactionStmtKind_TRANS_STMT_COMMIT:
		t.Action, t.Tag = Commit, "COMMIT"
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		t.Action, t.Tag = Rollback, "ROLLBACK"
	case pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		t.Action, t.Tag = Savepoint, "SAVEPOINT"
	case pg.TransactionStmtKind_TRANS_STMT_RELEASE:
		t.Action, t.Tag = Release, "RELEASE"
	case pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		t.Action, t.Tag = RollbackTo, "ROLLBACK"
	default:
		return nil, pgerror.Unsupported("two-phase commit")
	}
	return t, nil
}

// transactionModes returns ISOLATION LEVEL and its like as the settings that they are.
func transactionModes(options []*pg.Node, prefix string) (modes []Assignment) {
	for _, option := range Options(options) {
		modes = append(modes, Assignment{prefix + option.Name, []string{*option.Value}})
	}
	return modes
}

// SetCommand reads a SET or a RESET.
func SetCommand(n *pg.VariableSetStmt) (Set, error) {
	set := Set{Tag: "SET", Local: n.IsLocal, Assignments: []Assignment{{Name: n.Name}}}
	switch n.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		for _, arg := range n.Args {
			set.Assignments[0].Values = append(set.Assignments[0].Values, constantText(arg))
		}
	case pg.VariableSetKind_VAR_RESET:
		set.Tag = "RESET"
	case pg.VariableSetKind_VAR_RESET_ALL:
		set.Tag, set.All, set.Assignments = "RESET", true, nil
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return set, pgerror.Unsupported("SET … FROM CURRENT")
	case pg.VariableSetKind_VAR_SET_MULTI:
		switch n.Name {
		case "TRANSACTION":
			set.Transaction, set.Assignments = true, transactionModes(n.Args, "")
		case "SESSION CHARACTERISTICS":
			set.Assignments = transactionModes(n.Args, "default_")
		default:
			return set, pgerror.Unsupported("SET %s", n.Name)
		}
	}
	return set, nil
}

// Options reads a list of DefElem nodes.
func Options(nodes []*pg.Node) []Option {
	options := make([]Option, len(nodes))
	for i, node := range nodes {
		def := node.GetDefElem()
		options[i].Name = def.Defname
		switch arg := def.Arg; {
		case arg == nil:
		case arg.GetList() != nil:
			options[i].List = Strings(arg.GetList().Items)
		case arg.GetAStar() != nil:
			options[i].Star = true
		default:
			options[i].Value = new(constantText(arg))
		}
	}
	return options
}

// constantText returns a word, a string or a number as text.
func constantText(node *pg.Node) string {
	switch n := node.Node.(type) {
	case *pg.Node_Integer:
		return strconv.Itoa(int(n.Integer.Ival))
	case *pg.Node_Float:
		return n.Float.Fval
	case *pg.Node_Boolean:
		return strconv.FormatBool(n.Boolean.Boolval)
	case *pg.Node_TypeName:
		return strings.Join(Strings(n.TypeName.Names), ".")
	case *pg.Node_TypeCast: // SET TIME ZONE INTERVAL '…'
		return "INTERVAL '" + constantText(n.TypeCast.Arg) + "'"
	case *pg.Node_AConst:
		if c := n.AConst; c.GetIval() != nil {
			return strconv.Itoa(int(c.GetIval().Ival))
		}
		return n.AConst.GetFval().GetFval() + n.AConst.GetSval().GetSval()
	}
	return node.GetString_().GetSval()
}
