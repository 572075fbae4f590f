package pgcatalog

import (
	"maps"
	"slices"

	"github.com/tarn/tarn/exec/settings"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/objectname"
)

// This file holds the relations about databases, schemas, roles and settings.

// schemas lists the system's schemas, and then those of the current database.
func (s scope) schemas() []catalog.Header {
	list := []catalog.Header{
		{OID: catalog.SystemSchema, Name: catalog.SystemSchemaName},
		{OID: catalog.InformationSchema, Name: catalog.InformationSchemaName},
	}
	for _, schema := range s.Path.Schemas(s.Path.Database.OID) {
		list = append(list, schema.Header)
	}
	return list
}

var _ = declare(2615, "pg_namespace", `oid oid, nspname name, nspowner oid, nspacl text[]`,
	func(s scope, emit emitter) error {
		for _, schema := range s.schemas() {
			// Tools take a public schema that does not list its usual privileges for one from which they were revoked.
			const owner = objectname.DatabaseOwnerName
			isPublic := schema.Name == "public"
			emit(schema.OID, schema.Name, either(isPublic, objectname.DatabaseOwner, objectname.Role),
				when(isPublic, []string{owner + "=UC/" + owner, "=U/" + owner}))
		}
		return nil
	})

// The one encoding, by its number and its name.
const (
	encodingNumber = 6
	encodingName   = "UTF8"
)

var _ = declare(1262, "pg_database", `oid oid, datname name, datdba oid = 10, encoding int4, datlocprovider char = c,
	datistemplate bool = f, datallowconn bool = t, datconnlimit int4 = -1, datfrozenxid oid = 0, datminmxid oid = 0,
	dattablespace oid = 1663, datcollate text, datctype text, daticulocale text = NULL, datcollversion text = NULL,
	datacl text[] = NULL`,
	func(s scope, emit emitter) error {
		for _, d := range s.Path.Databases() {
			emit(d.OID, d.Name, encodingNumber, settings.Locale, settings.Locale)
		}
		return nil
	})

var _ = declare(2964, "pg_db_role_setting", `setdatabase oid, setrole oid = 0, setconfig text[]`,
	func(s scope, emit emitter) error {
		for _, d := range s.Path.Databases() {
			var config []string
			for _, name := range slices.Sorted(maps.Keys(d.Settings)) {
				config = append(config, name+"="+d.Settings[name])
			}
			if config != nil {
				emit(d.OID, config)
			}
		}
		return nil
	})

var _ = declare(1213, "pg_tablespace", `oid oid = 1663, spcname name, spcowner oid = 10, spcacl text[] = NULL, spcoptions text[] = NULL`,
	func(_ scope, emit emitter) error {
		emit("pg_default")
		return nil
	})

var _ = declare(2601, "pg_am", `oid oid, amname name, amhandler regproc = 0, amtype char`,
	func(_ scope, emit emitter) error {
		for _, name := range slices.Sorted(maps.Keys(accessMethods)) {
			emit(accessMethods[name], name, either(name == "heap", 't', 'i'))
		}
		return nil
	})

// There is one role, which owns everything and goes by the name that the session gave.
func theRole(s scope, emit emitter) error {
	emit(s.User())
	return nil
}

var _ = declare(12000, "pg_roles", `rolname name, rolsuper bool, rolinherit bool = t, rolcreaterole bool, rolcreatedb bool,
	rolcanlogin bool, rolreplication bool, rolconnlimit int4 = -1, rolpassword text = ********, rolvaliduntil timestamptz = NULL,
	rolbypassrls bool, rolconfig text[] = NULL, oid oid`,
	func(s scope, emit emitter) error {
		emit(s.User(), true, true, true, true, true, true, objectname.Role)
		emit(objectname.DatabaseOwnerName, false, false, false, false, false, false, objectname.DatabaseOwner)
		return nil
	})

var _ = declare(12014, "pg_user", `usename name, usesysid oid = 10, usecreatedb bool = t, usesuper bool = t, userepl bool = t,
	usebypassrls bool = t, passwd text = ********, valuntil timestamptz = NULL, useconfig text[] = NULL`, theRole)

var _ = declare(12104, "pg_settings", `name text, setting text, unit text, category text = NULL, short_desc text,
	extra_desc text = NULL, context text, vartype text, source text, min_val text, max_val text, enumvals text[],
	boot_val text, reset_val text, sourcefile text = NULL, sourceline int4 = NULL, pending_restart bool = f`,
	func(s scope, emit emitter) error {
		for _, p := range s.Settings().All() {
			emit(p.Name, p.Value, when(p.Unit != "", p.Unit), p.Description, p.Context, p.Type, p.Source,
				when(p.Min != "", p.Min), when(p.Max != "", p.Max), p.Choices, p.Initial, p.Reset)
		}
		return nil
	})
