package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/tarn/tarn/kv"
)

// This file finds objects by what they hold, so that a change to one does not have to look at all the others.

const (
	// dependents files each relation and type under every OID that it mentions, other than its schema's.
	dependents Namespace = 'm'
	// constraints files each table under its schema, once for each of its constraints.
	constraints Namespace = 'c'
)

// mentions lists the OIDs of stored things in an object's definition.
func mentions(object Object) (oids []OID) {
	var sources []*Source
	var checks []Check
	switch o := object.(type) {
	case *Type:
		oids, sources, checks = append(oids, o.Base), append(sources, o.Default), o.Checks
	case *Relation:
		sources, checks = append(sources, o.View), o.Checks
		if o.Sequence != nil {
			oids = append(oids, o.Sequence.Owner)
		}
		for _, column := range o.Columns {
			oids, sources = append(oids, column.Type), append(sources, column.Default)
		}
		for _, key := range o.ForeignKeys {
			oids = append(oids, key.Parent)
		}
		for _, index := range o.Indexes {
			sources = append(sources, index.Predicate)
			for _, part := range index.Parts {
				sources = append(sources, part.Expr)
			}
		}
	}
	for _, check := range checks {
		sources = append(sources, check.Expr)
	}
	for _, s := range sources {
		if s != nil {
			oids = slices.AppendSeq(append(oids, s.Named()...), maps.Keys(s.Columns))
		}
	}
	slices.Sort(oids)
	return slices.DeleteFunc(slices.Compact(oids), func(oid OID) bool { return oid < kv.FirstID || oid == object.Head().OID })
}

// Named lists what the names in a Source stand for.
func (s *Source) Named() (oids []OID) {
	for _, names := range []map[string]OID{s.Relations, s.Types, s.Extensions} {
		oids = slices.AppendSeq(oids, maps.Values(names))
	}
	return oids
}

// reverseEntries visits the names under which this file finds an object.
func reverseEntries(object Object, name func(nameEntry)) {
	h := object.Head()
	self := referrerName(h.OID)
	for _, oid := range mentions(object) {
		name(nameEntry{oid, dependents, self, object})
	}
	r, isRelation := object.(*Relation)
	if !isRelation {
		return
	}
	constraint := func(its string) { name(nameEntry{h.Parent, constraints, its + "\x00" + self, object}) }
	for _, check := range r.Checks {
		constraint(check.Name)
	}
	for _, key := range r.ForeignKeys {
		constraint(key.Name)
	}
	for _, index := range r.Indexes {
		if index.Constraint {
			constraint(index.Name)
		}
	}
}

// filed lists the objects whose names in a namespace start with a prefix.
func (c *Catalog) filed(parent OID, space Namespace, prefix string) (list []Object) {
	c.names.Ascend(nameEntry{parent: parent, space: space, name: prefix}, func(e nameEntry) bool {
		within := e.parent == parent && e.space == space && strings.HasPrefix(e.name, prefix)
		if within {
			list = append(list, e.object)
		}
		return within
	})
	return list
}

// Dependents lists, perhaps more than once, the objects that are in an object or that mention it or a part of it.
func (c *Catalog) Dependents(object Object) (list []Object) {
	if s, isSchema := object.(*Schema); isSchema {
		return slices.Concat(c.filed(s.OID, Relations, ""), c.filed(s.OID, Types, ""), c.filed(s.Parent, Extensions, ""))
	}
	entries(object, func(e objectEntry) { list = append(list, c.filed(e.oid, dependents, "")...) }, func(nameEntry) {})
	return list
}

// OwnedSequences lists those that go with a table.
func (c *Catalog) OwnedSequences(table OID) (list []*Relation) {
	for _, object := range c.filed(table, dependents, "") {
		if r, ok := object.(*Relation); ok && r.Sequence != nil && r.Sequence.Owner == table {
			list = append(list, r)
		}
	}
	return list
}

// Constrained lists the tables of a schema that have a constraint of this name.
func (c *Catalog) Constrained(schema OID, name string) []Object {
	return c.filed(schema, constraints, name+"\x00")
}
