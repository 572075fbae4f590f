// Package pgerror is the error that users see: a SQLSTATE, a message and PostgreSQL's optional fields.
//
// An error gets its code where it arises; front ends only render it. Messages are lower case with no period, and
// details and hints are sentences. The With methods return a copy, so an error may be declared once and shared.
package pgerror

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

// An Error is an error or, with a Severity, a notice.
type Error struct {
	Code     Code
	Severity string // Empty means ERROR.
	Message  string
	Detail   string
	Hint     string
	Context  string
	// Offset is one more than the byte offset of the fault in the query, or 0.
	Offset int
	// Position is Offset counted in characters. The session fills it in, since it has the text.
	Position                                   int
	Schema, Table, Column, Constraint, Routine string
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported reports a feature that is valid in PostgreSQL and not built here.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

// Notice returns a message of severity NOTICE.
func Notice(code Code, format string, args ...any) *Error {
	return New(code, format, args...).WithSeverity("NOTICE")
}

// From returns the Error in err's chain. Any other error is a fault of ours, and becomes XX000.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return New(InternalError, "%v", err)
}

// Is reports whether err has the given code.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

func (e *Error) Error() string { return e.Message }

func (e *Error) with(change func(*Error)) *Error {
	c := *e
	change(&c)
	return &c
}

// WithSeverity makes e a notice, a warning or a fatal error.
func (e *Error) WithSeverity(severity string) *Error {
	return e.with(func(c *Error) { c.Severity = severity })
}

// WithDetail adds a sentence about the cause.
func (e *Error) WithDetail(format string, args ...any) *Error {
	return e.with(func(c *Error) { c.Detail = fmt.Sprintf(format, args...) })
}

// WithHint adds a sentence about the remedy.
func (e *Error) WithHint(format string, args ...any) *Error {
	return e.with(func(c *Error) { c.Hint = fmt.Sprintf(format, args...) })
}

// WithContext says what was being done, such as which line of a COPY was read.
func (e *Error) WithContext(format string, args ...any) *Error {
	return e.with(func(c *Error) { c.Context = fmt.Sprintf(format, args...) })
}

// WithTable names the table at fault.
func (e *Error) WithTable(schema, table string) *Error {
	return e.with(func(c *Error) { c.Schema, c.Table = schema, table })
}

// WithColumn names the column at fault.
func (e *Error) WithColumn(name string) *Error {
	return e.with(func(c *Error) { c.Column = name })
}

// WithConstraint names the violated constraint. ORMs read this field.
func (e *Error) WithConstraint(name string) *Error {
	return e.with(func(c *Error) { c.Constraint = name })
}

// WithRoutine names the PostgreSQL routine that would have raised e. Some drivers act on it.
func (e *Error) WithRoutine(name string) *Error {
	return e.with(func(c *Error) { c.Routine = name })
}

// At points e at a byte offset in the query, unless it has a place already or the offset is negative.
func (e *Error) At(offset int32) *Error {
	if e.Offset != 0 || offset < 0 {
		return e
	}
	return e.with(func(c *Error) { c.Offset = int(offset) + 1 })
}

// Recovered returns the error for a value from recover, or err if that is nil. Code that cannot return an Error may
// panic with one; any other panic is a fault of ours, which ends its statement and nothing more.
func Recovered(raised any, err error) error {
	switch raised := raised.(type) {
	case nil:
		return err
	case *Error:
		return raised
	}
	slog.Error("statement panicked", "panic", raised, "stack", string(debug.Stack()))
	return New(InternalError, "internal error: %v", raised)
}
