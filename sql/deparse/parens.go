package deparse

import "strings"

// A phrase is a printed expression, with what decides whether it needs parentheses within another.
type phrase struct {
	text string
	kind kind
}

type kind uint8

// The kinds of phrase, from those that bind tightest.
const (
	atom kind = iota
	functionCall
	product
	sum
	operation
	negation
	conjunction
	disjunction
	// A quantified comparison has parentheses within anything but a list.
	quantified
)

// compound returns a phrase that has operands. Unless the style is pretty, it has parentheses of its own.
func (p *printer) compound(k kind, words ...string) phrase {
	text := strings.Join(words, " ")
	if p.Pretty {
		return phrase{text, k}
	}
	return phrase{text: "(" + text + ")"}
}

// within returns the text of an operand in a place that takes nothing looser than some kind.
func (f phrase) within(loosest kind) string {
	if f.kind > loosest {
		return "(" + f.text + ")"
	}
	return f.text
}

func (f phrase) operand() string { return f.within(functionCall) }

func (p *printer) infix(left phrase, symbol string, right phrase) phrase {
	switch symbol {
	case "*", "/", "%":
		return p.compound(product, left.within(product), symbol, right.operand())
	case "+", "-":
		return p.compound(sum, left.within(sum), symbol, right.within(product))
	}
	return p.compound(operation, left.operand(), symbol, right.operand())
}

// junction joins conditions with AND or OR.
func (p *printer) junction(k kind, conditions ...phrase) phrase {
	if len(conditions) == 1 {
		return conditions[0]
	}
	word := map[kind]string{conjunction: " AND ", disjunction: " OR "}[k]
	return p.compound(k, strings.Join(each(conditions, func(f phrase) string { return f.within(k) }), word))
}

func (p *printer) cast(f phrase, typeName string) phrase {
	if p.Pretty {
		return phrase{text: f.operand() + "::" + typeName}
	}
	return phrase{text: "(" + f.text + ")::" + typeName}
}
