// Package settings holds a session's run-time parameters: what SET, RESET and SHOW work on.
//
// Invariants:
//  1. Each parameter is declared once, in declarations.go. Parsing, display, reporting and pg_settings read that line.
//  2. Values always agrees with what Show prints.
//  3. A value whose behaviour is not built is refused with 0A000. Only tuning hints are accepted and ignored.
//  4. Every change belongs to the open transaction, until Commit or RollbackTo.
package settings

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// Values are the parameters that the engine obeys, typed so that it can read them directly.
type Values struct {
	// Env has only its settings fields filled in.
	Env types.Env
	// SearchPath may hold "$user". A change makes a new slice.
	SearchPath []string

	TempFileBytes                                                    int64
	StatementTimeout, LockTimeout, DeadlockTimeout                   time.Duration
	TransactionTimeout, IdleInTransactionTimeout, IdleSessionTimeout time.Duration

	// The open transaction's Isolation, ReadOnly and Deferrable may also be assigned directly.
	DefaultIsolation, Isolation   string
	DefaultReadOnly, ReadOnly     bool
	DefaultDeferrable, Deferrable bool

	ApplicationName string

	leastSeverity int // A position in severities.
}

// Settings are the parameters of one session. One goroutine uses them at a time.
type Settings struct {
	Values
	// Version rises whenever something changes that can change a plan's meaning.
	Version uint64

	user string
	// custom declares the dotted names that the session has made up.
	custom map[string]*parameter
	// current holds the values that differ from those of startup, and startup those that differ from the declared.
	current, startup map[*parameter]string

	// changes are those of the open transaction. A savepoint may return to any length up to marked.
	changes []change
	marked  int

	reported  map[*parameter]string
	reportDue bool
}

type change struct {
	parameter     *parameter
	before, after string
	local         bool
}

// New returns the settings of a session. The startup pairs, of which later ones win, are what RESET returns to.
func New(user string, startup [][2]string) (*Settings, error) {
	s := defaults(user)
	pairs, err := expandOptions(startup)
	if err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		if err := s.SetText(pair[0], pair[1], false); err != nil {
			return nil, err
		}
	}
	s.Commit()
	maps.Copy(s.startup, s.current)
	clear(s.current)
	return s, nil
}

func defaults(user string) *Settings {
	return &Settings{
		Values: declared().values, user: user, reportDue: true,
		custom: map[string]*parameter{}, current: map[*parameter]string{}, reported: map[*parameter]string{},
		startup: map[*parameter]string{declared().byName["session_authorization"]: user},
	}
}

// Check validates a SET without making it, and returns the name and the value as SHOW would print them.
func Check(name string, values []string) (canonicalName, text string, err error) {
	s := defaults("")
	if err := s.Set(name, values, false); err != nil {
		return "", "", err
	}
	return s.Show(name)
}

// Set changes a parameter to the values that SET lists, or resets it if they are nil.
// A local change ends with the transaction.
func (s *Settings) Set(name string, values []string, local bool) error {
	p, err := s.settable(name)
	switch {
	case err != nil:
		return err
	case values == nil && p.ofTransaction != nil:
		return pgerror.New(pgerror.FeatureNotSupported, `parameter "%s" cannot be reset`, p.name)
	case values == nil:
		s.change(p, s.resetValue(p), local)
		return nil
	}
	text, err := p.join(values)
	if err != nil {
		return err
	}
	return s.SetText(name, text, local)
}

// SetText is Set for a value that is already one string.
func (s *Settings) SetText(name, text string, local bool) error {
	p, err := s.settable(name)
	if err != nil {
		return err
	}
	value, err := p.parse(s, p, text)
	switch {
	case err != nil:
		return err
	case p.built != nil && !slices.Contains(p.built, value):
		return pgerror.Unsupported(`setting %s to "%s"`, p.name, text)
	}
	s.change(p, value, local)
	return nil
}

// ResetAll resets every parameter but the transaction's own and the session's identity.
func (s *Settings) ResetAll() {
	for p, value := range s.current {
		if reset := s.resetValue(p); value != reset && p.flags&identity == 0 {
			s.change(p, reset, false)
		}
	}
}

// Show returns a parameter's name and value as SHOW prints them.
func (s *Settings) Show(name string) (canonicalName, text string, err error) {
	p := s.find(name)
	if p == nil {
		return "", "", unrecognized(name)
	}
	return p.name, p.display(s.value(p)), nil
}

