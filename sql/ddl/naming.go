package ddl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// This file claims names, and makes up those that a statement leaves out.

// claim reports whether a name is free, and if so keeps it for this transaction.
func (d *definer) claim(parent catalog.OID, space catalog.Namespace, name string) bool {
	if d.catalog().Named(parent, space, name) != nil {
		return false
	}
	check(d.LockName(parent, space, name))
	return d.catalog().Named(parent, space, name) == nil
}

func duplicateRelation(name string) *pgerror.Error {
	return pgerror.New(pgerror.DuplicateTable, `relation "%s" already exists`, name)
}

// claimRelation claims the names that a relation takes. It reports false if one exists and may.
func (d *definer) claimRelation(parent catalog.OID, name string, kind catalog.RelationKind, mayExist bool) bool {
	if !d.claim(parent, catalog.Relations, name) {
		d.failOrSkip(mayExist, duplicateRelation(name))
		return false
	}
	if kind != catalog.IndexKind && kind != catalog.SequenceKind {
		d.claimType(parent, name)
	}
	return true
}

func (d *definer) claimType(parent catalog.OID, name string) {
	if !d.claim(parent, catalog.Types, name) {
		failWith(pgerror.DuplicateObject, `type "%s" already exists`, name)
	}
}

// newRelation returns a relation that is not yet in the catalog, or nil if its name is taken and may be.
func (d *definer) newRelation(home *catalog.Schema, name string, kind catalog.RelationKind, mayExist bool) *catalog.Relation {
	if !d.claimRelation(home.OID, name, kind, mayExist) {
		return nil
	}
	header := catalog.Header{OID: d.NewOIDs(3), Parent: home.OID, Name: name}
	return &catalog.Relation{Header: header, Kind: kind, Temporary: home.Temporary}
}

// chooseName returns owner_detail_label, with the least number after it that makes it free.
func chooseName(owner, detail, label string, free func(string) bool) string {
	name := joinName(owner, detail, label)
	for n := 1; !free(name); n++ {
		name = joinName(owner, detail, label+strconv.Itoa(n))
	}
	return name
}

// joinName shortens the longer of owner and detail until the name fits. The detail may be empty.
func joinName(owner, detail, label string) string {
	room := types.MaxNameBytes - len("_") - len(label)
	if detail == "" {
		return clip(owner, room) + "_" + label
	}
	room -= len("_")
	detailRoom := min(len(detail), max(room/2, room-len(owner)))
	return clip(owner, room-detailRoom) + "_" + clip(detail, detailRoom) + "_" + label
}

// clip cuts s to whole characters of at most n bytes.
func clip(s string, n int) string { return strings.ToValidUTF8(s[:min(n, len(s))], "") }

// joinDistinct joins the names of an index's columns, numbering those that repeat.
func joinDistinct(names []string) string {
	var distinct []string
	for _, name := range names {
		numbered := name
		for n := 1; slices.Contains(distinct, numbered); n++ {
			numbered = name + strconv.Itoa(n)
		}
		distinct = append(distinct, numbered)
	}
	return strings.Join(distinct, "_")
}

// written returns the name of a relation or a type as the search path requires it. The class is regclass or regtype.
func (d *definer) written(class *types.Type, oid catalog.OID) string {
	name, _ := d.Env().Values.Names.ObjectName(class.OID, oid)
	return name
}
