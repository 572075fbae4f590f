package deparse

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

func columnName(table *catalog.Relation, id schema.ColumnID) string {
	return quote.Ident(table.Columns[table.ColumnWithID(id)].Name)
}

func included(table *catalog.Relation, index *catalog.Index) string {
	return only(index.Include != nil, " INCLUDE ("+commas(index.Include, func(id schema.ColumnID) string { return columnName(table, id) })+")")
}

func hint(stored string) string {
	name, value, _ := strings.Cut(stored, "=")
	if quote.Ident(value) != value {
		value = quote.Literal(value)
	}
	return name + "=" + value
}

// IndexPart prints a column or an expression of an index, without its direction.
func (s Style) IndexPart(table *catalog.Relation, part catalog.IndexPart) (string, error) {
	if part.Expr == nil {
		return columnName(table, part.Column), nil
	}
	text, isCall, err := s.expr(part.Expr, bind.Use{Table: table})
	return only(!isCall, "(") + text + only(!isCall, ")"), err
}

// Index prints the statement that makes an index.
func (s Style) Index(table *catalog.Relation, index *catalog.Index) (_ string, err error) {
	tableName := s.Qualified(table.Parent, table.Name)
	if s.Pretty {
		tableName, _ = s.RelationName(table.OID)
	}
	parts := commas(index.Parts, func(part catalog.IndexPart) string {
		text, failure := s.IndexPart(table, part)
		err = cmp.Or(err, failure)
		implied := part.Collation == "" || part.Expr == nil && part.Collation == table.Columns[table.ColumnWithID(part.Column)].Collation
		return text + only(!implied, " COLLATE "+quote.Ident(part.Collation)) + only(part.Class != "", " "+quote.Ident(part.Class)) +
			direction(part.Descending, part.NullsFirst)
	})
	text := fmt.Sprintf("CREATE %sINDEX %s ON %s USING %s (%s)%s%s", only(index.IsKey(), "UNIQUE "), quote.Ident(index.Name), tableName,
		index.Method, parts, included(table, index), only(index.NullsNotDistinct, " NULLS NOT DISTINCT"))
	text += only(index.Hints != nil, " WITH ("+commas(index.Hints, hint)+")")
	if index.Predicate == nil || err != nil {
		return text, err
	}
	predicate, err := s.Expr(index.Predicate, bind.Use{Table: table, Column: types.Field{Type: types.Bool}})
	return text + " WHERE " + predicate, err
}

// Key prints the PRIMARY KEY or UNIQUE constraint that an index serves.
func Key(table *catalog.Relation, index *catalog.Index) string {
	return only(index.IsPrimaryKey(), "PRIMARY KEY") + only(!index.IsPrimaryKey(), "UNIQUE") + only(index.NullsNotDistinct, " NULLS NOT DISTINCT") +
		" (" + commas(index.Parts, func(part catalog.IndexPart) string { return columnName(table, part.Column) }) + ")" + included(table, index) +
		deferral(index.Deferrable, index.InitiallyDeferred)
}

func deferral(deferrable, initially bool) string {
	return only(deferrable, " DEFERRABLE") + only(initially, " INITIALLY DEFERRED")
}

// Check prints a CHECK constraint.
func (s Style) Check(check *catalog.Check, use bind.Use) (string, error) {
	condition, err := s.Expr(check.Expr, use)
	return "CHECK (" + condition + ")" + only(check.NoInherit, " NO INHERIT") + only(check.NotValid, " NOT VALID"), err
}
