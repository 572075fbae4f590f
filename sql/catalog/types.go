package catalog

import (
	"slices"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/types"
)

// Type returns the built-in or user-defined type with this OID, or nil.
func (c *Catalog) Type(oid OID) *types.Type {
	if t := types.ByOID(oid); t != nil {
		return t
	}
	if t, ok := c.types.Load(oid); ok {
		return t.(*types.Type)
	}
	var t *types.Type
	switch object := c.Object(oid).(type) {
	case *Relation:
		if oid == object.RowType()+1 {
			return c.Type(oid - 1).Array
		} else if oid != object.RowType() {
			return nil
		}
		t = types.NewComposite(oid, oid+1, object.Name, c.Fields(object))
	case *Type:
		if oid != object.OID {
			return c.Type(object.OID).Array
		}
		t = c.build(object)
	default:
		return nil
	}
	built, _ := c.types.LoadOrStore(oid, t)
	return built.(*types.Type)
}

func (c *Catalog) build(t *Type) *types.Type {
	switch t.Kind {
	case EnumKind:
		return types.NewEnum(t.OID, t.OID+1, t.Name, c.labels(t))
	case DomainKind:
		return types.NewDomain(t.OID, t.OID+1, t.Name, c.Type(t.Base), t.Typmod)
	default:
		return types.NewRange(t.OID, t.OID+1, t.Name, c.Type(t.Base))
	}
}

// labels returns those of an enum, with the uncommitted ones marked.
func (c *Catalog) labels(t *Type) []types.EnumLabel {
	if c.committed == nil {
		return t.Labels
	}
	old, existed := c.committed.Object(t.OID).(*Type)
	if !existed || len(old.Labels) == len(t.Labels) {
		return t.Labels
	}
	labels := slices.Clone(t.Labels)
	for i, label := range labels {
		labels[i].Uncommitted = !slices.ContainsFunc(old.Labels, func(l types.EnumLabel) bool { return l.Position == label.Position })
	}
	return labels
}

// Fields returns the columns of a relation with their types.
func (c *Catalog) Fields(r *Relation) []types.Field {
	fields := make([]types.Field, len(r.Columns))
	for i, column := range r.Columns {
		fields[i] = types.Field{Name: column.Name, Type: c.Type(column.Type), Typmod: column.Typmod}
	}
	return fields
}

// IndexSchema is the layout of a secondary index's entries. Each holds the key of its row.
func IndexSchema(index *Index) *schema.Table {
	return &schema.Table{
		Columns: []schema.Column{{ID: 1, Name: "row", Type: vector.Type{Logical: vector.Binary}}},
		Index:   true, Contended: index.Unique,
	}
}

// TableSchema describes a table to the store.
func (c *Catalog) TableSchema(r *Relation) *schema.Table {
	s := &schema.Table{Columns: make([]schema.Column, len(r.Columns)), Key: []schema.ColumnID{schema.RowID}}
	for i, column := range r.Columns {
		s.Columns[i] = schema.Column{
			ID: column.ID, Name: column.Name, Type: c.Type(column.Type).Stored(column.Typmod), Missing: string(column.Missing),
		}
	}
	if primary := r.PrimaryKey(); primary != nil {
		s.Key, s.Contended = nil, true
		for _, part := range primary.Parts {
			if c.Type(r.Columns[r.ColumnWithID(part.Column)].Type).SortKey != nil {
				s.Key = nil // The store could not make such keys from the values.
				break
			}
			s.Key = append(s.Key, part.Column)
		}
	}
	return s
}
