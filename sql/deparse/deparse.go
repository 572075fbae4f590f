// Package deparse prints stored expressions, queries, indexes and constraints in PostgreSQL's style.
//
// Invariants:
//  1. Names are those that objects have now, with a schema where the search path needs one, so the text can be run again.
//  2. Literals and implicit conversions show their types.
//  3. What it cannot print faithfully is refused with 0A000.
package deparse

import (
	"strings"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/objectname"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/quote"
)

// A Style is how definitions are printed.
type Style struct {
	objectname.Resolver
	// Pretty leaves out parentheses that are plainly not needed.
	Pretty bool
}

// A printer prints one stored text.
type printer struct {
	Style
	*bind.Reading
	stored *catalog.Source
	// inDomain is set where VALUE is the only column, and qualify where columns need their tables' names.
	inDomain, qualify bool
	// depth counts the queries that are being printed, and ctes lists the names that WITH has given.
	depth int
	ctes  []string
	// err is the first refusal.
	err error
}

// newline breaks a line of the layout. Unlike a line break in a literal it is indented, and no SQL text can hold it.
const newline = "\x00"

func indent(text string) string { return strings.ReplaceAll(text, newline, newline+"        ") }

func (p *printer) finish(text string) (string, error) {
	return strings.ReplaceAll(text, newline, "\n"), p.err
}

func (p *printer) refuse(what string) string {
	if p.err == nil {
		p.err = pgerror.Unsupported("printing a definition with %s", what)
	}
	return ""
}

// Expr prints a stored expression.
func (s Style) Expr(stored *catalog.Source, use bind.Use) (string, error) {
	text, _, err := s.expr(stored, use)
	return text, err
}

func (s Style) expr(stored *catalog.Source, use bind.Use) (text string, isCall bool, err error) {
	node, reading, err := bind.ReadExpr(s.Env, stored, use)
	if err != nil {
		return "", false, err
	}
	p := &printer{Style: s, Reading: reading, stored: stored, inDomain: use.Value != nil}
	printed := p.expr(node)
	text, err = p.finish(printed.text)
	return text, printed.kind == functionCall, err
}

// View prints the query of a view.
func (s Style) View(view *catalog.Relation) (string, error) {
	query, reading, err := bind.ReadView(s.Env, view.View)
	if err != nil {
		return "", err
	}
	p := &printer{Style: s, Reading: reading, stored: view.View}
	return p.finish(p.query(query, each(view.Columns, func(c catalog.Column) string { return c.Name })) + ";")
}

func each[T any](items []T, f func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = f(item)
	}
	return texts
}

func commas[T any](items []T, f func(T) string) string { return strings.Join(each(items, f), ", ") }

func idents(names []string) string { return commas(names, quote.Ident) }

// only returns text if a condition holds.
func only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
