package exec

import (
	"strings"

	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

func (s *Session) set(c parse.Set) error {
	switch {
	case c.All:
		s.settings.ResetAll()
		s.timeTransaction()
	case c.Transaction && !s.inBlock():
		s.notice(errNoBlock("SET TRANSACTION").WithSeverity("WARNING"))
	case c.Local && !s.inBlock():
		s.notice(errNoBlock("SET LOCAL").WithSeverity("WARNING"))
	}
	for _, a := range c.Assignments {
		if err := s.change(a.Name, func() error { return s.settings.Set(a.Name, a.Values, c.Local) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) setModes(modes []parse.Assignment) error {
	return s.set(parse.Set{Assignments: modes})
}

// SetConfig changes a parameter, and returns its value as SHOW prints it.
func (s *Session) SetConfig(name, value string, local bool) (string, error) {
	if err := s.change(name, func() error { return s.settings.SetText(name, value, local) }); err != nil {
		return "", err
	}
	_, shown, err := s.settings.Show(name)
	return shown, err
}

// change sets a parameter, under the rules that hold for those of the open transaction.
func (s *Session) change(name string, set func() error) error {
	values := &s.settings.Values
	isolation, readOnly := values.Isolation, values.ReadOnly
	if err := set(); err != nil {
		return err
	}
	s.timeTransaction()
	begun, nested := s.txn.Snapshot() != nil, len(s.savepoints) > 0
	refuse := func(message string) error { return pgerror.New(pgerror.ActiveSQLTransaction, "%s", message) }
	switch {
	case values.Isolation != isolation && begun:
		return refuse("SET TRANSACTION ISOLATION LEVEL must be called before any query")
	case values.Isolation != isolation && nested:
		return refuse("SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction")
	case readOnly && !values.ReadOnly && nested:
		return refuse("cannot set transaction read-write mode inside a read-only transaction")
	case readOnly && !values.ReadOnly && begun:
		return refuse("transaction read-write mode must be set before any query")
	case nested && strings.EqualFold(name, "transaction_deferrable"):
		return refuse("SET TRANSACTION [NOT] DEFERRABLE cannot be called within a subtransaction")
	case begun && strings.EqualFold(name, "transaction_deferrable"):
		return refuse("SET TRANSACTION [NOT] DEFERRABLE must be called before any query")
	case strings.EqualFold(name, "transaction_isolation"):
		s.txn.Pinned = true // Whoever names a level gets PostgreSQL's behaviour exactly.
	}
	return nil
}

func (s *Session) show(name string) ([]Column, [][]string, error) {
	if name != "all" {
		name, value, err := s.settings.Show(name)
		return columnsOf(types.Text, name), [][]string{{value}}, err
	}
	var rows [][]string
	for _, d := range s.settings.All() {
		rows = append(rows, []string{d.Name, d.Setting, d.Description})
	}
	return columnsOf(types.Text, "name", "setting", "description"), rows, nil
}

func columnsOf(t *types.Type, names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Type: t, Typmod: types.NoTypmod}
	}
	return columns
}
