package ddl

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/sql/parse"
)

// Name returns the words by which a statement is known, such as CREATE TABLE.
func Name(statement *parse.Statement) string {
	switch n := statement.Node.Node.(type) {
	case *pg.Node_DropStmt:
		return "DROP " + objectWords(n.DropStmt.RemoveType)
	case *pg.Node_DefineStmt:
		return "CREATE " + objectWords(n.DefineStmt.Kind)
	case *pg.Node_AlterTableStmt:
		return "ALTER " + objectWords(n.AlterTableStmt.Objtype)
	case *pg.Node_AlterObjectSchemaStmt:
		return "ALTER " + objectWords(n.AlterObjectSchemaStmt.ObjectType)
	case *pg.Node_AlterOwnerStmt:
		return "ALTER " + objectWords(n.AlterOwnerStmt.ObjectType)
	case *pg.Node_RenameStmt:
		if n.RenameStmt.RenameType == pg.ObjectType_OBJECT_COLUMN {
			return "ALTER " + objectWords(n.RenameStmt.RelationType)
		}
		return "ALTER " + objectWords(n.RenameStmt.RenameType)
	}
	kind := variant(statement.Node)
	return cmp.Or(statementWords[kind], strings.ToUpper(kind))
}

// variant is parse.Describe, but tells apart the statements that share a kind of node.
func variant(n *pg.Node) string {
	switch {
	case n.GetCreateTableAsStmt().GetObjtype() == pg.ObjectType_OBJECT_MATVIEW:
		return "create materialized view"
	case n.GetCreateFunctionStmt().GetIsProcedure():
		return "create procedure"
	case n.GetVacuumStmt() != nil && !n.GetVacuumStmt().IsVacuumcmd:
		return "analyze"
	case n.GetGrantStmt() != nil && !n.GetGrantStmt().IsGrant, n.GetGrantRoleStmt() != nil && !n.GetGrantRoleStmt().IsGrant:
		return "revoke"
	}
	return parse.Describe(n)
}

// statementWords names the statements whose nodes are not named in SQL's words.
var statementWords = map[string]string{
	"alter database refresh coll": "ALTER DATABASE",
	"alter database set":          "ALTER DATABASE",
	"alter enum":                  "ALTER TYPE",
	"alter event trig":            "ALTER EVENT TRIGGER",
	"alter extension contents":    "ALTER EXTENSION",
	"alter fdw":                   "ALTER FOREIGN DATA WRAPPER",
	"alter foreign server":        "ALTER SERVER",
	"alter object depends":        "DEPENDS ON EXTENSION",
	"alter op family":             "ALTER OPERATOR FAMILY",
	"alter role set":              "ALTER ROLE",
	"alter seq":                   "ALTER SEQUENCE",
	"alter stats":                 "ALTER STATISTICS",
	"alter table move all":        "ALTER TABLE ALL IN TABLESPACE",
	"alter table space options":   "ALTER TABLESPACE",
	"alter tsconfiguration":       "ALTER TEXT SEARCH CONFIGURATION",
	"alter tsdictionary":          "ALTER TEXT SEARCH DICTIONARY",
	"composite type":              "CREATE TYPE",
	"constraints set":             "SET CONSTRAINTS",
	"create":                      "CREATE TABLE",
	"create am":                   "CREATE ACCESS METHOD",
	"create enum":                 "CREATE TYPE",
	"create event trig":           "CREATE EVENT TRIGGER",
	"create fdw":                  "CREATE FOREIGN DATA WRAPPER",
	"create foreign server":       "CREATE SERVER",
	"create op class":             "CREATE OPERATOR CLASS",
	"create op family":            "CREATE OPERATOR FAMILY",
	"create plang":                "CREATE LANGUAGE",
	"create range":                "CREATE TYPE",
	"create seq":                  "CREATE SEQUENCE",
	"create stats":                "CREATE STATISTICS",
	"create table space":          "CREATE TABLESPACE",
	"create trig":                 "CREATE TRIGGER",
	"createdb":                    "CREATE DATABASE",
	"drop table space":            "DROP TABLESPACE",
	"dropdb":                      "DROP DATABASE",
	"index":                       "CREATE INDEX",
	"lock":                        "LOCK TABLE",
	"refresh mat view":            "REFRESH MATERIALIZED VIEW",
	"rule":                        "CREATE RULE",
	"sec label":                   "SECURITY LABEL",
	"select":                      "SELECT INTO",
	"truncate":                    "TRUNCATE TABLE",
	"view":                        "CREATE VIEW",
}

// spelledObjects names the kinds of object whose constants are not named in SQL's words.
var spelledObjects = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_ATTRIBUTE:       "TYPE",
	pg.ObjectType_OBJECT_DOMCONSTRAINT:   "DOMAIN",
	pg.ObjectType_OBJECT_FDW:             "FOREIGN DATA WRAPPER",
	pg.ObjectType_OBJECT_FOREIGN_SERVER:  "SERVER",
	pg.ObjectType_OBJECT_LARGEOBJECT:     "LARGE OBJECT",
	pg.ObjectType_OBJECT_MATVIEW:         "MATERIALIZED VIEW",
	pg.ObjectType_OBJECT_OPCLASS:         "OPERATOR CLASS",
	pg.ObjectType_OBJECT_OPFAMILY:        "OPERATOR FAMILY",
	pg.ObjectType_OBJECT_STATISTIC_EXT:   "STATISTICS",
	pg.ObjectType_OBJECT_TABCONSTRAINT:   "TABLE",
	pg.ObjectType_OBJECT_TSCONFIGURATION: "TEXT SEARCH CONFIGURATION",
	pg.ObjectType_OBJECT_TSDICTIONARY:    "TEXT SEARCH DICTIONARY",
	pg.ObjectType_OBJECT_TSPARSER:        "TEXT SEARCH PARSER",
	pg.ObjectType_OBJECT_TSTEMPLATE:      "TEXT SEARCH TEMPLATE",
}

func objectWords(t pg.ObjectType) string {
	return cmp.Or(spelledObjects[t], strings.ReplaceAll(strings.TrimPrefix(t.String(), "OBJECT_"), "_", " "))
}
