package types

import (
	"time"

	"github.com/tarn/tarn/sql/pgerror"
)

// Env is what reading, printing and computing values may depend on: a session's settings and its clock.
// It does not change while a statement runs, so parallel workers share it.
type Env struct {
	TimeZone         *time.Location
	DateStyle        string // ISO, SQL, Postgres or German
	DateOrder        string // MDY, DMY or YMD
	IntervalStyle    string // postgres, postgres_verbose, sql_standard or iso_8601
	ExtraFloatDigits int
	ByteaEscape      bool // bytea_output is escape, not hex.

	TransactionStart, StatementStart time.Time

	// Names resolves the object names of the reg* types.
	Names Names
}

// Names translates between catalog objects and their names. The class is the reg* type's OID.
type Names interface {
	ObjectOID(class OID, name string) (OID, error)
	// ObjectName returns the name as it must be written under the current search path.
	ObjectName(class, oid OID) (name string, ok bool)
}

// DefaultEnv returns the settings of a new session.
func DefaultEnv() *Env {
	return &Env{TimeZone: time.UTC, DateStyle: "ISO", DateOrder: "MDY", IntervalStyle: "postgres", ExtraFloatDigits: 1}
}

// InvalidSyntax is the error for text that is no value of the named type.
func InvalidSyntax(typeName, text string) *pgerror.Error {
	return pgerror.New(pgerror.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, typeName, text)
}

// ErrBinaryFormat is the error for a binary value of the wrong length or layout.
var ErrBinaryFormat = pgerror.New(pgerror.InvalidBinaryRepresentation, "incorrect binary data format")
