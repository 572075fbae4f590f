package catalog

// Uniqueness describes a deferrable unique constraint as a reference from its columns to themselves, so that it can
// share the queries and the timing of foreign keys. Its key has the index's OID.
func Uniqueness(table *Relation, index *Index) Reference {
	key := &ForeignKey{
		OID: index.OID, Name: index.Name, Parent: table.OID, Index: index.OID,
		Deferrable: true, InitiallyDeferred: index.InitiallyDeferred,
	}
	for _, part := range index.Parts {
		key.Columns = append(key.Columns, part.Column)
	}
	key.ParentColumns = key.Columns
	return Reference{key, table, table}
}

// DeferrableKeys lists the Uniqueness of each deferrable unique constraint of r.
func (r *Relation) DeferrableKeys() (list []Reference) {
	for _, index := range r.Indexes {
		if index.Deferrable {
			list = append(list, Uniqueness(r, index))
		}
	}
	return list
}
