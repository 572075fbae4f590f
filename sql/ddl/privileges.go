package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/pgerror"
)

// This file has the statements about owners and privileges. Every user name stands for the one role, which owns
// everything and may do anything. So an OWNER TO or a GRANT asks for what is already so, whatever role it names, and a
// REVOKE has no effect, which it says in a warning. None is an error, since ordinary dumps are full of them.

// onlyRole is the name of that role where no other is given.
const onlyRole = "postgres"

func (d *definer) grant(n *pg.GrantStmt) {
	kind := n.Objtype
	if n.Targtype == pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
		kind = pg.ObjectType_OBJECT_SCHEMA
	}
	for _, object := range n.Objects {
		d.requireObject(kind, object)
	}
	notice := pgerror.Notice(pgerror.SuccessfulCompletion, "privileges are not recorded")
	if !n.IsGrant {
		notice = pgerror.New(pgerror.WarningPrivilegeNotRevoked, "no privileges could be revoked").WithSeverity("WARNING")
	}
	d.Notice(notice.WithDetail("Roles are not supported: every user has every privilege."))
}

func (d *definer) requireObject(kind pg.ObjectType, name *pg.Node) {
	switch kind {
	case pg.ObjectType_OBJECT_DATABASE:
		d.openDatabase(name.GetString_().Sval, lock.AccessShare, false)
	case pg.ObjectType_OBJECT_SCHEMA:
		if name := name.GetString_().Sval; d.path().SchemaOID(name) == 0 {
			fail(undefinedSchema(name))
		}
	case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_SEQUENCE:
		d.open(name.GetRangeVar(), lock.AccessShare)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		d.openType(name.GetList().Items, kind, lock.AccessShare)
	default:
		unsupported("%s of a %s", d.result.Tag, objectWords(kind))
	}
}
