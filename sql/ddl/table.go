package ddl

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

func (d *definer) createTable(n *pg.CreateStmt) {
	switch {
	case n.Partspec != nil || n.Partbound != nil:
		unsupported("table partitioning")
	case n.InhRelations != nil:
		unsupported("table inheritance")
	case n.OfTypename != nil:
		unsupported("CREATE TABLE … OF")
	}
	a := d.newTable(&pg.IntoClause{
		Rel: n.Relation, Options: n.Options, OnCommit: n.Oncommit, AccessMethod: n.AccessMethod, TableSpaceName: n.Tablespacename,
	}, n.IfNotExists)
	if a == nil {
		return
	}
	for _, element := range n.TableElts {
		switch e := element.Node.(type) {
		case *pg.Node_ColumnDef:
			a.addColumn(e.ColumnDef)
		case *pg.Node_Constraint:
			a.addConstraint(e.Constraint, parse.Strings(e.Constraint.Keys))
		case *pg.Node_TableLikeClause:
			a.addLike(e.TableLikeClause)
		}
	}
	a.finish()
}

var onCommitActions = map[pg.OnCommitAction]catalog.OnCommit{
	pg.OnCommitAction_ONCOMMIT_PRESERVE_ROWS: catalog.PreserveRows,
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS:   catalog.DeleteRows,
	pg.OnCommitAction_ONCOMMIT_DROP:          catalog.Drop,
}

// newTable begins a table with no columns. It returns nil if the name is taken and may be.
func (d *definer) newTable(n *pg.IntoClause, mayExist bool) *alteration {
	r := d.newRelation(d.relationHome(n.Rel, n.Rel.Relpersistence), n.Rel.Relname, catalog.TableKind, mayExist)
	if r == nil {
		return nil
	}
	r.Hints = checkHints(n.Options, tableHints)
	checkTableMethod(n.AccessMethod)
	checkTablespace(n.TableSpaceName)
	var given bool
	if r.OnCommit, given = onCommitActions[n.OnCommit]; given && !r.Temporary {
		failWith(pgerror.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	d.result.Table, r.Unlogged = r.Name, n.Rel.Relpersistence == unlogged
	return d.create(r)
}

func (d *definer) selectInto(node *pg.Node) {
	first := node.GetSelectStmt()
	for first.Larg != nil {
		first = first.Larg
	}
	into := first.IntoClause
	first.IntoClause = nil
	defer func() { first.IntoClause = into }() // A prepared statement runs again.
	d.createTableAs(into, node, false)
}

func (d *definer) createTableAs(into *pg.IntoClause, node *pg.Node, mayExist bool) {
	query := settle(d, lock.AccessShare, func() (*plan.Query, []catalog.OID) {
		query := must(d.Plan(func(env *bind.Env) (*plan.Query, error) { return bind.Query(env, node, d.Params()) }))
		return query, resultObjects(d.catalog(), query.Result)
	})
	a := d.newTable(into, mayExist)
	if a == nil {
		return
	}
	if len(into.ColNames) > len(query.Result) {
		failWith(pgerror.SyntaxError, "too many column names were specified")
	}
	a.addResult(query.Result, parse.Strings(into.ColNames))
	if a.finish(); into.SkipData {
		return
	}
	_, rows, err := d.Run(must(bind.Fill(d.Env(), query, a.table)), false)
	d.result.Rows, d.result.Tag = must(rows, err), fmt.Sprintf("SELECT %d", rows)
}

// resultObjects is typeObjects for the columns of a query.
func resultObjects(c *catalog.Catalog, columns []plan.Column) (objects []catalog.OID) {
	for _, column := range columns {
		objects = append(objects, typeObjects(c, column.Type.OID)...)
	}
	return objects
}

// addResult adds the columns of a query, the first of them under other names.
func (a *alteration) addResult(columns []plan.Column, names []string) {
	for i, column := range columns {
		if i < len(names) {
			column.Name = names[i]
		}
		a.appendColumn(column.Name, types.Field{Type: column.Type, Typmod: column.Typmod}).Collation = column.Collation
	}
}

func (d *definer) truncate(n *pg.TruncateStmt) {
	var tables []catalog.OID
	for _, node := range n.Relations {
		tables = append(tables, d.open(node.GetRangeVar(), lock.AccessExclusive).require(catalog.TableKind).changeable().OID)
	}
	for _, oid := range d.withChildren(tables, reachOf(n.Behavior)) {
		r := d.catalog().Relation(oid)
		d.requireChecked(r)
		if d.empty(r); n.RestartSeqs {
			for _, sequence := range d.ownedSequences(r) {
				d.replaceSequence(sequence, sequence.Sequence, sequence.Sequence.Start, false)
			}
		}
	}
}

// empty gives a table new storage in place of its rows.
func (d *definer) empty(old *catalog.Relation) {
	r := old.Clone()
	d.renew(r)
	d.save(old, r)
	d.dropStorage(old, r)
}

// EndTransaction does to the tables of a temporary schema what their ON COMMIT says.
func EndTransaction(host Host, temporarySchema catalog.OID) error {
	return define(host, func(d *definer) {
		var dropped []part
		for _, r := range d.catalog().Relations(temporarySchema) {
			if r.OnCommit == catalog.Drop {
				dropped = append(dropped, whole(r.OID))
			} else if r.OnCommit == catalog.DeleteRows {
				d.requireChildrenEmptied(r)
				// Emptying changes the catalog, which costs every session its cached plans, so an empty table is left alone.
				if r = d.lockedRelation(r.OID, lock.AccessExclusive); r != nil && d.hasRows(r) {
					d.empty(r)
				}
			}
		}
		if dropped != nil {
			d.drop(dropped, silently)
		}
	})
}

func (d *definer) hasRows(r *catalog.Relation) bool {
	return d.execute(bind.Violations(d.Env(), r, &catalog.Source{SQL: "false"}, 0)) > 0
}
