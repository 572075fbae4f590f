package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// This file ties sequences to the serial and identity columns that draw from them.

// addSequence makes a sequence that a column owns, and takes its default from. The name may be left to choose.
func (a *alteration) addSequence(column *catalog.Column, name string, options *catalog.Sequence) *catalog.Relation {
	a.publish()
	if name == "" {
		name = chooseName(a.table.Name, column.Name, "seq", a.claimBeside)
	}
	options.Owner, options.OwnerColumn = a.table.OID, column.ID
	sequence := a.newRelation(a.catalog().Object(a.table.Parent).(*catalog.Schema), name, catalog.SequenceKind, false)
	sequence.Unlogged = a.table.Unlogged
	a.putSequence(sequence, options)
	regclass := cast(pg.MakeAConstStrNode(a.written(types.RegClass, sequence.OID), -1), "regclass")
	a.setDefault(column, pg.MakeFuncCallNode([]*pg.Node{pg.MakeStrNode("nextval")}, []*pg.Node{regclass}, -1))
	return sequence
}

func cast(value *pg.Node, typeName ...string) *pg.Node {
	to := &pg.TypeName{Typemod: types.NoTypmod, Location: -1}
	for _, name := range typeName {
		to.Names = append(to.Names, pg.MakeStrNode(name))
	}
	return &pg.Node{Node: &pg.Node_TypeCast{TypeCast: &pg.TypeCast{Arg: value, TypeName: to, Location: -1}}}
}

func requireIdentityType(t *types.Type) {
	if _, ok := sequenceLimits[t.OID]; !ok {
		failWith(pgerror.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
	}
}

func (a *alteration) addIdentity(column *catalog.Column, c *pg.Constraint) {
	t, options := a.field(column).Type, distinctOptions(c.Options)
	requireIdentityType(t)
	if _, typed := options["as"]; typed {
		fail(errConflictingOptions)
	}
	var name string
	if parts := options["sequence_name"].List; parts != nil {
		name = parts[len(parts)-1]
	}
	column.Identity = catalog.Identity(c.GeneratedWhen[0])
	a.restartNew(a.addSequence(column, name, newSequenceOptions(t, options)), options)
}

// ownedSequences locks and lists the sequences that a table owns.
func (d *definer) ownedSequences(table *catalog.Relation) []*catalog.Relation {
	return settle(d, lock.AccessExclusive, func() (owned []*catalog.Relation, oids []catalog.OID) {
		for _, r := range d.catalog().OwnedSequences(table.OID) {
			owned, oids = append(owned, r), append(oids, r.OID)
		}
		return owned, oids
	})
}

// identitySequence returns the sequence of an identity column, which is all that its default names.
func (d *definer) identitySequence(r *catalog.Relation, column *catalog.Column) *catalog.Relation {
	if column.Identity == 0 {
		fail(notIdentity(r, column))
	}
	return d.catalog().Relation(sourceObjects(d.catalog(), column.Default)[0])
}

func notIdentity(r *catalog.Relation, column *catalog.Column) *pgerror.Error {
	return columnError(pgerror.ObjectNotInPrerequisiteState, r, column, "is not an identity column")
}

func columnError(code pgerror.Code, r *catalog.Relation, column *catalog.Column, problem string) *pgerror.Error {
	return pgerror.New(code, `column "%s" of relation "%s" %s`, column.Name, r.Name, problem)
}

// servesIdentity reports whether r is the sequence of an identity column.
func (d *definer) servesIdentity(r *catalog.Relation) bool {
	if r.Sequence == nil || r.Sequence.Owner == 0 {
		return false
	}
	table := d.catalog().Relation(r.Sequence.Owner)
	column := table.Columns[table.ColumnWithID(r.Sequence.OwnerColumn)]
	return column.Identity != 0 && column.Default.Uses(r.OID, 0)
}
