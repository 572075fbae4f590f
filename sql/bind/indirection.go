package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/array"
	"github.com/tarn/tarn/sql/builtin/jsonfn"
	"github.com/tarn/tarn/sql/builtin/syntax"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

func fieldNamed(t *types.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == name })
}

func field(row *plan.Expr, i int) *plan.Expr {
	if isRowConstructor(row) && !row.Volatile() {
		return row.Args[i]
	}
	f := row.Type.Fields[i]
	return withTypmod(plan.Call(syntax.Field(i), f.Type, row), f.Typmod)
}

func fields(row *plan.Expr) []*plan.Expr {
	list := make([]*plan.Expr, len(row.Type.Fields))
	for i := range list {
		list[i] = field(row, i)
	}
	return list
}

// fieldsOf expands (expr).*. As in PostgreSQL, the expression is evaluated for each field.
func (b *binder) fieldsOf(n *pg.A_Indirection) (columns []sourceColumn) {
	bind := func() *plan.Expr { return b.indirection(b.expr(n.Arg), n.Indirection[:len(n.Indirection)-1]) }
	row := bind()
	if !row.Type.IsRow() {
		failAt(row.Offset, pgerror.WrongObjectType, "type %s is not composite", row.Type)
	} else if row.Type == types.Record {
		failAt(row.Offset, pgerror.WrongObjectType, "record type has not been registered")
	}
	for i, f := range row.Type.Fields {
		if i > 0 && row.HasSubquery() {
			row = bind()
		}
		columns = append(columns, sourceColumn{name: f.Name, value: field(row, i)})
	}
	return columns
}

// leadingSubscripts splits off the run of subscripts at the start of a path, which act as one.
func leadingSubscripts(path []*pg.Node) (run []*pg.A_Indices, rest []*pg.Node) {
	for len(path) > 0 && path[0].GetAIndices() != nil {
		run, path = append(run, path[0].GetAIndices()), path[1:]
	}
	return run, path
}

func (b *binder) indirection(e *plan.Expr, path []*pg.Node) *plan.Expr {
	for len(path) > 0 {
		if run, rest := leadingSubscripts(path); run != nil {
			if e, path = b.underlying(e), rest; e.Type == types.Name && len(run) == 1 && !run[0].IsSlice {
				e = plan.Call(syntax.NameByte, types.Char, e, b.require(b.expr(run[0].Uidx), types.Int4, "a subscript"))
			} else {
				e = b.readUnlessNull(e, b.subscripts(e, run))
			}
			continue
		}
		if path[0].GetAStar() != nil {
			failAt(e.Offset, pgerror.FeatureNotSupported, `row expansion via "*" is not supported here`)
		}
		e, path = b.selectField(e, path[0].GetString_().Sval), path[1:]
	}
	return e
}

