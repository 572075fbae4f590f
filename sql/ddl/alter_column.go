package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

func (a *alteration) changeDefault(column *catalog.Column, node *pg.Node) {
	if column.Identity != 0 {
		fail(columnError(pgerror.SyntaxError, a.table, column, "is an identity column"))
	} else if column.Generated {
		fail(columnError(pgerror.SyntaxError, a.table, column, "is a generated column"))
	}
	a.setDefault(column, node)
}

func (a *alteration) dropNotNull(column *catalog.Column) {
	if column.Identity != 0 {
		fail(columnError(pgerror.SyntaxError, a.table, column, "is an identity column"))
	} else if key := declaredPrimaryKey(a.table); key != nil && key.Uses(a.table.OID, column.ID) {
		failWith(pgerror.InvalidTableDefinition, `column "%s" is in a primary key`, column.Name)
	}
	column.NotNull = false
}

func (a *alteration) notGenerated(column *catalog.Column) *pgerror.Error {
	return columnError(pgerror.ObjectNotInPrerequisiteState, a.table, column, "is not a generated column")
}

func (a *alteration) changeGeneration(column *catalog.Column, node *pg.Node) {
	if !column.Generated {
		fail(a.notGenerated(column))
	}
	a.setGeneration(column, node)
	a.rewrite = true
}

func (a *alteration) dropGeneration(column *catalog.Column, missingOK bool) {
	if column.Generated {
		column.Generated, column.Default = false, nil
	} else {
		a.failOrSkip(missingOK, a.notGenerated(column))
	}
}

func (a *alteration) makeIdentity(column *catalog.Column, c *pg.Constraint) {
	requireIdentityType(a.field(column).Type)
	var problem string
	switch {
	case !column.NotNull:
		problem = "must be declared NOT NULL before identity can be added"
	case column.Identity != 0:
		problem = "is already an identity column"
	case column.Default != nil:
		problem = "already has a default value"
	default:
		a.addIdentity(column, c)
		return
	}
	fail(columnError(pgerror.ObjectNotInPrerequisiteState, a.table, column, problem))
}

func (a *alteration) changeIdentity(column *catalog.Column, nodes []*pg.Node) {
	sequence := a.lockedRelation(a.identitySequence(a.table, column).OID, lock.ShareRowExclusive)
	clauses := sequenceClauses(distinctOptions(nodes))
	column.Identity = catalog.Identity(clauses.number("generated", int64(column.Identity)))
	a.changeSequence(sequence, a.field(column).Type, clauses)
}

// dropIdentity is a whole alteration, since the table must let go of its sequence before that is dropped.
func (a *alteration) dropIdentity(name string, missingOK bool) {
	column := a.column(name)
	if column.Identity == 0 {
		a.failOrSkip(missingOK, notIdentity(a.table, column))
		return
	}
	sequence := a.identitySequence(a.table, column)
	column.Identity, column.Default = 0, nil
	a.finish()
	a.drop([]part{whole(sequence.OID)}, restrict)
}

func (a *alteration) retype(column *catalog.Column, def *pg.ColumnDef) {
	from := a.field(column)
	to, collation := a.declaredType(def)
	if original := a.old.Columns[a.old.ColumnWithID(column.ID)]; original.Type != column.Type || original.Typmod != column.Typmod {
		failWith(pgerror.FeatureNotSupported, `cannot alter type of column "%s" twice`, column.Name)
	} else if column.Generated && def.RawDefault != nil {
		failWith(pgerror.InvalidColumnDefinition, "cannot specify USING when altering type of generated column")
	}
	a.requireStorable(column.Name, to.Type)
	if def.RawDefault != nil {
		a.using[column.ID] = def.RawDefault
	}
	column.Type, column.Typmod, column.Collation = to.Type.OID, to.Typmod, collation
	a.rewrite, a.unpublished = a.rewrite || def.RawDefault != nil || !widens(from, to), true
	a.requireUnheld()
	a.requireUnindexedRowType()
	a.requireUnread(column)
	a.requireUnselected(a.table, column.Name, new(demolition))
	for _, index := range a.table.Indexes {
		a.requireOrderedColumns(index)
	}
	if column.Identity != 0 {
		requireIdentityType(to.Type)
		a.changeIdentity(column, nil)
	} else if column.Default != nil && !column.Generated {
		a.retypeDefault(column, from.Type)
	}
}

// requireUnindexedRowType refuses to change the fields of a row type to which an index casts, as its entries would go stale.
func (a *alteration) requireUnindexedRowType() {
	for r := range a.catalog().AllRelations(a.path().Database.OID) {
		for _, index := range r.Indexes {
			if slices.ContainsFunc(index.Parts, func(p catalog.IndexPart) bool { return p.Expr.Uses(a.table.RowType(), 0) }) {
				failWith(pgerror.FeatureNotSupported, `cannot alter %s "%s" because index "%s" uses its row type`, a.table.Kind, a.table.Name, index.Name)
			}
		}
	}
}

// widens reports whether every value of one type is, as it is stored, the same value of another.
func widens(from, to types.Field) bool {
	varying := func(t *types.Type) bool { return t == types.Text || t == types.Varchar }
	if varying(from.Type) && varying(to.Type) {
		return to.Typmod < 0 || from.Typmod >= 0 && from.Typmod <= to.Typmod
	}
	return types.Same(from.Type, to.Type) && from.Typmod == to.Typmod
}

// requireUnread refuses to change the type of a column from which a view or another column takes its own.
func (a *alteration) requireUnread(column *catalog.Column) {
	for _, dependent := range newGraph(a.catalog()).dependentsOf(columnOf(a.table.OID, column.ID)) {
		if dependent.automatic || dependent.part.kind == foreignKeyPart {
			continue
		}
		reader := "a view or rule"
		if dependent.part.kind == columnPart {
			reader = "a generated column"
		}
		fail(pgerror.New(pgerror.FeatureNotSupported, "cannot alter type of a column used by %s", reader).
			WithDetail(`%s depends on column "%s"`, a.describe(dependent.part), column.Name))
	}
}

// retypeDefault checks that a column's default suits its new type.
func (a *alteration) retypeDefault(column *catalog.Column, old *types.Type) {
	if node := must(parse.Expr(column.Default.SQL)); node.GetAConst().GetSval() != nil {
		// The literal took the old type, and must not be read anew as another.
		home := catalog.SystemSchemaName
		if object := a.catalog().Object(old.OID); object != nil {
			home = a.catalog().SchemaName(object)
		}
		column.Default = a.store(cast(node, home, old.Name), bind.Use{}).Source
	}
	_, err := bind.Default(a.Env(), column)
	if pgerror.Is(err, pgerror.DatatypeMismatch) {
		failWith(pgerror.DatatypeMismatch, `default for column "%s" cannot be cast automatically to type %s`, column.Name, a.field(column).Type)
	}
	check(err)
}
