package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/builtin/extension"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

func (d *definer) createExtension(n *pg.CreateExtensionStmt) {
	available, database := extension.Named(n.Extname), d.path().Database.OID
	if n.Extname == "plpgsql" && n.IfNotExists {
		// Every PostgreSQL database has it, so schema files name it whether or not they use it.
		d.failOrSkip(true, pgerror.New(pgerror.FeatureNotSupported, `extension "plpgsql" is not available`))
		return
	} else if available == nil {
		var names []string
		for _, e := range extension.All {
			names = append(names, e.Name)
		}
		fail(pgerror.New(pgerror.FeatureNotSupported, `extension "%s" is not available`, n.Extname).
			WithHint("The available extensions are %s.", strings.Join(names, ", ")))
	}
	if !d.claim(database, catalog.Extensions, n.Extname) {
		d.failOrSkip(n.IfNotExists, pgerror.New(pgerror.DuplicateObject, `extension "%s" already exists`, n.Extname))
		return
	}
	options := distinctOptions(n.Options)
	if version, given := options["new_version"]; given && valueOf(version) != available.Version {
		failWith(pgerror.InvalidParameterValue, `extension "%s" has no installation script nor update path for version "%s"`, n.Extname, valueOf(version))
	}
	var schema string
	if option, given := options["schema"]; given {
		schema = valueOf(option)
	}
	header := catalog.Header{OID: d.NewOIDs(1), Parent: d.extensionHome(schema), Name: n.Extname, Comment: available.Comment}
	d.put(&catalog.Extension{Header: header, Database: database})
}

// extensionHome is home for an extension, which alone may be put among the system's objects.
func (d *definer) extensionHome(schema string) catalog.OID {
	if schema == catalog.SystemSchemaName {
		return catalog.SystemSchema
	}
	home := d.home(catalog.Name{Schema: schema})
	if home.Temporary {
		unsupported("an extension in a temporary schema")
	}
	return home.OID
}

// findExtension locks the extension that a node names, or says that it is missing.
func (d *definer) findExtension(node *pg.Node, mode lock.Mode) (_ *catalog.Extension, missing *pgerror.Error) {
	name := node.GetString_().Sval
	if e := locked(d, mode, func() *catalog.Extension { return d.catalog().Extension(d.path().Database.OID, name) }); e != nil {
		return e, nil
	}
	return nil, pgerror.New(pgerror.UndefinedObject, `extension "%s" does not exist`, name)
}

// openExtension returns a copy.
func (d *definer) openExtension(node *pg.Node, mode lock.Mode) *catalog.Extension {
	e, missing := d.findExtension(node, mode)
	if missing != nil {
		fail(missing)
	}
	return new(*e)
}

func (d *definer) moveExtension(n *pg.AlterObjectSchemaStmt) {
	e := d.openExtension(n.Object, lock.AccessExclusive)
	e.Parent = d.extensionHome(n.Newschema)
	d.put(e)
}
