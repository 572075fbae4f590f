package exec

import (
	"github.com/tarn/tarn/exec/notify"
	"github.com/tarn/tarn/sql/pgerror"
)

var errFellBehind = pgerror.New(pgerror.ProgramLimitExceeded, "terminating connection because too many notifications are waiting for it").
	WithSeverity("FATAL").WithHint("A listener receives notifications only between transactions, and has to read them.")

// Mailbox holds the session's notifications. A front end passes them on only while the session is Idle.
func (s *Session) Mailbox() *notify.Mailbox { return &s.mailbox }

func (s *Session) listen(channel string) error {
	if !s.canListen {
		return pgerror.Unsupported("LISTEN over this protocol")
	}
	s.mailbox.Listen(channel)
	return nil
}

// commitWrites commits, and sends the notifications in the same order as the commits become visible.
func (s *Session) commitWrites() error {
	if s.mailbox.Mark() > 0 {
		s.txn.OnCommit = s.mailbox.Commit
	}
	return s.txn.Commit()
}
