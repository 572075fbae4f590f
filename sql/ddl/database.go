package ddl

import (
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

// CreateDatabase makes a database with its schema public. The host need not be in a database.
func CreateDatabase(host Host, name string) error {
	return define(host, func(d *definer) { d.newDatabase(name) })
}

func (d *definer) newDatabase(name string) {
	d.claimDatabase(name)
	oid := d.NewOIDs(2)
	d.put(&catalog.Database{Header: catalog.Header{OID: oid, Name: name}})
	d.put(&catalog.Schema{Header: catalog.Header{OID: oid + 1, Parent: oid, Name: "public", Comment: "standard public schema"}})
}

func (d *definer) claimDatabase(name string) {
	if isTemplate(name) || !d.claim(0, catalog.Databases, name) {
		failWith(pgerror.DuplicateDatabase, `database "%s" already exists`, name)
	}
}

// isTemplate reports whether a name is that of one of PostgreSQL's empty databases.
func isTemplate(name string) bool { return name == "template0" || name == "template1" }

func (d *definer) createDatabase(n *pg.CreatedbStmt) {
	d.refuseInBlock("CREATE DATABASE")
	distinctOptions(n.Options)
	for _, option := range parse.Options(n.Options) {
		if option.Value != nil {
			d.checkDatabaseOption(option.Name, *option.Value)
		}
	}
	d.newDatabase(n.Dbname)
}

// databaseOptions lists the values of each option that describe what every database here is like.
var databaseOptions = map[string][]string{
	"encoding":          {"utf8", "unicode", "6"},
	"locale":            codePointLocales,
	"lc_collate":        codePointLocales,
	"lc_ctype":          codePointLocales,
	"builtin_locale":    codePointLocales,
	"locale_provider":   {"libc", "builtin"},
	"strategy":          {"wal_log", "file_copy"},
	"allow_connections": {"true", "on"},
	"is_template":       {"false", "off"},
	"connection_limit":  {"-1"},
	"icu_locale":        nil,
	"icu_rules":         nil,
	"collation_version": nil,
	"oid":               nil,
}

var codePointLocales = []string{"c", "posix", "c.utf8"}

func (d *definer) checkDatabaseOption(name, value string) {
	switch name {
	case "owner":
	case "tablespace":
		checkTablespace(value)
	case "template":
		if d.catalog().Database(value) != nil {
			unsupported("copying a database with TEMPLATE")
		} else if !isTemplate(value) {
			failWith(pgerror.InvalidCatalogName, `template database "%s" does not exist`, value)
		}
	default:
		accepted, known := databaseOptions[name]
		if !known {
			failWith(pgerror.SyntaxError, `option "%s" not recognized`, name)
		} else if !slices.Contains(accepted, strings.Replace(strings.ToLower(value), "utf-8", "utf8", 1)) {
			unsupported(`a database with %s "%s"`, strings.ToUpper(name), value)
		}
	}
}

// openDatabase locks a database. It returns nil if that is missing and may be.
func (d *definer) openDatabase(name string, mode lock.Mode, missingOK bool) *catalog.Database {
	database := locked(d, mode, func() *catalog.Database { return d.catalog().Database(name) })
	if database == nil {
		d.failOrSkip(missingOK, pgerror.New(pgerror.InvalidCatalogName, `database "%s" does not exist`, name))
	}
	return database
}

func (d *definer) dropDatabase(n *pg.DropdbStmt) {
	d.refuseInBlock("DROP DATABASE")
	database := d.openDatabase(n.Dbname, lock.AccessExclusive, n.MissingOk)
	if database == nil {
		return
	}
	if database.OID == d.path().Database.OID {
		failWith(pgerror.ObjectInUse, "cannot drop the currently open database")
	}
	_, force := distinctOptions(n.Options)["force"]
	check(d.Vacate(database, force))
	var contents []part
	for _, s := range d.catalog().Schemas(database.OID) {
		contents = append(contents, whole(s.OID))
	}
	for _, e := range d.catalog().Extensions(database.OID) {
		contents = append(contents, whole(e.OID))
	}
	d.drop(contents, silently)
	d.remove(database)
}

func (d *definer) setDatabaseDefault(n *pg.AlterDatabaseSetStmt) {
	set := must(parse.SetCommand(n.Setstmt))
	database := *d.openDatabase(n.Dbname, lock.ShareUpdateExclusive, false)
	settings := map[string]string{}
	if !set.All {
		maps.Copy(settings, database.Settings)
	}
	for _, assignment := range set.Assignments {
		if assignment.Values == nil {
			maps.DeleteFunc(settings, func(name, _ string) bool { return strings.EqualFold(name, assignment.Name) })
			continue
		}
		name, value, err := d.CheckSetting(assignment.Name, assignment.Values)
		settings[name] = must(value, err)
	}
	database.Settings = settings
	d.put(&database)
}