// Begin gives a new transaction its default characteristics.
func (s *Settings) Begin() {
	s.Isolation, s.ReadOnly, s.Deferrable = s.DefaultIsolation, s.DefaultReadOnly, s.DefaultDeferrable
}

// Mark returns a point to roll back to. Mark 0 is the start of the transaction.
func (s *Settings) Mark() int {
	s.marked = len(s.changes)
	return s.marked
}

// RollbackTo undoes the changes made since a mark.
func (s *Settings) RollbackTo(mark int) {
	mark = min(mark, len(s.changes))
	for _, c := range slices.Backward(s.changes[mark:]) {
		s.assign(c.parameter, c.before)
	}
	s.changes, s.marked = s.changes[:mark], mark
}

// Commit keeps the transaction's changes, except the local ones.
func (s *Settings) Commit() {
	if firstLocal := slices.IndexFunc(s.changes, func(c change) bool { return c.local }); firstLocal >= 0 {
		undone := s.changes[firstLocal:]
		s.RollbackTo(firstLocal)
		for _, c := range undone {
			if !c.local {
				s.assign(c.parameter, c.after)
			}
		}
	}
	s.changes, s.marked = s.changes[:0], 0
}

// Report sends the parameters that clients track, and that have changed since the last call.
func (s *Settings) Report(send func(name, value string)) {
	if !s.reportDue {
		return
	}
	s.reportDue = false
	for _, p := range declared().list {
		if p.flags&reported == 0 {
			continue
		}
		if last, sent := s.reported[p]; !sent || last != s.value(p) {
			s.reported[p] = s.value(p)
			send(p.name, s.value(p))
		}
	}
}

// severities are the levels of client_min_messages, in rising order.
var severities = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "log", "notice", "warning", "error"}

// Wants reports whether the client is to be sent a message of this severity.
func (s *Settings) Wants(severity string) bool {
	if severity = strings.ToLower(severity); severity == "debug" {
		severity = "debug1"
	}
	level := slices.Index(severities, severity)
	return level < 0 || level >= s.leastSeverity // INFO and FATAL are always sent.
}

func (s *Settings) find(name string) *parameter {
	name = strings.ToLower(name)
	if p := declared().byName[name]; p != nil {
		return p
	}
	return s.custom[name]
}

// settable finds a parameter that may be changed. A new dotted name declares one.
func (s *Settings) settable(name string) (*parameter, error) {
	p := s.find(name)
	switch {
	case p == nil && !strings.Contains(name, "."):
		return nil, unrecognized(name)
	case p == nil && !isCustomName(name):
		return nil, pgerror.New(pgerror.InvalidName, `invalid configuration parameter name "%s"`, name).
			WithDetail("Custom parameter names must be two or more simple identifiers separated by dots.")
	case p == nil:
		p = text(name, "", "")
		s.custom[strings.ToLower(name)] = p
	case p.flags&fixed != 0:
		return nil, pgerror.New(pgerror.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, p.name)
	}
	return p, nil
}

func unrecognized(name string) error {
	return pgerror.New(pgerror.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

func (s *Settings) value(p *parameter) string {
	if p.ofTransaction != nil {
		return p.ofTransaction(&s.Values)
	}
	if value, ok := s.current[p]; ok {
		return value
	}
	return s.resetValue(p)
}

func (s *Settings) resetValue(p *parameter) string {
	if value, ok := s.startup[p]; ok {
		return value
	}
	return p.initial
}

// change assigns a value so that the transaction can undo it.
func (s *Settings) change(p *parameter, value string, local bool) {
	// A query may call set_config once per row: keep one entry for a run of those.
	if last := len(s.changes) - 1; last >= s.marked && s.changes[last].parameter == p && s.changes[last].local == local {
		s.changes[last].after = value
	} else {
		s.changes = append(s.changes, change{p, s.value(p), value, local})
	}
	s.assign(p, value)
}

func (s *Settings) assign(p *parameter, value string) {
	if value == s.value(p) {
		return
	}
	if p.ofTransaction == nil {
		s.current[p] = value
	}
	if p.apply != nil {
		p.apply(&s.Values, value)
	}
	if p.flags&meaning != 0 {
		s.Version++
	}
	s.reportDue = s.reportDue || p.flags&reported != 0
}
