package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

// unbuiltActions names, by a word in its constant, each action of ALTER TABLE that is not built.
var unbuiltActions = []struct{ word, feature string }{
	{"Rule", "enabling or disabling a rule"},
	{"RowSecurity", "row-level security"},
	{"Inherit", "table inheritance"},
	{"Partition", "table partitioning"},
	{"GenericOptions", "a foreign table"},
	{"Of", "a typed table"},
}

// openToAlter locks the relation of an ALTER. As in PostgreSQL, ALTER TABLE serves for all kinds but types.
func (d *definer) openToAlter(v *pg.RangeVar, objectType pg.ObjectType, mode lock.Mode, missingOK bool) (entry, bool) {
	kind, built := relationKinds[objectType]
	if !built {
		unsupported("%s", d.result.Tag)
	}
	e, found := d.openIfExists(v, mode, missingOK)
	if found && kind != catalog.TableKind {
		e.require(kind)
	} else if found && e.Kind == catalog.CompositeKind {
		fail(pgerror.New(pgerror.WrongObjectType, `"%s" is a composite type`, e.Name).WithHint("Use ALTER TYPE instead."))
	}
	return e.changeable(), found
}

// alterMode is the lock that a list of actions needs.
func alterMode(actions []*pg.Node) lock.Mode {
	mode := lock.ShareUpdateExclusive
	for _, node := range actions {
		switch action := node.GetAlterTableCmd(); action.Subtype {
		case pg.AlterTableType_AT_AddConstraint:
			if action.Def.GetConstraint().Contype != pg.ConstrType_CONSTR_FOREIGN {
				return lock.AccessExclusive
			}
			mode = lock.ShareRowExclusive
		case pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions,
			pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions, pg.AlterTableType_AT_ValidateConstraint:
		default:
			return lock.AccessExclusive
		}
	}
	return mode
}

func (d *definer) alterTable(n *pg.AlterTableStmt) {
	e, found := d.openToAlter(n.Relation, n.Objtype, alterMode(n.Cmds), n.MissingOk)
	if !found {
		return
	} else if e.Kind == catalog.ViewKind {
		d.lockedRelation(e.OID, lock.AccessExclusive) // A view's options are not mere hints.
	}
	d.requireChecked(e.Relation)
	// Drops come first and one by one, since each may reach other objects.
	var rest, lateDrops []*pg.AlterTableCmd
	for _, node := range n.Cmds {
		action := node.GetAlterTableCmd()
		if requireApplicable(action, e); d.dropsInputOf(n.Cmds, e.Relation, action) {
			lateDrops = append(lateDrops, action)
		} else if !d.dropPart(d.catalog().Relation(e.OID), action) {
			rest = append(rest, action)
		}
	}
	if rest == nil {
		return
	}
	a := d.alter(d.catalog().Relation(e.OID))
	for _, action := range rest {
		a.schedule(action, e)
	}
	a.finish()
	for _, action := range lateDrops {
		d.dropPart(d.catalog().Relation(e.OID), action)
	}
}

// dropsInputOf reports whether an action drops a column that the USING of another still has to read.
func (d *definer) dropsInputOf(actions []*pg.Node, r *catalog.Relation, drop *pg.AlterTableCmd) bool {
	i := r.ColumnNamed(drop.Name)
	return drop.Subtype == pg.AlterTableType_AT_DropColumn && i >= 0 && slices.ContainsFunc(actions, func(node *pg.Node) bool {
		action := node.GetAlterTableCmd()
		using := action.Def.GetColumnDef().GetRawDefault()
		return action.Subtype == pg.AlterTableType_AT_AlterColumnType && using != nil &&
			d.store(using, bind.Use{Clause: "transform expression", Table: r}).Uses(r.OID, r.Columns[i].ID)
	})
}

