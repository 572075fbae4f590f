package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A Reading is what the parts of stored text mean now, for those who would print it.
type Reading struct {
	Exprs map[*pg.Node]*plan.Expr
	// Typed has the constants that quoted literals became, and Converted the types of implicit conversions.
	Typed     map[*plan.Expr]*plan.Expr
	Converted map[*plan.Expr]*types.Type
	// Columns has the column that each name stands for, and all those of each *.
	Columns   map[*pg.ColumnRef][]NamedColumn
	Relations map[*pg.RangeVar]*catalog.Relation
	Types     map[*pg.TypeName]types.Field
	// Callees has the extension or the type to which a called function belongs, if it is not the system's.
	Callees map[*pg.FuncCall]catalog.OID
	// Using has the columns that each join merges, and Functions the names of the source that functions in FROM make.
	Using     map[*pg.JoinExpr][]string
	Functions map[*pg.RangeFunction][]NamedColumn
}

// A NamedColumn is a column as text can refer to it.
type NamedColumn struct {
	// Source is empty if no qualifier reaches the column.
	Source string
	// Written is its name in the stored text, and Name the one that it has now.
	Written, Name string
}

func (b *binder) startReading() *Reading {
	b.reading = &Reading{
		Exprs: map[*pg.Node]*plan.Expr{}, Typed: map[*plan.Expr]*plan.Expr{}, Converted: map[*plan.Expr]*types.Type{},
		Columns: map[*pg.ColumnRef][]NamedColumn{}, Relations: map[*pg.RangeVar]*catalog.Relation{}, Types: map[*pg.TypeName]types.Field{},
		Callees: map[*pg.FuncCall]catalog.OID{}, Using: map[*pg.JoinExpr][]string{}, Functions: map[*pg.RangeFunction][]NamedColumn{},
	}
	return b.reading
}

// ReadExpr parses and binds a stored expression. Of its use, only Table, Value and the type of Column matter.
func ReadExpr(env *Env, stored *catalog.Source, use Use) (node *pg.Node, reading *Reading, err error) {
	reading, err = run(env, func(b *binder) *Reading {
		b.startReading()
		b.frozen, node = stored, must(parse.Expr(stored.SQL))
		if use.Table != nil {
			b.scope.sources = []*source{b.relationSource(use.Table, b.columns.Refs(b.relationColumns(use.Table)))}
			b.scope.sources[0].name = stored.Table
		} else if use.Value != nil {
			b.scope.sources = []*source{valueSource(b.columns.Ref(b.columns.For("value", null(use.Value))))}
		}
		if e := b.expr(node); e.Type == types.Unknown {
			b.convert(e, cmp.Or(use.Column.Type, types.Text), types.NoTypmod, builtin.Assignment)
		}
		return b.reading
	})
	return node, reading, err
}

// ReadView parses and binds a view's query.
func ReadView(env *Env, stored *catalog.Source) (query *pg.SelectStmt, reading *Reading, err error) {
	reading, err = run(env, func(b *binder) *Reading {
		b.startReading()
		b.frozen, query = stored, must(parse.Query(stored.SQL))
		b.resolveUnknowns(b.queryWith(query, false))
		return b.reading
	})
	return query, reading, err
}

func (b *binder) expr(node *pg.Node) *plan.Expr {
	e := b.exprByKind(node)
	if b.reading != nil {
		e = new(*e) // A node that changes nothing must not share its operand's conversion.
		b.reading.Exprs[node] = e
	}
	return e
}

// use returns the value of the column that a name refers to.
func (b *binder) use(ref *pg.ColumnRef, c *sourceColumn) *plan.Expr {
	b.noteColumns(ref, *c)
	return c.at(ref.Location)
}

func (b *binder) noteColumns(ref *pg.ColumnRef, columns ...sourceColumn) {
	if b.reading == nil {
		return
	}
	var named []NamedColumn
	for _, c := range columns {
		named = append(named, b.nameColumn(c))
	}
	b.reading.Columns[ref] = named
}

func (b *binder) nameColumn(c sourceColumn) NamedColumn {
	named := NamedColumn{Written: c.name, Name: cmp.Or(c.renamed, c.name)}
	seen := map[string]int{}
	for s := b.scope; s != nil; s = s.parent {
		for _, src := range s.sources {
			seen[src.name]++
		}
		for _, src := range s.sources {
			if src.name != "" && seen[src.name] == 1 &&
				slices.ContainsFunc(src.columns, func(own sourceColumn) bool {
					return own.name == c.name && (own.value == c.value || own.value == c.origin)
				}) {
				named.Source = src.name
				return named
			}
		}
	}
	return named
}
