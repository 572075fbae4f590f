package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// This file says when constraints are checked.

var deferralClauses = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_ATTR_DEFERRABLE:     "DEFERRABLE",
	pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE: "NOT DEFERRABLE",
	pg.ConstrType_CONSTR_ATTR_DEFERRED:       "INITIALLY DEFERRED",
	pg.ConstrType_CONSTR_ATTR_IMMEDIATE:      "INITIALLY IMMEDIATE",
}

var deferrableKinds = []pg.ConstrType{pg.ConstrType_CONSTR_FOREIGN, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE}

// columnConstraints returns those of a column. The grammar lists DEFERRABLE and its like as constraints of their own,
// and this moves each into the one that it follows.
func columnConstraints(nodes []*pg.Node) (list []*pg.Constraint) {
	var last, ability, timing *pg.Constraint
	for _, node := range nodes {
		c := node.GetConstraint()
		refuse := func(format string, args ...any) {
			fail(pgerror.New(pgerror.SyntaxError, format, args...).At(c.Location))
		}
		switch clause, isClause := deferralClauses[c.Contype]; {
		case !isClause:
			list, last, ability, timing = append(list, c), c, nil, nil
			continue
		case !slices.Contains(deferrableKinds, last.GetContype()):
			refuse("misplaced %s clause", clause)
		case c.Contype == pg.ConstrType_CONSTR_ATTR_DEFERRABLE || c.Contype == pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE:
			if ability != nil {
				refuse("multiple DEFERRABLE/NOT DEFERRABLE clauses not allowed")
			}
			ability = c
		case timing != nil:
			refuse("multiple INITIALLY IMMEDIATE/DEFERRED clauses not allowed")
		default:
			timing = c
		}
		last.Initdeferred = timing.GetContype() == pg.ConstrType_CONSTR_ATTR_DEFERRED
		if last.Initdeferred && ability.GetContype() == pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE {
			refuse("constraint declared INITIALLY DEFERRED must be DEFERRABLE")
		}
		last.Deferrable = last.Initdeferred || ability.GetContype() == pg.ConstrType_CONSTR_ATTR_DEFERRABLE
	}
	return list
}

func (a *alteration) alterConstraint(c *pg.Constraint) {
	key := a.table.ForeignKeyNamed(c.Conname)
	if a.isFreeConstraint(c.Conname) {
		fail(undefinedConstraint(a.table, c.Conname))
	} else if key == nil {
		failWith(pgerror.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, c.Conname, a.table.Name)
	}
	key.Deferrable, key.InitiallyDeferred = c.Deferrable, c.Initdeferred
}

// checkDeferrableKeys holds the rows to those that are new, or whose columns have new values or types.
func (a *alteration) checkDeferrableKeys() {
	for _, ref := range a.table.DeferrableKeys() {
		if a.old.IndexWithOID(ref.Key.Index) == nil || a.recomputes(ref.Key.Columns) {
			key, count, err := a.Run(must(bind.Duplicates(a.Env(), ref)), true)
			if must(count, err) > 0 {
				fail(bind.DuplicateKey(a.Env(), ref, key, true))
			}
		}
	}
}

func (d *definer) setConstraints(n *pg.ConstraintsSetStmt) {
	if !d.InBlock() {
		d.Notice(pgerror.New(pgerror.NoActiveSQLTransaction, "SET CONSTRAINTS can only be used in transaction blocks").WithSeverity("WARNING"))
	}
	var keys []catalog.OID
	for _, node := range n.Constraints {
		name := d.nameOf(node.GetRangeVar())
		for _, table := range d.tablesWithConstraint(name) {
			if key := table.ForeignKeyNamed(name.Name); key != nil && key.Deferrable {
				keys = append(keys, key.OID)
			} else if index := table.IndexNamed(name.Name); index != nil && index.Deferrable {
				keys = append(keys, index.OID)
			} else if n.Deferred {
				failWith(pgerror.WrongObjectType, `constraint "%s" is not deferrable`, name.Name)
			}
		}
	}
	if keys != nil || n.Constraints == nil {
		check(d.SetConstraints(keys, n.Deferred))
	}
}

// tablesWithConstraint lists those that have a constraint of this name, in the first schema where any does.
func (d *definer) tablesWithConstraint(name catalog.Name) []*catalog.Relation {
	path := d.path()
	schemas := append([]string{catalog.TemporarySchemaName}, path.Search...)
	if check(path.CheckSchema(name)); name.Schema != "" {
		schemas = []string{name.Schema}
	}
	for _, schema := range schemas {
		tables := slices.DeleteFunc(path.Relations(path.SchemaOID(schema)), func(r *catalog.Relation) bool {
			_, found := constraintNamed(r, name.Name)
			return !found
		})
		if len(tables) > 0 {
			return tables
		}
	}
	panic(failure{pgerror.New(pgerror.UndefinedObject, `constraint "%s" does not exist`, name.Name)})
}

// requireChecked refuses to change a table whose rows have deferred checks waiting.
func (d *definer) requireChecked(r *catalog.Relation) {
	if r != nil && d.AwaitsChecks(r.OID) {
		failWith(pgerror.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, d.result.Tag, r.Name)
	}
}
