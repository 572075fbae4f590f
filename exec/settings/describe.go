package settings

// A Description is one row of SHOW ALL or of pg_settings.
type Description struct {
	Name, Description string
	// Setting is the value as SHOW prints it. Value, Initial and Reset count in Unit, if there is one.
	Setting, Value, Initial, Reset, Unit string
	// Type is bool, enum, integer, real or string.
	Type string
	// Context is user, or internal if it cannot be set. Source is default, client or session.
	Context, Source string
	// Min and Max are set for numbers, and Choices for enums.
	Min, Max string
	Choices  []string
}

// All describes the parameters in the order of their names. As in PostgreSQL, custom ones are left out.
func (s *Settings) All() (all []Description) {
	for _, p := range declared().list {
		if p.flags&identity == 0 {
			all = append(all, s.describe(p))
		}
	}
	return all
}

func (s *Settings) describe(p *parameter) Description {
	d := Description{
		Name: p.name, Description: p.description, Type: p.vartype, Choices: p.choices, Context: "user", Source: "default",
		Setting: p.display(s.value(p)), Value: s.value(p), Initial: p.initial, Reset: s.resetValue(p),
	}
	if p.unit != nil {
		d.Unit = p.unit.name
	}
	if p.vartype == "integer" || p.vartype == "real" {
		d.Min, d.Max = p.formatNumber(p.min), p.formatNumber(p.max)
	}
	if p.flags&fixed != 0 {
		d.Context = "internal"
	}
	if d.Value != d.Reset {
		d.Source = "session"
	} else if _, given := s.startup[p]; given {
		d.Source = "client"
	}
	return d
}