func requireApplicable(action *pg.AlterTableCmd, e entry) {
	applies := e.kind() == catalog.TableKind
	switch action.Subtype {
	case pg.AlterTableType_AT_ChangeOwner:
		applies = true
	case pg.AlterTableType_AT_AddColumn, pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_AlterColumnType:
		applies = applies || e.kind() == catalog.CompositeKind
	case pg.AlterTableType_AT_ColumnDefault:
		applies = applies || e.kind() == catalog.ViewKind
	case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
		applies = e.kind() != catalog.SequenceKind
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged:
		applies = applies || e.kind() == catalog.SequenceKind
	case pg.AlterTableType_AT_SetTableSpace, pg.AlterTableType_AT_SetStatistics:
		applies = applies || e.kind() == catalog.IndexKind
	}
	if e.index != nil && action.Subtype == pg.AlterTableType_AT_SetStatistics && action.Num > 0 {
		checkStatisticsTarget(e.index, int(action.Num))
	} else if !applies {
		failWith(pgerror.WrongObjectType, `this ALTER action cannot be performed on %s "%s"`, e.kind(), e.name())
	}
}

// dropPart runs an action if it is one that drops something, and reports whether it was.
func (d *definer) dropPart(r *catalog.Relation, action *pg.AlterTableCmd) bool {
	var target part
	var missing *pgerror.Error
	switch name := action.Name; action.Subtype {
	case pg.AlterTableType_AT_DropColumn:
		if i := r.ColumnNamed(name); i >= 0 {
			target = columnOf(r.OID, r.Columns[i].ID)
		} else if missing = undefinedColumn(r, name); isSystemColumn(r, name) {
			failWith(pgerror.FeatureNotSupported, `cannot drop system column "%s"`, name)
		}
	case pg.AlterTableType_AT_DropConstraint:
		var found bool
		if target, found = constraintNamed(r, name); !found {
			missing = undefinedConstraint(r, name)
		} else if key := r.ForeignKeyNamed(name); key != nil {
			d.requireChecked(d.catalog().Relation(key.Parent))
		}
	case pg.AlterTableType_AT_DropIdentity:
		d.alter(r).dropIdentity(name, action.MissingOk)
		return true
	default:
		return false
	}
	if missing != nil {
		d.failOrSkip(action.MissingOk, missing)
	} else {
		d.drop([]part{target}, reachOf(action.Behavior))
	}
	return true
}

// schedule gives an action its place among the steps.
func (a *alteration) schedule(action *pg.AlterTableCmd, e entry) {
	kind := e.kind()
	switch options := action.Def.GetList().GetItems(); {
	case kind == catalog.ViewKind && action.Subtype == pg.AlterTableType_AT_SetRelOptions:
		a.at(lastPass, func() { a.setViewOptions(parse.Options(options)) })
		return
	case kind == catalog.ViewKind && action.Subtype == pg.AlterTableType_AT_ResetRelOptions:
		a.at(lastPass, func() { a.resetViewOptions(parse.Options(options)) })
		return
	}
	onColumn := func(p pass, step func(*catalog.Column)) { a.at(p, func() { step(a.column(action.Name)) }) }
	switch def := action.Def; action.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		a.at(columnPass, func() {
			if name := def.GetColumnDef().Colname; a.table.ColumnNamed(name) >= 0 {
				a.failOrSkip(action.MissingOk, duplicateColumn(a.table, name))
			} else {
				a.addColumn(def.GetColumnDef())
			}
		})
	case pg.AlterTableType_AT_AlterColumnType:
		onColumn(retypePass, func(c *catalog.Column) { a.retype(c, def.GetColumnDef()) })
	case pg.AlterTableType_AT_ColumnDefault:
		when := lastPass
		if def == nil {
			when = loosenPass
		}
		onColumn(when, func(c *catalog.Column) { a.changeDefault(c, def) })
	case pg.AlterTableType_AT_SetNotNull:
		onColumn(checkPass, func(c *catalog.Column) { c.NotNull = true })
	case pg.AlterTableType_AT_DropNotNull:
		onColumn(loosenPass, a.dropNotNull)
	case pg.AlterTableType_AT_SetExpression:
		onColumn(defaultPass, func(c *catalog.Column) { a.changeGeneration(c, def) })
	case pg.AlterTableType_AT_DropExpression:
		onColumn(loosenPass, func(c *catalog.Column) { a.dropGeneration(c, action.MissingOk) })
	case pg.AlterTableType_AT_AddIdentity:
		onColumn(lastPass, func(c *catalog.Column) { a.makeIdentity(c, def.GetConstraint()) })
	case pg.AlterTableType_AT_SetIdentity:
		onColumn(lastPass, func(c *catalog.Column) { a.changeIdentity(c, def.GetList().Items) })
	case pg.AlterTableType_AT_AddConstraint:
		a.addConstraint(def.GetConstraint(), parse.Strings(def.GetConstraint().Keys))
	case pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster:
		a.at(lastPass, func() { a.clusterOn(action.Name) })
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged:
		if a.table.Unlogged = action.Subtype == pg.AlterTableType_AT_SetUnLogged; a.table.Temporary {
			failWith(pgerror.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, a.table.Name)
		}
	case pg.AlterTableType_AT_ReplicaIdentity:
		a.at(lastPass, func() { a.setReplicaIdentity(def.GetReplicaIdentityStmt()) })
	case pg.AlterTableType_AT_AlterConstraint:
		a.at(lastPass, func() { a.alterConstraint(def.GetConstraint()) })
	case pg.AlterTableType_AT_ValidateConstraint:
		a.at(lastPass, func() { a.validateConstraint(action.Name) })
	default:
		a.at(lastPass, func() { a.checkHint(action, e) })
	}
}