func (b *binder) selectField(e *plan.Expr, name string) *plan.Expr {
	if i := fieldNamed(e.Type, name); i >= 0 {
		return b.resolveUnknown(field(e, i))
	}
	call := b.callAsField(name, e)
	switch {
	case call != nil:
	case types.Same(e.Type, types.Record):
		failAt(e.Offset, pgerror.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	case e.Type.IsRow():
		failAt(e.Offset, pgerror.UndefinedColumn, `column "%s" not found in data type %s`, name, e.Type)
	default:
		failAt(e.Offset, pgerror.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, e.Type)
	}
	return call
}

// A subscripting is a run of subscripts on an array or a jsonb, ready to read or to assign through.
type subscripting struct {
	name         string
	args         []*plan.Expr
	part         *types.Type
	reader, edit builtin.Impl
}

func (s subscripting) read(container *plan.Expr) *plan.Expr {
	return withTypmod(plan.Call(syntax.Named(s.name, s.reader), s.part, append([]*plan.Expr{container}, s.args...)...), container.Typmod)
}

// readUnlessNull leaves the subscripts of a NULL container unevaluated, so that they raise no error.
func (b *binder) readUnlessNull(container *plan.Expr, s subscripting) *plan.Expr {
	if !slices.ContainsFunc(s.args, func(arg *plan.Expr) bool { return arg.Contains(readsRow) && !arg.Leaf() }) {
		return s.read(container)
	}
	return b.let(container, func(value *plan.Expr) *plan.Expr {
		return withTypmod(plan.New(plan.OpCase, s.part, plan.IsNull(value), null(s.part), s.read(value)), container.Typmod)
	})
}

func readsRow(e *plan.Expr) bool { return e.Op == plan.OpColumn || e.Subquery != nil }

func (s subscripting) write(container, value *plan.Expr) *plan.Expr {
	args := slices.Concat([]*plan.Expr{container}, s.args, []*plan.Expr{value})
	return withTypmod(plan.Call(syntax.Named(s.name+"=", s.edit), container.Type, args...), container.Typmod)
}

func (b *binder) subscripts(container *plan.Expr, run []*pg.A_Indices) subscripting {
	slice := slices.ContainsFunc(run, func(i *pg.A_Indices) bool { return i.IsSlice })
	switch t := container.Type; {
	case t == types.JSONB && slice:
		failAt(container.Offset, pgerror.DatatypeMismatch, "jsonb subscript does not support slices")
	case t == types.JSONB:
		return b.jsonSubscripts(run)
	case !t.IsArray():
		failAt(container.Offset, pgerror.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t)
	case len(run) > types.MaxArrayDims:
		fail(types.TooManyDims(len(run)))
	}
	s := subscripting{name: "[]", part: container.Type.Elem, reader: array.Subscript, edit: array.Assign}
	var written []array.Bounds
	for _, index := range run {
		if slice && !index.IsSlice {
			s.args = append(s.args, integer(types.Int4, 1))
		}
		for _, node := range []*pg.Node{index.Lidx, index.Uidx} {
			if node == nil {
				continue
			}
			arg := b.convert(b.expr(node), types.Int4, types.NoTypmod, builtin.Assignment)
			if arg == nil {
				failAt(container.Offset, pgerror.DatatypeMismatch, "array subscript must have type integer")
			}
			s.args = append(s.args, arg)
		}
		written = append(written, array.Bounds{Lower: index.Lidx != nil || !index.IsSlice, Upper: index.Uidx != nil})
	}
	if slice {
		s.name, s.part, s.reader, s.edit = describeCall("[:]", written), container.Type.Elem.Array, array.Slice(written), array.AssignSlice(written)
	}
	return s
}

func (b *binder) jsonSubscripts(run []*pg.A_Indices) subscripting {
	s := subscripting{name: "[]", part: types.JSONB, reader: jsonfn.Subscript, edit: jsonfn.AssignSubscript}
	for _, index := range run {
		arg := b.resolveUnknown(b.expr(index.Uidx))
		converted := b.convert(arg, types.Int4, types.NoTypmod, builtin.Implicit)
		if converted == nil {
			converted = b.convert(arg, types.Text, types.NoTypmod, builtin.Implicit)
		}
		if converted == nil {
			failAt(arg.Offset, pgerror.DatatypeMismatch, "subscript type %s is not supported", arg.Type)
		}
		s.args = append(s.args, converted)
	}
	return s
}

// assign returns what a column holds after a value is put in it, or in the part of it that path leads to.
func (b *binder) assign(current *plan.Expr, name string, path []*pg.Node, value *plan.Expr) *plan.Expr {
	if len(path) == 0 {
		converted := b.convert(value, current.Type, current.Typmod, builtin.Assignment)
		if converted == nil {
			fail(pgerror.New(pgerror.DatatypeMismatch, `column "%s" is of type %s but expression is of type %s`, name, current.Type, value.Type).
				WithHint("You will need to rewrite or cast the expression.").At(value.Offset))
		}
		return converted
	}
	changed := b.let(b.underlying(current), func(container *plan.Expr) *plan.Expr {
		if run, rest := leadingSubscripts(path); run != nil {
			s := b.subscripts(container, run)
			return s.write(container, b.assign(s.read(container), name, rest, value))
		}
		if path[0].GetAStar() != nil {
			failAt(value.Offset, pgerror.FeatureNotSupported, `row expansion via "*" is not supported here`)
		}
		fieldName := path[0].GetString_().Sval
		i := fieldNamed(container.Type, fieldName)
		if !container.Type.IsRow() {
			failAt(value.Offset, pgerror.DatatypeMismatch,
				`cannot assign to field "%s" of column "%s" because its type %s is not a composite type`, fieldName, name, container.Type)
		} else if i < 0 {
			failAt(value.Offset, pgerror.UndefinedColumn,
				`cannot assign to field "%s" of column "%s" because there is no such column in data type %s`, fieldName, name, container.Type)
		}
		values := fields(container)
		values[i] = b.assign(values[i], fieldName, path[1:], value)
		return plan.Call(syntax.Row, container.Type, values...)
	})
	return b.assign(current, name, nil, changed)
}
