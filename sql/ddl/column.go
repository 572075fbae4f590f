package ddl

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

const maxColumns = 1600

var serialTypes = map[string]*types.Type{
	"smallserial": types.Int2, "serial2": types.Int2,
	"serial": types.Int4, "serial4": types.Int4,
	"bigserial": types.Int8, "serial8": types.Int8,
}

func undefinedColumn(r *catalog.Relation, name string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, r.Name)
}

func duplicateColumn(r *catalog.Relation, name string) *pgerror.Error {
	return pgerror.New(pgerror.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, r.Name)
}

func isSystemColumn(r *catalog.Relation, name string) bool {
	return r.Kind == catalog.TableKind && slices.ContainsFunc(schema.SystemColumns, func(c schema.Column) bool { return c.Name == name })
}

// column returns a column to be changed. The pointer holds until a column is added.
func (a *alteration) column(name string) *catalog.Column {
	i := a.table.ColumnNamed(name)
	if isSystemColumn(a.table, name) {
		failWith(pgerror.FeatureNotSupported, `cannot alter system column "%s"`, name)
	} else if i < 0 {
		fail(undefinedColumn(a.table, name))
	}
	return &a.table.Columns[i]
}

func (a *alteration) field(column *catalog.Column) types.Field {
	return types.Field{Name: column.Name, Type: a.catalog().Type(column.Type), Typmod: column.Typmod}
}

func (a *alteration) requireFreeColumn(name string) {
	switch taken := a.table.ColumnNamed(name) >= 0; {
	case isSystemColumn(a.table, name):
		failWith(pgerror.DuplicateColumn, `column name "%s" conflicts with a system column name`, name)
	case taken && a.old == nil:
		failWith(pgerror.DuplicateColumn, `column "%s" specified more than once`, name)
	case taken:
		fail(duplicateColumn(a.table, name))
	}
}

func isPseudo(t *types.Type) bool {
	return t.Category == types.PseudoCategory || t.Category == types.UnknownCategory || t.IsArray() && isPseudo(t.Elem)
}

func (a *alteration) requireStorable(name string, t *types.Type) {
	if isPseudo(t) {
		failWith(pgerror.InvalidTableDefinition, `column "%s" has pseudo-type %s`, name, t)
	} else if slices.Contains(typeObjects(a.catalog(), t.OID), a.table.OID) {
		failWith(pgerror.InvalidTableDefinition, "composite type %s cannot be made a member of itself", a.table.Name)
	}
}

func (a *alteration) appendColumn(name string, field types.Field) *catalog.Column {
	r := a.table
	a.requireFreeColumn(name)
	a.requireStorable(name, field.Type)
	if r.LastColumn >= maxColumns {
		failWith(pgerror.TooManyColumns, "tables can have at most %d columns", maxColumns)
	}
	r.LastColumn++
	r.Columns = append(r.Columns, catalog.Column{ID: r.LastColumn, Name: name, Type: field.Type.OID, Typmod: field.Typmod})
	a.unpublished = true
	return &r.Columns[len(r.Columns)-1]
}

// declaredType resolves the type and the collation in a column's definition.
func (d *definer) declaredType(def *pg.ColumnDef) (field types.Field, collation string) {
	if def.TypeName.Setof {
		failWith(pgerror.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, def.Colname)
	}
	field = d.typeOf(def.TypeName)
	return field, checkCollation(def.CollClause.GetCollname(), field.Type)
}

// A columnSpec is what a definition says of a column alone.
type columnSpec struct {
	notNull, nullable, serial bool
	// origin is the DEFAULT, identity or generation clause, of which there can be one.
	origin *pg.Constraint
}

var originWords = map[pg.ConstrType]struct{ one, many string }{
	pg.ConstrType_CONSTR_DEFAULT:   {"default", "default values specified"},
	pg.ConstrType_CONSTR_IDENTITY:  {"identity", "identity specifications"},
	pg.ConstrType_CONSTR_GENERATED: {"generation expression", "generation clauses specified"},
}

func (a *alteration) readColumn(def *pg.ColumnDef, serial bool) columnSpec {
	spec := columnSpec{serial: serial, notNull: serial}
	if serial {
		spec.origin = &pg.Constraint{Contype: pg.ConstrType_CONSTR_DEFAULT}
	}
	for _, c := range columnConstraints(def.Constraints) {
		refuse := func(problem string) {
			fail(pgerror.New(pgerror.SyntaxError, `%s for column "%s" of table "%s"`, problem, def.Colname, a.table.Name).At(c.Location))
		}
		switch c.Contype {
		case pg.ConstrType_CONSTR_NULL:
			spec.nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			spec.notNull = true
		case pg.ConstrType_CONSTR_DEFAULT, pg.ConstrType_CONSTR_IDENTITY, pg.ConstrType_CONSTR_GENERATED:
			if earlier := spec.origin.GetContype(); earlier == c.Contype {
				refuse("multiple " + originWords[earlier].many)
			} else if spec.origin != nil {
				refuse(fmt.Sprintf("both %s and %s specified", originWords[min(earlier, c.Contype)].one, originWords[max(earlier, c.Contype)].one))
			}
			spec.origin, spec.notNull = c, spec.notNull || c.Contype == pg.ConstrType_CONSTR_IDENTITY
		default:
			a.addConstraint(c, []string{def.Colname})
		}
		if spec.nullable && spec.notNull {
			refuse("conflicting NULL/NOT NULL declarations")
		}
	}
	return spec
}

