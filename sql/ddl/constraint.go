package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// addConstraint adds a constraint of a table or of a column. The columns are those of a key.
func (a *alteration) addConstraint(c *pg.Constraint, columns []string) {
	switch c.Contype {
	case pg.ConstrType_CONSTR_CHECK:
		a.at(checkPass, func() { a.addCheck(c) })
	case pg.ConstrType_CONSTR_PRIMARY:
		a.at(primaryKeyPass, func() { a.addKey(c, columns) })
	case pg.ConstrType_CONSTR_UNIQUE:
		a.at(indexPass, func() { a.addKey(c, columns) })
	case pg.ConstrType_CONSTR_FOREIGN:
		a.at(foreignKeyPass, func() { a.addForeignKey(c, columns) })
	case pg.ConstrType_CONSTR_EXCLUSION:
		fail(pgerror.Unsupported("an EXCLUDE constraint").At(c.Location))
	}
	if c.Deferrable && (c.NullsNotDistinct || c.Indexname != "") {
		fail(pgerror.Unsupported("DEFERRABLE with NULLS NOT DISTINCT or USING INDEX").At(c.Location))
	}
}

func checkNamed(checks []catalog.Check, name string) int {
	return slices.IndexFunc(checks, func(c catalog.Check) bool { return c.Name == name })
}

// constraintNamed finds a constraint of a table.
func constraintNamed(r *catalog.Relation, name string) (p part, found bool) {
	if i := checkNamed(r.Checks, name); i >= 0 {
		return part{r.OID, checkPart, uint32(r.Checks[i].OID)}, true
	}
	if index := r.IndexNamed(name); index != nil && index.Constraint {
		return indexOf(r.OID, index), true
	}
	if key := r.ForeignKeyNamed(name); key != nil {
		return foreignKeyOf(r.OID, key), true
	}
	return part{}, false
}

func undefinedConstraint(r *catalog.Relation, name string) *pgerror.Error {
	return pgerror.New(pgerror.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, name, r.Name)
}

func (a *alteration) isFreeConstraint(name string) bool {
	_, taken := constraintNamed(a.table, name)
	return !taken
}

func (a *alteration) requireFreeConstraint(name string) {
	if !a.isFreeConstraint(name) {
		failWith(pgerror.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name, a.table.Name)
	}
}

func (a *alteration) addCheck(c *pg.Constraint) {
	r, name := a.table, c.Conname
	expr := a.storeOverRows(c.RawExpr, "check constraint", types.Field{Type: types.Bool}).Source
	if name == "" {
		var detail string
		if used := slices.DeleteFunc(slices.Clone(expr.Columns[r.OID]), func(c catalog.SourceColumn) bool { return !c.Used }); len(used) == 1 {
			detail = used[0].Name
		}
		name = chooseName(r.Name, detail, "check", a.isFreeConstraint)
	}
	a.requireFreeConstraint(name)
	r.Checks = append(r.Checks, catalog.Check{OID: a.NewOIDs(1), Name: name, Expr: expr, NoInherit: c.IsNoInherit, NotValid: c.SkipValidation && a.old != nil})
}

func keyWords(primary bool) string {
	if primary {
		return "primary key"
	}
	return "unique"
}

// addKey adds a PRIMARY KEY or a UNIQUE constraint.
func (a *alteration) addKey(c *pg.Constraint, columns []string) {
	if c.Indexname != "" {
		a.adoptIndex(c)
		return
	}
	checkTablespace(c.Indexspace)
	primary := c.Contype == pg.ConstrType_CONSTR_PRIMARY
	index := &catalog.Index{
		Name: c.Conname, Method: btree, Constraint: true, Hints: checkHints(c.Options, indexHints),
		Primary: primary && !c.Deferrable, Unique: !c.Deferrable, NullsNotDistinct: c.NullsNotDistinct,
		Deferrable: c.Deferrable, InitiallyDeferred: c.Initdeferred, DeferrablePrimary: primary && c.Deferrable,
	}
	keyColumn := func(name string) schema.ColumnID {
		if a.table.ColumnNamed(name) < 0 && !isSystemColumn(a.table, name) {
			fail(pgerror.New(pgerror.UndefinedColumn, `column "%s" named in key does not exist`, name).At(c.Location))
		}
		return a.indexedColumn(name).ID
	}
	for i, name := range columns {
		if slices.Contains(columns[:i], name) {
			fail(pgerror.New(pgerror.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, keyWords(primary)).At(c.Location))
		}
		index.Parts = append(index.Parts, catalog.IndexPart{Column: keyColumn(name)})
	}
	for _, name := range parse.Strings(c.Including) {
		index.Include = append(index.Include, keyColumn(name))
	}
	if a.old != nil || primary || !a.mergeKey(index) {
		a.addIndex(index)
	}
}

