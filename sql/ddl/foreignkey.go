package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

// addForeignKey adds a foreign key. The columns are those of a column constraint.
func (a *alteration) addForeignKey(c *pg.Constraint, columns []string) {
	if c.FkAttrs != nil {
		columns = parse.Strings(c.FkAttrs)
	}
	key := catalog.ForeignKey{
		OID: a.NewOIDs(1), Name: c.Conname, MatchFull: c.FkMatchtype == "f",
		OnDelete: catalog.KeyAction(c.FkDelAction[0]), OnUpdate: catalog.KeyAction(c.FkUpdAction[0]),
		Deferrable: c.Deferrable, InitiallyDeferred: c.Initdeferred, NotValid: c.SkipValidation && a.old != nil,
	}
	if key.Name == "" {
		key.Name = chooseName(a.table.Name, strings.Join(columns, "_"), "fkey", a.isFreeInSchema)
	}
	a.requireFreeConstraint(key.Name)
	parent := a.openParent(c.Pktable)
	key.Parent, key.Columns = parent.OID, keyColumns(a.table, columns)
	for _, id := range keyColumns(a.table, parse.Strings(c.FkDelSetCols)) {
		if !slices.Contains(key.Columns, id) {
			failWith(pgerror.InvalidColumnReference, `column "%s" referenced in ON DELETE SET action must be part of foreign key`,
				a.table.Columns[a.table.ColumnWithID(id)].Name)
		} else if !slices.Contains(key.DeleteSets, id) {
			key.DeleteSets = append(key.DeleteSets, id)
		}
	}
	key.Index, key.ParentColumns = referencedKey(parent, keyColumns(parent, parse.Strings(c.PkAttrs)))
	requireSettable(a.table, &key)
	if len(key.Columns) != len(key.ParentColumns) {
		failWith(pgerror.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	a.requireComparable(catalog.Reference{Key: &key, Child: a.table, Parent: parent})
	a.table.ForeignKeys = append(a.table.ForeignKeys, key)
}

// isFreeInSchema reports whether no constraint of the table or its neighbours has a name, so that it alone identifies one.
func (a *alteration) isFreeInSchema(name string) bool {
	return a.isFreeConstraint(name) && !slices.ContainsFunc(a.catalog().Constrained(a.table.Parent, name), func(table catalog.Object) bool {
		return table.Head().OID != a.table.OID
	})
}

// openParent keeps writers out of the table that a new foreign key refers to.
func (a *alteration) openParent(v *pg.RangeVar) *catalog.Relation {
	a.publish()
	switch e := a.open(v, lock.ShareRowExclusive); {
	case e.index != nil:
		failWith(pgerror.WrongObjectType, `cannot open relation "%s"`, e.name())
	case e.changeable().Kind != catalog.TableKind:
		failWith(pgerror.WrongObjectType, `referenced relation "%s" is not a table`, e.Name)
	case e.Temporary && !a.table.Temporary:
		failWith(pgerror.InvalidTableDefinition, "constraints on permanent tables may reference only permanent tables")
	case a.table.Temporary && e.Parent != a.table.Parent:
		failWith(pgerror.InvalidTableDefinition, "constraints on temporary tables may reference only temporary tables")
	case e.OID != a.table.OID:
		return e.Relation
	}
	return a.table
}

func keyColumns(r *catalog.Relation, names []string) (ids []schema.ColumnID) {
	for _, name := range names {
		at := r.ColumnNamed(name)
		if isSystemColumn(r, name) {
			failWith(pgerror.FeatureNotSupported, "system columns cannot be used in foreign keys")
		} else if at < 0 {
			failWith(pgerror.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, name)
		}
		ids = append(ids, r.Columns[at].ID)
	}
	return ids
}

// referencedKey finds the unique index over some columns or, given none, the primary key and its columns.
func referencedKey(parent *catalog.Relation, columns []schema.ColumnID) (index catalog.OID, _ []schema.ColumnID) {
	columnsOf := func(index *catalog.Index) (ids []schema.ColumnID) {
		for _, p := range index.Parts {
			ids = append(ids, p.Column)
		}
		return ids
	}
	if primary := declaredPrimaryKey(parent); columns == nil && primary != nil {
		if primary.Deferrable {
			failWith(pgerror.ObjectNotInPrerequisiteState, `cannot use a deferrable primary key for referenced table "%s"`, parent.Name)
		}
		return primary.OID, columnsOf(primary)
	} else if columns == nil {
		failWith(pgerror.UndefinedObject, `there is no primary key for referenced table "%s"`, parent.Name)
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(columns)))
	if len(sorted) < len(columns) {
		failWith(pgerror.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	}
	var deferrable bool
	for _, other := range parent.Indexes {
		fits := other.IsKey() && other.Predicate == nil && slices.Equal(slices.Sorted(slices.Values(columnsOf(other))), sorted)
		if fits && other.Deferrable {
			deferrable = true
		} else if fits && (index == 0 || other.OID < index) {
			index = other.OID
		}
	}
	if index == 0 && deferrable {
		failWith(pgerror.ObjectNotInPrerequisiteState, `cannot use a deferrable unique constraint for referenced table "%s"`, parent.Name)
	} else if index == 0 {
		failWith(pgerror.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, parent.Name)
	}
	return index, columns
}

// requireSettable refuses an action that would assign to a generated column.
func requireSettable(child *catalog.Relation, key *catalog.ForeignKey) {
	if !slices.ContainsFunc(key.Columns, func(id schema.ColumnID) bool { return child.Columns[child.ColumnWithID(id)].Generated }) {
		return
	}
	const refusal = "invalid %s action for foreign key constraint containing generated column"
	if key.OnUpdate != catalog.NoAction && key.OnUpdate != catalog.Restrict {
		failWith(pgerror.SyntaxError, refusal, "ON UPDATE")
	} else if key.OnDelete == catalog.SetNull || key.OnDelete == catalog.SetDefault {
		failWith(pgerror.SyntaxError, refusal, "ON DELETE")
	}
}

func (d *definer) requireComparable(ref catalog.Reference) {
	parents := bind.KeyTypes(d.Env(), ref, bind.Parent)
	for i, child := range bind.KeyTypes(d.Env(), ref, bind.Child) {
		if !must(bind.CanReference(d.Env(), child, parents[i])) {
			fail(pgerror.New(pgerror.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, ref.Key.Name).WithDetail(
				`Key columns "%s" of the referencing table and "%s" of the referenced table are of incompatible types: %s and %s.`,
				ref.Child.ColumnNames(ref.Key.Columns)[i], ref.Parent.ColumnNames(ref.Key.ParentColumns)[i], child, parents[i]))
		}
	}
}

// checkForeignKeys holds the rows to the foreign keys that are new, and to those whose columns have new values or types.
func (a *alteration) checkForeignKeys() {
	for _, ref := range a.catalog().ReferencesFrom(a.table) {
		if was := a.old.ForeignKeyWithOID(ref.Key.OID); was != nil && a.recomputes(ref.Key.Columns) {
			a.validateForeignKey(ref.Key.OID, ref.Parent.OID, lock.AccessExclusive)
		} else if was == nil || was.NotValid && !ref.Key.NotValid {
			a.validateForeignKey(ref.Key.OID, ref.Parent.OID, lock.RowShare)
		}
	}
	for _, ref := range a.catalog().ReferencesTo(a.table) {
		if a.recomputes(ref.Key.ParentColumns) {
			a.validateForeignKey(ref.Key.OID, ref.Child.OID, lock.AccessExclusive)
		}
	}
}

// recomputes reports whether any of some columns may not be what it was.
func (a *alteration) recomputes(columns []schema.ColumnID) bool {
	return slices.ContainsFunc(columns, func(id schema.ColumnID) bool {
		from, to := a.old.ColumnWithID(id), a.table.ColumnWithID(id)
		if from < 0 || to < 0 {
			return false // The foreign key comes or goes with the column.
		}
		was, is := a.old.Columns[from], a.table.Columns[to]
		return was.Type != is.Type || a.rewrite && (was.Typmod != is.Typmod || is.Generated || a.using[id] != nil)
	})
}

// validateForeignKey checks a foreign key of which one table is locked, once it has locked the other.
func (d *definer) validateForeignKey(key, other catalog.OID, mode lock.Mode) {
	d.lockedRelation(other, mode)
	ref, _ := d.catalog().Reference(key)
	if d.requireComparable(ref); ref.Key.NotValid {
		return
	}
	orphan, count, err := d.Run(must(bind.Orphans(d.Env(), ref)), true)
	if must(count, err) > 0 {
		fail(bind.MissingParent(d.Env(), ref, orphan))
	}
}

func foreignKeyOf(table catalog.OID, key *catalog.ForeignKey) part {
	return part{table, foreignKeyPart, uint32(key.OID)}
}

func (g *graph) addForeignKeys(r *catalog.Relation) {
	for _, key := range r.ForeignKeys {
		p := foreignKeyOf(r.OID, &key)
		g.add(p, whole(key.Parent), false)
		g.add(p, part{key.Parent, indexPart, uint32(key.Index)}, false)
		for i, id := range key.Columns {
			g.add(p, columnOf(r.OID, id), true)
			g.add(p, columnOf(key.Parent, key.ParentColumns[i]), false)
		}
	}
}

// parents lists the tables that lose a foreign key which points at them. Their writers count on it.
func (m *demolition) parents(c *catalog.Catalog) (tables []catalog.OID) {
	for _, oid := range m.objects {
		if r := c.Relation(oid); r != nil {
			for _, key := range r.ForeignKeys {
				if m.takes(foreignKeyOf(oid, &key)) {
					tables = append(tables, key.Parent)
				}
			}
		}
	}
	return tables
}

// withChildren locks and adds the tables that must be emptied with some others. Without CASCADE, there may be none.
func (d *definer) withChildren(tables []catalog.OID, reach reach) []catalog.OID {
	for i := 0; i < len(tables); i++ {
		for _, ref := range d.catalog().ReferencesTo(d.catalog().Relation(tables[i])) {
			if slices.Contains(tables, ref.Child.OID) {
				continue
			} else if reach == restrict {
				fail(pgerror.New(pgerror.FeatureNotSupported, "cannot truncate a table referenced in a foreign key constraint").
					WithDetail(`Table "%s" references "%s".`, ref.Child.Name, ref.Parent.Name).
					WithHint(`Truncate table "%s" at the same time, or use TRUNCATE ... CASCADE.`, ref.Child.Name))
			}
			tables = append(tables, d.lockedRelation(ref.Child.OID, lock.AccessExclusive).OID)
			d.Notice(pgerror.Notice(pgerror.SuccessfulCompletion, `truncate cascades to table "%s"`, ref.Child.Name))
		}
	}
	return tables
}

// requireChildrenEmptied refuses to empty a table at commit while its children keep their rows.
func (d *definer) requireChildrenEmptied(r *catalog.Relation) {
	for _, ref := range d.catalog().ReferencesTo(r) {
		if ref.Child.OnCommit != catalog.DeleteRows {
			fail(pgerror.New(pgerror.FeatureNotSupported, "unsupported ON COMMIT and foreign key combination").
				WithDetail(`Table "%s" references "%s", but they do not have the same ON COMMIT setting.`, ref.Child.Name, r.Name))
		}
	}
}
