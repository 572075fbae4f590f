package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tarn/tarn/sql/pgerror"
)

// The library's printer leaves out parentheses that matter, as in (a OR b) = ANY (c), and a tree has no node for them.
// So each operation is printed as the argument of a call, whose name is then taken out. No name that is written can be
// this long.
var parenthesesName = strings.Repeat("p", 64)

// QueryText prints a query, to be stored. The text is known to parse to the same tree.
func QueryText(query *pg.SelectStmt) (string, error) {
	tree, err := pg.Parse("") // For the grammar's version, which printing checks.
	if err != nil {
		return "", err
	}
	guarded := proto.CloneOf(query)
	eachMessage(guarded.ProtoReflect(), addParentheses)
	tree.Stmts = []*pg.RawStmt{{Stmt: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: guarded}}}}
	if text, err := pg.Deparse(tree); err == nil {
		text = withoutWord(text, parenthesesName)
		if again, err := Query(text); pgerror.Is(err, pgerror.StatementTooComplex) {
			return "", err
		} else if err == nil && proto.Equal(placeless(again), placeless(query)) {
			return text, nil
		}
	}
	return "", pgerror.Unsupported("storing a definition with this syntax")
}

// ExprText prints an expression, to be stored.
func ExprText(expr *pg.Node) (string, error) {
	text, err := QueryText(&pg.SelectStmt{
		TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(expr, 0)},
		Op:         pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
	})
	return strings.TrimPrefix(text, "SELECT "), err
}

// eachMessage visits the parts of a tree, each after its own parts.
func eachMessage(m protoreflect.Message, visit func(protoreflect.Message)) {
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				eachMessage(value.List().Get(i).Message(), visit)
			}
		default:
			eachMessage(value.Message(), visit)
		}
		return true
	})
	visit(m)
}

func addParentheses(m protoreflect.Message) {
	enclose := func(node *pg.Node) {
		node.Node = pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode(parenthesesName)}, []*pg.Node{{Node: node.Node}}, -1).Node
	}
	switch n := m.Interface().(type) {
	case *pg.A_Indirection:
		if n.Arg.GetColumnRef() == nil {
			enclose(n.Arg)
		}
	case *pg.Node:
		if isOperation(n) {
			enclose(n)
		}
	}
}

// isOperation reports whether an expression is written with something that its neighbours could bind to.
func isOperation(node *pg.Node) bool {
	switch n := node.Node.(type) {
	case *pg.Node_AExpr:
		return n.AExpr.Kind != pg.A_Expr_Kind_AEXPR_NULLIF
	case *pg.Node_BoolExpr, *pg.Node_NullTest, *pg.Node_BooleanTest, *pg.Node_CollateClause, *pg.Node_JsonIsPredicate:
		return true
	case *pg.Node_SubLink:
		return n.SubLink.Testexpr != nil
	case *pg.Node_FuncCall:
		name := n.FuncCall.Funcname[len(n.FuncCall.Funcname)-1].GetString_().GetSval()
		return n.FuncCall.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX && slices.Contains([]string{"timezone", "overlaps", "is_normalized"}, name)
	}
	return false
}

func withoutWord(text, word string) string {
	var out strings.Builder
	l, copied := lexer{text: text}, 0
	for t := l.next(); t.kind != endToken; t = l.next() {
		if text[t.start:t.end] == word {
			out.WriteString(text[copied:t.start])
			copied = t.end
		}
	}
	return out.String() + text[copied:]
}

// placeless returns a copy of a tree without its offsets, nor the notes that the binder leaves in xpr.
func placeless(query *pg.SelectStmt) *pg.SelectStmt {
	query = proto.CloneOf(query)
	eachMessage(query.ProtoReflect(), func(m protoreflect.Message) {
		for _, name := range []protoreflect.Name{"location", "name_location", "xpr"} {
			if field := m.Descriptor().Fields().ByName(name); field != nil {
				m.Clear(field)
			}
		}
	})
	return query
}
