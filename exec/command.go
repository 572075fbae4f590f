package exec

import (
	"maps"

	"github.com/tarn/tarn/exec/sequence"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/ddl"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
)

// start runs a portal's statement up to its first row, and gives the portal its tag and its source.
func (s *Session) start(portal *Portal) (err error) {
	st := portal.Statement
	switch c := st.command.(type) {
	case parse.Rows:
		return s.startQuery(portal, st, portal.params)
	case parse.Transaction:
		portal.tag.Command, err = s.control(c)
	case parse.Definition:
		return s.define(portal)
	case parse.Checkpoint:
		portal.tag.Command = "CHECKPOINT"
		_, err = s.engine.store.Checkpoint(s.ctx)
	case parse.Set:
		portal.tag.Command, err = c.Tag, s.set(c)
	case parse.Show:
		var rows [][]string
		portal.Columns, rows, err = s.show(c.Name)
		portal.tag.Command, portal.source = "SHOW", textRows(rows...)
	case parse.Discard:
		portal.tag.Command, err = "DISCARD "+c.What, s.discard(c.What)
	case parse.Explain:
		return s.explain(portal, c)
	case parse.Copy:
		return s.copy(portal, c)
	case parse.Prepare:
		portal.tag.Command, err = "PREPARE", s.prepare(st, c)
	case parse.Execute:
		target, params, err := s.arguments(st, c)
		if err != nil {
			return err
		}
		return s.startQuery(portal, target, params)
	case parse.Deallocate:
		portal.tag.Command, err = allOr("DEALLOCATE", c.Name), s.deallocate(c.Name)
	case parse.Declare:
		if st.inner == nil {
			st.inner, err = s.within(c.Statement, nil)
		}
		if portal.tag.Command = "DECLARE CURSOR"; err == nil {
			err = s.declare(c, st.inner, portal.params)
		}
	case parse.Fetch:
		return s.fetch(portal, c)
	case parse.Listen:
		portal.tag.Command, err = "LISTEN", s.listen(c.Channel)
	case parse.Unlisten:
		portal.tag.Command = "UNLISTEN"
		s.mailbox.Unlisten(c.Channel)
	case parse.Notify:
		portal.tag.Command, err = "NOTIFY", s.mailbox.Notify(c.Channel, c.Payload)
	case parse.ImportSnapshot:
		portal.tag.Command, err = "SET", s.importSnapshot(c.Name)
	case parse.Close:
		if portal.tag.Command = allOr("CLOSE CURSOR", c.Name); c.Name == "" {
			s.closePortals(func(*Portal) bool { return true })
		} else if s.portals[c.Name] == nil {
			return errNoCursor(c.Name)
		}
		s.ClosePortal(c.Name)
	}
	return err
}

func allOr(tag, name string) string {
	if name == "" {
		return tag + " ALL"
	}
	return tag
}

func (s *Session) prepare(st *Statement, c parse.Prepare) error {
	declared, err := bind.PreparedTypes(s.BindEnv(), st.parsed)
	if err != nil {
		return err
	}
	inner, err := s.within(c.Statement, declared)
	if err != nil {
		return err
	}
	return s.keep(c.Name, inner)
}

// arguments evaluates those of an EXECUTE.
func (s *Session) arguments(st *Statement, c parse.Execute) (target *Statement, params []vector.Datum, err error) {
	if target, err = s.Statement(c.Name); err != nil {
		return nil, nil, err
	}
	if target.command != (parse.Rows{}) {
		return nil, nil, pgerror.Unsupported("EXECUTE of a statement other than SELECT, INSERT, UPDATE or DELETE")
	}
	query, err := bind.Arguments(s.BindEnv(), st.parsed, target.Params)
	if err == nil && len(target.Params) > 0 {
		if _, err = s.ready(target); err == nil { // Its locks come before the snapshot.
			params, _, err = s.runOnce(query, nil)
		}
	}
	return target, params, err
}

func (s *Session) deallocate(name string) (err error) {
	if name == "" {
		s.deallocateAll()
	} else if _, err = s.Statement(name); err == nil {
		s.CloseStatement(name)
	}
	return err
}

// deallocateAll spares the unnamed statement, which may be the one that is running.
func (s *Session) deallocateAll() {
	maps.DeleteFunc(s.statements, func(name string, _ *Statement) bool { return name != "" })
}

func (s *Session) discard(what string) error {
	all := what == "ALL"
	if all && s.inBlock() {
		return pgerror.New(pgerror.ActiveSQLTransaction, "DISCARD ALL cannot run inside a transaction block")
	} else if all {
		s.closePortals(func(*Portal) bool { return true })
		s.settings.ResetAll()
		s.deallocateAll()
		s.advisory.UnlockAll()
		s.mailbox.Unlisten("")
	}
	if all || what == "SEQUENCES" {
		s.sequences = sequence.Memory{}
	}
	if what == "PLANS" {
		s.plans = planCache{}
	}
	if schema := s.temporarySchema(); schema != nil && (all || what == "TEMP") {
		return ddl.DropSchema(&host{Session: s}, schema)
	}
	return nil
}
