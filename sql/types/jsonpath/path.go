// Package jsonpath parses and prints expressions of the SQL/JSON path language.
//
// A Path is immutable, and small enough that recursion over it is safe.
package jsonpath

import (
	"math"
	"slices"
	"strconv"

	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsontext"
)

// A Path is a parsed expression.
type Path struct {
	// Strict paths neither wrap nor unwrap arrays, and fail where a document lacks the expected shape.
	Strict bool
	Root   *Node
}

// A Node is one operation. Each item that it yields is the input of Next.
type Node struct {
	Op          Op
	Left, Right *Node // The operands, or a method's arguments. A lone one is Left.
	Next        *Node

	// Text is a Literal as jsonb, the name of a Variable or a Member, or the pattern of LikeRegex.
	Text       string
	Key        jsonb.Key   // Of a Variable or a Member.
	Flags      string      // Of LikeRegex: some of "ismxq", in that order.
	Subscripts []Subscript // Of Index.
	From, To   int         // The levels of Descendants.
}

// Contains reports whether n, which may be nil, or any node after or beneath it passes the test.
func (n *Node) Contains(test func(*Node) bool) bool {
	return n != nil && (test(n) || n.Left.Contains(test) || n.Right.Contains(test) || n.Next.Contains(test) ||
		slices.ContainsFunc(n.Subscripts, func(s Subscript) bool { return s.From.Contains(test) || s.To.Contains(test) }))
}

// A Subscript is a position, or a range if To is not nil.
type Subscript struct{ From, To *Node }

// LastLevel is the level that is written "last".
const LastLevel = math.MaxInt

// Op is the kind of a Node.
type Op uint8

// The operations.
const (
	// Predicates.
	Or Op = iota
	And
	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	StartsWith
	LikeRegex
	Not
	IsUnknown
	Exists

	// Arithmetic.
	Add
	Subtract
	Multiply
	Divide
	Modulo
	Plus
	Minus

	// The starts of a chain.
	Literal
	Variable
	Root
	Current
	Last

	// Accessors.
	Member
	AnyMember
	Index
	AnyElement
	Descendants
	Filter

	// Item methods.
	Type
	Size
	KeyValue
	Abs
	Floor
	Ceiling
	Double
	Bigint
	Integer
	Number
	Decimal
	Boolean
	String
	Datetime
	Date
	Time
	TimeTZ
	Timestamp
	TimestampTZ
)

var spellings = [...]string{
	Or: "||", And: "&&", Equal: "==", NotEqual: "!=", Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">=",
	StartsWith: "starts with", LikeRegex: "like_regex",
	Add: "+", Subtract: "-", Multiply: "*", Divide: "/", Modulo: "%", Plus: "+", Minus: "-",
	Root: "$", Current: "@", Last: "last", AnyMember: ".*", AnyElement: "[*]",
	Type: "type", Size: "size", KeyValue: "keyvalue", Abs: "abs", Floor: "floor", Ceiling: "ceiling", Double: "double",
	Bigint: "bigint", Integer: "integer", Number: "number", Decimal: "decimal", Boolean: "boolean", String: "string",
	Datetime: "datetime", Date: "date", Time: "time", TimeTZ: "time_tz", Timestamp: "timestamp", TimestampTZ: "timestamp_tz",
}

// String returns an operator's symbol or a method's name.
func (op Op) String() string { return spellings[op] }

// IsPredicate reports whether op yields true, false or unknown.
func (op Op) IsPredicate() bool { return op <= Exists }

// The strengths with which operators bind, in rising order.
const (
	bindsOr = iota
	bindsAnd
	bindsComparison
	bindsSum
	bindsProduct
	bindsSign
	bindsTightest
)

func (op Op) binds() int {
	switch op {
	case Or:
		return bindsOr
	case And:
		return bindsAnd
	case Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, StartsWith:
		return bindsComparison
	case Add, Subtract:
		return bindsSum
	case Multiply, Divide, Modulo:
		return bindsProduct
	case Plus, Minus:
		return bindsSign
	}
	return bindsTightest
}

func (n *Node) isNumber() bool { return n.Op == Literal && jsontext.KindOf(n.Text) == jsontext.Number }

// Append appends the path as PostgreSQL prints it.
func (p *Path) Append(dst []byte) []byte {
	out := printer(dst)
	if p.Strict {
		out.write("strict ")
	}
	out.chain(p.Root, true)
	return out
}

type printer []byte

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		*p = append(*p, part...)
	}
}

// chain prints n and its accessors, with parentheses around n if it is an operator and group is set.
func (p *printer) chain(n *Node, group bool) {
	if group && (n.Op.binds() < bindsTightest || n.Op == LikeRegex) || n.isNumber() && n.Next != nil {
		p.write("(")
		p.node(n)
		p.write(")")
	} else {
		p.node(n)
	}
	for n = n.Next; n != nil; n = n.Next {
		p.node(n)
	}
}

func (p *printer) operand(of, n *Node) { p.chain(n, n.Op.binds() <= of.Op.binds()) }

func (p *printer) enclose(before string, n *Node, after string) {
	p.write(before)
	if n != nil {
		p.chain(n, false)
	}
	p.write(after)
}

func (p *printer) node(n *Node) {
	switch n.Op {
	case Literal:
		p.write(n.Text)
	case Variable:
		p.write("$", jsontext.Quote(n.Text))
	case Member:
		p.write(".", jsontext.Quote(n.Text))
	case Root, Current, Last, AnyMember, AnyElement:
		p.write(n.Op.String())
	case Index:
		p.subscripts(n.Subscripts)
	case Descendants:
		p.levels(n.From, n.To)
	case Filter:
		p.enclose("?(", n.Left, ")")
	case Not:
		p.enclose("!(", n.Left, ")")
	case IsUnknown:
		p.enclose("(", n.Left, ") is unknown")
	case Exists:
		p.enclose("exists (", n.Left, ")")
	case Plus, Minus:
		p.write(n.Op.String())
		p.operand(n, n.Left)
	case LikeRegex:
		p.operand(n, n.Left)
		p.write(" like_regex ", jsontext.Quote(n.Text))
		if n.Flags != "" {
			p.write(` flag "`, n.Flags, `"`)
		}
	default:
		if n.Op >= Type {
			p.method(n)
			return
		}
		p.operand(n, n.Left)
		p.write(" ", n.Op.String(), " ")
		p.operand(n, n.Right)
	}
}

func (p *printer) method(n *Node) {
	p.write(".", n.Op.String())
	p.enclose("(", n.Left, "")
	if n.Right != nil {
		p.enclose(",", n.Right, "")
	}
	p.write(")")
}

func (p *printer) subscripts(list []Subscript) {
	before := "["
	for _, s := range list {
		p.enclose(before, s.From, "")
		if s.To != nil {
			p.enclose(" to ", s.To, "")
		}
		before = ","
	}
	p.write("]")
}

func (p *printer) levels(from, to int) {
	name := func(level int) string {
		if level == LastLevel {
			return "last"
		}
		return strconv.Itoa(level)
	}
	switch {
	case from == 0 && to == LastLevel:
		p.write(".**")
	case from == to:
		p.write(".**{", name(from), "}")
	default:
		p.write(".**{", name(from), " to ", name(to), "}")
	}
}
