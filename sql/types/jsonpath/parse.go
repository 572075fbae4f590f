package jsonpath

import (
	"strconv"
	"strings"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types/jsonb"
	"github.com/tarn/tarn/sql/types/jsontext"
	"github.com/tarn/tarn/sql/types/regex"
)

// maxSteps bounds the operands and accessors of a path. Evaluation may recurse once for each.
const maxSteps = 20_000

// Parse reads a path.
func Parse(s string) (*Path, error) {
	p := parser{rest: s}
	if p.advance(); p.err == nil && p.token.kind == endToken {
		return nil, pgerror.New(pgerror.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, s)
	}
	path := &Path{Strict: p.accept("strict")}
	if !path.Strict {
		p.accept("lax")
	}
	path.Root = p.expression(bindsOr)
	p.require(p.token.kind == endToken)
	if p.err != nil {
		return nil, p.err
	}
	return path, nil
}

// A parser keeps its first error and from then on sees the end of the input, so its callers need not check.
type parser struct {
	token               token
	rest                string
	err                 error
	steps               int
	filters, subscripts int // How many enclose the current token.
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err, p.token, p.rest = err, token{}, ""
	}
}

func (p *parser) require(ok bool) {
	if !ok {
		p.fail(faultAt("syntax error", p.token.source))
	}
}

// advance moves to the next token, and returns the text of the one that it leaves.
func (p *parser) advance() (text string) {
	var err error
	text = p.token.text
	if p.token, p.rest, err = scan(p.rest); err != nil {
		p.fail(err)
	}
	return text
}

// at reports whether the token is the given symbol or keyword.
func (p *parser) at(text string) bool {
	return p.token.kind == symbolToken && p.token.text == text ||
		p.token.kind == wordToken && isWordByte(text[0]) && strings.EqualFold(p.token.text, text)
}

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) { p.require(p.accept(text)) }

func (p *parser) take(kind tokenKind) string {
	p.require(p.token.kind == kind)
	return p.advance()
}

func (p *parser) step() {
	if p.steps++; p.steps > maxSteps {
		p.fail(jsontext.ErrTooDeep)
	}
}

// isPredicate is false for a predicate with accessors, which is a value again.
func (n *Node) isPredicate() bool { return n.Op.IsPredicate() && n.Next == nil }

func (p *parser) value(binds int) *Node {
	n := p.expression(binds)
	p.require(!n.isPredicate())
	return n
}

func (p *parser) predicate(binds int) *Node {
	n := p.expression(binds)
	p.require(n.isPredicate())
	return n
}

// expression reads a value or a predicate whose operators bind at least so strongly.
func (p *parser) expression(binds int) *Node {
	n := p.operand()
	for {
		op, strength := p.infix()
		if strength < binds {
			return n
		}
		p.require(n.isPredicate() == (strength < bindsComparison))
		p.advance()
		n = &Node{Op: op, Left: n}
		switch op {
		case And, Or:
			n.Right = p.predicate(strength + 1)
		case StartsWith:
			p.expect("with")
			p.require(p.token.kind == stringToken || p.token.kind == variableToken)
			n.Right = p.primary()
		case LikeRegex:
			p.pattern(n)
		default:
			n.Right = p.value(strength + 1)
		}
	}
}

// infix returns the operator that the token starts, or a strength below all others.
func (p *parser) infix() (op Op, strength int) {
	switch {
	case p.at("starts"):
		return StartsWith, bindsComparison
	case p.at("like_regex"):
		return LikeRegex, bindsComparison
	}
	for op := Or; op <= Modulo; op++ {
		if p.token.kind == symbolToken && p.token.text == op.String() {
			return op, op.binds()
		}
	}
	return 0, bindsOr - 1
}

func (p *parser) operand() *Node {
	p.step()
	switch {
	case p.accept("+"):
		return signed(Plus, p.value(bindsSign))
	case p.accept("-"):
		return signed(Minus, p.value(bindsSign))
	case p.accept("!"):
		if p.at("exists") {
			return &Node{Op: Not, Left: p.operand()}
		}
		return &Node{Op: Not, Left: p.enclosed(p.predicate)}
	case p.accept("exists"):
		return &Node{Op: Exists, Left: p.enclosed(p.value)}
	case !p.at("("):
		return p.accessors(p.primary())
	}
	n := p.enclosed(p.expression)
	if n.isPredicate() && p.accept("is") {
		p.expect("unknown")
		return &Node{Op: IsUnknown, Left: n}
	}
	return p.accessors(n)
}

func (p *parser) enclosed(read func(binds int) *Node) *Node {
	p.expect("(")
	n := read(bindsOr)
	p.expect(")")
	return n
}

// signed applies a sign, at once if n is a number.
func signed(sign Op, n *Node) *Node {
	if !n.isNumber() || n.Next != nil {
		return &Node{Op: sign, Left: n}
	}
	if sign == Minus {
		n.Text = jsonb.Number(n.Text).Neg().String()
	}
	return n
}

