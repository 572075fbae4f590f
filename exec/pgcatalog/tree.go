package pgcatalog

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/deparse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// A tree stands where PostgreSQL has a pg_node_tree, which only pg_get_expr can read. It says where in the catalog the
// expressions are, so listing a relation prints none of them.
type tree struct {
	kind   treeKind
	object oid
	// column is for a default of a table.
	column schema.ColumnID
}

type treeKind string

const (
	defaultTree   treeKind = "default"
	checkTree     treeKind = "check"
	partsTree     treeKind = "parts"
	predicateTree treeKind = "predicate"
)

func (t tree) String() string { return fmt.Sprintf("%s %d %d", t.kind, t.object, t.column) }

func parseTree(text string) (t tree, err error) {
	if _, err := fmt.Sscan(text, &t.kind, &t.object, &t.column); err != nil {
		return t, pgerror.New(pgerror.InvalidParameterValue, "%s is not an expression of the catalog", strconv.Quote(text))
	}
	return t, nil
}

func (s scope) style(pretty bool) deparse.Style {
	return deparse.Style{Resolver: s.names(), Pretty: pretty}
}

var condition = types.Field{Type: types.Bool}

// printTree returns nil if the expressions are gone.
func (s scope) printTree(t tree, pretty bool) (any, error) {
	style := s.style(pretty)
	table, index := s.names().Index(t.object)
	switch {
	case t.kind == defaultTree:
		if stored, use := s.findDefault(t); stored != nil {
			return style.Expr(stored, use)
		}
	case t.kind == checkTree:
		if c, ok := s.constraint(t.object); ok && c.check != nil {
			return style.Expr(c.check.Expr, s.useOf(c))
		}
	case t.kind == predicateTree && index != nil && index.Predicate != nil:
		return style.Expr(index.Predicate, bind.Use{Table: table, Column: condition})
	case t.kind == partsTree && index != nil:
		var texts []string
		for _, part := range index.Parts {
			if part.Expr != nil {
				text, err := style.Expr(part.Expr, bind.Use{Table: table})
				if err != nil {
					return nil, err
				}
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, ", "), nil
	}
	return nil, nil
}

func (s scope) findDefault(t tree) (*catalog.Source, bind.Use) {
	switch object := s.Path.Object(t.object).(type) {
	case *catalog.Type:
		return object.Default, bind.Use{Column: types.Field{Type: s.Path.Type(object.Base)}}
	case *catalog.Relation:
		if i := object.ColumnWithID(t.column); i >= 0 {
			return object.Columns[i].Default, bind.Use{Table: object, Column: types.Field{Type: s.Path.Type(object.Columns[i].Type)}}
		}
	}
	return nil, bind.Use{}
}
