// Package ddl runs the statements that define, change and drop objects.
//
// Invariants:
//  1. No commit leaves a dangling OID. What a new object depends on is locked against dropping, and what is dropped is
//     locked against all use.
//  2. An object is read again after it is locked, and is stored only under a mode that conflicts with itself.
//  3. A name is locked before it is found to be free.
//  4. What parses but is not built is refused with 0A000. Only tuning hints and privileges are passed over.
//  5. Inside the package an error unwinds as a panic, since every step can fail. None leaves it so.
package ddl

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// A Result is what a statement did.
type Result struct {
	// Tag is the whole command tag.
	Tag string
	// Rows counts those that a new table was filled with.
	Rows int64
	// Table is the name of the table that was created, if one was.
	Table string
}

// A definer runs one statement.
type definer struct {
	Host
	result Result
	// noWait makes a lock that is not free an error.
	noWait bool
}

type failure struct{ err error }

func fail(err error) { panic(failure{err}) }

func failWith(code pgerror.Code, format string, args ...any) {
	fail(pgerror.New(code, format, args...))
}

func unsupported(format string, args ...any) { fail(pgerror.Unsupported(format, args...)) }

func check(err error) {
	if err != nil {
		fail(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// define calls f with a new definer, and returns its failure as an error.
func define(host Host, f func(*definer)) (err error) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case failure:
			err = raised.err
		default:
			panic(raised)
		}
	}()
	f(&definer{Host: host})
	return nil
}

// Run runs a statement.
func Run(host Host, statement *parse.Statement) (result Result, err error) {
	err = define(host, func(d *definer) {
		d.result.Tag = Name(statement)
		d.run(statement.Node)
		result = d.result
	})
	return result, err
}

// Writes reports whether a statement is refused in a read-only transaction.
func Writes(statement *parse.Statement) bool {
	n := statement.Node
	return n.GetLockStmt() == nil && n.GetVacuumStmt() == nil && n.GetConstraintsSetStmt() == nil
}

func (d *definer) run(node *pg.Node) {
	switch n := node.Node.(type) {
	case *pg.Node_CreatedbStmt:
		d.createDatabase(n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		d.dropDatabase(n.DropdbStmt)
	case *pg.Node_AlterDatabaseSetStmt:
		d.setDatabaseDefault(n.AlterDatabaseSetStmt)
	case *pg.Node_CreateStmt:
		d.createTable(n.CreateStmt)
	case *pg.Node_CreateTableAsStmt:
		if n.CreateTableAsStmt.Objtype != pg.ObjectType_OBJECT_TABLE {
			unsupported("%s", d.result.Tag)
		}
		d.createTableAs(n.CreateTableAsStmt.Into, n.CreateTableAsStmt.Query, n.CreateTableAsStmt.IfNotExists)
	case *pg.Node_SelectStmt:
		d.selectInto(node)
	case *pg.Node_AlterTableStmt:
		d.alterTable(n.AlterTableStmt)
	case *pg.Node_TruncateStmt:
		d.truncate(n.TruncateStmt)
	case *pg.Node_IndexStmt:
		d.createIndex(n.IndexStmt)
	case *pg.Node_ViewStmt:
		d.createView(n.ViewStmt)
	case *pg.Node_CreateSeqStmt:
		d.createSequence(n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		d.alterSequence(n.AlterSeqStmt)
	case *pg.Node_CreateSchemaStmt:
		d.createSchema(n.CreateSchemaStmt)
	case *pg.Node_CompositeTypeStmt:
		d.createComposite(n.CompositeTypeStmt)
	case *pg.Node_CreateRangeStmt:
		d.createRange(n.CreateRangeStmt)
	case *pg.Node_CreateEnumStmt:
		d.createEnum(n.CreateEnumStmt)
	case *pg.Node_AlterEnumStmt:
		d.alterEnum(n.AlterEnumStmt)
	case *pg.Node_CreateDomainStmt:
		d.createDomain(n.CreateDomainStmt)
	case *pg.Node_AlterDomainStmt:
		d.alterDomain(n.AlterDomainStmt)
	case *pg.Node_RenameStmt:
		d.rename(n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		d.setSchema(n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		d.requireObject(n.AlterOwnerStmt.ObjectType, n.AlterOwnerStmt.Object)
	case *pg.Node_GrantStmt:
		d.grant(n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		d.grant(n.AlterDefaultPrivilegesStmt.Action)
	case *pg.Node_CreateExtensionStmt:
		d.createExtension(n.CreateExtensionStmt)
	case *pg.Node_DefineStmt:
		if n.DefineStmt.Kind == pg.ObjectType_OBJECT_TYPE {
			unsupported("CREATE TYPE of a base or shell type")
		}
		unsupported("%s", d.result.Tag)
	case *pg.Node_DropStmt:
		d.dropObjects(n.DropStmt)
	case *pg.Node_CommentStmt:
		d.comment(n.CommentStmt)
	case *pg.Node_LockStmt:
		d.lockTables(n.LockStmt)
	case *pg.Node_VacuumStmt:
		d.vacuum(n.VacuumStmt)
	case *pg.Node_ReindexStmt:
		d.reindex(n.ReindexStmt)
	case *pg.Node_ConstraintsSetStmt:
		d.setConstraints(n.ConstraintsSetStmt)
	default:
		unsupported("%s", d.result.Tag)
	}
}

func (d *definer) path() *catalog.Path { return d.Env().Path }

func (d *definer) catalog() *catalog.Catalog { return d.Env().Path.Catalog }

func (d *definer) put(object catalog.Object) { check(d.Put(object)) }

func (d *definer) newStorage() kv.TableID { return kv.TableID(d.NewOIDs(1)) }

// execute runs a query on the newest commit, and returns the count of its rows.
func (d *definer) execute(query *plan.Query, err error) int64 {
	_, count, err := d.Run(must(query, err), true)
	return must(count, err)
}

// failOrSkip raises err or, under IF [NOT] EXISTS, turns it into a notice.
func (d *definer) failOrSkip(skip bool, err *pgerror.Error) {
	if !skip {
		fail(err)
	}
	code := pgerror.SuccessfulCompletion
	if strings.HasSuffix(err.Message, "already exists") {
		code = err.Code
	}
	d.Notice(pgerror.Notice(code, "%s, skipping", err.Message))
}

func (d *definer) refuseInBlock(command string) {
	if d.InBlock() {
		failWith(pgerror.ActiveSQLTransaction, "%s cannot run inside a transaction block", command)
	}
}
