package ddl

import (
	"math"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/tarn/tarn/kv/lock"
	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// sequenceLimits gives the greatest value of each type that a sequence can have.
var sequenceLimits = map[catalog.OID]int64{
	types.Int2.OID: math.MaxInt16, types.Int4.OID: math.MaxInt32, types.Int8.OID: math.MaxInt64,
}

// sequenceColumns are those of SELECT * FROM a sequence.
var sequenceColumns = []catalog.Column{
	{ID: 1, Name: "last_value", Type: types.Int8.OID, Typmod: types.NoTypmod, NotNull: true},
	{ID: 2, Name: "log_cnt", Type: types.Int8.OID, Typmod: types.NoTypmod, NotNull: true},
	{ID: 3, Name: "is_called", Type: types.Bool.OID, Typmod: types.NoTypmod, NotNull: true},
}

// sequenceClauses are the clauses of a statement about a sequence, by name.
type sequenceClauses map[string]parse.Option

func (c sequenceClauses) has(name string) bool {
	_, given := c[name]
	return given
}

// number returns the number in a clause, or otherwise if the clause is missing or has none.
func (c sequenceClauses) number(name string, otherwise int64) int64 {
	if text := c[name].Value; text != nil {
		return must(types.Int8.Parse(nil, *text)).Int
	}
	return otherwise
}

func newSequenceOptions(t *types.Type, clauses sequenceClauses) *catalog.Sequence {
	return changeSequenceOptions(catalog.Sequence{Increment: 1}, t, clauses)
}

// changeSequenceOptions applies a type and clauses to the options of a sequence, which is new if it has no type.
func changeSequenceOptions(s catalog.Sequence, t *types.Type, clauses sequenceClauses) *catalog.Sequence {
	isNew, oldLimit, limit := s.Type == 0, sequenceLimits[s.Type], sequenceLimits[t.OID]
	if limit == 0 {
		failWith(pgerror.InvalidParameterValue, "sequence type must be smallint, integer, or bigint")
	}
	s.Type, s.Increment = t.OID, clauses.number("increment", s.Increment)
	if clauses.has("cycle") {
		s.Cycle = isOn(clauses["cycle"])
	}
	// A bound that was the old type's follows the type.
	if s.Max == oldLimit {
		s.Max = limit
	}
	if s.Min == -oldLimit-1 {
		s.Min = -limit - 1
	}
	least, greatest, first := int64(1), limit, &s.Min
	if s.Increment < 0 {
		least, greatest, first = -limit-1, -1, &s.Max
	}
	if isNew || clauses.has("minvalue") {
		s.Min = clauses.number("minvalue", least)
	}
	if isNew || clauses.has("maxvalue") {
		s.Max = clauses.number("maxvalue", greatest)
	}
	if isNew || clauses.has("start") {
		s.Start = clauses.number("start", *first)
	}
	switch s.Cache = clauses.number("cache", max(s.Cache, 1)); {
	case s.Increment == 0:
		failWith(pgerror.InvalidParameterValue, "INCREMENT must not be zero")
	case s.Max > limit || s.Max < -limit-1:
		failWith(pgerror.InvalidParameterValue, "MAXVALUE (%d) is out of range for sequence data type %s", s.Max, t)
	case s.Min > limit || s.Min < -limit-1:
		failWith(pgerror.InvalidParameterValue, "MINVALUE (%d) is out of range for sequence data type %s", s.Min, t)
	case s.Min >= s.Max:
		failWith(pgerror.InvalidParameterValue, "MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	case s.Cache <= 0:
		failWith(pgerror.InvalidParameterValue, "CACHE (%d) must be greater than zero", s.Cache)
	}
	withinBounds(&s, "START", s.Start)
	return &s
}

func withinBounds(s *catalog.Sequence, what string, value int64) int64 {
	if value < s.Min {
		failWith(pgerror.InvalidParameterValue, "%s value (%d) cannot be less than MINVALUE (%d)", what, value, s.Min)
	} else if value > s.Max {
		failWith(pgerror.InvalidParameterValue, "%s value (%d) cannot be greater than MAXVALUE (%d)", what, value, s.Max)
	}
	return value
}

// sequenceType returns the type in the AS clause, or otherwise.
func (d *definer) sequenceType(nodes []*pg.Node, otherwise *types.Type) *types.Type {
	for _, node := range nodes {
		switch def := node.GetDefElem(); def.Defname {
		case "as":
			otherwise = d.typeOf(def.Arg.GetTypeName()).Type
		case "sequence_name":
			fail(pgerror.New(pgerror.SyntaxError, "invalid sequence option SEQUENCE NAME").At(def.Location))
		}
	}
	return otherwise
}

func (d *definer) createSequence(n *pg.CreateSeqStmt) {
	v := n.Sequence
	r := d.newRelation(d.relationHome(v, v.Relpersistence), v.Relname, catalog.SequenceKind, n.IfNotExists)
	if r == nil {
		return
	}
	r.Unlogged = v.Relpersistence == unlogged
	clauses := distinctOptions(n.Options)
	options := newSequenceOptions(d.sequenceType(n.Options, types.Int8), clauses)
	d.setOwner(r, options, clauses)
	d.putSequence(r, options)
	d.restartNew(r, clauses)
}

// putSequence stores a sequence, with a counter at its start.
func (d *definer) putSequence(r *catalog.Relation, options *catalog.Sequence) {
	r.Columns, r.LastColumn = sequenceColumns, schema.ColumnID(len(sequenceColumns))
	r.Sequence, r.Storage = options, d.newStorage()
	d.put(r)
}

func (d *definer) restartNew(r *catalog.Relation, clauses sequenceClauses) {
	if first := clauses.number("restart", r.Sequence.Start); first != r.Sequence.Start {
		check(d.SetSequence(r, withinBounds(r.Sequence, "RESTART", first), false))
	}
}

// setOwner applies OWNED BY to the options of sequence r.
func (d *definer) setOwner(r *catalog.Relation, options *catalog.Sequence, clauses sequenceClauses) {
	parts := clauses["owned_by"].List
	switch {
	case parts == nil:
		return
	case d.servesIdentity(r):
		failWith(pgerror.FeatureNotSupported, "cannot change ownership of identity sequence")
	case len(parts) == 1 && parts[0] == "none":
		options.Owner, options.OwnerColumn = 0, 0
		return
	case len(parts) == 1:
		fail(pgerror.New(pgerror.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE."))
	}
	name, column := must(bind.QualifiedName(d.path(), parts[:len(parts)-1])), parts[len(parts)-1]
	switch owner := d.find(name, lock.AccessShare); {
	case owner.Relation == nil:
		fail(catalog.UndefinedRelation(name))
	case owner.kind() != catalog.TableKind && owner.kind() != catalog.ViewKind:
		failWith(pgerror.WrongObjectType, `sequence cannot be owned by relation "%s"`, owner.name())
	case owner.Parent != r.Parent:
		failWith(pgerror.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	case owner.ColumnNamed(column) < 0:
		fail(undefinedColumn(owner.Relation, column))
	default:
		options.Owner, options.OwnerColumn = owner.OID, owner.Columns[owner.ColumnNamed(column)].ID
	}
}

func (d *definer) alterSequence(n *pg.AlterSeqStmt) {
	if e, found := d.openIfExists(n.Sequence, lock.ShareRowExclusive, n.MissingOk); found {
		r := e.require(catalog.SequenceKind).Relation
		d.changeSequence(r, d.sequenceType(n.Options, types.ByOID(r.Sequence.Type)), distinctOptions(n.Options))
	}
}

func (d *definer) changeSequence(r *catalog.Relation, t *types.Type, clauses sequenceClauses) {
	options := changeSequenceOptions(*r.Sequence, t, clauses)
	d.setOwner(r, options, clauses)
	last, called, err := d.SequenceState(r)
	if check(err); clauses.has("restart") {
		last, called = clauses.number("restart", options.Start), false
	}
	d.replaceSequence(r, options, withinBounds(options, "RESTART", last), called)
}

// replaceSequence gives a sequence options and a state. The counter is a new one, so that a rollback finds the old.
func (d *definer) replaceSequence(old *catalog.Relation, options *catalog.Sequence, last int64, called bool) {
	r := old.Clone()
	d.putSequence(r, options)
	check(d.SetSequence(r, last, called))
	d.dropStorage(old, r)
}
