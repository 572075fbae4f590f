package bind

import (
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin/text"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// asciiOnly has the collations that order by code point, as Tarn does, and says whether all their letters are ASCII.
var asciiOnly = map[string]bool{
	"C": true, "POSIX": true, "ucs_basic": true, "default": false, "pg_c_utf8": false, "C.utf8": false, "C.UTF-8": false,
}

// Collations lists the names of the collations, in order.
func Collations() []string { return slices.Sorted(maps.Keys(asciiOnly)) }

// CheckCollation refuses all collations but those that order by code point.
func CheckCollation(name []*pg.Node) error {
	if _, known := asciiOnly[lastName(name)]; !known {
		return pgerror.Unsupported(`collation "%s"`, lastName(name)).WithHint("Text is ordered by code point.")
	}
	return nil
}

func (b *binder) collate(n *pg.CollateClause) *plan.Expr {
	e := b.expr(n.Arg)
	if !e.Type.IsCollatable() {
		failAt(n.Location, pgerror.DatatypeMismatch, "collations are not supported by type %s", e.Type)
	}
	b.collated = true
	e = e.With(func(c *plan.Expr) { c.Collation = lastName(n.Collname) })
	return mustAt(n.Location, e, CheckCollation(n.Collname))
}

// explicitCollation returns the collation that COLLATE gives to some values, or to the text that they are made from.
func explicitCollation(exprs []*plan.Expr) (found string) {
	for _, e := range exprs {
		name := e.Collation
		if name == "" && e.Type.IsCollatable() {
			name = explicitCollation(e.Args)
		}
		if name != "" && found != "" && name != found {
			failAt(e.Offset, pgerror.CollationMismatch, `collation mismatch between explicit collations "%s" and "%s"`, found, name)
		} else if name != "" {
			found = name
		}
	}
	return found
}

// underCollation returns a call as the collation of its arguments would have it.
func (b *binder) underCollation(call *plan.Expr) *plan.Expr {
	if !b.collated || !asciiOnly[explicitCollation(call.Args)] {
		return call
	}
	if f := text.InASCII[call.Func.Name]; f != nil && call.Type == types.Text && call.Args[0].Type.IsCollatable() {
		return plan.Call(f, types.Text, call.Args...)
	}
	if like, isILike := strings.CutSuffix(call.Func.Symbol, "~~*"); isILike {
		lower := func(e *plan.Expr) *plan.Expr { return plan.Call(text.InASCII["lower"], e.Type, e) }
		return b.operator(like+"~~", call.Offset, lower(call.Args[0]), lower(call.Args[1]))
	}
	return call
}
