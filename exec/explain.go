package exec

import (
	"time"

	"github.com/tarn/tarn/exec/explain"
	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/sql/bind"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

func explainColumns(options explain.Options) []Column { return columnsOf(options.Type(), "QUERY PLAN") }

func (s *Session) explain(portal *Portal, c parse.Explain) error {
	options, err := explain.ParseOptions(c.Options)
	if err != nil {
		return err
	}
	if query := c.Statement.Filling(); query != nil && options.Analyze {
		return pgerror.Unsupported("EXPLAIN ANALYZE of CREATE TABLE AS")
	} else if query != nil {
		c.Statement = query
	}
	st, err := s.within(c.Statement, portal.Statement.Params)
	if err != nil {
		return err
	}
	params := portal.params
	if execute, ok := st.command.(parse.Execute); ok {
		if st, params, err = s.arguments(st, execute); err != nil {
			return err
		}
	} else if st.command != (parse.Rows{}) {
		return pgerror.Unsupported("EXPLAIN of a statement other than SELECT, INSERT, UPDATE, DELETE, MERGE, EXECUTE or CREATE TABLE AS")
	}
	began := time.Now()
	query, err := s.lockAndBind(func(env *bind.Env) (*plan.Query, error) {
		parsed, err := st.tree()
		if err != nil {
			return nil, err
		}
		return bind.Statement(env, parsed, bind.Params{Types: st.Params, More: options.GenericPlan}, nil)
	})
	if err != nil {
		return err
	}
	if s.takeSnapshot(); options.Analyze {
		if err := s.authorize(query); err != nil {
			return err
		}
	}
	compiled := &compiled{query: query}
	s.optimize(compiled, true)
	planning := time.Since(began)
	var profile operator.Profile
	if options.Analyze {
		profile = operator.Profile{}
		x := &execution{Program: operator.Build(&s.config, query, profile), session: s, plan: compiled}
		defer x.stop()
		if _, _, err := x.complete(params, false); err != nil {
			return err
		}
	}
	var rows [][]string
	for _, line := range explain.Render(query, &s.env, profile, options, planning, time.Since(began)-planning) {
		rows = append(rows, []string{line})
	}
	portal.Columns, portal.tag.Command, portal.source = explainColumns(options), "EXPLAIN", textRows(rows...)
	return nil
}