// mergeKey reports whether a new table has declared the same key already. If that has no name of its own, it takes this one's.
func (a *alteration) mergeKey(key *catalog.Index) bool {
	for _, other := range a.table.Indexes {
		if other.Constraint && other.NullsNotDistinct == key.NullsNotDistinct &&
			other.Deferrable == key.Deferrable && other.InitiallyDeferred == key.InitiallyDeferred &&
			slices.Equal(other.Parts, key.Parts) && slices.Equal(other.Include, key.Include) {
			if key.Name != "" && other.Name == a.indexName(other, func(string) bool { return true }) {
				a.nameIndex(other, key.Name)
			}
			return true
		}
	}
	return false
}

// adoptIndex makes a constraint of an index.
func (a *alteration) adoptIndex(c *pg.Constraint) {
	if a.old == nil {
		failWith(pgerror.FeatureNotSupported, "cannot use an existing index in CREATE TABLE")
	}
	r, index, primary := a.table, a.table.IndexNamed(c.Indexname), c.Contype == pg.ConstrType_CONSTR_PRIMARY
	switch {
	case index == nil && a.catalog().Named(r.Parent, catalog.Relations, c.Indexname) != nil:
		failWith(pgerror.ObjectNotInPrerequisiteState, `index "%s" does not belong to table "%s"`, c.Indexname, r.Name)
	case index == nil:
		failWith(pgerror.UndefinedObject, `index "%s" does not exist`, c.Indexname)
	case index.Constraint:
		failWith(pgerror.ObjectNotInPrerequisiteState, `index "%s" is already associated with a constraint`, index.Name)
	case !index.Unique:
		failWith(pgerror.WrongObjectType, `"%s" is not a unique index`, index.Name)
	case index.Predicate != nil:
		failWith(pgerror.WrongObjectType, `"%s" is a partial index`, index.Name)
	case primary && index.NullsNotDistinct:
		failWith(pgerror.InvalidTableDefinition, "primary keys cannot use NULLS NOT DISTINCT indexes")
	}
	for i, p := range index.Parts {
		if p.Expr != nil {
			failWith(pgerror.WrongObjectType, `index "%s" contains expressions`, index.Name)
		} else if p.Order != (codec.Order{}) {
			failWith(pgerror.WrongObjectType, `index "%s" column number %d does not have default sorting behavior`, index.Name, i+1)
		}
	}
	a.requireFreeConstraint(cmp.Or(c.Conname, index.Name))
	if index.Constraint = true; c.Conname != "" && c.Conname != index.Name {
		a.Notice(pgerror.Notice(pgerror.SuccessfulCompletion,
			`ALTER TABLE / ADD CONSTRAINT USING INDEX will rename index "%s" to "%s"`, index.Name, c.Conname))
		a.nameIndex(index, c.Conname)
	}
	if primary {
		r.Indexes = slices.DeleteFunc(r.Indexes, func(other *catalog.Index) bool { return other == index })
		a.setPrimaryKey(index)
	}
}

// declaredPrimaryKey also finds a deferrable one.
func declaredPrimaryKey(r *catalog.Relation) *catalog.Index {
	if i := slices.IndexFunc(r.Indexes, (*catalog.Index).IsPrimaryKey); i >= 0 {
		return r.Indexes[i]
	}
	return nil
}

func (a *alteration) setPrimaryKey(index *catalog.Index) {
	r := a.table
	if declaredPrimaryKey(r) != nil {
		failWith(pgerror.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, r.Name)
	}
	for _, p := range index.Parts {
		r.Columns[r.ColumnWithID(p.Column)].NotNull = true
	}
	if index.Primary, index.Storage = !index.Deferrable, 0; index.Deferrable {
		index.Storage = a.newStorage()
	}
	r.Indexes = slices.Insert(r.Indexes, 0, index)
}

func (a *alteration) validateConstraint(name string) {
	if i := checkNamed(a.table.Checks, name); i >= 0 {
		a.table.Checks[i].NotValid = false
	} else if key := a.table.ForeignKeyNamed(name); key != nil {
		key.NotValid = false
	} else if a.isFreeConstraint(name) {
		fail(undefinedConstraint(a.table, name))
	} else {
		failWith(pgerror.WrongObjectType, `cannot validate constraint "%s" of relation "%s"`, name, a.table.Name)
	}
}
