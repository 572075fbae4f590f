package exec

import (
	"slices"
	"time"

	"github.com/tarn/tarn/exec/explain"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// A Statement is one statement of a client's, with as much as has been worked out about it.
type Statement struct {
	// Params and Result are settled once it has been prepared. Result is nil if it returns no rows.
	Params   []*types.Type
	Result   []Column
	prepared bool
	made     time.Time
	runs     int64

	text string
	// command is nil for an empty query, and parsed is nil for as long as a cached plan serves.
	command parse.Command
	parsed  *parse.Statement
	// key is its place in the cache, if it has one, and literals are then those of its shape.
	key      []byte
	literals []parse.Literal

	plan *compiled
	// inner is the query of an EXPLAIN or a DECLARE.
	inner *Statement
}

// adopt gives a statement its tree.
func (s *Session) adopt(statement *Statement, parsed *parse.Statement) (err error) {
	if statement.command, err = parsed.Command(); err != nil {
		return err
	}
	switch statement.parsed = parsed; statement.command.(type) {
	case parse.Transaction, parse.Set, parse.Show, parse.Fetch:
		s.plans.remember(statement, cacheEntry{parsed: parsed, literals: slices.Clone(statement.literals)})
	}
	return nil
}

// within returns a statement that another holds.
func (s *Session) within(parsed *parse.Statement, params []*types.Type) (*Statement, error) {
	inner := &Statement{Params: params}
	return inner, s.adopt(inner, parsed)
}

// tree parses the statement, if that was put off.
func (st *Statement) tree() (*parse.Statement, error) {
	if st.parsed == nil {
		script, err := parse.Parse(st.text)
		if err != nil {
			return nil, err
		}
		st.parsed = script[0]
	}
	return st.parsed, nil
}

func (st *Statement) locate(err error) error {
	if st.parsed == nil {
		return err
	}
	return st.parsed.Locate(err)
}

// Prepare parses one statement, infers the types of its parameters, and keeps it under a name. An OID may be 0.
func (s *Session) Prepare(name, text string, paramOIDs []uint32) (err error) {
	defer s.leave(&err)
	if err := s.enter(); err != nil {
		return err
	}
	if name == "" {
		delete(s.statements, name)
	}
	declared := make([]*types.Type, len(paramOIDs))
	for i, oid := range paramOIDs {
		if declared[i] = types.Unknown; oid != 0 {
			if declared[i] = s.BindEnv().Path.Type(types.OID(oid)); declared[i] == nil {
				return pgerror.New(pgerror.UndefinedObject, "type with OID %d does not exist", oid)
			}
		}
	}
	statement := new(Statement)
	if !s.recall(statement, text, declared) {
		script, err := parse.Parse(text)
		if len(script) > 1 {
			err = pgerror.New(pgerror.SyntaxError, "cannot insert multiple commands into a prepared statement")
		} else if len(script) == 1 {
			err = s.adopt(statement, script[0])
		}
		if err != nil {
			return err
		}
	}
	if err := s.admit(statement.command); err != nil {
		return err
	}
	return s.keep(name, statement)
}

// keep prepares a statement under a name.
func (s *Session) keep(name string, statement *Statement) error {
	if err := s.describe(statement); err != nil {
		return statement.locate(err)
	}
	if s.statements[name] != nil {
		return pgerror.New(pgerror.DuplicatePstatement, `prepared statement "%s" already exists`, name)
	}
	s.statements[name], statement.made = statement, s.env.StatementStart
	return nil
}

// describe settles the parameters and the result of a statement.
func (s *Session) describe(st *Statement) (err error) {
	var inner *parse.Statement
	switch c := st.command.(type) {
	case parse.Rows:
		// The locks keep the description true until the transaction ends.
		if _, err := s.lockPlan(st, true); err != nil {
			return err
		}
		st.Params, st.Result = st.plan.query.Params, st.plan.query.Result
	case parse.Show:
		st.Result, _, err = s.show(c.Name)
	case parse.Explain:
		var options explain.Options
		options, err = explain.ParseOptions(c.Options)
		inner, st.Result = c.Statement, explainColumns(options)
	case parse.Declare:
		inner = c.Statement
	}
	s.describeTarget(st)
	if inner != nil && err == nil {
		if st.inner, err = s.within(inner, st.Params); err == nil {
			err = s.describe(st.inner)
		}
		st.Params = st.inner.Params
	}
	for i, t := range st.Params {
		if t == types.Unknown {
			st.Params[i] = types.Text
		}
	}
	st.prepared = true
	return err
}

// describeTarget gives an EXECUTE or a FETCH the result of what it names, which may be another thing each time.
func (s *Session) describeTarget(st *Statement) {
	switch c := st.command.(type) {
	case parse.Execute:
		if target := s.statements[c.Name]; target != nil {
			st.Result = target.Result
		}
	case parse.Fetch:
		if cursor := s.portals[c.Name]; cursor != nil && !c.Move {
			st.Result = cursor.Columns
		}
	}
}

// Statement returns a prepared statement.
func (s *Session) Statement(name string) (*Statement, error) {
	if statement := s.statements[name]; statement != nil {
		s.describeTarget(statement)
		return statement, nil
	} else if name == "" {
		return nil, s.Abort(pgerror.New(pgerror.InvalidSQLStatementName, "unnamed prepared statement does not exist"))
	}
	return nil, s.Abort(pgerror.New(pgerror.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name))
}

// CloseStatement forgets a prepared statement, if there is one.
func (s *Session) CloseStatement(name string) { delete(s.statements, name) }
