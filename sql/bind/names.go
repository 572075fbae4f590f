package bind

import (
	"fmt"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// numbered names the i-th of some things that have no name of their own, counting from 1.
func numbered(prefix string, i int) string { return prefix + strconv.Itoa(i+1) }

// describeCall names a function that syntax stands for, by all that sets it apart from its like.
func describeCall(name string, variant ...any) string { return fmt.Sprint(name, variant) }

// ColumnName is the name that PostgreSQL gives to the column of an expression, or "" if it has none to offer.
func ColumnName(node *pg.Node) string {
	name, _ := figureName(node)
	return name
}

// figureName also reports whether the name is strong enough to show through a cast or a CASE.
func figureName(node *pg.Node) (name string, strong bool) {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		name = lastName(n.ColumnRef.Fields)
	case *pg.Node_AIndirection:
		if name = lastName(n.AIndirection.Indirection); name == "" {
			return figureName(n.AIndirection.Arg)
		}
	case *pg.Node_FuncCall:
		name = lastName(n.FuncCall.Funcname)
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			name = "nullif"
		}
	case *pg.Node_TypeCast:
		if name, strong = figureName(n.TypeCast.Arg); !strong {
			return lastName(n.TypeCast.TypeName.Names), false
		}
	case *pg.Node_CaseExpr:
		if name, strong = figureName(n.CaseExpr.Defresult); !strong {
			return "case", false
		}
	case *pg.Node_CollateClause:
		return figureName(n.CollateClause.Arg)
	case *pg.Node_SubLink:
		name = subLinkName(n.SubLink)
	case *pg.Node_GroupingFunc:
		name = "grouping"
	case *pg.Node_MergeSupportFunc:
		name = "merge_action"
	case *pg.Node_AArrayExpr:
		name = "array"
	case *pg.Node_RowExpr:
		name = "row"
	case *pg.Node_CoalesceExpr:
		name = "coalesce"
	case *pg.Node_MinMaxExpr:
		if name = "least"; n.MinMaxExpr.Op == pg.MinMaxOp_IS_GREATEST {
			name = "greatest"
		}
	case *pg.Node_SqlvalueFunction:
		name = valueFunctions[n.SqlvalueFunction.Op].name
	default:
		name = sqlJSONName(node)
	}
	return name, name != ""
}

func lastName(nodes []*pg.Node) (name string) {
	for _, node := range nodes {
		if s := node.GetString_(); s != nil {
			name = s.Sval
		}
	}
	return name
}

// subLinkName relies on subLink having noted the name of a scalar subquery's column, which a * can hide.
func subLinkName(n *pg.SubLink) string {
	switch n.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists"
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array"
	case pg.SubLinkType_EXPR_SUBLINK:
		return n.Xpr.GetString_().GetSval()
	}
	return ""
}
