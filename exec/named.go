package exec

import (
	"cmp"
	"strings"

	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// A NamedArgument is the value of a $name parameter.
type NamedArgument struct {
	Argument
	// Type is nil if each statement is to infer it, as it would that of a quoted literal.
	Type *types.Type
	// Expression means that Data is SQL, which gives the value and the type.
	Expression bool
}

// QueryNamed is Query for a text with $name parameters.
func (s *Session) QueryNamed(text string, named map[string]NamedArgument) (err error) {
	if !strings.Contains(text, "$") {
		return s.Query(text) // It need not be parsed twice.
	}
	defer s.leave(&err)
	script, err := parse.Parse(text)
	if err != nil {
		return err
	} else if len(script) == 0 || script[0].ParamNames == nil {
		return s.Query(text)
	}
	args, err := s.resolve(script[0].ParamNames, named)
	if err == nil {
		err = s.enter()
	}
	for i := 0; i < len(script) && err == nil; i++ {
		s.startStatement()
		s.showActive(text)
		s.batched = len(script) > 1
		err = s.runNamed(script[i], args, i == len(script)-1)
	}
	return err
}

// resolve returns the arguments in the order of the names, with their expressions evaluated.
func (s *Session) resolve(names []string, named map[string]NamedArgument) (args []NamedArgument, err error) {
	for _, name := range names {
		arg, ok := named[name]
		if !ok {
			return nil, pgerror.New(pgerror.UndefinedParameter, "no value was given for parameter $%s", name)
		}
		if arg.Expression {
			if arg, err = s.evaluate(arg.Data); err != nil {
				return nil, userError(err).WithContext("parameter $%s", name)
			}
		}
		args = append(args, arg)
	}
	return args, nil
}

// evaluate runs an expression before the statements do, so that they may still choose their isolation level.
func (s *Session) evaluate(expression string) (arg NamedArgument, err error) {
	if err := s.Prepare("", "SELECT ("+expression+"\n)", nil); err != nil {
		return arg, err
	}
	portal := Portal{Statement: s.statements[""]}
	defer portal.stop()
	notOneValue := pgerror.New(pgerror.SyntaxError, "an argument must be one expression, without parameters")
	if len(portal.Statement.Result) != 1 || len(portal.Statement.Params) > 0 {
		return arg, notOneValue
	}
	if err := s.start(&portal); err != nil {
		return arg, err
	}
	if portal.source != nil {
		err = each(portal.source, 1, func(batch *vector.Batch) error {
			if arg.Type != nil {
				return notOneValue
			}
			value := batch.Cols[0].Get(0)
			if arg.Type, arg.Null = portal.Columns[0].Type, value.Null; !arg.Null {
				arg.Data = string(arg.Type.Format(&s.env, nil, value))
			}
			return nil
		})
	}
	if portal.stop(); err != nil {
		return arg, err
	} else if arg.Type == nil {
		return arg, notOneValue
	}
	return arg, s.Sync()
}

func (s *Session) runNamed(parsed *parse.Statement, args []NamedArgument, last bool) error {
	declared := make([]*types.Type, len(args))
	for i, arg := range args {
		declared[i] = cmp.Or(arg.Type, types.Unknown)
	}
	statement, err := s.within(parsed, declared)
	if err == nil {
		err = s.admit(statement.command)
	}
	if err == nil {
		err = s.describe(statement)
	}
	if err != nil {
		return parsed.Locate(err)
	}
	params := make([]vector.Datum, len(args))
	for i, arg := range args {
		if params[i], err = s.readArgument(statement.Params[i], arg.Argument); err != nil {
			return userError(err).WithContext("parameter $%s", parsed.ParamNames[i])
		}
	}
	return s.runSimple(statement, params, last)
}
