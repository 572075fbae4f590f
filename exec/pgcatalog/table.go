package pgcatalog

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/types"
)

// A table is the columns of a system relation, and the function that lists its rows.
type table struct {
	catalog.Relation
	types []*types.Type
	// fixed has the value of each column that is the same in every row, and nil for the others.
	fixed []*datum
	list  lister
	// isKept means that the rows depend on the catalog alone.
	isKept bool
}

// A lister calls emit for each row, with a value for each column that is not fixed. A []any stands for several.
type lister func(s scope, emit emitter) error

type emitter func(values ...any)

type registry struct {
	all    []*table
	byOID  map[oid]*table
	byName map[qualified]*table
}

type qualified struct {
	schema oid
	name   string
}

var system registry

func (r *registry) Relation(schema oid, name string) *catalog.Relation {
	return r.byName[qualified{schema, name}].relation()
}

func (r *registry) RelationWithOID(id oid) *catalog.Relation { return r.byOID[id].relation() }

func (t *table) relation() *catalog.Relation {
	if t == nil {
		return nil
	}
	return &t.Relation
}

// declare adds a system relation. Its columns are written "name type", with " = text" or " = NULL" after those that
// are fixed. It is in pg_catalog unless its name says otherwise, and has no rows if list is nil.
func declare(id oid, name, columns string, list lister) *table {
	t := &table{list: list}
	t.Header, t.Kind = catalog.Header{OID: id, Parent: catalog.SystemSchema, Name: name}, catalog.TableKind
	if name, ok := strings.CutPrefix(name, catalog.InformationSchemaName+"."); ok {
		t.Parent, t.Name = catalog.InformationSchema, name
	}
	// As in PostgreSQL, the numbers that are fixed by hand are those of tables.
	if id >= firstViewOID {
		t.Kind = catalog.ViewKind
	}
	for column := range strings.SplitSeq(columns, ",") {
		t.addColumn(strings.TrimSpace(column))
	}
	if system.all == nil {
		system.byOID, system.byName = map[oid]*table{}, map[qualified]*table{}
	}
	system.all = append(system.all, t)
	system.byOID[id], system.byName[qualified{t.Parent, t.Name}] = t, t
	return t
}

const firstViewOID = 12000

func (t *table) addColumn(declaration string) {
	declaration, text, isFixed := strings.Cut(declaration, " = ")
	name, typeName, _ := strings.Cut(declaration, " ")
	typeName, isArray := strings.CutSuffix(typeName, "[]")
	columnType := types.ByName(typeName)
	if isArray {
		columnType = columnType.Array
	}
	var fixed *datum
	if text == "NULL" {
		fixed = &vector.Null
	} else if isFixed {
		value, err := columnType.Parse(types.DefaultEnv(), strings.Trim(text, "'"))
		if err != nil {
			panic(fmt.Sprintf("pgcatalog: %s.%s: %v", t.Name, name, err))
		}
		fixed = &value
	}
	t.LastColumn++
	t.Columns = append(t.Columns, catalog.Column{ID: schema.ColumnID(len(t.types) + 1), Name: name, Type: columnType.OID, Typmod: types.NoTypmod})
	t.types, t.fixed = append(t.types, columnType), append(t.fixed, fixed)
}

// kept lets the rows be listed once for each catalog. Clients read the large relations once for each table or more.
func (t *table) kept() *table {
	t.isKept = true
	return t
}

// computing gives the expression for a column that is declared as NULL, since it depends on more than the catalog.
func (t *table) computing(column, sql string) *table {
	t.Columns[t.ColumnNamed(column)].Computed = &catalog.Source{SQL: sql}
	return t
}

func (t *table) open(s scope) (builtin.RowSource, error) {
	rows, err := t.rows(s)
	next := 0
	return func(out *vector.Batch, limit int) error {
		n := min(limit, rows.Rows-next)
		for i, column := range out.Cols {
			if t.fixed[i] != nil {
				column.Fill(*t.fixed[i], out.Rows+n)
			} else {
				column.AppendRange(rows.Cols[i], next, next+n)
			}
		}
		next, out.Rows = next+n, out.Rows+n
		return nil
	}, err
}

// rows leaves the fixed columns empty. The caller must not change the others.
func (t *table) rows(s scope) (*vector.Batch, error) {
	type listing struct{ relation, database oid }
	key := listing{t.OID, s.Path.Database.OID}
	if rows, found := s.Path.Derived.Load(key); found {
		return rows.(*vector.Batch), nil
	}
	rows := new(vector.Batch)
	for _, columnType := range t.types {
		rows.Cols = append(rows.Cols, vector.New(columnType.Kind()))
	}
	if t.list == nil {
		return rows, nil
	}
	err := t.list(s, func(values ...any) {
		if t.nextListed(t.appendValues(rows, 0, values)) < len(t.fixed) {
			panic("pgcatalog: too few values for " + t.Name)
		}
		rows.Rows++
	})
	if err == nil && t.isKept {
		s.Path.Derived.Store(key, rows)
	}
	return rows, err
}

// nextListed returns the first column from a position on that is not fixed.
func (t *table) nextListed(at int) int {
	for at < len(t.fixed) && t.fixed[at] != nil {
		at++
	}
	return at
}

// appendValues adds to the columns from a position on, and returns the position after the last.
func (t *table) appendValues(rows *vector.Batch, at int, values []any) int {
	for _, value := range values {
		if several, ok := value.([]any); ok {
			at = t.appendValues(rows, at, several)
		} else {
			at = t.nextListed(at)
			rows.Cols[at].Append(toDatum(t.types[at], value))
			at++
		}
	}
	return at
}

// toDatum converts a Go value to one of a SQL type. Nil is NULL, and so is a nil slice.
func toDatum(t *types.Type, value any) datum {
	switch v := reflect.ValueOf(value); {
	case value == nil || v.Kind() == reflect.Slice && v.IsNil():
		return vector.Null
	case t.IsArray():
		elems := make([]datum, v.Len())
		for i := range elems {
			elems[i] = toDatum(t.Elem, v.Index(i).Interface())
		}
		if t == types.Int2Vector || t == types.OidVector {
			return t.VectorOf(elems)
		}
		return t.ArrayOf(elems)
	case t == types.Bool:
		return vector.BoolDatum(v.Bool())
	case t == types.Char && v.Kind() != reflect.String:
		return vector.StrDatum(strings.TrimSuffix(fmt.Sprintf("%c", value), "\x00"))
	case t.Kind() == vector.Bytes:
		return vector.StrDatum(value.(string))
	case t.Kind() == vector.Float:
		return vector.FloatDatum(float64(float32(v.Float())))
	case v.CanUint():
		return vector.IntDatum(int64(v.Uint()))
	default:
		return vector.IntDatum(v.Int())
	}
}

// when returns a value if a condition holds, and otherwise NULL.
func when(condition bool, value any) any {
	if condition {
		return value
	}
	return nil
}

// either returns the first value if a condition holds, and otherwise the second.
func either[T any](condition bool, a, b T) T {
	if condition {
		return a
	}
	return b
}

// partOID numbers a part of an object that has no OID of its own, such as a default or an enum's label. The numbers
// are from the top half of the range, where objects have none.
func partOID(object oid, part int) oid { return 1<<31 | (object<<11 + oid(part)) }
