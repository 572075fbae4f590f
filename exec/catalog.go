package exec

import (
	"slices"

	"github.com/tarn/tarn/exec/pgcatalog"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/types"
)

// A catalogView is the newest committed catalog with the transaction's own changes, as its names resolve in the session.
type catalogView struct {
	// env is replaced whenever anything changes that a plan depends on.
	env *bind.Env
	// base is the committed catalog in env, or nil if env must be made again.
	base     *catalog.Catalog
	changed  bool
	settings uint64
	// madeTemporary spares the sessions that never had a temporary schema from looking for it at each commit.
	madeTemporary bool
}

// BindEnv is the catalog as the running statement sees it.
func (s *Session) BindEnv() *bind.Env { return s.view.env }

// refreshCatalog brings the view up to date, and returns it.
func (s *Session) refreshCatalog() *bind.Env {
	v, latest := &s.view, s.engine.catalog()
	if v.base == latest && v.settings == s.settings.Version && (v.changed || v.env.Path.Catalog == latest) {
		return v.env
	}
	if v.base = latest; v.changed {
		s.see(latest.Pending(s.txn.CatalogChanges()...))
	} else if v.env == nil || v.env.Path.Catalog != latest || v.settings != s.settings.Version {
		s.see(latest)
	}
	return v.env
}

func (s *Session) see(c *catalog.Catalog) {
	path := &catalog.Path{Catalog: c, System: pgcatalog.System, Search: slices.Clone(s.settings.SearchPath), Temporary: s.temporary}
	if path.Database, _ = c.Object(s.database).(*catalog.Database); path.Database == nil {
		path.Database = new(catalog.Database) // The engine's own session is in none.
	}
	for i, name := range path.Search {
		if name == "$user" {
			path.Search[i] = s.user
		}
	}
	s.view.env = &bind.Env{Path: path, Library: builtins(), Values: &s.env, SystemRows: pgcatalog.Rows}
	s.view.settings = s.settings.Version
}

func (s *Session) changeCatalog(change kv.CatalogChange) {
	current := s.refreshCatalog().Path.Catalog
	s.txn.ChangeCatalog(change)
	s.view.changed = true
	s.see(current.Pending(change))
}

// temporarySchema returns nil if the session has none.
func (s *Session) temporarySchema() *catalog.Schema {
	if !s.view.madeTemporary {
		return nil
	}
	return s.refreshCatalog().Path.Schema(s.database, s.temporary)
}

// lock locks an object to the end of the transaction. OIDs and storage are numbered together, so no row has this key.
func (s *Session) lock(object catalog.OID, mode lock.Mode, wait bool) error {
	if object < kv.FirstID {
		return nil
	}
	return s.txn.Locks.Acquire(s.ctx, lock.Resource{Space: uint64(object)}, mode, wait)
}

// BaseType returns the type and typmod by which clients know a column: for a domain, those beneath it.
func (s *Session) BaseType(column *Column) (*types.Type, int32) {
	if c := s.view.env.Path.Catalog; column.Type.Base != nil && c.Object(column.Type.OID) != nil {
		return bind.BaseType(c, column.Type, column.Typmod)
	}
	return column.Type, column.Typmod
}