// checkHint checks an action that changes nothing here but what is listed.
func (a *alteration) checkHint(action *pg.AlterTableCmd, e entry) {
	switch kind := e.kind(); action.Subtype {
	case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
		hints, known := &a.table.Hints, map[catalog.RelationKind][]string{catalog.TableKind: tableHints, catalog.IndexKind: indexHints}
		if kind == catalog.IndexKind {
			hints = &a.table.IndexNamed(e.index.Name).Hints
		}
		options := action.Def.GetList().Items
		if *hints = withoutHints(*hints, parse.Options(options)); action.Subtype == pg.AlterTableType_AT_SetRelOptions {
			*hints = append(*hints, checkHints(options, known[kind])...)
		}
	case pg.AlterTableType_AT_SetOptions:
		a.column(action.Name)
		checkHints(action.Def.GetList().Items, columnHints)
	case pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_ResetOptions, pg.AlterTableType_AT_SetStorage, pg.AlterTableType_AT_SetCompression:
		if kind == catalog.TableKind {
			a.column(action.Name)
		}
	case pg.AlterTableType_AT_SetTableSpace:
		checkTablespace(action.Name)
	case pg.AlterTableType_AT_SetAccessMethod:
		checkTableMethod(action.Name)
	case pg.AlterTableType_AT_EnableTrig, pg.AlterTableType_AT_EnableAlwaysTrig, pg.AlterTableType_AT_EnableReplicaTrig,
		pg.AlterTableType_AT_DisableTrig:
		failWith(pgerror.UndefinedObject, `trigger "%s" for table "%s" does not exist`, action.Name, a.table.Name)
	case pg.AlterTableType_AT_DisableTrigAll:
		if a.hasKeyTriggers() {
			unsupported("disabling the checks of foreign or deferrable keys")
		}
	case pg.AlterTableType_AT_EnableTrigAll, pg.AlterTableType_AT_EnableTrigUser, pg.AlterTableType_AT_DisableTrigUser,
		pg.AlterTableType_AT_DisableRowSecurity, pg.AlterTableType_AT_NoForceRowSecurity:
		// Every table is already as these would leave it.
	case pg.AlterTableType_AT_ChangeOwner, pg.AlterTableType_AT_DropOids:
	default:
		for _, unbuilt := range unbuiltActions {
			if strings.Contains(action.Subtype.String(), unbuilt.word) {
				unsupported("%s", unbuilt.feature)
			}
		}
		unsupported("this form of %s", a.result.Tag)
	}
}

// hasKeyTriggers reports whether the table has a constraint that PostgreSQL enforces by triggers.
func (a *alteration) hasKeyTriggers() bool {
	return len(a.table.ForeignKeys) > 0 || len(a.catalog().ReferencesTo(a.table)) > 0 ||
		slices.ContainsFunc(a.table.Indexes, func(index *catalog.Index) bool { return index.Deferrable })
}
