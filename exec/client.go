package exec

import (
	"io"

	"github.com/tarn/tarn/exec/operator"
	"github.com/tarn/tarn/kv/vector"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/plan"
)

// A Client is a front end's side of a session. All but Interrupt are called on the session's goroutine.
type Client interface {
	// Describe announces the rows of a statement that Query runs.
	Describe(portal *Portal) error
	// Rows delivers some rows of a portal. The batch lasts until it returns.
	Rows(portal *Portal, batch *vector.Batch) error
	// Complete says that a statement has succeeded. The zero Tag is that of an empty query.
	Complete(tag Tag)
	Notice(notice *pgerror.Error)

	// CopyIn starts the data of a COPY FROM.
	CopyIn(binary bool, columns int) (io.Reader, error)
	// CopyOut starts the data of a COPY TO. Each write is one row, and Close is called only if all were written.
	CopyOut(binary bool, columns int) (io.WriteCloser, error)

	// Interrupt makes the front end stop waiting for its peer, and close the session. It must not block.
	Interrupt()
}

// A Column describes one column of a result.
type Column = plan.Column

// A Tag says what a statement did.
type Tag struct {
	Command string
	// Rows is how many it returned or changed, if Counts is set. That is then part of the command tag.
	Rows   int64
	Counts bool
	// Merged divides the rows of a MERGE by what it did to them.
	Merged operator.Changes
	// Table is the name of the table that it created, if any.
	Table string
}
