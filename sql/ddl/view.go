package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

func (d *definer) createView(n *pg.ViewStmt) {
	query, v := n.Query.GetSelectStmt(), n.View
	switch {
	case parse.Into(query) != nil:
		failWith(pgerror.FeatureNotSupported, "views must not contain SELECT INTO")
	case v.Relpersistence == unlogged:
		failWith(pgerror.SyntaxError, "views cannot be unlogged because they do not have storage")
	}
	var columns []plan.Column
	source := settle(d, lock.AccessShare, func() (source *catalog.Source, _ []catalog.OID) {
		var err error
		source, columns, err = bind.StoreView(d.Env(), query)
		return source, append(sourceObjects(d.catalog(), must(source, err)), resultObjects(d.catalog(), columns)...)
	})
	if len(n.Aliases) > len(columns) {
		failWith(pgerror.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	for i, alias := range parse.Strings(n.Aliases) {
		columns[i].Name = alias
	}
	a := d.viewToDefine(d.viewHome(v, source), v.Relname, n.Replace)
	a.requirePrefixOf(columns)
	a.addResult(columns[len(a.table.Columns):], nil)
	a.table.View, a.table.CheckOption, a.table.Hints = source, checkOptions[n.WithCheckOption], nil
	a.setViewOptions(parse.Options(n.Options))
	a.finish()
}

// viewHome returns the schema of a view, which cannot outlast what it reads.
func (d *definer) viewHome(v *pg.RangeVar, source *catalog.Source) *catalog.Schema {
	for _, oid := range source.Relations {
		if r := d.catalog().Relation(oid); r != nil && r.Temporary && v.Relpersistence != temporary {
			d.Notice(pgerror.Notice(pgerror.SuccessfulCompletion, `view "%s" will be a temporary view`, v.Relname))
			return d.relationHome(v, temporary)
		}
	}
	return d.relationHome(v, v.Relpersistence)
}

func (d *definer) viewToDefine(home *catalog.Schema, name string, replace bool) *alteration {
	if replace && !d.claim(home.OID, catalog.Relations, name) {
		if e := d.find(catalog.Name{Schema: home.Name, Name: name}, lock.AccessExclusive); e.Relation != nil {
			return d.alter(e.require(catalog.ViewKind).Relation)
		}
	}
	return d.create(d.newRelation(home, name, catalog.ViewKind, false))
}

// requirePrefixOf checks that the new query of a view keeps the columns that others may rely on.
func (a *alteration) requirePrefixOf(columns []plan.Column) {
	if len(columns) < len(a.table.Columns) {
		failWith(pgerror.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, old := range a.catalog().Fields(a.table) {
		if c := columns[i]; c.Name != old.Name {
			fail(pgerror.New(pgerror.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, old.Name, c.Name).
				WithHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead."))
		} else if !types.Same(c.Type, old.Type) || c.Typmod != old.Typmod {
			failWith(pgerror.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`,
				old.Name, old.Type.NameWith(old.Typmod), c.Type.NameWith(c.Typmod))
		}
	}
}
