package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// This file has the actions that single out an index for PostgreSQL's maintenance or replication. They are checked and
// recorded, so that a schema survives a dump, and change nothing else.

func (a *alteration) ownIndex(name string) *catalog.Index {
	index := a.table.IndexNamed(name)
	if index == nil && a.catalog().Named(a.table.Parent, catalog.Relations, name) != nil {
		failWith(pgerror.WrongObjectType, `"%s" is not an index for table "%s"`, name, a.table.Name)
	} else if index == nil {
		failWith(pgerror.UndefinedObject, `index "%s" for table "%s" does not exist`, name, a.table.Name)
	}
	return index
}

// clusterOn marks an index or, given no name, none.
func (a *alteration) clusterOn(name string) {
	if name != "" && a.ownIndex(name).Predicate != nil {
		failWith(pgerror.FeatureNotSupported, `cannot cluster on partial index "%s"`, name)
	}
	for _, index := range a.table.Indexes {
		index.Clustered = index.Name == name
	}
}

func (a *alteration) setReplicaIdentity(n *pg.ReplicaIdentityStmt) {
	if n.Name != "" {
		switch index := a.ownIndex(n.Name); {
		case index.Deferrable:
			failWith(pgerror.FeatureNotSupported, `cannot use non-immediate index "%s" as replica identity`, n.Name)
		case !index.Unique:
			failWith(pgerror.WrongObjectType, `cannot use non-unique index "%s" as replica identity`, n.Name)
		case index.Predicate != nil || slices.ContainsFunc(index.Parts, func(p catalog.IndexPart) bool { return p.Expr != nil }):
			failWith(pgerror.FeatureNotSupported, `cannot use partial or expression index "%s" as replica identity`, n.Name)
		case slices.ContainsFunc(index.Parts, func(p catalog.IndexPart) bool { return !a.table.Columns[a.table.ColumnWithID(p.Column)].NotNull }):
			failWith(pgerror.WrongObjectType, `index "%s" cannot be used as replica identity because a column is nullable`, n.Name)
		}
	}
	a.table.ReplicaIdentity = n.IdentityType[0]
	for _, index := range a.table.Indexes {
		index.IdentifiesReplicas = index.Name == n.Name
	}
}

// checkStatisticsTarget checks the column of an ALTER INDEX … SET STATISTICS, which only an expression has.
func checkStatisticsTarget(index *catalog.Index, number int) {
	switch {
	case number > len(index.Parts)+len(index.Include):
		failWith(pgerror.UndefinedColumn, `column number %d of relation "%s" does not exist`, number, index.Name)
	case number > len(index.Parts) || index.Parts[number-1].Expr == nil:
		failWith(pgerror.FeatureNotSupported, `cannot alter statistics on non-expression column %d of index "%s"`, number, index.Name)
	}
}
