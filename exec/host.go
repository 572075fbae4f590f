package exec

import (
	"errors"

	"github.com/tarn/tarn/exec/settings"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/ddl"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A host is a session as one definition sees it.
type host struct {
	*Session
	paramTypes []*types.Type
	params     []vector.Datum
	// command is the name of the user's statement, if there is one.
	command string
}

func (s *Session) define(portal *Portal) error {
	parsed := portal.Statement.parsed
	name := ddl.Name(parsed)
	if s.settings.ReadOnly && ddl.Writes(parsed) {
		return errReadOnly(name)
	}
	h := &host{s, portal.Statement.Params, portal.params, name}
	parsed, err := h.resolveExecute(parsed)
	if err != nil {
		return err
	}
	result, err := ddl.Run(h, parsed)
	if portal.Statement.parsed.Executed() != nil && result.Table != "" && result.Rows == 0 {
		result.Tag = "SELECT 0" // Even WITH NO DATA, unlike a query that is written out.
	}
	portal.tag = Tag{Command: result.Tag, Rows: result.Rows, Table: result.Table}
	return err
}

// resolveExecute puts the prepared query of a CREATE TABLE AS EXECUTE in its place, and takes on its arguments.
func (h *host) resolveExecute(parsed *parse.Statement) (*parse.Statement, error) {
	if parsed.Executed() == nil {
		return parsed, nil
	}
	execute, err := h.within(parsed.Executed(), nil)
	if err != nil {
		return nil, err
	}
	prepared, params, err := h.arguments(execute, execute.command.(parse.Execute))
	if err != nil {
		return nil, err
	}
	query, err := prepared.tree()
	if err != nil {
		return nil, err
	}
	h.paramTypes, h.params = prepared.Params, params
	return parsed.FilledBy(query)
}

// defineAlone runs a definition of the engine's own, as one transaction.
func (s *Session) defineAlone(define func(ddl.Host) error) (err error) {
	defer s.leave(&err)
	if err = s.enter(); err == nil {
		err = define(&host{Session: s})
	}
	if err != nil {
		return err
	}
	return s.commit()
}

func (h *host) Env() *bind.Env               { return h.refreshCatalog() }
func (h *host) Params() []*types.Type        { return h.paramTypes }
func (h *host) InBlock() bool                { return h.inBlock() }
func (h *host) Notice(notice *pgerror.Error) { h.notice(notice) }
func (h *host) NewOIDs(n int) catalog.OID    { return catalog.OID(h.engine.store.NewIDs(n)) }

func (h *host) DefineStorage(id kv.TableID, s *schema.Table) { h.txn.DefineTable(id, s) }

func (h *host) Vacate(database *catalog.Database, force bool) error { return h.vacate(database, force) }

func (h *host) CheckSetting(name string, values []string) (storedName, value string, err error) {
	return settings.Check(name, values)
}

func (h *host) SetSequence(sequence *catalog.Relation, last int64, called bool) error {
	return h.engine.sequences.Set(sequence, last, called)
}

func (h *host) TemporarySchema() (catalog.OID, error) {
	if existing := h.temporarySchema(); existing != nil {
		return existing.OID, nil
	}
	h.view.madeTemporary = true
	made := &catalog.Schema{Header: catalog.Header{OID: h.NewOIDs(1), Parent: h.database, Name: h.temporary}, Temporary: true}
	return made.OID, h.Put(made)
}

func (h *host) Put(object catalog.Object) error {
	change, err := catalog.Put(object)
	if err == nil {
		h.changeCatalog(change)
	}
	return err
}

func (h *host) Remove(object catalog.Object) error {
	h.changeCatalog(catalog.Remove(object))
	return nil
}

func (h *host) Lock(object catalog.OID, mode lock.Mode, wait bool) error {
	err := h.lock(object, mode, false)
	waited := wait && errors.Is(err, lock.ErrBusy)
	if waited {
		err = h.lock(object, mode, true)
	}
	if err != nil {
		return userError(err)
	}
	if h.command == "LOCK TABLE" {
		return h.followLock(waited)
	} else if mode == lock.AccessExclusive {
		return h.checkUnread(h.command, object)
	}
	return nil
}

func (h *host) LockName(parent catalog.OID, space catalog.Namespace, name string) error {
	return h.txn.Locks.Acquire(h.ctx, lock.Resource{Space: uint64(parent), Key: string(space) + name}, lock.AccessExclusive, true)
}

func (h *host) Plan(bind func(*bind.Env) (*plan.Query, error)) (*plan.Query, error) {
	return h.lockAndBind(bind)
}

func (h *host) Run(query *plan.Query, current bool) (first []vector.Datum, count int64, err error) {
	if h.takeSnapshot(); current && !h.txn.Advance() && !plan.Walk(query.Root, func(n plan.Node) bool {
		scan, ok := n.(*plan.Scan)
		return !ok || h.txn.Current(scan.Table.Storage)
	}) {
		return nil, 0, errConflict
	}
	return h.runOnce(query, h.params)
}