// serialType returns the type for which a name such as serial stands, or nil.
func serialType(n *pg.TypeName) *types.Type {
	if len(n.Names) != 1 || n.Typmods != nil {
		return nil
	}
	t := serialTypes[n.Names[0].GetString_().Sval]
	if t != nil && n.ArrayBounds != nil {
		fail(pgerror.New(pgerror.FeatureNotSupported, "array of serial is not implemented").At(n.Location))
	}
	return t
}

func (a *alteration) addColumn(def *pg.ColumnDef) {
	field := types.Field{Type: serialType(def.TypeName), Typmod: types.NoTypmod}
	serial := field.Type != nil && a.table.Kind == catalog.TableKind
	var collation string
	if !serial {
		field, collation = a.declaredType(def)
	}
	spec := a.readColumn(def, serial)
	column := a.appendColumn(def.Colname, field)
	column.Collation = collation
	column.NotNull, column.Generated = spec.notNull, spec.origin.GetContype() == pg.ConstrType_CONSTR_GENERATED
	a.at(defaultPass, func() {
		column := a.column(def.Colname)
		switch {
		case spec.serial:
			a.addSequence(column, "", newSequenceOptions(field.Type, nil))
		case column.Generated:
			a.setGeneration(column, spec.origin.RawExpr)
		case spec.origin.GetContype() == pg.ConstrType_CONSTR_IDENTITY:
			a.addIdentity(column, spec.origin)
		default:
			a.setDefault(column, spec.origin.GetRawExpr())
		}
		if a.old != nil && a.table.Kind == catalog.TableKind {
			a.fillColumn(column, spec.origin.GetRawExpr())
		}
	})
}

// setDefault sets a column's default or, given nil, drops it.
func (a *alteration) setDefault(column *catalog.Column, node *pg.Node) {
	if column.Default = nil; node != nil {
		a.publish()
		column.Default = a.storeDefault(node, a.field(column))
	}
}

func (d *definer) storeDefault(node *pg.Node, to types.Field) *catalog.Source {
	// NULL is what a column gets anyway, unless it overrides the default of a domain.
	if node.GetAConst().GetIsnull() && to.Type.Base == nil {
		return nil
	}
	return d.store(node, bind.Use{Clause: "DEFAULT expression", Column: to}).Source
}

func (a *alteration) setGeneration(column *catalog.Column, node *pg.Node) {
	stored := a.storeOverRows(node, "column generation expression", a.field(column))
	for _, other := range a.table.Columns {
		if other.Generated && stored.Uses(a.table.OID, other.ID) {
			failWith(pgerror.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, other.Name)
		}
	}
	if stored.Volatility != builtin.Immutable {
		failWith(pgerror.InvalidObjectDefinition, "generation expression is not immutable")
	}
	column.Default = stored.Source
}

// fillColumn gives a new column its value in the rows that the table has. The expression is that of its default, if written.
func (a *alteration) fillColumn(column *catalog.Column, expr *pg.Node) {
	t := a.field(column).Type
	if column.Default == nil && t.Base == nil {
		return
	}
	if column.Default != nil {
		a.requireUnheld()
	}
	if expr != nil && !column.Generated {
		a.using[column.ID] = expr // A later clause may set another default.
	}
	query := must(bind.Default(a.Env(), column))
	if column.Generated || plan.Volatile(query.Root) || isConstrained(a.catalog(), t) {
		a.rewrite = true
		return
	}
	row, _, err := a.Run(query, true)
	if value := must(row, err)[0]; !value.Null {
		column.Missing = codec.AppendValue(nil, t.Kind(), value)
	}
}

// requireUnheld refuses to go on if rows of the relation's type are stored in columns.
func (a *alteration) requireUnheld() {
	if holders := a.holders(a.table, lock.AccessShare); holders != nil {
		fail(holders[0].inTheWayOf(a.table))
	}
}

// isConstrained reports whether t is a domain that refuses some value of its base type.
func isConstrained(c *catalog.Catalog, t *types.Type) bool {
	if t.Base == nil {
		return false
	}
	domain := c.Object(t.OID).(*catalog.Type)
	return domain.NotNull || len(domain.Checks) > 0 || isConstrained(c, c.Type(domain.Base))
}