func (p *parser) primary() *Node {
	switch t := p.token; {
	case t.kind == stringToken:
		return &Node{Op: Literal, Text: jsontext.Quote(p.advance())}
	case t.kind == integerToken || t.kind == numberToken,
		t.kind == wordToken && (t.text == "null" || t.text == "true" || t.text == "false"):
		return &Node{Op: Literal, Text: p.advance()}
	case t.kind == variableToken:
		return &Node{Op: Variable, Text: p.advance(), Key: jsonb.NewKey(t.text)}
	case p.accept("@"):
		if p.filters == 0 {
			p.fail(pgerror.New(pgerror.SyntaxError, "@ is not allowed in root expressions"))
		}
		return &Node{Op: Current}
	case p.accept("last"):
		if p.subscripts == 0 {
			p.fail(pgerror.New(pgerror.SyntaxError, "LAST is allowed only in array subscripts"))
		}
		return &Node{Op: Last}
	}
	p.expect("$")
	return &Node{Op: Root}
}

// accessors adds those that follow to the end of n's chain.
func (p *parser) accessors(n *Node) *Node {
	for tail := n; ; tail = tail.Next {
		switch {
		case tail.Next != nil:
			continue
		case p.accept("."):
			tail.Next = p.afterDot()
		case p.accept("["):
			tail.Next = p.index()
		case p.accept("?"):
			p.filters++
			tail.Next = &Node{Op: Filter, Left: p.enclosed(p.predicate)}
			p.filters--
		default:
			return n
		}
		p.step()
	}
}

func (p *parser) index() *Node {
	n := &Node{Op: AnyElement}
	if !p.accept("*") {
		n.Op = Index
		p.subscripts++
		for more := true; more; more = p.accept(",") {
			s := Subscript{From: p.value(bindsOr)}
			if p.accept("to") {
				s.To = p.value(bindsOr)
			}
			n.Subscripts = append(n.Subscripts, s)
		}
		p.subscripts--
	}
	p.expect("]")
	return n
}

func (p *parser) afterDot() *Node {
	switch {
	case p.accept("*"):
		return &Node{Op: AnyMember}
	case p.accept("**"):
		return p.descendants()
	}
	isWord := p.token.kind == wordToken
	p.require(isWord || p.token.kind == stringToken)
	name := p.advance()
	for op := Type; op <= TimestampTZ; op++ {
		if isWord && strings.EqualFold(name, op.String()) && p.accept("(") {
			return p.method(op)
		}
	}
	return &Node{Op: Member, Text: name, Key: jsonb.NewKey(name)}
}

func (p *parser) descendants() *Node {
	n := &Node{Op: Descendants, To: LastLevel}
	if p.accept("{") {
		n.From = p.level()
		if n.To = n.From; p.accept("to") {
			n.To = p.level()
		}
		p.expect("}")
	}
	return n
}

func (p *parser) level() int {
	if p.accept("last") {
		return LastLevel
	}
	text := p.take(integerToken)
	level, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		p.fail(pgerror.New(pgerror.NumericValueOutOfRange, `value "%s" is out of range for type integer`, text))
	}
	return int(level)
}

// method reads the arguments that follow the opening parenthesis.
func (p *parser) method(op Op) *Node {
	n := &Node{Op: op}
	switch {
	case p.at(")"):
	case op == Datetime && p.token.kind == stringToken, op >= Time && p.token.kind == integerToken:
		n.Left = p.primary()
	case op == Decimal:
		if n.Left = p.signedInteger(); p.accept(",") {
			n.Right = p.signedInteger()
		}
	}
	p.expect(")")
	return n
}

func (p *parser) signedInteger() *Node {
	sign := Plus
	if !p.accept("+") && p.accept("-") {
		sign = Minus
	}
	p.require(p.token.kind == integerToken)
	return signed(sign, p.primary())
}

func (p *parser) pattern(n *Node) {
	const known = "ismxq"
	var flags string
	if n.Text = p.take(stringToken); p.accept("flag") {
		flags = p.take(stringToken)
	}
	if unknown := strings.TrimLeft(flags, known); unknown != "" {
		p.fail(pgerror.New(pgerror.SyntaxError, "invalid input syntax for type jsonpath").
			WithDetail(`Unrecognized flag character "%.1s" in LIKE_REGEX predicate.`, unknown))
	}
	for _, flag := range known {
		if strings.ContainsRune(flags, flag) {
			n.Flags += string(flag)
		}
	}
	if strings.HasSuffix(n.Flags, "x") { // With q, which comes after it, x means nothing.
		p.fail(pgerror.New(pgerror.FeatureNotSupported, `XQuery "x" flag (expanded regular expressions) is not implemented`))
	}
	if _, err := n.Regexp(); err != nil {
		p.fail(err)
	}
}

// Regexp compiles the pattern of a LikeRegex.
func (n *Node) Regexp() (*regex.Regexp, error) {
	has := func(flag string) bool { return strings.Contains(n.Flags, flag) }
	if has("q") {
		return regex.Compile(n.Text, regex.Options{IgnoreCase: has("i"), Literal: true})
	}
	return regex.Compile(n.Text, regex.Options{IgnoreCase: has("i"), StopAtNewline: !has("s"), AnchorAtNewline: has("m")})
}
