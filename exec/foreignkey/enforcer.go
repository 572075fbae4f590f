// Package foreignkey keeps foreign keys true. A statement gathers the keys that it adds to children and takes from
// parents; when it ends, each list of keys feeds one planned query that checks or changes the other table.
// Deferrable unique constraints are checked in the same way and at the same times.
//
// Invariants:
//  1. A child's key counts as present only if the newest commit has its parent while that row is locked FOR KEY SHARE.
//  2. A parent's key goes only under FOR UPDATE. So once that is held, the newest commit has all its children.
//  3. Actions change rows through the snapshot, as any statement does. A child that it lacks makes the statement stale.
//  4. A statement that fails or is stale leaves nothing here.
//  5. A key of a deferrable unique constraint passes only if one row at most has it while its value is locked.
package foreignkey

import (
	"context"

	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
)

// A Host is the session whose keys are enforced.
type Host interface {
	BindEnv() *bind.Env
	Context() context.Context
	// Prepare returns a query whose tables it has locked. That may change the catalog.
	Prepare(bind.KeyQuery) (Query, error)
}

// A Query is a bind.KeyQuery that is ready to run.
type Query interface {
	// Table is the one that it reads.
	Table() *catalog.Relation
	// Search passes the result to visit. It reads the newest commit, or else the snapshot.
	Search(keys *vector.Batch, newest bool, visit func(*vector.Batch) error) error
	// Change runs an action, and passes what that has changed to visit.
	Change(keys *vector.Batch, visit func(*Changes)) error
}

// An Enforcer serves one session.
type Enforcer struct {
	Host Host
	Txn  *kv.Txn
	// Deferred belongs to the transaction. A savepoint keeps a copy, and puts it back.
	Deferred Deferred

	matches matches
}

// A change is what has happened to a key.
type change uint8

const (
	referenced change = iota // A child has come to have it.
	deleted
	updated
	claimed // A row has come to have it under a deferrable unique constraint.
)

// An event is one change to some keys of one foreign key.
type event struct {
	catalog.Reference
	change change
	keys   *vector.Batch
}

// side is the table that was written.
func (e event) side() bind.Side {
	if e.change == referenced || e.change == claimed {
		return bind.Child
	}
	return bind.Parent
}

func (e event) action() catalog.KeyAction {
	return [...]catalog.KeyAction{
		referenced: catalog.NoAction, deleted: e.Key.OnDelete, updated: e.Key.OnUpdate, claimed: catalog.NoAction,
	}[e.change]
}

// EndStatement does what a statement's changes call for, and then what that calls for, in the order in which it arises.
func (f *Enforcer) EndStatement(changes *Changes) error {
	var few [4]event
	var postponed []event
	for queue := changes.appendEvents(few[:0]); len(queue) > 0; queue = queue[1:] {
		var caused []event
		var err error
		switch e := queue[0]; {
		case e.action() == catalog.NoAction && f.Deferred.postpones(e.Key):
			postponed = append(postponed, e.detached())
		case e.action() == catalog.NoAction || e.action() == catalog.Restrict:
			err = f.check(e)
		default:
			caused, err = f.act(e)
		}
		if err != nil || f.Txn.Stale() {
			return err
		}
		queue = append(queue, caused...)
	}
	f.Deferred.events = append(f.Deferred.events, postponed...)
	return nil
}

// prepare returns the query that does a task for an event's keys.
func (f *Enforcer) prepare(e event, task bind.KeyTask) (Query, error) {
	// One plan serves lists of much the same length.
	const step = 8
	about := 1
	for about < e.keys.Rows {
		about *= step
	}
	return f.Host.Prepare(bind.KeyQuery{ForeignKey: e.Key.OID, Task: task, From: e.side(), Keys: about})
}
