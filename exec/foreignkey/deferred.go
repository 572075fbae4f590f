package foreignkey

import (
	"maps"
	"slices"

	"github.com/tarn/tarn/sql/catalog"
)

// Deferred is the checks that wait for the commit, and what SET CONSTRAINTS has said. Nothing that a copy can see is
// changed in place.
type Deferred struct {
	events []event
	// modes says whether a foreign key is deferred, or under allKeys whether those are that it does not list.
	modes map[catalog.OID]bool
}

const allKeys catalog.OID = 0

func (d *Deferred) postpones(key *catalog.ForeignKey) bool {
	if !key.Deferrable {
		return false
	}
	for _, oid := range [...]catalog.OID{key.OID, allKeys} {
		if deferred, set := d.modes[oid]; set {
			return deferred
		}
	}
	return key.InitiallyDeferred
}

// Awaits reports whether changes to a table have yet to be checked.
func (d *Deferred) Awaits(table catalog.OID) bool {
	return slices.ContainsFunc(d.events, func(e event) bool {
		written, _ := e.side().Of(e.Reference)
		return written.OID == table
	})
}

// SetConstraints defers some foreign keys, or with nil all that can be, or else checks them now and from now on.
func (f *Enforcer) SetConstraints(keys []catalog.OID, deferred bool) error {
	modes := map[catalog.OID]bool{}
	if keys == nil {
		modes[allKeys] = deferred
	} else {
		maps.Copy(modes, f.Deferred.modes)
	}
	for _, key := range keys {
		modes[key] = deferred
	}
	f.Deferred.modes = modes
	var due, waiting []event
	for _, e := range f.Deferred.events {
		if f.Deferred.postpones(e.Key) {
			waiting = append(waiting, e)
		} else {
			due = append(due, e)
		}
	}
	f.Deferred.events = waiting
	return f.checkAll(due)
}

// EndTransaction makes the checks that are left.
func (f *Enforcer) EndTransaction() error {
	events := f.Deferred.events
	f.Deferred = Deferred{}
	return f.checkAll(events)
}

// checkAll makes one check of all the events of a kind, unless their foreign key has been dropped.
func (f *Enforcer) checkAll(events []event) error {
	var merged []event
	for _, e := range events {
		if i := slices.IndexFunc(merged, func(m event) bool { return m.Key.OID == e.Key.OID && m.change == e.change }); i >= 0 {
			merged[i].keys.Append(e.keys)
		} else {
			merged = append(merged, e.detached())
		}
	}
	for _, e := range merged {
		var exists bool
		if e.Reference, exists = f.Host.BindEnv().Path.Reference(e.Key.OID); !exists {
			continue
		}
		if err := f.check(e); err != nil {
			return err
		}
	}
	return nil
}
