package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// The options of LIKE that copy something that is kept here.
const (
	likeComments = 1 << iota
	_
	likeConstraints
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
)

// A likeness copies definitions from one relation to another.
type likeness struct {
	from, to catalog.OID
	columns  map[schema.ColumnID]schema.ColumnID
	comments bool
}

func (a *alteration) addLike(n *pg.TableLikeClause) {
	from := a.open(n.Relation, lock.AccessShare)
	if kind := from.kind(); kind == catalog.IndexKind || kind == catalog.SequenceKind {
		failWith(pgerror.WrongObjectType, `relation "%s" is invalid in LIKE clause`, from.name())
	}
	including := func(option uint32) bool { return n.Options&option != 0 }
	l := likeness{from.OID, a.table.OID, map[schema.ColumnID]schema.ColumnID{}, including(likeComments)}
	for i, field := range a.catalog().Fields(from.Relation) {
		l.columns[from.Columns[i].ID] = a.appendColumn(field.Name, field).ID
	}
	for _, original := range from.Columns {
		column := a.column(original.Name)
		column.NotNull, column.Collation, column.Comment = original.NotNull, original.Collation, l.comment(original.Comment)
		switch {
		case original.Identity != 0:
			if including(likeIdentity) {
				options := *a.identitySequence(from.Relation, &original).Sequence
				column.Identity = original.Identity
				a.at(defaultPass, func() { a.addSequence(a.column(original.Name), "", &options) })
			}
		case original.Generated && including(likeGenerated), !original.Generated && including(likeDefaults):
			column.Default, column.Generated = l.source(original.Default), original.Generated
		}
	}
	for _, c := range from.Checks {
		if including(likeConstraints) {
			a.requireFreeConstraint(c.Name)
			a.table.Checks = append(a.table.Checks, catalog.Check{OID: a.NewOIDs(1), Name: c.Name, Expr: l.source(c.Expr), Comment: l.comment(c.Comment)})
		}
	}
	for _, index := range from.Indexes {
		if including(likeIndexes) {
			a.at(indexPass, func() { a.addIndex(l.index(*index)) })
		}
	}
}

func (l likeness) comment(original string) string {
	if l.comments {
		return original
	}
	return ""
}

func (l likeness) source(original *catalog.Source) *catalog.Source {
	if original == nil || original.Columns == nil {
		return original
	}
	s := *original
	var columns []catalog.SourceColumn
	for _, column := range original.Columns[l.from] {
		if id, kept := l.columns[column.ID]; kept {
			column.ID = id
			columns = append(columns, column)
		}
	}
	s.Columns = map[catalog.OID][]catalog.SourceColumn{l.to: columns}
	return &s
}

func (l likeness) index(index catalog.Index) *catalog.Index {
	index.Name, index.Predicate = "", l.source(index.Predicate)
	index.Clustered, index.IdentifiesReplicas = false, false
	index.Comment, index.ConstraintComment = l.comment(index.Comment), ""
	index.Parts, index.Include = slices.Clone(index.Parts), slices.Clone(index.Include)
	for i, p := range index.Parts {
		index.Parts[i].Column, index.Parts[i].Expr = l.columns[p.Column], l.source(p.Expr)
	}
	for i, id := range index.Include {
		index.Include[i] = l.columns[id]
	}
	return &index
}
