package pgcatalog

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/objectname"
	"github.com/tarn/tarn/sql/types"
)

// allTypes lists the built-in types, and then those of the current database with their arrays.
func (s scope) allTypes() []*types.Type {
	list := types.All()
	add := func(id oid) { list = append(list, s.Path.Type(id), s.Path.Type(id).Array) }
	for t := range s.Path.AllTypes(s.Path.Database.OID) {
		add(t.OID)
	}
	for r := range s.Path.AllRelations(s.Path.Database.OID) {
		if id := rowType(r); id != 0 {
			add(id)
		}
	}
	return list
}

var _ = declare(1247, "pg_type", `oid oid, typname name, typnamespace oid, typowner oid = 10, typlen int2, typbyval bool,
	typtype char, typcategory char, typispreferred bool, typisdefined bool = t, typdelim char, typrelid oid,
	typsubscript regproc = 0, typelem oid, typarray oid, typinput regproc, typoutput regproc = 0, typreceive regproc = 0,
	typsend regproc = 0, typmodin regproc = 0, typmodout regproc = 0, typanalyze regproc = 0, typalign char, typstorage char,
	typnotnull bool, typbasetype oid, typtypmod int4, typndims int4 = 0, typcollation oid, typdefaultbin text,
	typdefault text = NULL, typacl text[] = NULL`,
	func(s scope, emit emitter) error {
		for _, t := range s.allTypes() {
			kind, domain := typeKind(t), &catalog.Type{Typmod: types.NoTypmod}
			var relation, element oid
			stored := tree{kind: defaultTree, object: t.OID}
			switch {
			case kind == 'd':
				domain = s.Path.Object(t.OID).(*catalog.Type)
			case kind == 'c':
				relation = s.Path.Object(t.OID).Head().OID
			case t.IsArray():
				element = t.Elem.OID
			}
			emit(t.OID, t.Name, s.names().TypeSchema(t), t.Len, byValue(t), kind, t.Category, t.Preferred, ',', relation, element,
				t.ArrayOID, objectname.InputRoutine(t), alignment(t), storage(t), domain.NotNull, domain.Base, domain.Typmod,
				s.collation(t, ""), when(domain.Default != nil, stored.String()))
		}
		return nil
	}).kept().computing("typdefault", "pg_catalog.pg_get_expr(typdefaultbin, 0)")

// typeKind is pg_type.typtype.
func typeKind(t *types.Type) byte {
	switch {
	case t.Base != nil:
		return 'd'
	case t.Category == types.CompositeCategory:
		return 'c'
	case t.Category == types.EnumCategory:
		return 'e'
	case t.Category == types.RangeCategory:
		return 'r'
	case t.Category == types.PseudoCategory || t == types.Unknown:
		return 'p'
	}
	return 'b'
}

// byValue, alignment and storage describe a type as PostgreSQL would lay out values of its length.
func byValue(t *types.Type) bool { return t.Len == 1 || t.Len == 2 || t.Len == 4 || t.Len == 8 }

func alignment(t *types.Type) byte {
	switch t.Len {
	case 1:
		return 'c'
	case 2:
		return 's'
	case 8:
		return 'd'
	}
	return 'i'
}

func storage(t *types.Type) byte {
	switch t = t.Underlying(); {
	case t.Len != -1:
		return 'p'
	case t == types.Numeric || t.Category == types.NetworkCategory:
		return 'm'
	}
	return 'x'
}

// collationOID numbers the collations, all of which order by code point.
func collationOID(name string) oid {
	const firstUnfixed = 12300
	return cmp.Or(map[string]oid{"default": 100, "C": 950, "POSIX": 951}[name], firstUnfixed+oid(slices.Index(bind.Collations(), name)))
}

// collation returns that of something of type t, which may have been declared with one.
func (s scope) collation(t *types.Type, declared string) oid {
	switch {
	case declared != "":
		return collationOID(declared)
	case t.Base != nil:
		return s.collation(t.Base, s.Path.Object(t.OID).(*catalog.Type).Collation)
	case t.IsArray():
		return s.collation(t.Elem, "")
	case t == types.Name:
		return collationOID("C")
	case t.Category == types.StringCategory:
		return collationOID("default")
	}
	return 0
}

var _ = declare(3456, "pg_collation", `oid oid, collname name, collnamespace oid = 11, collowner oid = 10, collprovider char,
	collisdeterministic bool = t, collencoding int4 = -1, collcollate text, collctype text, colliculocale text = NULL,
	collversion text = NULL`,
	func(_ scope, emit emitter) error {
		for _, name := range bind.Collations() {
			locale := when(name != "default", name)
			emit(collationOID(name), name, either(locale == nil, 'd', 'c'), locale, locale)
		}
		return nil
	})

var _ = declare(3501, "pg_enum", `oid oid, enumtypid oid, enumsortorder float4, enumlabel name`,
	func(s scope, emit emitter) error {
		for t := range s.Path.AllTypes(s.Path.Database.OID) {
			for i, label := range t.Labels {
				emit(partOID(t.OID, i), t.OID, float64(label.SortOrder), label.Name)
			}
		}
		return nil
	}).kept()

// No range has a multirange. Dumps pass over a NULL there, and would print a 0.
var _ = declare(3541, "pg_range", `rngtypid oid, rngsubtype oid, rngmultitypid oid = NULL, rngcollation oid, rngsubopc oid,
	rngcanonical regproc = 0, rngsubdiff regproc = 0`,
	func(s scope, emit emitter) error {
		for _, t := range s.allTypes() {
			if typeKind(t) == 'r' {
				emit(t.OID, t.Elem.OID, s.collation(t.Elem, ""), usualClass(t.Elem))
			}
		}
		return nil
	}).kept()
