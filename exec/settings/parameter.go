package settings

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/quote"
	"github.com/tarn/tarn/sql/types"
)

// A parameter is the declaration of one setting. Its values are strings in canonical form: numbers in the base unit.
type parameter struct {
	name, description string
	vartype           string // As in pg_settings.
	initial           string
	flags             flags

	unit     *unit
	min, max float64
	choices  []string
	// built, if set, lists the only values whose behaviour exists.
	built []string

	parse parser
	// apply copies a value into Values. Hints have none.
	apply func(v *Values, value string)
	// ofTransaction reads a characteristic of the open transaction, which is held in Values alone.
	ofTransaction func(v *Values) string
}

// A parser returns the canonical form of text, in memory of its own.
type parser func(s *Settings, p *parameter, text string) (string, error)

type flags uint8

const (
	reported flags = 1 << iota // Clients are told of each change.
	fixed                      // It cannot be set.
	meaning                    // Plans may depend on it.
	list                       // SET takes several values.
	quoted                     // Those values are identifiers.
	identity                   // It says who the session is, and so is left out of SHOW ALL and RESET ALL.
)

func text(name, initial, description string) *parameter {
	return &parameter{name: name, vartype: "string", initial: initial, description: description, parse: parseText}
}

func boolean(name, initial, description string) *parameter {
	return &parameter{name: name, vartype: "bool", initial: initial, description: description, parse: parseBool}
}

// enum declares a parameter with a choice of values, of which the first is the initial one.
func enum(name string, choices []string, description string) *parameter {
	return &parameter{name: name, vartype: "enum", initial: choices[0], choices: choices, description: description, parse: parseEnum}
}

func integer(name string, initial, least, most int, description string) *parameter {
	return &parameter{
		name: name, vartype: "integer", initial: strconv.Itoa(initial), min: float64(least), max: float64(most),
		description: description, parse: parseNumber,
	}
}

func fraction(name string, initial, least, most float64, description string) *parameter {
	return &parameter{
		name: name, vartype: "real", initial: formatReal(initial), min: least, max: most,
		description: description, parse: parseNumber,
	}
}

func (p *parameter) is(f flags) *parameter                       { p.flags |= f; return p }
func (p *parameter) in(u *unit) *parameter                       { p.unit = u; return p }
func (p *parameter) initially(value string) *parameter           { p.initial = value; return p }
func (p *parameter) only(values ...string) *parameter            { p.built = values; return p }
func (p *parameter) parsedBy(parse parser) *parameter            { p.parse = parse; return p }
func (p *parameter) sets(apply func(*Values, string)) *parameter { p.apply = apply; return p }
func (p *parameter) readBy(read func(*Values) string) *parameter { p.ofTransaction = read; return p }

// join makes one string of the values that SET lists.
func (p *parameter) join(values []string) (string, error) {
	if len(values) > 1 && p.flags&list == 0 {
		return "", pgerror.New(pgerror.InvalidParameterValue, "SET %s takes only one argument", p.name)
	}
	if p.flags&quoted != 0 {
		values = slices.Clone(values)
		for i, value := range values {
			values[i] = quote.Ident(value)
		}
	}
	return strings.Join(values, ", "), nil
}

func (p *parameter) display(value string) string {
	if p.unit == nil {
		return value
	}
	return p.unit.format(atoi(value))
}

func (p *parameter) invalid(text string) *pgerror.Error {
	return pgerror.New(pgerror.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, p.name, text)
}

func parseText(_ *Settings, _ *parameter, text string) (string, error) {
	return strings.Clone(text), nil
}

func parseBool(_ *Settings, p *parameter, text string) (string, error) {
	value, ok := types.ParseBool(text)
	if !ok {
		return "", pgerror.New(pgerror.InvalidParameterValue, `parameter "%s" requires a Boolean value`, p.name)
	}
	return onOff(value), nil
}

func onOff(value bool) string {
	if value {
		return "on"
	}
	return "off"
}

// enumAliases are other spellings, for the parameters that have the choice meant.
var enumAliases = map[string]string{
	"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off", "debug": "debug2", "info": "notice",
}

func parseEnum(_ *Settings, p *parameter, text string) (string, error) {
	word := strings.ToLower(text)
	for _, choice := range p.choices {
		if choice == word || choice == enumAliases[word] {
			return choice, nil
		}
	}
	return "", p.invalid(text).WithHint("Available values: %s.", strings.Join(p.choices, ", "))
}

// atoi reads a value that is already canonical.
func atoi(value string) int64 {
	n, _ := strconv.ParseInt(value, 10, 64)
	return n
}

func duration(value string) time.Duration { return time.Duration(atoi(value)) * time.Millisecond }
