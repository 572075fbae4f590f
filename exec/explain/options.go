package explain

import (
	"strings"

	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// Options are those of an EXPLAIN statement.
type Options struct {
	// Analyze asks for the statement to be run with a profile.
	Analyze bool
	// GenericPlan allows parameters that have no values.
	GenericPlan bool

	Verbose, Costs, Timing, Summary, JSON bool
}

// ParseOptions checks the options of an EXPLAIN. Those that ask about PostgreSQL's buffers, log, memory contexts and
// planner settings are accepted and add nothing.
func ParseOptions(list []parse.Option) (Options, error) {
	var o Options
	flags := map[string]bool{}
	for _, option := range list {
		var err error
		switch option.Name {
		case "analyze", "verbose", "costs", "timing", "summary", "generic_plan", "buffers", "wal", "settings", "memory":
			flags[option.Name], err = boolean(option)
		case "format":
			o.JSON, err = wantsJSON(option)
		case "serialize":
			flags[option.Name], err = wantsSerializing(option)
		default:
			err = pgerror.New(pgerror.SyntaxError, "unrecognized EXPLAIN option \"%s\"", option.Name)
		}
		if err != nil {
			return o, err
		}
	}
	for _, name := range []string{"wal", "timing", "serialize"} {
		if flags[name] && !flags["analyze"] {
			return o, pgerror.New(pgerror.InvalidParameterValue, "EXPLAIN option %s requires ANALYZE", strings.ToUpper(name))
		}
	}
	switch {
	case flags["analyze"] && flags["generic_plan"]:
		return o, pgerror.New(pgerror.InvalidParameterValue, "EXPLAIN options ANALYZE and GENERIC_PLAN cannot be used together")
	case flags["serialize"]:
		return o, pgerror.Unsupported("EXPLAIN option SERIALIZE")
	}
	givenOr := func(name string, otherwise bool) bool {
		value, given := flags[name]
		return value || !given && otherwise
	}
	o.Analyze, o.GenericPlan, o.Verbose = flags["analyze"], flags["generic_plan"], flags["verbose"]
	o.Costs, o.Timing, o.Summary = givenOr("costs", true), givenOr("timing", o.Analyze), givenOr("summary", o.Analyze)
	return o, nil
}

// Type is that of the result's one column, "QUERY PLAN".
func (o Options) Type() *types.Type {
	if o.JSON {
		return types.JSON
	}
	return types.Text
}

func boolean(option parse.Option) (bool, error) {
	if option.Value == nil {
		return true, nil
	}
	switch strings.ToLower(*option.Value) {
	case "true", "on", "1":
		return true, nil
	case "false", "off", "0":
		return false, nil
	}
	return false, pgerror.New(pgerror.SyntaxError, "%s requires a Boolean value", option.Name)
}

func wantsJSON(option parse.Option) (bool, error) {
	if option.Value == nil {
		return false, pgerror.New(pgerror.SyntaxError, "format requires a parameter")
	}
	switch format := *option.Value; format {
	case "text", "json":
		return format == "json", nil
	case "xml", "yaml":
		return false, pgerror.Unsupported("EXPLAIN format %s", strings.ToUpper(format))
	}
	return false, unrecognizedValue(option)
}

func wantsSerializing(option parse.Option) (bool, error) {
	switch {
	case option.Value == nil || *option.Value == "text" || *option.Value == "binary":
		return true, nil
	case *option.Value == "off" || *option.Value == "none":
		return false, nil
	}
	return false, unrecognizedValue(option)
}

func unrecognizedValue(option parse.Option) error {
	return pgerror.New(pgerror.InvalidParameterValue, "unrecognized value for EXPLAIN option \"%s\": \"%s\"", option.Name, *option.Value)
}
