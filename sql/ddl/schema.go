package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

// claimSchema claims the name of a schema. It reports false if that exists and may.
func (d *definer) claimSchema(name string, mayExist bool) bool {
	if strings.HasPrefix(name, "pg_") {
		fail(pgerror.New(pgerror.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`))
	}
	if name == catalog.InformationSchemaName || !d.claim(d.path().Database.OID, catalog.Schemas, name) {
		d.failOrSkip(mayExist, pgerror.New(pgerror.DuplicateSchema, `schema "%s" already exists`, name))
		return false
	}
	return true
}

func (d *definer) createSchema(n *pg.CreateSchemaStmt) {
	name := cmp.Or(n.Schemaname, n.Authrole.GetRolename(), onlyRole)
	if !d.claimSchema(name, n.IfNotExists) {
		return
	}
	d.put(&catalog.Schema{Header: catalog.Header{OID: d.NewOIDs(1), Parent: d.path().Database.OID, Name: name}})
	var stages [4][]*pg.Node
	for _, node := range n.SchemaElts {
		stage, v := schemaElement(node)
		if v.Schemaname != "" && v.Schemaname != name {
			failWith(pgerror.InvalidSchemaDefinition, "CREATE specifies a schema (%s) different from the one being created (%s)", v.Schemaname, name)
		}
		v.Schemaname, stages[stage] = name, append(stages[stage], node)
	}
	for _, node := range slices.Concat(stages[:]...) {
		(&definer{Host: searching{d.Host, name}}).run(node)
	}
}

// schemaElement returns the relation that a statement within CREATE SCHEMA is about, and the stage at which it runs.
func schemaElement(node *pg.Node) (stage int, v *pg.RangeVar) {
	for stage, v := range []*pg.RangeVar{
		node.GetCreateSeqStmt().GetSequence(), node.GetCreateStmt().GetRelation(), node.GetViewStmt().GetView(), node.GetIndexStmt().GetRelation(),
	} {
		if v != nil {
			return stage, v
		}
	}
	panic(failure{pgerror.Unsupported("%s", Name(&parse.Statement{Node: node}))})
}

// searching is a host that looks for names in one schema first.
type searching struct {
	Host
	first string
}

func (s searching) Env() *bind.Env {
	env := *s.Host.Env()
	env.Path = new(*env.Path)
	env.Path.Search = append([]string{s.first}, env.Path.Search...)
	return &env
}

func (d *definer) openSchema(name string, mode lock.Mode) *catalog.Schema {
	s := d.findSchema(name, mode)
	if s == nil || s.Temporary {
		fail(undefinedSchema(name))
	}
	return s
}

func (d *definer) setSchema(n *pg.AlterObjectSchemaStmt) {
	var object catalog.Object
	if n.ObjectType == pg.ObjectType_OBJECT_EXTENSION {
		d.moveExtension(n)
		return
	} else if n.ObjectType == pg.ObjectType_OBJECT_TYPE || n.ObjectType == pg.ObjectType_OBJECT_DOMAIN {
		object = d.openType(n.Object.GetList().Items, n.ObjectType, lock.AccessExclusive)
	} else if e, found := d.openToAlter(n.Relation, n.ObjectType, lock.AccessExclusive, n.MissingOk); !found {
		return
	} else if object = e.Relation; e.index != nil {
		failWith(pgerror.WrongObjectType, `cannot change schema of index "%s"`, e.index.Name)
	} else if e.Sequence != nil && e.Sequence.Owner != 0 {
		failWith(pgerror.FeatureNotSupported, "cannot move an owned sequence into another schema")
	}
	from, to := d.catalog().Object(object.Head().Parent).(*catalog.Schema), d.home(catalog.Name{Schema: n.Newschema})
	if from.Temporary || to.Temporary {
		failWith(pgerror.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	} else if from.OID != to.OID {
		d.move(object, to)
	}
}

// move takes an object to another schema, with its indexes and the sequences that it owns.
func (d *definer) move(object catalog.Object, to *catalog.Schema) {
	name := object.Head().Name
	if r, ok := object.(*catalog.Relation); ok {
		for _, index := range r.Indexes {
			d.claimRelation(to.OID, index.Name, catalog.IndexKind, false)
		}
		for _, sequence := range d.ownedSequences(r) {
			d.move(sequence, to)
		}
	}
	d.place(object, to.OID, name)
}
