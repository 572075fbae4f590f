package sequence

import (
	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/catalog"
	"github.com/tarn/tarn/sql/pgerror"
)

// Session is what the functions need of builtin.Call.Session.
type Session interface {
	Sequences() (*Counters, *Memory)
	// OpenSequence locks a sequence for the named function, which may be one that changes it.
	OpenSequence(oid catalog.OID, function string, changes bool) (*catalog.Relation, error)
}

// A Memory is the values that one session has drawn. The zero value is ready to use.
type Memory struct {
	current map[catalog.OID]int64
	latest  catalog.OID
}

func (m *Memory) note(sequence catalog.OID, value int64) {
	if m.current == nil {
		m.current = map[catalog.OID]int64{}
	}
	m.current[sequence] = value
}

// Funcs returns the declarations.
func Funcs() []builtin.Func {
	funcs := []builtin.Func{
		builtin.Fn("nextval(regclass) int8", builtin.With1(nextval)),
		builtin.Fn("currval(regclass) int8", builtin.With1(currval)),
		builtin.Fn("lastval() int8", builtin.With0(lastval)),
		builtin.Fn("setval(regclass, int8, bool) int8", builtin.With3(setval)),
		builtin.Fn("setval(regclass, int8) int8", builtin.With2(func(c *builtin.Call, oid, value int64) (int64, error) {
			return setval(c, oid, value, true)
		})),
	}
	for i, f := range funcs {
		funcs[i] = f.InSession().Volatile()
	}
	return funcs
}

func nextval(c *builtin.Call, oid int64) (int64, error) {
	session := c.Session.(Session)
	r, err := session.OpenSequence(catalog.OID(oid), "nextval", true)
	if err != nil {
		return 0, err
	}
	counters, memory := session.Sequences()
	value, err := counters.Next(r)
	if err == nil {
		memory.latest = r.OID
		memory.note(r.OID, value)
	}
	return value, err
}

func currval(c *builtin.Call, oid int64) (int64, error) {
	session := c.Session.(Session)
	r, err := session.OpenSequence(catalog.OID(oid), "currval", false)
	if err != nil {
		return 0, err
	}
	_, memory := session.Sequences()
	if value, ok := memory.current[r.OID]; ok {
		return value, nil
	}
	return 0, pgerror.New(pgerror.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, r.Name)
}

func lastval(c *builtin.Call) (int64, error) {
	_, memory := c.Session.(Session).Sequences()
	value, err := currval(c, int64(memory.latest))
	if pgerror.Is(err, pgerror.UndefinedTable) {
		err = pgerror.New(pgerror.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return value, err
}

func setval(c *builtin.Call, oid, value int64, called bool) (int64, error) {
	session := c.Session.(Session)
	r, err := session.OpenSequence(catalog.OID(oid), "setval", true)
	if err != nil {
		return 0, err
	}
	if s := r.Sequence; value < s.Min || value > s.Max {
		return 0, pgerror.New(pgerror.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`, value, r.Name, s.Min, s.Max)
	}
	counters, memory := session.Sequences()
	if err = counters.Set(r, value, called); err == nil && called {
		memory.note(r.OID, value)
	}
	return value, err
}
