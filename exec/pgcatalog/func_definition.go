package pgcatalog

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/deparse"
	"github.com/tarn/tarn/sql/pgerror"
)

// definitionFuncs print what objects were defined as. Each gives NULL for an object that does not exist.
func definitionFuncs() []builtin.Func {
	return []builtin.Func{
		builtin.Fn("pg_get_expr(text, oid, bool = f) text", query(func(s scope, args []datum) (any, error) {
			t, err := parseTree(args[0].Str)
			if err != nil {
				return nil, err
			}
			return s.printTree(t, args[2].Int != 0)
		})),
		builtin.Fn("pg_get_indexdef(oid, int4 = 0, bool = f) text", query(indexDefinition)),
		builtin.Fn("pg_get_constraintdef(oid, bool = f) text", query(constraintDefinition)),
		builtin.Fn("pg_get_viewdef(oid, bool = f) text", query(func(s scope, args []datum) (any, error) {
			return s.viewDefinition(oid(args[0].Int), args[1].Int != 0)
		})),
		builtin.Fn("pg_get_viewdef(text, bool = f) text", query(func(s scope, args []datum) (any, error) {
			view, err := s.names().RelationOID(args[0].Str)
			if err != nil {
				return nil, err
			}
			return s.viewDefinition(view, args[1].Int != 0)
		})),
		builtin.Fn("pg_get_serial_sequence(text, text) text", query(serialSequence)),
	}
}

func indexDefinition(s scope, args []datum) (any, error) {
	table, index := s.names().Index(oid(args[0].Int))
	switch style, part := s.style(args[2].Int != 0), int(args[1].Int); {
	case index == nil:
		return nil, nil
	case part == 0:
		return style.Index(table, index)
	case part < 0 || part > len(allParts(index)):
		return "", nil
	default:
		return style.IndexPart(table, allParts(index)[part-1])
	}
}

func constraintDefinition(s scope, args []datum) (any, error) {
	switch c, ok := s.constraint(oid(args[0].Int)); {
	case !ok:
		return nil, nil
	case c.foreign != nil:
		ref, _ := s.Path.Reference(c.OID)
		return s.style(args[1].Int != 0).ForeignKey(ref), nil
	case c.index != nil:
		return deparse.Key(c.table, c.index), nil
	default:
		return s.style(args[1].Int != 0).Check(c.check, s.useOf(c))
	}
}

func (s scope) viewDefinition(id oid, pretty bool) (any, error) {
	if view, _ := s.names().Relation(id); view != nil && view.View != nil {
		return s.style(pretty).View(view)
	}
	return nil, nil
}

func serialSequence(s scope, args []datum) (any, error) {
	id, err := s.names().RelationOID(args[0].Str)
	if err != nil {
		return nil, err
	}
	table, name := s.names().Relation(id)
	column := table.ColumnNamed(args[1].Str)
	if column < 0 || table.OID != id {
		return nil, pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, args[1].Str, name)
	}
	if sequence := s.ownedSequence(table, table.Columns[column].ID); sequence != nil {
		return s.names().Qualified(sequence.Parent, sequence.Name), nil
	}
	return nil, nil
}
