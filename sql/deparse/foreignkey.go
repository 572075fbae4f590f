package deparse

import (
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
)

// ForeignKey prints a FOREIGN KEY constraint.
func (s Style) ForeignKey(ref catalog.Reference) string {
	list := func(table *catalog.Relation, ids []schema.ColumnID) string {
		return "(" + commas(ids, func(id schema.ColumnID) string { return columnName(table, id) }) + ")"
	}
	key := ref.Key
	parent, _ := s.RelationName(key.Parent)
	return "FOREIGN KEY " + list(ref.Child, key.Columns) + " REFERENCES " + parent + list(ref.Parent, key.ParentColumns) +
		only(key.MatchFull, " MATCH FULL") +
		only(key.OnUpdate != catalog.NoAction, " ON UPDATE "+key.OnUpdate.String()) +
		only(key.OnDelete != catalog.NoAction, " ON DELETE "+key.OnDelete.String()) +
		only(key.DeleteSets != nil, " "+list(ref.Child, key.DeleteSets)) +
		deferral(key.Deferrable, key.InitiallyDeferred) + only(key.NotValid, " NOT VALID")
}
