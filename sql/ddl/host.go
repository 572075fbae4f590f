package ddl

import (
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
	"github.com/tarn/tarn/sql/types"
)

// A Host is the transaction in which a definition runs. All that it is told to do rolls back with it.
type Host interface {
	// Env sees the newest commit and the transaction's own changes. Ask again after a change or a lock.
	Env() *bind.Env
	// Params are the types of the statement's parameters, which Run supplies.
	Params() []*types.Type
	// InBlock reports whether other statements share the transaction.
	InBlock() bool
	Notice(*pgerror.Error)

	// NewOIDs reserves n consecutive numbers, for objects or for storage, and returns the first.
	NewOIDs(n int) catalog.OID
	// TemporarySchema returns the session's own schema, which it makes if need be.
	TemporarySchema() (catalog.OID, error)
	Put(catalog.Object) error
	Remove(catalog.Object) error
	// DefineStorage creates a table or an index in the store, or changes its columns. With a nil schema it drops that,
	// or a sequence's counter. A counter needs no creating: it starts as its sequence says.
	DefineStorage(kv.TableID, *schema.Table)

	// Lock locks any object, to the end of the transaction.
	Lock(object catalog.OID, mode lock.Mode, wait bool) error
	// LockName keeps others from taking a name, to the end of the transaction.
	LockName(parent catalog.OID, space catalog.Namespace, name string) error

	// Plan calls bind until the locks that its query asks for are held and the catalog has stood still.
	Plan(bind func(*bind.Env) (*plan.Query, error)) (*plan.Query, error)
	// Run runs a query that has not been optimized. It returns the first row, if any, and the count of rows returned or
	// changed. With current set, it reads the newest commit, as building an index must.
	Run(query *plan.Query, current bool) (first []vector.Datum, count int64, err error)

	// SetConstraints defers some foreign keys, or with nil all that can be, or else checks them now and from now on.
	SetConstraints(keys []catalog.OID, deferred bool) error
	// AwaitsChecks reports whether changes to a table have deferred checks waiting.
	AwaitsChecks(table catalog.OID) bool

	// SequenceState and SetSequence read and set where a sequence stands. Setting does not roll back, so a change that
	// must gives the sequence new storage first.
	SequenceState(*catalog.Relation) (last int64, called bool, err error)
	SetSequence(sequence *catalog.Relation, last int64, called bool) error
	// Vacate fails if other sessions use a database, or with force ends them. It keeps new ones out.
	Vacate(database *catalog.Database, force bool) error
	// CheckSetting validates a setting, and returns its name and value as they should be stored.
	CheckSetting(name string, values []string) (storedName, value string, err error)
}
