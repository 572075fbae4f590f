package exec

import (
	"time"

	"github.com/tarn/tarn/sql/pgerror"
)

var (
	errIdleSession       = errTimeout(pgerror.IdleSessionTimeout, "idle-session")
	errIdleInTransaction = errTimeout(pgerror.IdleInTransactionSessionTimeout, "idle-in-transaction")
	errLongTransaction   = errTimeout(pgerror.TransactionTimeout, "transaction")
)

func errTimeout(code pgerror.Code, kind string) error {
	return pgerror.New(code, "terminating connection due to %s timeout", kind).WithSeverity("FATAL")
}

// TimeIdleness returns a timer that terminates the session unless it is stopped in time, or nil if there is no limit.
// A front end calls it as it starts to wait for its client.
func (s *Session) TimeIdleness() *time.Timer {
	switch {
	case s.state == idle:
		return s.terminateAfter(s.settings.IdleSessionTimeout, errIdleSession)
	case s.state >= block:
		return s.terminateAfter(s.settings.IdleInTransactionTimeout, errIdleInTransaction)
	}
	return nil
}

func (s *Session) terminateAfter(limit time.Duration, cause error) *time.Timer {
	if limit == 0 {
		return nil
	}
	return time.AfterFunc(limit, func() { s.terminate(cause) })
}

// timeTransaction starts or stops the transaction's clock. As in PostgreSQL, one that is running keeps its limit.
func (s *Session) timeTransaction() {
	if limit := s.settings.TransactionTimeout; limit == 0 {
		s.stopTransactionClock()
	} else if s.deadline == nil {
		s.deadline = s.terminateAfter(limit, errLongTransaction)
	}
}

func (s *Session) stopTransactionClock() {
	if s.deadline != nil {
		s.deadline.Stop()
		s.deadline = nil
	}
}
