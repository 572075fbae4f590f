package deparse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/quote"
)

func (p *printer) funcCall(n *pg.FuncCall) phrase {
	names := parse.Strings(n.Funcname)
	if names[0] == catalog.SystemSchemaName {
		names = names[1:]
	}
	args := each(n.Args, p.text)
	if n.Funcformat == pg.CoercionForm_COERCE_SQL_SYNTAX {
		if text := p.keywordCall(names[0], n.Args, args); text != "" {
			return phrase{text, functionCall}
		}
	}
	if n.FuncVariadic {
		args[len(args)-1] = "VARIADIC " + args[len(args)-1]
	}
	text := p.funcName(names, p.Callees[n]) + "(" + only(n.AggDistinct, "DISTINCT ") + only(n.AggStar, "*") + strings.Join(args, ", ")
	if n.AggOrder != nil {
		text += map[bool]string{false: " ", true: ") WITHIN GROUP ("}[n.AggWithinGroup] + "ORDER BY " + p.sortKeys(n.AggOrder, p.text)
	}
	return phrase{text + ")" + p.filterAndWindow(n.AggFilter, n.Over), functionCall}
}

// funcName prints the name of a function as it was written, unless it belongs to an object, which may have moved.
func (p *printer) funcName(written []string, owner catalog.OID) string {
	switch owner := p.Path.Object(owner).(type) {
	case *catalog.Extension:
		return p.FuncName(p.Library.Members(owner.Name, written[len(written)-1])[0])
	case *catalog.Type:
		return p.TypeName(p.Path.Type(owner.OID))
	}
	return strings.Join(each(written, quote.Ident), ".")
}

func (p *printer) filterAndWindow(filter *pg.Node, over *pg.WindowDef) (text string) {
	if filter != nil {
		text = " FILTER (WHERE " + p.text(filter) + ")"
	}
	if over != nil && over.Name != "" {
		text += " OVER " + quote.Ident(over.Name)
	} else if over != nil {
		text += " OVER " + p.window(over)
	}
	return text
}

// keywordCall prints a call that was written with keywords among its arguments, or nothing if it is best left plain.
func (p *printer) keywordCall(name string, nodes []*pg.Node, args []string) string {
	// The trims take their string first, but are written with it last.
	trims := map[string]string{"btrim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}
	switch {
	case name == "extract":
		return "EXTRACT(" + nodes[0].GetAConst().GetSval().GetSval() + " FROM " + args[1] + ")"
	case name == "timezone" && len(args) == 2:
		return "(" + p.expr(nodes[1]).operand() + " AT TIME ZONE " + p.expr(nodes[0]).operand() + ")"
	case name == "position":
		return "POSITION((" + args[1] + ") IN (" + args[0] + "))"
	case name == "substring":
		return "SUBSTRING(" + args[0] + " FROM " + strings.Join(args[1:], " FOR ") + ")"
	case name == "overlay":
		return "OVERLAY(" + args[0] + " PLACING " + args[1] + " FROM " + strings.Join(args[2:], " FOR ") + ")"
	case trims[name] != "":
		return "TRIM(" + strings.Join(append([]string{trims[name]}, args[1:]...), " ") + " FROM " + args[0] + ")"
	}
	return ""
}

func (p *printer) sortKeys(nodes []*pg.Node, key func(*pg.Node) string) string {
	return commas(nodes, func(node *pg.Node) string {
		n := node.GetSortBy()
		descending := n.SortbyDir == pg.SortByDir_SORTBY_DESC || strings.Contains(lastName(n.UseOp), ">")
		return key(n.Node) + direction(descending,
			n.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST || descending && n.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST)
	})
}

// direction leaves out what is the default.
func direction(descending, nullsFirst bool) string {
	return only(descending, " DESC") + only(nullsFirst && !descending, " NULLS FIRST") + only(descending && !nullsFirst, " NULLS LAST")
}

// The bits of WindowDef.FrameOptions. Those for the frame's end are the next ones after those for its start.
const (
	frameWritten   = 1 << 0
	frameRange     = 1 << 1
	frameRows      = 1 << 2
	frameGroups    = 1 << 3
	frameBetween   = 1 << 4
	frameFirstRow  = 1 << 5
	frameLastRow   = 1 << 7
	frameThisRow   = 1 << 9
	framePreceding = 1 << 11
	excludeThisRow = 1 << 15
	excludeGroup   = 1 << 16
	excludeTies    = 1 << 17
)

func (p *printer) window(w *pg.WindowDef) string {
	text := only(w.Refname != "", " "+quote.Ident(w.Refname)) + only(w.PartitionClause != nil, " PARTITION BY "+p.list(w.PartitionClause)) +
		only(w.OrderClause != nil, " ORDER BY "+p.sortKeys(w.OrderClause, p.text))
	if has := func(bit int32) bool { return w.FrameOptions&bit != 0 }; has(frameWritten) {
		text += only(has(frameRange), " RANGE ") + only(has(frameRows), " ROWS ") + only(has(frameGroups), " GROUPS ") +
			only(has(frameBetween), "BETWEEN ") + p.frameEdge(w.FrameOptions, w.StartOffset)
		if has(frameBetween) {
			text += " AND " + p.frameEdge(w.FrameOptions>>1, w.EndOffset)
		}
		text += only(has(excludeThisRow), " EXCLUDE CURRENT ROW") + only(has(excludeGroup), " EXCLUDE GROUP") + only(has(excludeTies), " EXCLUDE TIES")
	}
	return "(" + strings.TrimPrefix(text, " ") + ")"
}

func (p *printer) frameEdge(options int32, offset *pg.Node) string {
	switch {
	case options&frameFirstRow != 0:
		return "UNBOUNDED PRECEDING"
	case options&frameLastRow != 0:
		return "UNBOUNDED FOLLOWING"
	case options&frameThisRow != 0:
		return "CURRENT ROW"
	case options&framePreceding != 0:
		return p.unconverted(offset).text + " PRECEDING"
	}
	return p.unconverted(offset).text + " FOLLOWING"
}
